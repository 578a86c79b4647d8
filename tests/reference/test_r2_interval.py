"""The interval for R² with the predictors as observed, against record_r2_interval.R and limits."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

import goodfit as gf
from goodfit.cli import main
from goodfit.numerics.r2_distribution import population_r2, r2_exceeded_fixed

CASES = json.loads(Path(__file__).with_name("r2_interval.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(case["n"]))
def test_against_r(case):
    n, p, r2 = case["n"], case["p"], case["r2"]
    columns = np.random.default_rng(0).normal(size=(n, p + 1))
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0]
    fit = gf.fit_xy(basis[:, :p], math.sqrt(r2) * basis[:, 0] + math.sqrt(1 - r2) * basis[:, p])
    # R sums its series to within 1e-9 of the chance.
    assert fit.r2_interval(case["level"]) == approx((case["low"], case["high"]), abs=1e-7)


@pytest.mark.parametrize("r2", [0.01, 0.5, 1 - 1e-6])
def test_a_huge_sample_has_the_normal_limit(r2):
    # By the delta method, the variance of R² is 2ρ²(2 − ρ²)(1 − ρ²)²/n.
    reach = 1.959964 * math.sqrt(2 * r2 * (2 - r2)) * (1 - r2) / 1e4
    low, high = (population_r2(1 - r2, chance, 10**8, 3, "observed") for chance in (0.025, 0.975))
    assert [r2 - low, high - r2] == approx([reach, reach], rel=0.003)


@pytest.mark.parametrize("unexplained", [1e-12, 1e-20, 1e-28])
def test_a_close_fit_has_the_chi_squared_limit(unexplained):
    # SSreg is as good as known, so only SSres varies. In R: pchisq(1e8, 1e8 - 4), pchisq(6, 2).
    assert r2_exceeded_fixed(unexplained, 1 / unexplained, 10**8, 3) == approx(
        0.5001316442, abs=1e-7
    )
    assert r2_exceeded_fixed(unexplained, 1 / unexplained, 6, 3) == approx(1 - math.exp(-3))


def test_it_covers_with_lognormal_predictors():
    generator, held = np.random.default_rng(1), 0
    for _ in range(600):
        x = 1.4 * generator.lognormal(size=100)
        low, high = gf.fit_xy(x, x + generator.normal(size=100)).r2_interval()
        held += low <= x.var() / (x.var() + 1) <= high
    assert held / 600 == approx(0.95, abs=0.025)


def test_the_choice_is_checked_and_shown():
    example = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7]}
    fit, table = gf.fit("y ~ x", example), "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n6,7\n"
    with pytest.raises(gf.GoodfitError, match="'observed' or 'normal'"):
        fit.r2_interval(predictors="fixed")

    def run(*options):
        return CliRunner().invoke(main, ["fit", "-", *options], input=table).output

    assert "with the predictors as observed: 0.04253 to 0.8941" in run("--r2-interval")
    assert "--predictors needs --r2-interval" in run("--predictors", "normal")
    found = json.loads(run("--r2-interval", "--predictors", "normal", "--json"))["r2_interval"]
    assert found["predictors"] == "normal"
    assert [found["low"], found["high"]] == [
        approx(population_r2(1 - fit.r2, chance, 6, 1, "normal")) for chance in (0.025, 0.975)
    ]
