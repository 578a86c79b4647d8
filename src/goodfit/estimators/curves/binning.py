"""Every row condensed into the means of narrow bins of x.

A sample can miss a slight bend that the whole table shows. For a smooth curve, these few points
have nearly all that the rows have to say.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.estimators.nls_solution import NonlinearProblem
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Floats

BINS = 1024


@dataclass(frozen=True, eq=False)
class _BinSums:
    """The weight in each bin, and the weighted sums of y and of x less the first edge."""

    x: Expr
    y: Expr
    edges: Floats

    def empty(self) -> Floats:
        return np.zeros((3, len(self.edges) + 1))

    def step(self, rows: Rows) -> Floats:
        x, y = rows.values(self.x), rows.values(self.y)
        weights = np.ones(rows.size) if rows.weights is None else rows.weights
        bins, count = self.edges.searchsorted(x), len(self.edges) + 1
        parts = (weights, weights * (x - self.edges[0]), weights * y)
        return np.array([np.bincount(bins, part, count) for part in parts])

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


def bin_means(setting: NonlinearProblem, x: Expr, sample: Points) -> Points:
    edges = np.quantile(sample.inputs[0], np.arange(1, BINS) / BINS)
    fold = _BinSums(x, setting.response.expression, edges)
    sums = fold_rows(setting.source, setting.row_filter, fold)[1]
    weights, xs, ys = sums[:, sums[0] > 0]
    keys = np.random.default_rng(0).permutation(len(weights))
    return Points((xs / weights + edges[0])[None], ys / weights, np.sqrt(weights), keys)
