"""Type 3 tests, effect sizes and standardised coefficients, beyond what R recorded."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

import goodfit as gf
from goodfit.cli.commands.anova import command
from goodfit.cli.commands.fit import command as fit_command

RNG = np.random.default_rng(4)
DATA = {name: RNG.normal(3, 1, 60) for name in ("x", "z", "y")} | {
    "g": RNG.choice(list("pqr"), 60),
    "h": RNG.choice(list("uv"), 60),
    "count": RNG.poisson(4, 60),
}


def f_values(table):
    return {row.term: row.f for row in table.rows[:-1]}


@pytest.mark.parametrize("options", [{}, {"errors": "HC3"}, {"method": "robust"}])
def test_type_3_of_a_two_level_factor_is_t_squared_under_plus_and_minus_one(options):
    coded = DATA | {"h": np.where(DATA["h"] == "u", 1.0, -1.0)}
    t = gf.fit("y ~ h * x", coded, **options).coefficients["t"].to_numpy()[1:]
    found = f_values(gf.fit("y ~ h * x", DATA, **options).anova(3))
    assert list(found.values()) == approx(t**2, rel=1e-5)


def test_a_slope_s_type_3_test_keeps_its_digits_far_from_zero():
    near = DATA | {"x": np.round(DATA["x"] * 64)}
    far = near | {"x": near["x"] + 1.7e9}
    expected, found = (f_values(gf.fit("y ~ g * x", data).anova(3)) for data in (near, far))
    assert [found["x"], found["g:x"]] == approx([expected["x"], expected["g:x"]], rel=1e-10)


def test_the_advice_on_zero_works():
    assert "where that is 0" in gf.fit("y ~ g * x", DATA).anova(3).notes[0]
    centred = gf.fit("y ~ g * x", DATA | {"x": DATA["x"] - DATA["x"].mean()}).anova(3)
    scaled = gf.fit("y ~ g * scale(x)", DATA).anova(3)
    assert not scaled.notes and f_values(scaled)["g"] == approx(f_values(centred)["g"])


def test_a_saved_glm_has_wald_tests(tmp_path):
    fit = gf.fit("count ~ g + x", DATA, family="poisson")
    fit.save(tmp_path / "model.json")
    table = gf.load(tmp_path / "model.json").anova(2, test="wald")
    assert f_values(table)["x"] == approx(fit.coefficients["t"][-1] ** 2)


@pytest.mark.parametrize(
    ("model", "options", "request_", "message"),
    [
        ("y ~ x:z + x:g", {}, {"type": 3}, r"depends on the reference levels.*x\*g"),
        ("y ~ x", {}, {"type": 4}, "type is 4"),
        ("y ~ x", {}, {"test": "score"}, "'lr' and 'wald'"),
        ("y ~ x", {}, {"test": "lr"}, "for a GLM"),
        ("count ~ x", {"family": "poisson", "errors": "HC1"}, {"test": "lr"}, "classical errors"),
        ("count ~ x", {"family": "poisson"}, {"effect_sizes": True}, "sums of squares"),
    ],
)
def test_refusals(model, options, request_, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, DATA, **options).anova(**request_)


def test_the_command_gives_effect_sizes(tmp_path):
    (path := tmp_path / "points.csv").write_text("x,y\n1,1\n2,3\n3,2\n4,5\n")
    done = CliRunner().invoke(command, [str(path), "--type", "3", "--effect-sizes", "--json"])
    x, residuals = json.loads(done.stdout)["rows"]
    assert [x["partial_r2"], x["partial_omega2"]] == approx([6.05 / 8.75, 4.7 / 10.1])
    assert residuals["partial_r2"] is None


def test_the_command_gives_standardised_coefficients(tmp_path):
    (path := tmp_path / "points.csv").write_text("x,y\n1,1\n2,3\n3,2\n4,5\n")
    done = CliRunner().invoke(fit_command, [str(path), "--standardised", "--json"])
    assert json.loads(done.stdout)["standardised"][0]["estimate"] == approx((6.05 / 8.75) ** 0.5)


@pytest.mark.parametrize(("term", "power"), [("x", 1), ("I(x^2)", 2)])
def test_one_term_s_standardised_coefficient_is_r_in_a_saved_model_too(term, power, tmp_path):
    gf.fit(f"y ~ {term}", DATA).save(tmp_path / "model.json")
    table = gf.load(tmp_path / "model.json").standardised_coefficients()
    assert table["estimate"].to_list() == approx([np.corrcoef(DATA["x"] ** power, DATA["y"])[0, 1]])


def test_a_robust_fit_is_standardised_by_plain_standard_deviations():
    fit = gf.fit("y ~ x", DATA, method="robust")
    expected = fit.coef["x"] * DATA["x"].std() / DATA["y"].std()
    assert fit.standardised_coefficients()["estimate"][0] == approx(expected)
