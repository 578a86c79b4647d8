"""Where a deviance, minimised over all but one direction, has risen by a given amount.

The path is followed outwards from the estimate, each minimum starting from the last, so that it
stays with the estimate's own valley and never jumps to an equal one with the labels swapped.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Flags, Floats

_MOST_POINTS, _MOST_STEPS = 300, 60
_GROWTH, _FARTHEST = 3.0, 1e7  # the second in standard errors
_SETTLED = 1e-7  # the fall in deviance that one more step would bring
_NEAR, _CLOSED = 5e-4, 1e-9
_SURPRISE = 0.5
_DEPENDENT = 1e-13


class Quadratic(NamedTuple):
    """The deviance at `point` + d is about `deviance` − |r|² + |r − J·d|², for `table` = [J r].

    It is in units of the dispersion, and infinite where the model is undefined.
    """

    point: Floats
    deviance: float
    table: Floats


class _Minimum(NamedTuple):
    """`root` is that of the rise in deviance, and `slope` its derivative by the held value."""

    at: Quadratic
    root: float
    slope: float
    tangent: Floats


@dataclass(frozen=True)
class Profile:
    """Of coordinate `held`, about the minimum `best`, within the bounds `low` and `high`."""

    evaluate: Callable[[Floats], Quadratic]
    best: Quadratic
    held: int
    low: Floats
    high: Floats

    def limit(self, cutoff: float, way: int) -> float:
        """The value, on the side `way`, at which the root of the rise reaches `cutoff`.

        It is the bound, or the edge of the model's domain, if that comes first.
        """
        centre = float(self.best.point[self.held])
        bound = float((self.high if way > 0 else self.low)[self.held])
        inside, room = self._describe(self.best), abs(bound - centre)
        error = 1 / inside.slope if inside.slope > 0 else abs(centre) or 1.0
        near, far, distance = 0.0, math.inf, min(cutoff * error, room)
        for _ in range(_MOST_POINTS):
            trial = self._minimise(inside, centre + way * distance)
            change = (cutoff - trial.root) / trial.slope * way if trial.slope else math.nan
            if abs(trial.root - cutoff) < _NEAR and abs(change) < 10 * _NEAR * distance:
                return centre + way * min(distance + change, room)
            if trial.root < cutoff:
                if distance >= min(room, _FARTHEST * max(error, abs(centre))):
                    return bound
                inside, near = trial, distance
                far = math.inf if distance >= far else far
            elif distance >= far:
                return 0.0 if abs(edge := centre + way * far) < 4 * _CLOSED * far else edge
            else:
                far = distance
            distance += change
            if math.isinf(far):
                distance = min(distance if distance > near else math.inf, _GROWTH * near, room)
            elif far - near < _CLOSED * far:
                distance = far  # a jump: from so near, a search that had lost its way finds it
            elif not near < distance < far:
                distance = (near + far) / 2
        return math.nan

    def _minimise(self, start: _Minimum, value: float) -> _Minimum:
        """Levenberg–Marquardt, from the path's tangent."""
        at, damping = self._predict(start, value), 0.0
        if math.isinf(at.deviance):
            return _Minimum(at, math.inf, 0.0, start.tangent)
        for _ in range(_MOST_STEPS):
            free, residuals = self._free(at), at.table[:, -1]
            step = _solve(at.table, free, residuals)
            if np.sum((at.table[:, :-1] @ step) ** 2) < _SETTLED or damping > 1e8:
                break
            step = _solve(at.table, free, residuals, damping) if damping else step
            trial = self.evaluate((at.point + step).clip(self.low, self.high))
            if _SETTLED / 100 > at.deviance - trial.deviance >= 0:
                break
            if trial.deviance < at.deviance:
                at, damping = trial, damping / 10
            else:
                damping = max(10 * damping, 1e-6)
        return self._describe(at)

    def _predict(self, start: _Minimum, value: float) -> Quadratic:
        """Along the tangent; where that fits badly, the best of it, a power law and no move."""
        point, before = start.at.point, start.at.point[self.held]

        def held_at(guess: Floats) -> Quadratic:
            guess = np.where(np.isfinite(guess), guess, point).clip(self.low, self.high)
            guess[self.held] = value
            return self.evaluate(guess)

        along = held_at(point + (value - before) * start.tangent)
        expected = start.root + abs(start.slope * (value - before))
        if along.deviance < self.best.deviance + expected**2 + _SURPRISE:
            return along
        # In a long valley the parameters tend to scale as powers of one another.
        scaled = point * (value / before) ** (start.tangent * before / point)
        return min(along, held_at(scaled), held_at(point), key=lambda each: each.deviance)

    def _free(self, at: Quadratic) -> Flags:
        pull = at.table[:, -1] @ at.table[:, :-1]
        pinned = ((at.point <= self.low) & (pull <= 0)) | ((at.point >= self.high) & (pull >= 0))
        pinned[self.held] = True
        return ~pinned

    def _describe(self, at: Quadratic) -> _Minimum:
        tangent = -_solve(at.table, self._free(at), at.table[:, self.held])
        tangent[self.held] = 1
        along = at.table[:, :-1] @ tangent
        root = math.sqrt(max(at.deviance - self.best.deviance, 0.0))
        slope = -(along @ at.table[:, -1]) / root if root else np.linalg.norm(along)
        return _Minimum(at, root, float(slope), tangent)


def _solve(table: Floats, free: Flags, target: Floats, damping: float = 0.0) -> Floats:
    """Least squares on J's `free` columns, each scaled to length 1. The others get 0."""
    columns, step = table[:, :-1][:, free], np.zeros(len(free))
    sizes = np.hypot.reduce(columns, axis=0)
    sizes[sizes == 0] = 1
    basis, spread, turn = np.linalg.svd(columns / sizes, full_matrices=False)
    gains = np.where(spread > _DEPENDENT, spread / (spread**2 + damping), 0)
    step[free] = (target @ basis * gains) @ turn / sizes
    return step
