"""Exact best subsets of 25 terms, on data that bound the search well and badly."""

import numpy as np
from harness import main, within

import goodfit as gf

ROWS, TERMS = 10_000, 25
LAGS = abs(np.subtract.outer(range(TERMS), range(TERMS)))


def _timed(work, correlation, effects):
    rng = np.random.default_rng(0)
    X = rng.multivariate_normal(np.zeros(TERMS), correlation, ROWS)
    data = {f"x{at}": column for at, column in enumerate(X.T)}
    data["y"] = X @ effects + rng.normal(size=ROWS)

    def search():
        assert gf.best_subsets("y ~ .", data).search == "exact"

    return within(f"25 terms, {work}", search, 1.0, rounds=3)


def five_that_matter():
    return _timed("five that matter", np.eye(TERMS), np.arange(TERMS) < 5)


def pure_noise():
    return _timed("pure noise", np.eye(TERMS), np.zeros(TERMS))


def correlated_noise():
    return _timed("noise, neighbours r = 0.9", 0.9**LAGS, np.zeros(TERMS))


def correlated_neighbours():
    return _timed("equal effects, neighbours r = 0.9", 0.9**LAGS, np.ones(TERMS))


def common_factor():
    return _timed("equal effects, every r = 0.8", np.where(LAGS, 0.8, 1), np.ones(TERMS))


BENCHMARKS = [five_that_matter, pure_noise, correlated_noise, correlated_neighbours, common_factor]

if __name__ == "__main__":
    main(BENCHMARKS)
