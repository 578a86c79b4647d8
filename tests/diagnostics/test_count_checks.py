"""Overdispersion and excess zeros."""

import numpy as np
import pytest

import goodfit as gf

NAMES = ("overdispersion", "excess_zeros")


def flagged(data, model="y ~ x", family="poisson", **options):
    checks = gf.fit(model, data, family=family, **options).check()
    return {name for name in NAMES if checks[name].status in ("warn", "fail")}


def counts(n, level, seed=0, spread=None):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    mean = level * np.exp(x / 2) * (rng.gamma(spread, 1 / spread, n) if spread else 1)
    return {"x": x, "y": rng.poisson(mean)}


@pytest.mark.parametrize(("n", "level"), [(12, 3), (60, 0.3), (300, 20)])
def test_sound_counts_are_left_in_peace(n, level):
    assert sum(bool(flagged(counts(n, level, seed))) for seed in range(100)) <= 1


def test_a_slight_excess_does_not_matter_in_a_large_table():
    checks = gf.fit("y ~ x", counts(50_000, 2, spread=20), family="poisson").check()
    assert checks["overdispersion"].p < 1e-9 and checks["overdispersion"].status == "pass"


def test_overdispersion_is_found_and_cured(shared):
    table = next((shared / "casebook").rglob("quine.csv"))
    fit = gf.fit("Days ~ Eth + Sex + Age + Lrn", table, family="poisson")
    check = fit.check()["overdispersion"]
    assert (check.status, check.statistic) == ("fail", pytest.approx(13.17, abs=5e-3))
    assert not flagged(table, "Days ~ Eth + Sex + Age + Lrn", "negative_binomial")


def test_excess_zeros():
    data = counts(400, 8)
    data["y"][::5] = 0
    assert "excess_zeros" in flagged(data) & flagged(data, family="negative_binomial")


def test_binomial_counts_and_frequencies():
    rng = np.random.default_rng(2)
    x, trials = rng.normal(size=80), rng.integers(5, 30, 80)
    for noise, expected in ((0, set()), (1, {"overdispersion"})):
        yes = rng.binomial(trials, 1 / (1 + np.exp(x + noise * rng.normal(size=80))))
        data = {"x": x, "a": yes, "b": trials - yes, "w": np.full(80, 3)}
        assert flagged(data, "cbind(a, b) ~ x", "binomial", weights="w") == expected
    data = {"x": x, "y": rng.integers(0, 2, 80), "w": trials}
    assert not flagged(data, family="binomial", weights="w")
