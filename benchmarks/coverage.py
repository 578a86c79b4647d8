"""How often the 95% interval for R² holds the population's value, over seeded samples.

python benchmarks/coverage.py [SAMPLES]
"""

from __future__ import annotations

import math
import sys

import numpy as np

import goodfit as gf

POPULATIONS = (0.1, 0.5, 0.9)
# Rows, predictors, and how the predictors are drawn.
DESIGNS = (
    (10, 2, "normal"),
    (30, 5, "normal"),
    (200, 10, "normal"),
    (200, 2, "uniform"),
    (200, 2, "skewed"),
)


def predictors(generator, shape, law):
    """Independent, with variance 1."""
    if law == "uniform":
        return generator.uniform(0, math.sqrt(12), shape)
    return generator.exponential(size=shape) if law == "skewed" else generator.normal(size=shape)


def coverage(n, p, law, population, samples):
    generator = np.random.default_rng([n, p, round(100 * population)])
    slopes = np.full(p, math.sqrt(population / p))
    held = 0
    for _ in range(samples):
        X = predictors(generator, (n, p), law)
        y = X @ slopes + generator.normal(0, math.sqrt(1 - population), n)
        low, high = gf.fit_xy(X, y).r2_interval()
        held += low <= population <= high
    return held / samples


if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(f"| Rows | Predictors | {' | '.join(f'ρ² = {each}' for each in POPULATIONS)} |")
    print("|---" * (2 + len(POPULATIONS)) + "|")
    for n, p, law in DESIGNS:
        rates = (f"{coverage(n, p, law, each, samples):.1%}" for each in POPULATIONS)
        print(f"| {n} | {p} {law} | {' | '.join(rates)} |", flush=True)
    print(f"\nEach has a standard error of about {math.sqrt(0.95 * 0.05 / samples):.1%}.")
