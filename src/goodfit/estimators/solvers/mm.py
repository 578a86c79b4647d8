"""MM-regression on arrays: a bisquare S-estimate by fast-S, then an M-estimate at its scale.

The constants and the scale's equation, Σρ(r/s) = (n − p)/2, are those of robustbase's `lmrob`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats

S_TUNING = 1.54764  # 50% breakdown
M_TUNING = 4.685061  # 95% efficiency under normal errors

_SEED = 0
_ROUNDING = 16 * np.finfo(float).eps
_TINY = 1e-150
_IN_SPAN = 1e-7
_RIDGE = 1e-13
_MAX_STEPS, _L1_STEPS, _ESCAPES = 500, 12, 20
_BATCH_CELLS = 100_000
_BASIS_CELLS = 2_000_000
_SUBSAMPLES_PER_FINALIST = 50


class RobustRegression(NamedTuple):
    """`weights` run from 0 to 1. A `scale` of 0 says that most rows lie on the fit."""

    coefficients: Floats
    scale: float
    weights: Floats


def bisquare_root_weights(residuals: Floats, cutoff: Floats | float) -> Floats:
    """t = max(1 − (r/cutoff)², 0). The weight is t², ρ is 1 − t³, and ψ′ is t(5t − 4)."""
    with np.errstate(over="ignore"):
        roots: Floats = residuals / cutoff
        roots *= roots
    np.subtract(1.0, roots, out=roots)
    return np.maximum(roots, 0.0, out=roots)


def mm_regression(
    x: Floats, y: Floats, *, subsamples: int = 500, tolerance: float = 1e-7
) -> RobustRegression:
    """The MM-estimate for `x` of shape (rows, columns) and full column rank.

    It is seeded, and does not depend on the rows' order. Iteration ends when the fitted values
    move by less than `tolerance` scales.
    """
    problem = _Problem(x, y)
    coefficients, scales = problem.s_estimate(subsamples, tolerance)
    if scales[0] > problem.rounding:
        coefficients = problem.m_estimate(coefficients, scales, tolerance)
    return problem.result(coefficients[0], float(scales[0]), M_TUNING)


def s_regression(
    x: Floats, y: Floats, *, subsamples: int = 500, tolerance: float = 1e-7
) -> RobustRegression:
    """The S-estimate from which `mm_regression` starts."""
    problem = _Problem(x, y)
    coefficients, scales = problem.s_estimate(subsamples, tolerance)
    return problem.result(coefficients[0], float(scales[0]), S_TUNING)


def m_scales(residuals: Floats, rank: int, floor: float, steps: int = 4) -> Floats:
    """The M-scale of each row of `residuals`, by Newton's method on its logarithm.

    It is `floor` where so many residuals are within `floor` that the equation has no root.
    """
    n = residuals.shape[1]
    middle = n - (n - rank) // 2 - 1
    medians = np.partition(np.abs(residuals), middle, axis=1)[:, middle]
    scales = np.maximum(medians, floor) / 0.6745
    for _ in range(steps):
        roots = bisquare_root_weights(residuals, S_TUNING * scales[:, None])
        scales = scales * _scale_ratios(roots, roots * roots, rank)
    return np.where(medians > floor, np.maximum(scales, floor), floor)


def _scale_ratios(roots: Floats, weights: Floats, rank: int) -> Floats:
    """One Newton step, with the slope held up so that it cannot overshoot far."""
    n = roots.shape[1]
    cubes = np.einsum("ij,ij->i", weights, roots)
    slopes = np.maximum(6 * (np.add.reduce(weights, axis=1) - cubes), (n - rank) / 4 + _TINY)
    ratios: Floats = np.exp(np.minimum(((n + rank) / 2 - cubes) / slopes, 1.0))
    return ratios


class _Problem:
    """The rows in order of value, in well-conditioned columns. Methods take a batch of fits."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.n, self.rank = x.shape
        self.order = np.argsort(y)
        if not np.diff(y[self.order]).all():
            self.order = np.lexsort((*x.T, y))
        x, self.y = x[self.order], y[self.order]
        self.whitener = _whitener(x)
        self.x = x @ self.whitener
        self.columns = np.ascontiguousarray(self.x.T)
        sizes = np.sort(np.abs(self.y[self.y != 0]))
        # The lower quartile, which the outliers cannot set.
        self.rounding = _ROUNDING * sizes[len(sizes) // 4] + _TINY if len(sizes) else _TINY

    def residuals(self, coefficients: Floats) -> Floats:
        return self.y - coefficients @ self.columns

    def result(self, coefficients: Floats, scale: float, tuning: float) -> RobustRegression:
        residuals = self.residuals(coefficients)
        weights = np.empty(self.n)
        if scale > self.rounding:
            weights[self.order] = bisquare_root_weights(residuals, tuning * scale) ** 2
        else:
            reach = 64 * self.rounding + _ROUNDING * (np.abs(self.x) @ np.abs(coefficients))
            scale, weights[self.order] = 0.0, np.abs(residuals) <= reach
        return RobustRegression(self.whitener @ coefficients, scale, weights)

    def step(self, residuals: Floats, weights: Floats) -> Floats:
        """Weighted least squares. A direction in which no row has weight does not move."""
        weighted = weights[:, None, :] * self.columns
        gram = _with_ridge(weighted @ self.x)
        return np.asarray(np.linalg.solve(gram, weighted @ residuals[:, :, None])[:, :, 0])

    def s_estimate(self, subsamples: int, tolerance: float) -> tuple[Floats, Floats]:
        """The best fit and its scale, as a batch of one."""
        random = np.random.default_rng(_SEED)
        size = max(_BASIS_CELLS // max(self.rank**2, self.n), 1)
        counts = np.diff([*range(0, subsamples, size), subsamples])
        elemental = [self.elemental_fits(count, random) for count in counts]
        starts: Floats = np.concatenate([self.least_absolute_fit(), *elemental])
        share = 2 + subsamples // _SUBSAMPLES_PER_FINALIST
        best, scale = self.best_from(starts, share, tolerance)
        for _ in range(_ESCAPES):
            if scale[0] <= self.rounding or not len(starts := self.escapes(best, scale, 4 * share)):
                break
            other, lower = self.best_from(starts, 2, tolerance)
            if lower[0] >= scale[0] * (1 - tolerance):
                break
            best, scale = other, lower
        return best, scale

    def escapes(self, coefficients: Floats, scale: Floats, most: int) -> Floats:
        """Fits that each take in one rejected row, at least cost to the others.

        They free a level of a factor that has settled on its outliers, or on none of its rows.
        """
        residuals = self.residuals(coefficients)[0]
        weights = bisquare_root_weights(residuals, S_TUNING * scale) ** 2
        rejected = np.flatnonzero((weights == 0) & self.x.any(axis=1))
        gram = _with_ridge(((self.columns * weights) @ self.x)[None])[0]
        ways = self.x[rejected] @ np.linalg.inv(gram)
        leverage = np.einsum("ij,ij->i", ways, self.x[rejected])
        at = np.argsort(-leverage.astype(np.float32), kind="stable")[:most]
        return np.asarray(coefficients + ways[at] * (residuals[rejected] / leverage)[at, None])

    def best_from(self, starts: Floats, count: int, tolerance: float) -> tuple[Floats, Floats]:
        """Each start takes one step, and the best `count` go on to their minima."""
        size = max(_BATCH_CELLS // self.n // max(self.rank // 4, 1), 1)
        batches = [self.first_step(starts[i : i + size]) for i in range(0, len(starts), size)]
        candidates, scales = (np.concatenate([batch[i] for batch in batches]) for i in (0, 1))
        finalists = np.argsort(scales, kind="stable")[:count]
        candidates = self.refine(candidates[finalists], scales[finalists], tolerance)
        scales = m_scales(self.residuals(candidates), self.rank, self.rounding)
        # The first among equals, so that rounding does not choose.
        best = np.argmax(scales <= scales.min() * (1 + 1e-9))
        return candidates[best : best + 1], scales[best : best + 1]

    def least_absolute_fit(self) -> Floats:
        """Roughly. With a wide factor, hardly any elemental subset is free of outliers."""
        coefficients = np.zeros((1, self.rank))
        residuals, weights = self.residuals(coefficients), np.ones((1, self.n))
        for _ in range(_L1_STEPS):
            coefficients += self.step(residuals, weights)
            residuals = self.residuals(coefficients)
            sizes = np.abs(residuals)
            small = np.partition(sizes[0], self.n // 4)[self.n // 4] + self.rounding
            weights = small / np.maximum(sizes, small)
        return coefficients

    def elemental_fits(self, count: int, random: np.random.Generator) -> Floats:
        """Exact fits to `rank` rows, each drawn from those outside the span of the earlier ones."""
        coefficients = np.zeros((count, self.rank))
        basis = np.zeros((count, self.rank, self.rank))
        lengths = np.sqrt(np.einsum("ij,ij->i", self.x, self.x))
        for k, chosen in enumerate(random.integers(self.n, size=(self.rank, count))):
            new = _orthogonal_part(self.x[chosen], basis[:, :k])
            stuck = np.flatnonzero(_norms(new) <= _IN_SPAN * lengths[chosen])
            if len(stuck):
                # Only rows outside the span have a part along a direction orthogonal to it.
                known = basis[stuck, :k]
                probes = _orthogonal_part(random.normal(size=(len(stuck), self.rank)), known)
                parts = np.abs(probes @ self.columns) / (lengths + _TINY)
                outside = np.cumsum(parts >= 1e-4 * parts.max(axis=1, keepdims=True), axis=1)
                draws = random.integers(outside[:, -1])
                chosen[stuck] = np.argmax(outside > draws[:, None], axis=1)
                new[stuck] = _orthogonal_part(self.x[chosen[stuck]], known)
            norms = _norms(new) + _TINY
            basis[:, k] = new / norms[:, None]
            misses = self.y[chosen] - np.einsum("ij,ij->i", self.x[chosen], coefficients)
            coefficients += basis[:, k] * (misses / norms)[:, None]
        return coefficients

    def first_step(self, coefficients: Floats) -> tuple[Floats, Floats]:
        residuals = self.residuals(coefficients)
        scales = m_scales(residuals, self.rank, self.rounding, steps=0)
        roots = bisquare_root_weights(residuals, S_TUNING * scales[:, None])
        coefficients = coefficients + self.step(residuals, roots * roots)
        return coefficients, m_scales(self.residuals(coefficients), self.rank, self.rounding, 1)

    def refine(self, coefficients: Floats, scales: Floats, tolerance: float) -> Floats:
        """Reweighted least squares, with the scale following, to each local minimum."""
        for _ in range(_MAX_STEPS):
            residuals = self.residuals(coefficients)
            roots = bisquare_root_weights(residuals, S_TUNING * scales[:, None])
            weights = roots * roots
            steps = self.step(residuals, weights)
            coefficients = coefficients + steps
            if (_norms(steps) <= tolerance * scales + self.rounding).all():
                break
            scales = np.maximum(scales * _scale_ratios(roots, weights, self.rank), self.rounding)
        return coefficients

    def m_estimate(self, coefficients: Floats, scales: Floats, tolerance: float) -> Floats:
        for _ in range(_MAX_STEPS):
            residuals = self.residuals(coefficients)
            steps = self.step(residuals, bisquare_root_weights(residuals, M_TUNING * scales) ** 2)
            coefficients = coefficients + steps
            if _norms(steps)[0] <= tolerance * scales[0] + self.rounding:
                break
        return coefficients


def _whitener(x: Floats) -> Floats:
    """Makes the columns orthogonal with a mean square of 1, once far rows have been drawn in."""
    sizes = np.sort(np.abs(x), axis=0)
    typical = sizes[len(x) - 1 - np.count_nonzero(sizes, axis=0) // 2, np.arange(x.shape[1])]
    lengths = np.maximum(_norms(x / typical) / (10 * max(x.shape[1], 1)), 1.0)
    whitener: Floats = np.linalg.inv(np.linalg.qr(x / lengths[:, None], mode="r")) * len(x) ** 0.5
    return whitener


def _with_ridge(grams: Floats) -> Floats:
    diagonal = np.einsum("ijj->ij", grams)
    diagonal += _RIDGE * diagonal.max(axis=1, keepdims=True, initial=1.0)
    return grams


def _norms(rows: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return norms


def _orthogonal_part(rows: Floats, bases: Floats) -> Floats:
    """Each row less its projection on its own orthonormal basis. Twice, to keep the digits."""
    for _ in range(2):
        rows = rows - (np.swapaxes(bases @ rows[:, :, None], 1, 2) @ bases)[:, 0]
    return rows
