"""A curve that is only a declaration, and is fitted as a typed equation is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from goodfit.estimators.curves.axis import Origin
from goodfit.estimators.curves.bounded import as_equation
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class DeclaredCurve(Curve):
    """`constraints` bound its parameters, and `start` guesses some of them from x and y.

    The user's own start and bounds take their place.
    """

    constraints: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    start: Callable[[Floats, Floats], Mapping[str, float]] | None = None

    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        data.confirm_enough_values(self)
        points, bounds = data.gathered.points, {**self.constraints, **hints.bounds}
        guesses = {} if self.start is None else self.start(points.inputs[0], points.y)
        start = {
            name: min(max(value, bounds[name][0]), bounds[name][1]) if name in bounds else value
            for name, value in guesses.items()
        }
        hints = StartAndBounds(start | hints.start, bounds)
        return as_equation(self, data, hints, Origin(), logged=False, thorough=False)
