"""Rows that the others do not bear out, and rows that move a coefficient by much."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.remedies.sample import Sample
from goodfit.estimators.solvers.mm import mm_regression
from goodfit.numerics.arrays import Flags, Floats, Integers

# In robust scales: from the first a row may be an outlier, and past the second it is rejected.
_SUSPECT, _REJECTED = 2.5, 3.5
_ROWS_FOR_A_SCALE = 8
_MOST_SIZES, _FOR_MORE_ROWS = 60, 3.0
FEWEST_DF, _FEWEST_IN_A_GROUP = 4, 3
# A move of so many standard errors, and of this share of the estimate, is worth a look.
_MOVE, _SHARE_MOVED = 2.0, 0.25


class Outliers(NamedTuple):
    """Positions in the sample. `gain` is from giving the `rows` a wider spread than the rest.

    `hope` is that gain without the correction for few rows: enough for a look, but no evidence.
    """

    rows: Integers
    gain: float
    hope: float
    rejected: Integers


NO_OUTLIERS = Outliers(np.empty(0, np.intp), -math.inf, -math.inf, np.empty(0, np.intp))


class Move(NamedTuple):
    rows: tuple[int, ...]
    coefficient: str
    before: float
    after: float


def find_outliers(sample: Sample) -> Outliers:
    """Distances are from a robust fit, so that several outliers cannot hide each other."""
    basis, residuals, n = sample.space.basis, sample.residuals, sample.n
    most = min(n // 3, sample.df - FEWEST_DF)
    if most < 1 or not sample.space.rank:
        return NO_OUTLIERS
    robust = mm_regression(basis.T, residuals, subsamples=30, tolerance=1e-2)
    distances = np.abs(residuals - robust.coefficients @ basis)
    rounding = _rounding(sample)
    scale = max(robust.scale, rounding) or float(residuals.std())
    suspects = np.argsort(-distances, kind="stable")[:most]
    # With few rows for each coefficient, the robust scale is itself swollen by the outliers.
    is_small = n < _ROWS_FOR_A_SCALE * sample.space.rank
    suspects = suspects[distances[suspects] > (1 if is_small else _SUSPECT) * scale]
    rejected = suspects[distances[suspects] > _REJECTED * scale]
    if not len(suspects):
        return NO_OUTLIERS
    sizes = np.unique(np.geomspace(1, len(suspects), _MOST_SIZES).round()).astype(int).tolist()
    gains = {k: _gains(sample, suspects[:k], rounding) for k in sizes}
    # A wide spread takes in ordinary rows cheaply, so of sets that gain alike the least is named.
    by = 0 if max(gains.values())[0] > sample.least_gain or not len(rejected) else 1
    best = max(each[by] for each in gains.values())
    fewest = next(k for k in sizes if gains[k][by] >= best - _FOR_MORE_ROWS * (1 - by))
    gain, hope = gains[fewest]
    return Outliers(suspects[:fewest], gain, hope if by else gain, rejected)


def _rounding(sample: Sample) -> float:
    """Half a unit of the last decimal that most y have. Round values lie on a line by chance."""
    y = sample.block.observed
    units = (10.0**-places for places in range(7))
    unit = next((u for u in units if np.mean(np.abs(y / u - np.round(y / u)) < 1e-6) > 0.8), 0)
    return unit / 2 if sample.rows.weights is None and sample.is_least_squares else 0.0


def most_influential(sample: Sample) -> Integers:
    return np.array([_distances(sample, sample.residuals).argmax()])


def _distances(sample: Sample, residuals: Floats) -> Floats:
    """In proportion to Cook's."""
    leverage = sample.space.leverage
    distances: Floats = residuals**2 * leverage / np.maximum(1 - leverage, 1e-3) ** 2
    return distances


def without(size: int, rows: Integers) -> Flags:
    keep = np.ones(size, bool)
    keep[rows] = False
    return keep


def _shift(basis: Floats, residuals: Floats, rows: Integers) -> Floats | None:
    """How the coefficients of an orthonormal basis move without these rows, if they are defined."""
    part = basis[:, rows]
    if len(rows) > len(basis):
        room, pull = np.eye(len(basis)) - part @ part.T, part @ residuals[rows]
    else:
        room, pull = np.eye(len(rows)) - part.T @ part, residuals[rows]
    if np.linalg.eigvalsh(room)[0] < 1e-9:
        return None
    solved = -np.asarray(np.linalg.solve(room, pull), float)
    return solved if len(rows) > len(basis) else part @ solved


def _gains(sample: Sample, rows: Integers, rounding: float) -> tuple[float, float]:
    n, k, basis = sample.n, len(rows), sample.space.basis
    shift = _shift(basis, sample.residuals, rows)
    if shift is None:
        return -math.inf, -math.inf
    residuals, keep = sample.residuals - shift @ basis, without(n, rows)
    inside = sample.dependence.among(keep).log_variance(residuals[keep])
    least = max(sample.log_variance - 50, 2 * math.log(rounding / math.sqrt(3) or 1e-300))
    inside = max(inside + math.log((n - k) / (sample.df - k)), least)
    # They are widely spread, or else a group that is off by one amount, at the cost of its mean.
    outside = math.log(float(np.mean(residuals[rows] ** 2)) or 1e-300)
    if k >= _FEWEST_IN_A_GROUP:
        about_mean = max(math.log(float(residuals[rows].var(ddof=1)) or 1e-300), inside)
        outside = min(outside, about_mean + 2 * math.log(n) / k)
    before = sample.log_variance + math.log(n / sample.df)
    fall = (sample.df - k) * (before - inside) + k * (before - max(outside, inside))
    choices = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    gain = fall - 2 * choices - math.log(n)
    return gain, gain + (n - sample.df) * (before - inside)


def find_move(sample: Sample) -> Move | None:
    """The row of greatest Cook's distance, or that and the greatest without it."""
    solution, basis = sample.solution, sample.space.basis
    if not sample.is_whole or sample.df < 2 * FEWEST_DF or not 0 < len(basis) == solution.sums.rank:
        return None
    whitened = sample.block.weighted(sample.block.jacobian.times(solution.whitener))
    root = solution.root @ (whitened @ basis.T)
    errors = np.linalg.norm(root, axis=1) * sample.context.sigma
    rows, residuals = np.empty(0, np.intp), sample.residuals
    for _ in range(2):
        distances = _distances(sample, residuals)
        distances[rows] = 0
        rows = np.append(rows, distances.argmax())
        if (shift := _shift(basis, sample.residuals, rows)) is None:
            return None
        moves = root @ shift
        sizes = np.where(
            abs(moves) > _SHARE_MOVED * abs(solution.estimates), abs(moves) / errors, 0
        )
        if sample.context.design and sample.context.design.intercept and len(sizes) > 1:
            sizes[0] = 0
        if sizes[at := int(sizes.argmax())] > _MOVE:
            numbers, before = sorted(sample.rows.numbers()[rows].tolist()), solution.estimates[at]
            return Move(tuple(numbers), solution.names[at], before, before + moves[at])
        residuals = sample.residuals - shift @ basis
    return None
