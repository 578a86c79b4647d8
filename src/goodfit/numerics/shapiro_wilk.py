"""The Shapiro–Wilk test of normality, by Royston's polynomial approximations, as in R."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from goodfit.numerics.arrays import Floats

FEWEST, MOST = 4, 5_000

# Each polynomial is listed from its constant up.
_LAST_WEIGHT = (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)
_NEXT_WEIGHT = (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)
_SMALL_BOUND = (-2.273, 0.459)
_SMALL_MEAN = (0.544, -0.39978, 0.025054, -6.714e-4)
_SMALL_LOG_SD = (1.3822, -0.77857, 0.062767, -0.0020322)
_LARGE_MEAN = (-1.5861, -0.31082, -0.083751, 0.0038915)
_LARGE_LOG_SD = (-0.4803, -0.082676, 0.0030302)
_LARGE = 12


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p value, for FEWEST to MOST values that are not all equal."""
    n, centred = len(values), np.sort(values) - values.mean()
    w = min(float((_weights(n) @ centred) ** 2 / (centred @ centred)), 1.0)
    if w == 1:
        return w, 1.0
    y = math.log1p(-w)
    if n >= _LARGE:
        z = (y - _polyval(_LARGE_MEAN, math.log(n))) / math.exp(
            _polyval(_LARGE_LOG_SD, math.log(n))
        )
    elif (room := _polyval(_SMALL_BOUND, n) - y) > 0:
        z = (-math.log(room) - _polyval(_SMALL_MEAN, n)) / math.exp(_polyval(_SMALL_LOG_SD, n))
    else:
        z = math.inf
    return w, math.erfc(z / math.sqrt(2)) / 2


@lru_cache(maxsize=8)
def _weights(n: int) -> Floats:
    """Normal scores, with the outermost corrected and the rest scaled to a sum of squares of 1."""
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    corrections = (_NEXT_WEIGHT, _LAST_WEIGHT) if n > 5 else (_LAST_WEIGHT,)
    count = len(corrections)
    outer = scores[-count:] / np.linalg.norm(scores) + [_polyval(c, n**-0.5) for c in corrections]
    inner = scores[count:-count]
    inner *= math.sqrt((1 - 2 * outer @ outer) / (inner @ inner))
    return np.concatenate([-outer[::-1], inner, outer])


def _polyval(polynomial: Sequence[float], x: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(polynomial))
