"""The largest |t| in a family of comparisons: Tukey's and Dunnett's distributions.

Each is a tail for known variance, tabulated once, and then averaged over the estimate of σ. Every
integrand is smooth and falls off fast, so plain sums on even grids converge geometrically.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.optimize import brentq
from scipy.special import ndtr, stdtrit

from goodfit.numerics.arrays import Floats

# The values of |z| that are tabulated. Past the last, the tail underflows.
_KNOTS = np.concatenate([np.arange(0, 8, 0.04), np.arange(8, 37.1, 0.25)])
_DROP = 45  # an integrand is followed until its logarithm has fallen by this
_RUN = 1_000
_MOST_LOADING = 0.999
_SWEEPS = 500


class LargestT:
    """Of `count` comparisons. `tails` are P(largest |z| > each knot), for known variance."""

    def __init__(self, tails: Floats, count: float) -> None:
        self._log_tail, self._count = make_interp_spline(_KNOTS, np.log(tails), k=5), count

    def upper(self, t: Floats, df: float) -> Floats:
        """The probability that the largest exceeds each |t|."""
        if math.isinf(df):
            return self._normal_upper(np.abs(t))
        # The nodes are in ln(s/σ), about each t's peak, so that a small p keeps its digits.
        span, step = _DROP / df, min(0.03, 0.4 / math.sqrt(2 * df))
        nodes = np.arange(-span - span**0.5, math.log1p(2 * span + 2 * span**0.5) / 2 + step, step)

        def density(at: Floats) -> Floats:
            return np.exp(df * (at - np.expm1(2 * at) / 2))

        def integrate(run: Floats) -> Floats:
            at = nodes - np.log1p(run[:, None] ** 2 / df) / 2
            return np.asarray(np.vecdot(density(at), self._normal_upper(run[:, None] * np.exp(at))))

        sums = np.concatenate([*map(integrate, np.array_split(np.abs(t), len(t) // _RUN + 1))])
        return np.asarray(np.minimum(sums / density(nodes).sum(), 1))

    def quantile(self, level: float, df: float) -> float:
        """It lies between one comparison's and Bonferroni's."""
        low, high = -stdtrit(df, (1 - level) / np.array([2, 2 * self._count]))
        return float(
            brentq(lambda t: self.upper(np.array([t]), df)[0] - (1 - level), low / 2, high * 2)
        )

    def _normal_upper(self, z: Floats) -> Floats:
        logs = self._log_tail(np.minimum(z, _KNOTS[-1]))
        return np.where(z > _KNOTS[-1], 0, np.exp(np.minimum(logs, 0)))


@lru_cache(maxsize=32)
@np.errstate(divide="ignore")
def tukey(count: int) -> LargestT:
    """For the `count` pairs among some means: their studentised range, over √2."""
    means, step = (1 + math.sqrt(1 + 8 * count)) / 2, 0.1
    highest = np.arange(-9, 36, step)
    below = ndtr(highest)
    far_below = np.minimum(ndtr(highest - math.sqrt(2) * _KNOTS[:, None]) / below, 1)
    any_far_below = -np.expm1((means - 1) * np.log1p(-far_below))
    density = means * _normal_density(highest) * below ** (means - 1)
    return LargestT(any_far_below @ density * step, count)


def dunnett(correlations: Floats) -> LargestT:
    """For comparisons with one control, by Hsu's method: the correlations get one common factor.

    That is exact where the means are independent, as in any one-way layout.
    """
    return _one_factor(tuple(np.sort(np.abs(_loadings(correlations))).round(12).tolist()))


@lru_cache(maxsize=32)
@np.errstate(divide="ignore")
def _one_factor(loadings: tuple[float, ...]) -> LargestT:
    step = 0.35 * math.sqrt(1 - max(loadings) ** 2)
    # Given the common factor, the comparisons are independent. The integrand is even in it.
    common, z = np.arange(step / 2, _KNOTS[-1] + 5, step), _KNOTS[:, None]
    log_within = np.zeros((len(z), len(common)))
    for loading, count in zip(*np.unique(loadings, return_counts=True), strict=True):
        centre, spread = loading * common, math.sqrt(1 - loading**2)
        outside = ndtr((centre - z) / spread) + ndtr((-centre - z) / spread)
        log_within += count * np.log1p(-np.minimum(outside, 1))
    return LargestT(-np.expm1(log_within) @ _normal_density(common) * 2 * step, len(loadings))


def _loadings(correlations: Floats) -> Floats:
    """The λ whose products λᵢλⱼ are nearest the correlations, by damped least squares on each."""
    between = correlations - np.diag(correlations.diagonal())
    values, vectors = np.linalg.eigh(between)
    loadings: Floats = vectors[:, -1] * math.sqrt(max(values[-1], 0))
    for _ in range(_SWEEPS):
        others = np.maximum(loadings @ loadings - loadings**2, np.finfo(float).eps)
        best = (between @ loadings / others).clip(-_MOST_LOADING, _MOST_LOADING)
        if np.abs(best - loadings).max() < 1e-13:
            break
        loadings = (loadings + best) / 2
    return loadings


def _normal_density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
