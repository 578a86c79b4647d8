"""How often each 95% interval for R² holds its own target, over seeded samples.

    python benchmarks/coverage.py [SAMPLES]

The predictors are drawn afresh for each sample. The target of "normal" is the population's ρ²; that
of "observed" is V/(V + σ²), with V the variance of that sample's true means.

Both limits rise with R², so they are found from goodfit on a grid of R² and interpolated. The
samples' R² come from NumPy.
"""

from __future__ import annotations

import math
import sys
from functools import cache

import numpy as np
from scipy.special import expit

import goodfit as gf

POPULATIONS = (0.1, 0.5, 0.9)
INTERVALS = ("observed", "normal")
# Rows, columns, and how the predictors are drawn.
DESIGNS = (
    (10, 2, "normal"),
    (50, 8, "normal"),
    (200, 2, "normal"),
    (50, 2, "lognormal"),
    (200, 2, "lognormal"),
    (12, 3, "factor"),
    (200, 3, "factor"),
)
BATCH = 2000
GRID = expit(np.linspace(-10, 10, 801))


@cache
def limits_on_grid(n, p, predictors):
    """The lower and the upper limits at each R² of GRID."""
    columns = np.random.default_rng(0).normal(size=(n, p + 1))
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0]
    responses = (math.sqrt(r2) * basis[:, 0] + math.sqrt(1 - r2) * basis[:, p] for r2 in GRID)
    fits = (gf.fit_xy(basis[:, :p], y) for y in responses)
    return np.transpose([fit.r2_interval(predictors=predictors) for fit in fits])


def draw_design(generator, n, p, law):
    """A batch of model matrices, and true means whose variance in the population is 1."""
    if law == "factor":  # balanced, with p + 1 levels and evenly spaced means
        level = np.broadcast_to(np.arange(n) % (p + 1), (BATCH, n))
        return np.eye(p + 1)[level][:, :, 1:], level / level[0].std()
    X = generator.normal(size=(BATCH, n, p))
    if law == "lognormal":
        X = np.exp(X) / math.sqrt(math.e * (math.e - 1))
    return X, X.sum(axis=2) / math.sqrt(p)


def draw_r2(generator, n, p, law, population):
    """Each sample's R², and the true R² for its own predictors."""
    X, means = draw_design(generator, n, p, law)
    means = means * math.sqrt(population / (1 - population))
    table = np.dstack([X, means + generator.normal(size=(BATCH, n))])
    effects = np.linalg.qr(table - table.mean(axis=1, keepdims=True), mode="r")[:, :, -1] ** 2
    signal = means.var(axis=1)
    return 1 - effects[:, -1] / effects.sum(axis=1), signal / (signal + 1)


def coverages(n, p, law, population, samples):
    generator = np.random.default_rng([n, p, round(100 * population)])
    batches = [draw_r2(generator, n, p, law, population) for _ in range(0, samples, BATCH)]
    r2, observed = np.hstack(batches)[:, :samples]
    rates = {}
    for predictors, target in zip(INTERVALS, (observed, population), strict=True):
        low, high = (np.interp(r2, GRID, limit) for limit in limits_on_grid(n, p, predictors))
        rates[predictors] = ((low <= target) & (target <= high)).mean()
    return rates


if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    heads = [f"`{name}`, ρ² = {each}" for name in INTERVALS for each in POPULATIONS]
    print(f"| Rows | Predictors | {' | '.join(heads)} |")
    print("|---" * (2 + len(heads)) + "|")
    for n, p, law in DESIGNS:
        rates = [coverages(n, p, law, each, samples) for each in POPULATIONS]
        cells = (f"{rate[name]:.1%}" for name in INTERVALS for rate in rates)
        design = f"a balanced factor of {p + 1} levels" if law == "factor" else f"{p} {law}"
        print(f"| {n} | {design} | {' | '.join(cells)} |", flush=True)
    print(f"\nNear 95%, each has a standard error of {math.sqrt(0.95 * 0.05 / samples):.1%}.")
