"""R² of two arrays and nothing else, for tight loops and for very long arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from goodfit.data.threads import in_order, thread_count
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Floats, Numbers

_RUN = 65_536  # rows whose differences stay in the cache
_THREADED_FROM = 500_000
_SAMPLE_ROWS = 256
_CANCELLATION = 300  # the most that rounding may be amplified before a second look
_SMALLEST, _LARGEST = 1e-250, 1e250
_ONES = np.ones(_RUN)

SquareSums = tuple[float, float, float, float]  # Σw, Σwd, Σwd² and Σwe², with d = observed − shift


@np.errstate(all="ignore")
def quick_r2(observed: Numbers, predicted: Numbers, weights: Floats | None) -> float | None:
    """None wherever something needs saying: a gap, a bad weight, a constant, an overflow."""
    size = len(observed)
    if not size or (weights is not None and not weights.min() >= 0):
        return None
    summed: Callable[[Any, Any, Any, float], SquareSums]
    if size <= _RUN:
        shift, summed = float(observed[0]), _sums
    else:
        sample = observed[:: size // _SAMPLE_ROWS].astype(np.float64)
        # Shifting costs a sweep, and gains under two digits for values that are near zero.
        shift = float(sample.mean()) if abs(sample.mean()) > 10 * sample.std() else 0.0
        summed = _long_sums
    for _ in range(2):
        weight, first, second, ss_res = summed(observed, predicted, weights, shift)
        if not (weight > 0 and _SMALLEST < second < _LARGEST and ss_res < _LARGEST):
            return None
        shift += first / weight
        ss_tot = second - first * (first / weight)
        if ss_tot * _CANCELLATION > second:
            return 1 - ss_res / ss_tot if ss_tot > EXACT**2 * weight * shift * shift else None
    return None


def _sums(
    observed: Any, predicted: Any, weights: Any, shift: float, spare: Floats | None = None
) -> SquareSums:
    size = len(observed)
    values = np.subtract(observed, predicted, spare, dtype=np.float64)
    ss_res = float(values.dot(values if weights is None else values * weights))
    if shift or observed.dtype != np.float64:
        observed = np.subtract(observed, shift, values, dtype=np.float64)
    if weights is None:
        return size, float(observed.dot(_ONES[:size])), float(observed.dot(observed)), ss_res
    weight, first = float(weights.dot(_ONES[:size])), float(observed.dot(weights))
    return weight, first, float(observed.dot(observed * weights)), ss_res


def _long_sums(observed: Any, predicted: Any, weights: Any, shift: float) -> SquareSums:
    size = len(observed)

    @np.errstate(all="ignore")
    def stretch(start: int, stop: int) -> list[SquareSums]:
        spare, found = np.empty(_RUN), []
        for first in range(start, stop, _RUN):
            run = slice(first, min(first + _RUN, stop))
            part = None if weights is None else weights[run]
            found.append(
                _sums(observed[run], predicted[run], part, shift, spare[: run.stop - first])
            )
        return found

    length = math.ceil(size / (thread_count() if size >= _THREADED_FROM else 1) / _RUN) * _RUN
    jobs = (partial(stretch, at, min(at + length, size)) for at in range(0, size, length))
    runs = np.array([each for found in in_order(jobs) for each in found])
    return tuple(np.ascontiguousarray(runs.T).sum(axis=1).tolist())
