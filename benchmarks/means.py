"""Marginal means and all their pairs, with Tukey's adjustment."""

from __future__ import annotations

import numpy as np
from harness import main, within

import goodfit as gf


def pairs():
    rng = np.random.default_rng(0)
    data = dict(zip("xy", rng.normal(size=(2, 5000)), strict=True))
    fit = gf.fit("y ~ factor(g) + x", data | {"g": rng.integers(40, size=5000)})
    return within("Tukey's 780 pairs of 40 means", lambda: fit.means("g").pairs(), 0.05)


BENCHMARKS = [pairs]

if __name__ == "__main__":
    main(BENCHMARKS)
