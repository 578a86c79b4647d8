"""Profile limits, against R's confint; for curves, against uniroot on R's profiled squares."""

import math

import numpy as np
import pytest
from command_line import as_json, output_of

import goodfit as gf

BOD = "demand = A*(1-exp(-k*Time))"


def limits(fit, *arguments):
    return fit.confint(*arguments).select("low", "high").to_numpy()


@pytest.fixture
def bod(shared):
    return gf.fit(BOD, shared / "casebook/BOD.csv")


def test_an_equation(bod):
    expected = [[14.049364, 38.456198], [0.13139775, 1.80816959]]
    np.testing.assert_allclose(limits(bod), expected, rtol=1e-5)
    assert set(bod.confint()["method"]) == {"profile"}


def test_a_side_that_never_closes_is_infinite(bod):
    # A constant, the limit as k grows, has squares 107.2; the 99% cutoff is 25.99 × 6.3 = 163.7.
    assert limits(bod, 0.99)[1, 1] == math.inf


def test_a_limit_stops_at_a_bound(bod):
    assert limits(bod.refit(bounds={"k": (0, 1)}))[1] == pytest.approx([0.13139775, 1], rel=1e-5)


def test_a_named_curve(shared):
    fit = gf.fit("density ~ conc", shared / "casebook/DNase.csv", where="Run == 1", curve="4pl")
    assert limits(fit)[2] == pytest.approx([3.7183645, 5.9504869], rel=1e-5)
    held = limits(fit.refit(fixed={"bottom": 0}))
    assert np.isnan(held[0]).all() and np.isfinite(held[1:]).all()


def test_a_curve_that_is_solved_in_other_parameters(shared):
    fit = gf.fit("optden ~ carb", shared / "casebook/Formaldehyde.csv", curve="power")
    np.testing.assert_allclose(limits(fit), [[0.853337, 0.896524], [0.922172, 1.022329]], rtol=1e-5)


def test_a_curve_about_an_origin():
    data = {"x": [2020, 2021, 2022, 2023, 2024], "y": [80, 41, 19, 11, 5]}
    curve, typed = gf.fit("y ~ x", data, curve="exponential"), gf.fit("y = a*b^(x - 2020)", data)
    np.testing.assert_allclose(limits(curve), limits(typed), rtol=1e-6)


@pytest.mark.parametrize(
    ("file", "model", "family", "second"),
    [
        ("birthwt", "low ~ smoke + lwt", "binomial", [0.04086881, 1.31735856]),
        ("quine", "Days ~ Eth + Sex", "quasipoisson", [-0.87598366, -0.24420674]),
        ("quine", "Days ~ Eth + Sex", "negative_binomial", [-0.88761326, -0.26163445]),
    ],
)
def test_a_glm(shared, file, model, family, second):
    fit = gf.fit(model, shared / f"casebook/{file}.csv", family=family)
    assert limits(fit)[1] == pytest.approx(second, abs=2e-5)  # R interpolates


@pytest.mark.parametrize("options", [{}, {"weights": "x + 1"}, {"sigma": "x + 1"}])
@pytest.mark.parametrize("rows", [12, 120_000])
def test_an_equation_that_is_linear_has_walds_limits(options, rows):
    random = np.random.default_rng(0)
    x = random.uniform(0, 5, rows)
    fit = gf.fit("y = a + b*x", {"x": x, "y": 1 + x + random.normal(size=rows)}, **options)
    np.testing.assert_allclose(limits(fit), limits(fit, 0.95, "wald"), rtol=1e-7)


def test_walds_limits_are_labelled(bod, tmp_path):
    bod.save(tmp_path / "m.json")
    loaded, robust = gf.load(tmp_path / "m.json"), bod.with_errors("HC1")
    assert loaded.confint().equals(bod.confint(method="wald"))
    for fit in (loaded, robust):
        assert set(fit.confint()["method"]) == {"wald"}
        np.testing.assert_array_equal(limits(fit), fit.coefficients["ci_low", "ci_high"])
        with pytest.raises(gf.GoodfitError, match="Profile limits need"):
            fit.confint(method="profile")
    with pytest.raises(gf.GoodfitError, match="The methods are"):
        bod.confint(method="boot")


def test_on_the_command_line(shared):
    words = "fit", shared / "casebook/BOD.csv", BOD
    assert output_of(*words, "--confint").count("profile") == 1
    assert "(profile likelihood):" in output_of(*words, "--confint", "--level", 0.9)
    assert "(Wald):" in output_of(*words, "--confint-method", "wald")
    assert as_json(*words, "--confint", "--level", 0.99)["confint"][1]["method"] == "profile"


def test_a_plateau_that_the_doses_never_reach():
    y = [91.1, 88.0, 77.0, 38.5, 36.5, 15.9, 10.2, 21.9]
    x = np.repeat(np.geomspace(0.01, 100, 8), len(y) // 8)
    fit = gf.fit("y ~ x", {"x": x, "y": y}, curve="4pl")
    # As top grows the curve tends to this one, which is within the cutoff on 4 df.
    limit = gf.fit("y = bottom + a*x^hill", {"x": x, "y": y})
    assert limit.ss_res < fit.ss_res * (1 + 2.776445**2 / 4)
    _, top, _, hill = limits(fit)
    assert top[1] == math.inf
    assert hill[1] < 0  # a positive one, with top and bottom swapped, is the same curve
