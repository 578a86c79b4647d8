"""How often the 95% interval for R² holds the population's value, over seeded samples.

    python benchmarks/coverage.py [SAMPLES]

Both limits rise with R², so the interval holds ρ² just when a sample's R² is between two values.
They are found once from goodfit's limits, and the samples' R² come from NumPy.
"""

from __future__ import annotations

import math
import sys

import numpy as np
from scipy.optimize import brentq

import goodfit as gf

POPULATIONS = (0.1, 0.5, 0.9)
# Rows, predictors, and how the predictors are drawn.
DESIGNS = (
    (10, 2, "normal"),
    (50, 8, "normal"),
    (200, 2, "normal"),
    (200, 2, "uniform"),
    (200, 2, "skewed"),
)
BATCH = 2000


def covering_range(n, p, population):
    """The least and the greatest R² whose interval holds `population`."""
    columns = np.random.default_rng(0).normal(size=(n, p + 1))
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0]

    def beyond(r2, end):
        y = math.sqrt(r2) * basis[:, 0] + math.sqrt(1 - r2) * basis[:, p]
        return gf.fit_xy(basis[:, :p], y).r2_interval()[end] - population

    return [brentq(beyond, 1e-9, 1 - 1e-9, args=(end,), xtol=1e-8) for end in (1, 0)]


def predictors(generator, shape, law):
    """Independent, with variance 1."""
    if law == "uniform":
        return generator.uniform(0, math.sqrt(12), shape)
    return generator.exponential(size=shape) if law == "skewed" else generator.normal(size=shape)


def sampled_r2(generator, n, p, law, population):
    X = predictors(generator, (BATCH, n, p), law)
    noise = generator.normal(0, math.sqrt(1 - population), (BATCH, n))
    table = np.dstack([X, X.sum(axis=2) * math.sqrt(population / p) + noise])
    effects = np.linalg.qr(table - table.mean(axis=1, keepdims=True), mode="r")[:, :, -1] ** 2
    return 1 - effects[:, -1] / effects.sum(axis=1)


def coverage(n, p, law, population, samples):
    generator = np.random.default_rng([n, p, round(100 * population)])
    batches = range(math.ceil(samples / BATCH))
    r2 = np.concatenate([sampled_r2(generator, n, p, law, population) for _ in batches])[:samples]
    least, greatest = covering_range(n, p, population)
    return ((least <= r2) & (r2 <= greatest)).mean()


if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    print(f"| Rows | Predictors | {' | '.join(f'ρ² = {each}' for each in POPULATIONS)} |")
    print("|---" * (2 + len(POPULATIONS)) + "|")
    for n, p, law in DESIGNS:
        rates = (f"{coverage(n, p, law, each, samples):.1%}" for each in POPULATIONS)
        print(f"| {n} | {p} {law} | {' | '.join(rates)} |", flush=True)
    print(f"\nEach has a standard error of about {math.sqrt(0.95 * 0.05 / samples):.1%}.")
