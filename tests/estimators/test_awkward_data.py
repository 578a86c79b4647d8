"""Levels of very different scales, heavy weights and empty cells, with known answers."""

import numpy as np
import pytest
from estimators.exact import ExactFit, fractions

import goodfit as gf


def exact_fit(columns, y, weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    return ExactFit([fractions(column) for column in columns], fractions(y), fractions(weights))


def test_a_redundant_slope_is_found_among_many_levels(shared):
    fit = gf.fit("y ~ g*x", shared / "reported" / "redundant_slope.csv")
    assert [name for name, value in fit.coef.items() if np.isnan(value)] == ["gL11:x"]
    assert (fit.df_resid, round(fit.rse, 4)) == (37, 0.7312)


def test_a_constant_factor_takes_no_line_from_another_term():
    for seed in range(50):
        z, y = np.random.default_rng(seed).normal(size=(2, 30))
        line, _ = gf.fit("y ~ b*z", {"b": np.ones(30, bool), "z": z, "y": y}).anova(type=2).rows
        assert (line.term, line.df) == ("z", 1)
        assert line.ss == pytest.approx(exact_fit([np.ones(30), z], y).gain([0], [1])[1], rel=1e-11)


@pytest.mark.parametrize("kind", ["HC0", "HC3"])
@pytest.mark.parametrize("n", [40, 3000])
@pytest.mark.parametrize("wide", [0, 1])
@pytest.mark.parametrize("slopes", [False, True])
def test_robust_errors_of_groups_whose_spreads_differ(kind, n, wide, slopes):
    g, (x, noise) = np.arange(n) % 2, np.random.default_rng(1).normal(size=(2, n))
    y = noise * np.where(g == wide, 1e8, 1)
    model = "y ~ factor(g)" + "*x" * slopes
    fit = gf.fit(model, {"g": g, "x": x, "y": y}).with_errors(kind)
    expected = exact_fit([np.ones(n), g, x, g * x][: len(fit.coef)], y).robust_errors(kind)
    np.testing.assert_allclose(
        fit.coefficients["std_error"], expected, rtol=1e-12 if n < 100 else 1e-9
    )


def test_the_robust_f_of_groups_whose_spreads_differ():
    g = np.arange(60) % 3
    y = np.random.default_rng(2).normal(size=60) * np.array([1, 1, 1e8])[g] + g
    means = np.array([y[g == k].mean() for k in range(3)])
    precisions = np.array([20 / y[g == k].var() for k in range(3)])
    expected = precisions @ (means - np.average(means, weights=precisions)) ** 2 / 2
    fit = gf.fit("y ~ factor(g)", {"g": g, "y": y}).with_errors("HC0")
    assert fit.f == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("n", [40, 3000])
@pytest.mark.parametrize("levels", [1, 2, 10])
@pytest.mark.parametrize(
    ("model", "same"),
    [("0 + g + x", "g + x"), ("0 + x + g", "g + x"), ("0 + g*x", "g*x"), ("g + g:x", "g*x")],
)
def test_the_coding_does_not_change_a_fit_in_unix_seconds(n, levels, model, same):
    rng = np.random.default_rng(3)
    g, seconds = np.arange(n) % levels, rng.uniform(0, 100, n)
    data = {"g": np.array(list("abcdefghij"))[g], "x": 1.7e9 + seconds}
    data["y"] = 100 * seconds + g + rng.normal(0, 1e-3, n)
    fit, expected = gf.fit(f"y ~ {model}", data), gf.fit(f"y ~ {same}", data)
    assert fit.rse == pytest.approx(expected.rse, rel=1e-10)
    np.testing.assert_allclose(fit.predict(data)["predicted"], data["y"], atol=1e-2)
    np.testing.assert_allclose(fit.rows()["leverage"], expected.rows()["leverage"], rtol=1e-9)


@pytest.mark.parametrize("weight", [1e10, 1e16])
@pytest.mark.parametrize("slope", [0, 1])
def test_one_heavy_row_makes_nothing_exact_constant_or_redundant(weight, slope):
    rng = np.random.default_rng(4)
    x, w = 1.7e9 + rng.uniform(0, 100, 30), np.r_[weight, np.ones(29)]
    y = 1.7e9 + slope * x + rng.normal(0, 1e-2, 30)
    fit, exact = gf.fit_xy(x, y, weights=w), exact_fit([np.ones(30), x], y, w)
    assert fit.ss_res == pytest.approx(float(exact.ss_res), rel=1e-11)
    assert fit.ss_reg == pytest.approx(exact.gain([0], [1])[1], rel=1e-11)
    np.testing.assert_allclose(list(fit.coef.values()), exact.estimates.astype(float), rtol=1e-11)
    np.testing.assert_allclose(fit.rows()["residual"][1:], exact.residuals[1:].astype(float))
    assert "exact" not in str(fit.check())


def test_a_weighted_fit_can_still_be_exact_and_redundant():
    x = np.arange(1, 11) / 10
    data = {"x": x, "z": 3 * x + 0.1, "y": 0.3 * x + 0.7, "w": np.r_[1e10, np.ones(9)]}
    fit = gf.fit("y ~ x + z", data, weights="w")
    assert fit.rse == 0
    assert np.isnan(fit.coef["z"])


def test_thousands_of_coefficients_on_fewer_rows_are_refused():
    rng = np.random.default_rng(5)
    data = {"g": np.arange(700) % 70, "h": rng.permutation(700) % 70, "y": rng.normal(size=700)}
    with pytest.raises(gf.GoodfitError, match=r"4,900 coefficients.*700 usable.*factor\(g\):fac"):
        gf.fit("y ~ factor(g)*factor(h)", data)
