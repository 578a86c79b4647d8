"""Every row condensed into the means of narrow bins of x.

A sample can miss a slight bend that the whole table shows. For a smooth curve, these few points
have nearly all that the rows have to say.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.estimators.nls_solution import NonlinearProblem
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Floats, Integers

BINS, EVEN_BINS = 1024, 65_536


@dataclass(frozen=True, eq=False)
class _BinSums:
    """The weight in each bin, and the weighted sums of y and of x less `origin`."""

    x: Expr
    y: Expr
    origin: float
    bins_of: Callable[[Floats], Integers]  # given x less `origin`
    count: int

    def empty(self) -> Floats:
        return np.zeros((3, self.count))

    def step(self, rows: Rows) -> Floats:
        x, y, weights = rows.values(self.x) - self.origin, rows.values(self.y), rows.weights
        parts = (None, x, y) if weights is None else (weights, weights * x, weights * y)
        bins = self.bins_of(x)
        return np.array([np.bincount(bins, part, self.count) for part in parts])

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right

    def means(self, setting: NonlinearProblem) -> Points:
        return _means(fold_rows(setting.source, setting.row_filter, self)[1], self.origin)


def _means(sums: Floats, origin: float) -> Points:
    weights, xs, ys = sums[:, sums[0] > 0]
    keys = np.random.default_rng(0).permutation(len(weights))
    return Points((xs / weights + origin)[None], ys / weights, np.sqrt(weights), keys)


def merge_bins(fine: Points) -> Points | None:
    """As `bin_means`, with no pass. None if one of the fine bins holds too much for that."""
    weights, x = fine.root_weights**2, fine.inputs[0]
    shares = weights * (BINS / weights.sum())
    if shares.max() > 1:
        return None
    bins = (shares.cumsum() - shares / 2).astype(np.intp)
    parts = (weights, weights * (x - x[0]), weights * fine.y)
    return _means(np.array([np.bincount(bins, part) for part in parts]), x[0])


def bin_means(setting: NonlinearProblem, x: Expr, sample: Points) -> Points:
    """Of bins that hold about as many rows as one another."""
    edges = np.quantile(sample.inputs[0], np.arange(1, BINS) / BINS)
    bins_of = (edges - edges[0]).searchsorted
    return _BinSums(x, setting.response.expression, edges[0], bins_of, BINS).means(setting)


def even_bin_means(setting: NonlinearProblem, x: Expr, low: float, high: float) -> Points:
    """Of bins of one width, which are quick to find and so can be many."""
    bins_of = partial(_even_bins, high - low)
    return _BinSums(x, setting.response.expression, low, bins_of, EVEN_BINS).means(setting)


def _even_bins(span: float, x: Floats) -> Integers:
    return (x / span * (EVEN_BINS - 1)).astype(np.intp)
