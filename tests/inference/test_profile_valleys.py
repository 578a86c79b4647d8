"""Profile limits of noisy dose–response curves, against a profile by brute force."""

import math

import numpy as np
import pytest
from scipy.stats import t

import goodfit as gf

DOSES = np.geomspace(0.01, 100, 8).repeat(2)
TYPED = "y = bottom + (top - bottom)/(1 + (ec50/x)^hill)"
RISE = 1 + t.ppf(0.975, 12) ** 2 / 12  # of the sum of squares, at a limit


def plate(seed):
    rng = np.random.default_rng(seed)
    y = 100 / (1 + (10 ** rng.uniform(-1.5, 1.5) / DOSES) ** rng.uniform(0.6, 2.5))
    return {"x": DOSES, "y": y + rng.normal(0, rng.uniform(8, 25), len(DOSES))}


def limits(fit):
    return {term: (low, high) for term, low, high, _ in fit.confint().rows()}


@np.errstate(over="ignore")
def least_squares_at(ec50, y):
    shapes = 1 / (1 + (ec50 / DOSES) ** np.geomspace(0.05, 1e4, 5000)[:, None])
    shapes -= shapes.mean(axis=1, keepdims=True)
    return len(y) * y.var() - np.max((shapes @ y) ** 2 / (shapes**2).sum(axis=1))


@pytest.mark.parametrize("seed", [11, 47, 91])
@pytest.mark.parametrize(("model", "curve"), [("y ~ x", "4pl"), (TYPED, None)])
def test_a_steeper_curve_in_another_valley_widens_the_limits(seed, model, curve):
    data = plate(seed)
    fit = gf.fit(model, data, curve=curve)
    for limit, outward in zip(limits(fit)["ec50"], (0.99, 1.01), strict=True):
        if 0 < limit < math.inf:
            assert least_squares_at(limit * outward, data["y"]) > RISE * fit.ss_res
            assert least_squares_at(limit / outward, data["y"]) < RISE * fit.ss_res


def test_limits_stay_open_as_far_as_the_line_in_log_dose():
    data = plate(43)
    fit = gf.fit("y ~ x", data, curve="4pl")
    assert gf.fit("y ~ log(x)", data).ss_res < RISE * fit.ss_res
    found = limits(fit)
    assert (found["bottom"][0], found["hill"][0]) == (-math.inf, 0)


def test_a_typed_equation_keeps_out_of_its_twins_valley():
    x = np.linspace(0, 10, 30)
    y = 60 * np.exp(-1.2 * x) + 40 * np.exp(-0.25 * x) + np.random.default_rng(1).normal(0, 1, 30)
    data = {"x": x, "y": y}
    named = limits(gf.fit("y ~ x", data, curve="biexponential"))
    start = {"k1": 1.2, "k2": 0.25}
    typed = limits(gf.fit("y = a1*exp(-k1*x) + a2*exp(-k2*x)", data, start=start))
    for name, pair in named.items():
        assert typed[name] == pytest.approx(pair, rel=1e-3)
