"""One Levenberg–Marquardt iteration for one problem and for many, and the curves that use it."""

import numpy as np
import pytest
from scipy.optimize import least_squares

import goodfit as gf
from goodfit.numerics.damped_least_squares import minimise_squares

TIMES = np.linspace(0, 10, 24)


def rosenbrock(values, _):
    """The residuals are 10(y − x²) and 1 − x, and so the minimum is at (1, 1)."""
    x, y = values
    one = np.ones_like(x)
    table = np.array([[20 * x, one], [-10 * one, 0 * one], [10 * (y - x * x), 1 - x]])
    return np.einsum("in...,jn...->ij...", table, table)


@pytest.mark.parametrize("batch", [(), (1,), (7,), (500,)])
def test_any_number_of_problems_reach_the_minimum(batch):
    start = np.random.default_rng(0).uniform(-2, 2, (2, *batch))
    found = minimise_squares(rosenbrock, start, 200, 1e-20, 1e-14)
    np.testing.assert_allclose(found.values, 1, atol=1e-9)


@pytest.mark.parametrize("batch", [(), (2,), (500,)])
def test_a_minimum_on_a_bound_is_exactly_there(batch):
    bounds = np.full(2, -np.inf), np.array([0.5, np.inf])
    start = np.random.default_rng(0).uniform(-2, 0, (2, *batch))
    x, y = minimise_squares(rosenbrock, start, 200, 1e-20, bounds=bounds).values
    assert np.all(x == 0.5)
    np.testing.assert_allclose(y, 0.25, atol=1e-9)


@pytest.mark.parametrize("count", [3, 500])
def test_an_undefined_problem_spoils_no_other(count):
    start = np.zeros((2, count))
    start[0, :2] = np.nan, 1e200
    found = minimise_squares(rosenbrock, start, 200, 1e-20, 1e-14)
    np.testing.assert_allclose(found.values[:, 2:], 1, atol=1e-9)


def rising_tail():
    noise = np.random.default_rng(0).normal(0, 0.5, len(TIMES))
    return {"x": TIMES, "y": 100 * np.exp(-TIMES) + 5 * np.exp(0.03 * TIMES) + noise}


def test_no_rate_of_a_biexponential_is_negative():
    data = rising_tail()
    fit = gf.fit("y ~ x", data, curve="biexponential")
    level = least_squares(
        lambda p: p[0] * np.exp(-p[1] * TIMES) + p[2] - data["y"], [100, 1, 5], xtol=1e-14
    )
    assert fit.converged
    assert fit.coef["k2"] == 0
    assert [fit.coef[name] for name in ("a1", "k1", "a2")] == pytest.approx(level.x, rel=1e-6)
    assert any("Stopped at a bound" in note for note in fit.notes)


def test_bounds_can_allow_a_negative_rate():
    fit = gf.fit("y ~ x", rising_tail(), curve="biexponential", bounds={"k2": (None, None)})
    assert fit.coef["k1"] == pytest.approx(1, abs=0.05)
    assert fit.coef["k2"] == pytest.approx(-0.03, abs=0.02)


def test_a_hinge_that_the_searched_rows_misplace():
    x = np.arange(3000.0)
    for seed in range(6):
        y = np.maximum(x - 2990, 0) + np.random.default_rng(seed).normal(0, 0.3, len(x))
        fit = gf.fit("y ~ x", {"x": x, "y": y}, curve="hinge")
        assert fit.coef["knot"] == pytest.approx(2990, abs=1)


@pytest.mark.parametrize("skew", [0.3, 4])
def test_a_large_ranking_equals_each_curves_own_fit(skew):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, skew, 450_000)
    data = {"x": x, "y": 2 * x**0.4 + rng.normal(0, 1, len(x))}
    ranking = gf.rank_curves("y ~ x", data, curves=["power", "exponential"])
    own = gf.fit("y ~ x", data, curve="power")
    assert ranking.best.coef == pytest.approx(own.coef, rel=1e-7)
