"""Where a deviance, minimised over all but one direction, has risen by a given amount.

The path is followed outwards from the estimate, each minimum starting from the last, so that it
stays with the estimate's own valley and never jumps to an equal one with the labels swapped. Where
it would end, other starts are tried, since that valley may no longer be the lowest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Flags, Floats

_MOST_POINTS, _MOST_STEPS = 300, 60
_GROWTH, _FARTHEST = 3.0, 1e7  # the second in standard errors
_SETTLED = 1e-7  # the fall in deviance that one more step would bring
_NEAR, _CLOSED = 5e-4, 1e-9
_PROMISING = 3.0  # the most rise at a rival start, in units of the rise at the cutoff
_HUGE = 1e250  # a parameter that runs off is held here, or at the reciprocal, short of overflow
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
    """Of coordinate `held`, about the minimum `best`, within the bounds `low` and `high`.

    `rivals` gives other points with the same held value as a given one, which may fit better.
    """

    evaluate: Callable[[Floats], Quadratic]
    best: Quadratic
    held: int
    low: Floats
    high: Floats
    rivals: Callable[[Floats], Iterable[Floats]] = lambda _: ()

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
            value = centre + way * distance
            trial = self._describe(self._minimise(self._predict(inside, value)))
            is_end = abs(trial.root - cutoff) < _NEAR or (trial.root > cutoff and distance >= far)
            if is_end and (lower := self._lower_valley(trial.at, cutoff)) is not None:
                trial, far = self._describe(lower), math.inf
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

    def _lower_valley(self, at: Quadratic, cutoff: float) -> Quadratic | None:
        """A minimum within the cutoff at the same held value, unless it is a twin's."""
        for start in map(self.evaluate, self.rivals(at.point)):
            if start.deviance < self.best.deviance + _PROMISING * cutoff**2:
                found = self._minimise(start)
                is_lower = found.deviance < self.best.deviance + (cutoff - 10 * _NEAR) ** 2
                if is_lower and not self._is_twin(self._minimise(found, hold=False)):
                    return found
        return None

    def _is_twin(self, minimum: Quadratic) -> bool:
        """Whether it is as low as `best`, and yet over a standard error away."""
        apart = np.linalg.norm(self.best.table[:, :-1] @ (minimum.point - self.best.point))
        return abs(minimum.deviance - self.best.deviance) < _NEAR and bool(apart > 1)

    def _minimise(self, at: Quadratic, hold: bool = True) -> Quadratic:
        """Damped steps by the SVD: far out, a valley is too narrow for cross-products to see."""
        damping = 0.0
        if math.isinf(at.deviance):
            return at
        for _ in range(_MOST_STEPS):
            free, residuals = self._free(at, hold), at.table[:, -1]
            step = _solve(at.table, free, residuals)
            if np.sum((at.table[:, :-1] @ step) ** 2) < _SETTLED or damping > 1e8:
                break
            step = _solve(at.table, free, residuals, damping) if damping else step
            trial = self.evaluate(self._move(at.point, step).clip(self.low, self.high))
            if _SETTLED / 100 > at.deviance - trial.deviance >= 0:
                break
            if trial.deviance < at.deviance:
                at, damping = trial, damping / 10
            else:
                damping = max(10 * damping, 1e-6)
        return at

    def _move(self, point: Floats, step: Floats) -> Floats:
        """A parameter that has already run through decades moves by its logarithm."""
        decades = np.abs(np.log10(point / self.best.point))
        # One that may change sign can pass near 0 by chance.
        is_running = (decades > np.where(self.low == 0, 1, 6)) & (decades < np.inf)
        sizes = (np.abs(point) * np.exp(step / point)).clip(1 / _HUGE, _HUGE)
        return np.where(is_running, np.copysign(sizes, point), point + step)

    def _predict(self, start: _Minimum, value: float) -> Quadratic:
        """Along the tangent; where that fits badly, the best of it, a power law and no move."""
        point, before = start.at.point, start.at.point[self.held]

        def held_at(guess: Floats) -> Quadratic:
            guess = np.where(np.isfinite(guess), guess, point).clip(self.low, self.high)
            guess[self.held] = value
            return self.evaluate(guess)

        along = held_at(self._move(point, (value - before) * start.tangent))
        expected = start.root + abs(start.slope * (value - before))
        if along.deviance < self.best.deviance + expected**2 + _SURPRISE:
            return along
        # In a long valley the parameters tend to scale as powers of one another.
        scaled = point * (value / before) ** (start.tangent * before / point)
        return min(along, held_at(scaled), held_at(point), key=lambda each: each.deviance)

    def _free(self, at: Quadratic, hold: bool = True) -> Flags:
        pull = at.table[:, -1] @ at.table[:, :-1]
        pinned = ((at.point <= self.low) & (pull <= 0)) | ((at.point >= self.high) & (pull >= 0))
        sizes, outward = np.abs(at.point), np.sign(pull) * np.sign(at.point)
        pinned |= ((sizes >= _HUGE) & (outward > 0)) | ((sizes <= 1 / _HUGE) & (outward < 0))
        pinned[self.held] |= hold
        return ~pinned

    def _describe(self, at: Quadratic) -> _Minimum:
        if math.isinf(at.deviance):
            return _Minimum(at, math.inf, 0.0, np.zeros(len(at.point)))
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
