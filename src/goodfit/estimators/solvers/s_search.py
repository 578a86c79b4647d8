"""The search for the S-estimate on a sample: fast-S for a formula, and refits for a curve."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

import numpy as np

from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError
from goodfit.estimators.solvers.mm import mm_regression, s_regression
from goodfit.estimators.solvers.mm_steps import Reweighting, SEstimate
from goodfit.estimators.solvers.reweighting import prior_roots
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.numerics.arrays import Flags, Floats

# Subsamples are as many as this much arithmetic allows, between the fewest and the most.
_WORK, _FEWEST, _MOST = 1e8, 10, 500
_DEPENDENT = 1e-10
_SMOOTHER_DEGREES = (0, 1, 3, 6)
_SUBSETS, _FINALISTS = 12, 2


def s_search(reweighting: Reweighting) -> SEstimate:
    """The best fit to the sample, with its scale there."""
    local = reweighting.on_sample()
    linear = as_linear(local.least_squares)
    if linear and not local.bounded:
        rows = local.sample.rows
        y = rows.values(local.least_squares.response.expression)
        return local.with_scale(_linear_s(linear, rows, y, reweighting.sample.whole))
    starts = [local.with_scale(local.least_squares.function)]
    priors = local.sample.rows.weights
    for weights in _trial_weights(local):
        row_filter = replace(local.row_filter, weights=weights * (1 if priors is None else priors))
        with suppress(GoodfitError):  # these few rows may not determine the curve
            starts.append(local.with_scale(local.solve(row_filter, local.source).function))
    by_scale = attrgetter("scale")
    starts.sort(key=by_scale)
    finalists = []
    for start in starts[:_FINALISTS]:
        with suppress(GoodfitError):
            finalists.append(local.s_steps(start))
    return min([*finalists, starts[0]], key=by_scale)


def _linear_s(linear: LinearPredictor, rows: Rows, y: Floats, whole: bool) -> LinearPredictor:
    """Columns are shifted by their medians, since an outlier would make means lose the digits."""
    design, width = linear.design, len(linear.kept)
    shifts, baseline = np.zeros(width), 0.0
    if design.offset is not None:
        y = y - rows.values(design.offset)
    if design.intercept:
        dense = replace(linear, shifts=shifts).matrix(rows).dense
        shifts[design.dense_columns[1:]] = np.median(dense[1:], axis=1)
        baseline = float(np.median(y))
    linear = replace(linear, shifts=shifts, baseline=baseline, precise_residuals=None)
    x, y = linear.matrix(rows).times(np.eye(width)).T, y - baseline
    if (roots := prior_roots(rows)) is not None:
        x, y = x * roots[:, None], y * roots
    kept = linear.kept.copy()
    if not whole:
        kept[kept] = _independent(x[:, kept])
    subsamples = int(np.clip(_WORK / len(y) / width**2, _FEWEST, _MOST))
    coefficients = np.zeros(width)
    coefficients[kept] = s_regression(
        x[:, kept], y, subsamples=subsamples, tolerance=1e-7 if whole else 1e-3
    ).coefficients
    return replace(linear, coefficients=coefficients)


def _independent(x: Floats) -> Flags:
    """The columns that add to those before them."""
    remainders = np.abs(np.diagonal(np.linalg.qr(x, mode="r")))
    return np.asarray(remainders > _DEPENDENT * np.linalg.norm(x, axis=0))


def _trial_weights(local: Reweighting) -> Iterator[Floats]:
    """Guesses at the sound rows: those near a robust smoother, and then small random subsets."""
    rows, solution = local.sample.rows, local.least_squares
    y = rows.values(solution.response.expression)
    columns = zip(local.row_filter.numbers, rows.table[1:], strict=True)
    numbers = [x for name, x in columns if name in solution.predictors]
    # Ranks, from −1 to 1, leave no row far from the others.
    ranks = [2 * np.sort(x).searchsorted(x) / rows.size - 1 for x in numbers]
    for degree in _SMOOTHER_DEGREES:
        if 3 * (1 + degree * len(ranks)) <= rows.size:
            parts = (np.polynomial.chebyshev.chebvander(each, degree)[:, 1:] for each in ranks)
            basis = np.column_stack([np.ones(rows.size), *parts])
            basis = basis[:, _independent(basis)]
            yield mm_regression(basis, y, subsamples=30, tolerance=1e-3).weights
    # Rows are taken in order of y, which no change of units alters.
    order, random = np.lexsort((*numbers, y)), np.random.default_rng(0)
    for _ in range(_SUBSETS):
        weights = np.zeros(rows.size)
        weights[order[random.permutation(rows.size)[: solution.sums.rank + 2]]] = 1
        yield weights
