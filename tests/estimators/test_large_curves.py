"""Curves on more rows than are held in memory, against SciPy and NumPy on all of them."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit, minimize_scalar

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.estimators.solvers import objective
from goodfit.estimators.solvers.subsample import HELD_ROWS

ROWS = 3 * HELD_ROWS + 12


def logistic(x, a, b, c):
    return c / (1 + a * np.exp(-b * x))


def table(function, truth, noise, seed=0):
    rng = np.random.default_rng(seed)
    x, w = np.sort(rng.uniform(0.1, 10, ROWS)), rng.uniform(0.5, 2, ROWS)
    return {"x": x, "w": w, "y": function(x, *truth) + rng.normal(0, noise, ROWS) / np.sqrt(w)}


def by_scipy(function, truth, data):
    tight = {"xtol": 1e-14, "ftol": 1e-14}
    values, covariance = curve_fit(
        function, data["x"], data["y"], truth, data["w"] ** -0.5, **tight
    )
    return values, np.sqrt(covariance.diagonal())


@pytest.mark.parametrize(
    ("model", "name", "function", "truth"),
    [
        ("y ~ x", "power", lambda x, a, b: a * x**b, (3, 1.4)),
        ("y ~ x", "logistic", logistic, (40, 0.8, 90)),
        ("y ~ x", "sinusoidal", lambda x, a, b, c, d: a * np.sin(b * x + c) + d, (2, 9000, 1, 5)),
        ("y = a*exp(-b*x) + c", None, lambda x, a, b, c: a * np.exp(-b * x) + c, (30, 0.4, 2)),
    ],
)
def test_passes_reach_the_minimum_of_all_the_rows(model, name, function, truth):
    data = table(function, truth, 2)
    values, errors = by_scipy(function, truth, data)
    with tuned(block_rows=7000):
        fit = gf.fit(model, pl.LazyFrame(data), curve=name, weights="w")
    assert_allclose((list(fit.coef.values()) - values) / errors, 0, atol=1e-3)
    assert_allclose(fit.coefficients["std_error"], errors, rtol=1e-3)
    fitted = fit.rows()["fitted"].to_numpy()
    mean = np.average(data["y"], weights=data["w"])
    gaps = np.array([data["y"] - fitted, fitted - mean, data["y"] - mean])
    assert_allclose([fit.ss_res, fit.ss_reg, fit.ss_tot], gaps**2 @ data["w"], rtol=1e-11)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_bend_too_slight_for_a_sample_to_show(seed):
    truth = (100, 0.25, 100)
    data = table(logistic, truth, 4, seed)
    fit = gf.fit("y ~ x", data, curve="logistic", weights="w")
    values, errors = by_scipy(logistic, truth, data)
    assert_allclose((list(fit.coef.values()) - values) / errors, 0, atol=1e-3)


def test_passes_follow_a_curved_valley():
    def wave(x, a, b, c, d):
        return a * np.sin(b * x + c) + d

    data = table(wave, truth := (10, 0.12, 1, 0), 0.3, seed=2)
    fit = gf.fit("y ~ x", data, curve="sinusoidal", weights="w")
    values, errors = by_scipy(wave, truth, data)
    assert fit.converged
    assert_allclose((list(fit.coef.values()) - values) / errors, 0, atol=1e-3)


def least_squares_of_a_multiple(column, y, near):
    """Of a*column(b), for b within a fifth of `near`: a is solved exactly."""

    def squares(b):
        values = column(b)
        return np.sum((y - values * (values @ y) / (values @ values)) ** 2)

    bounds = sorted([0.8 * near, 1.2 * near])
    return minimize_scalar(squares, bounds=bounds, options={"xatol": 1e-11}).fun


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("rows", [ROWS, 450_000])
@pytest.mark.parametrize("truth", [lambda x: np.sin(3 * x), lambda x: 5 * x / (1 + x)])
def test_a_curve_that_suits_the_data_badly_converges_in_few_passes(truth, rows, typed, monkeypatch):
    rng = np.random.default_rng(1)
    x = rng.lognormal(0, 1, rows)
    y = truth(x) + rng.normal(0, 0.4, rows)
    passes, fold_rows = [], objective.fold_rows
    monkeypatch.setattr(objective, "fold_rows", lambda *a: passes.append(1) or fold_rows(*a))
    model, curve = ("y = a*x^b", None) if typed else ("y ~ x", "power")
    fit = gf.fit(model, {"x": x, "y": y}, curve=curve)
    least = least_squares_of_a_multiple(lambda b: x**b, y, fit.coef["b"])
    assert fit.converged
    assert fit.ss_res == pytest.approx(least, rel=1e-12)
    assert len(passes) <= 12


def test_a_ranking_follows_the_bins_where_the_sample_misses_the_tail():
    rng = np.random.default_rng(2)
    x = rng.lognormal(0, 1, 450_000)
    y = 5 * x / (1 + x) + rng.normal(0, 0.4, len(x))
    fit = gf.rank_curves("y ~ x", {"x": x, "y": y}).fits["exponential"]
    least = least_squares_of_a_multiple(lambda k: np.exp(k * x), y, np.log(fit.coef["b"]))
    assert fit.ss_res == pytest.approx(least, rel=1e-12)


def test_an_exact_curve_stays_exact():
    x = np.linspace(0, 10, ROWS)
    fit = gf.fit("y ~ x", {"x": x, "y": 5 * 1.25**x}, curve="exponential")
    assert (fit.equation, fit.rse, fit.converged) == ("y = 5*1.25^x", 0, True)


def test_median_median_by_passes():
    data = table(logistic, (40, 0.8, 90), 2)
    x, y = (np.median(data[name].reshape(3, -1), axis=1) for name in "xy")
    slope = (y[2] - y[0]) / (x[2] - x[0])
    with tuned(block_rows=7000):
        fit = gf.fit("y ~ x", pl.LazyFrame(data).reverse(), curve="median_median")
    assert fit.coef == pytest.approx({"m": slope, "b": np.mean(y - slope * x)}, rel=1e-12)


def test_a_bad_value_outside_the_sample_is_named():
    data = table(logistic, (40, 0.8, 90), 2)
    data["x"][40_000] = -1
    with pytest.raises(gf.GoodfitError, match="row 40001"):
        gf.fit("y ~ x", data, curve="power")
    assert gf.fit("y ~ x", data, curve="power", exclude=[40_001]).n == ROWS - 1


def test_a_few_rows_that_the_sample_would_miss_still_count():
    x = np.r_[np.ones(ROWS - 3), 2, 3, 4]
    fit = gf.fit("y ~ x", {"x": x, "y": 2 * 1.5**x}, curve="exponential")
    assert fit.coef == pytest.approx({"a": 2, "b": 1.5})
    with pytest.raises(gf.GoodfitError, match="the data has 3"):
        gf.fit("y ~ x", {"x": np.minimum(x, 3), "y": x}, curve="logistic_d")


@pytest.mark.parametrize("rows", [10_000, ROWS])
def test_the_search_keeps_to_the_domain_that_one_far_row_sets(rows):
    x = np.linspace(1, 5, rows)
    y = np.sqrt(x)
    x[rows // 3] = -3
    fit = gf.fit("y = a*sqrt(x - b)", {"x": x, "y": y})
    assert fit.coef["b"] == pytest.approx(-3, abs=1e-3)
