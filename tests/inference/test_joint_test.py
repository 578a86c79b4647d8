"""How equations are read, counted and refused. Their numbers are in reference/."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import goodfit as gf
from goodfit.cli import main


def table(n=80):
    rng = np.random.default_rng(2)
    x, z = rng.uniform(1, 9, (2, n))
    g = rng.choice(["<5", "=5", ">=6"], n)
    return {"x": x, "z": z, "t": 1e6 + x, "g": g, "y": 9 * x / (2 + x) + rng.normal(0, 0.3, n)}


@pytest.mark.parametrize("options", [{}, {"method": "robust"}, {"errors": "HAC"}])
def test_every_slope_is_the_model_test(options):
    fit = gf.fit("y ~ x + z", table(), **options)
    test = fit.test("x = z = 0")
    assert (test.f, test.p) == pytest.approx((fit.f, fit.f_p))


def test_coefficients_are_written_as_they_are_printed():
    fit = gf.fit("y ~ g + poly(x, 2, raw = TRUE) + I(z >= 4) + x:z", table())
    for term, t in fit.coefficients.select("term", "t").iter_rows():
        for text in (term, f"{term} = 0", f"0 == `{term}`"):
            assert fit.test(text).f == pytest.approx(t**2)


def test_nearly_collinear_estimates_are_still_separate_equations():
    fit = gf.fit("y ~ t + I(t^2)", table())
    test = fit.test("t", "I(t^2)")
    assert (test.f, test.df) == pytest.approx((fit.f, 2), rel=1e-5)


def test_a_curve_with_levels_and_declared_values():
    fit = gf.fit("y ~ x", table(), curve="michaelis_menten", vary={"Vmax": "g"})
    assert fit.test("Vmax = 9").df == 3
    assert fit.test("Vmax = Vmax[<5]").f == pytest.approx(
        fit.test("Vmax[<5] = Vmax[=5] = Vmax[>=6]").f
    )
    decay = gf.fit("y ~ x", table(), curve="decay")
    name, estimate, error = decay.derive().row(0)[:3]
    assert decay.test(f"{name} = 2").f == pytest.approx(((estimate - 2) / error) ** 2)


def test_a_fixed_parameter_is_a_constant():
    fit = gf.fit("y = a*x/(k + x)", table(), fixed={"k": 2})
    assert fit.test("a = 4.5*k", "k = 2").f == pytest.approx(fit.test("a = 9").f)
    with pytest.raises(gf.GoodfitError, match="depends on no estimate"):
        fit.test("k = 3")


def test_more_equations_than_the_clusters_allow():
    test = gf.fit("y ~ x + z", table(), cluster="g").test("(Intercept) = x = z = 0")
    assert math.isnan(test.f)
    assert "only 2 degrees of freedom" in test.notes[0]


@pytest.mark.parametrize(
    ("equations", "message"),
    [
        ((), "at least one"),
        ((3,), "not an equation"),
        (("x >= 0",), "equalities"),
        (("x = ",), "empty side"),
        (("Intercpt = 0",), "Did you mean"),
        (("x = 1", "z = 1", "x + z = 3"), r"'x \+ z = 3' contradicts"),
        (("x = z", "x/z = 2"), "contradicts"),
        (("x = 1", "exp(x) = 1"), "contradicts"),
        (("x = x",), "nothing to test"),
        (("1 = 2",), "depends on no estimate"),
        (("I(2 * x) = 0",), "has no estimate"),
        (("log(-x) = 0",), "undefined at the estimates"),
    ],
)
def test_refusals(equations, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit("y ~ x + z + I(2*x)", table()).test(*equations)


def test_the_option_mirrors_the_library():
    path, model = (
        str(Path(__file__).parents[2] / "examples" / "plants.csv"),
        "height ~ water + light",
    )
    words = ["fit", path, model, "--test", "water = light", "--test", "water = 1"]
    expected = gf.fit(model, path).test("water = light", "water = 1")
    assert (
        json.loads(CliRunner().invoke(main, [*words, "--json"]).stdout)["test"]
        == expected.to_dict()
    )
    assert expected.to_text() in CliRunner().invoke(main, words).stdout
