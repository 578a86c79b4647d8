"""Where a function of one variable is zero. Functions take arrays, and are NaN where undefined."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from goodfit.numerics.arrays import Flags, Floats

RealFunction = Callable[[Floats], Floats]

_SECTIONS = 32
_ROUNDS = 13  # 32¹³ is 2⁶⁵
_TURN_ROUNDS = 8


def boundary(holds: Callable[[Floats], Flags], inside: Floats, outside: Floats) -> Floats:
    """The last point, going from each of `inside` towards `outside`, at which `holds` is true.

    `holds` is given an array of shape (len(inside), k).
    """
    each = np.arange(len(inside))
    for _ in range(_ROUNDS if len(inside) else 0):
        points = np.linspace(inside, outside, _SECTIONS + 1, axis=1)
        within = holds(points)
        within[:, 0], within[:, -1] = True, False
        first = within.argmin(axis=1)
        inside, outside = points[each, first - 1], points[each, first]
    return inside


def with_turning_points(function: RealFunction, grid: Floats) -> Floats:
    """`grid`, with each peak and trough between its points added, so that no close pair of
    crossings hides in one step."""
    with np.errstate(invalid="ignore"):
        rises = np.sign(np.diff(function(grid)))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
    low, high, each = grid[turns], grid[turns + 2], np.arange(len(turns))
    for _ in range(_TURN_ROUNDS if len(turns) else 0):
        points = np.linspace(low, high, _SECTIONS + 1, axis=1)
        heights = np.nan_to_num(function(points) * rises[turns, None], nan=-np.inf)
        best = heights.argmax(axis=1).clip(1, _SECTIONS - 1)
        low, high = points[each, best - 1], points[each, best + 1]
    return np.union1d(grid, (low + high) / 2)


def crossings(function: RealFunction, grid: Floats, values: Floats, touching: float) -> Floats:
    """The zeros of `function`, whose `values` on a rising `grid` are given.

    A turning point within `touching` of zero is one. A pole, or a stretch of zeros, is not.
    """
    signs = np.where(np.abs(values) <= touching, 0, np.sign(values))
    at = np.flatnonzero(signs != 0)
    left, right = at[:-1], at[1:]
    crossed = signs[left] * signs[right] < 0
    left, right = left[crossed], right[crossed]
    side = signs[left, None]
    roots = boundary(lambda x: function(x) * side >= 0, grid[left], grid[right])
    span = np.maximum(np.abs(values[left]), np.abs(values[right]))
    roots = roots[np.abs(function(roots)) <= 1e-3 * span + touching]
    touched = np.flatnonzero((signs[at[:-1]] == signs[at[1:]]) & (np.diff(at) > 1))
    nearest = [at[k] + np.abs(values[at[k] : at[k + 1]]).argmin() for k in touched]
    return np.union1d(roots, grid[nearest])
