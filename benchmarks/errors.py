"""The speed of clustered errors, and how often the default HAC interval holds the true slope."""

from __future__ import annotations

from functools import partial

import numpy as np
import polars as pl
from harness import Result, main, within
from scipy.signal import lfilter

import goodfit as gf

SAMPLES = 2000
BURN_IN = 100


def _clustered(kind, label):
    rng = np.random.default_rng(0)
    columns = dict(zip("yabc", rng.normal(size=(4, 1_000_000)), strict=True))
    data = pl.DataFrame(columns | {"unit": rng.integers(100_000, size=1_000_000)})
    fit = gf.fit("y ~ a + b + c", data.cast({"unit": kind}))
    work = f"Clustering 1M × 3 by 100,000 {label}"
    return within(work, partial(fit.with_errors, "cluster", cluster="unit"), 0.2)


def integer_clusters():
    return _clustered(pl.Int64, "integers")


def text_clusters():
    return _clustered(pl.String, "texts")


def _coverage(n, rho, target, **options):
    """x and the errors are independent AR(1) series."""
    rng, held = np.random.default_rng([n, round(100 * rho)]), 0
    for _ in range(SAMPLES):
        x, noise = lfilter([1], [1, -rho], rng.normal(size=(2, n + BURN_IN)))[:, BURN_IN:]
        slope = gf.fit("y ~ x", {"x": x, "y": x + noise}, **options).estimates.coefficients[1]
        held += slope.ci_low <= 1 <= slope.ci_high
    work = f"Coverage, AR({rho:g}), n = {n}, {' '.join(map(str, options.values()))}"
    aim, met = ("", None) if target is None else (f"≥ {target:.0%}", held >= target * SAMPLES)
    return Result(work, f"{held / SAMPLES:.1%}", "", "", aim, met)


def coverage_default():
    return _coverage(200, 0.7, 0.9, errors="HAC")


def coverage_four_lags():
    return _coverage(200, 0.7, None, errors="HAC", lags=4)


def coverage_classical():
    return _coverage(200, 0.7, None, errors="classical")


def coverage_independent():
    return _coverage(200, 0, None, errors="HAC")


def coverage_short():
    return _coverage(50, 0.7, None, errors="HAC")


def coverage_persistent():
    return _coverage(200, 0.9, None, errors="HAC")


BENCHMARKS = [
    integer_clusters,
    text_clusters,
    coverage_default,
    coverage_four_lags,
    coverage_classical,
    coverage_independent,
    coverage_short,
    coverage_persistent,
]
if __name__ == "__main__":
    main(BENCHMARKS)
