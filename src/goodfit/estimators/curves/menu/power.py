"""a·xᵇ, which is an exponential in ln x."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from goodfit.errors import GoodfitError, Option
from goodfit.estimators.curves.axis import Origin
from goodfit.estimators.curves.bounded import as_equation
from goodfit.estimators.curves.curve import CurveData
from goodfit.estimators.curves.growth import GrowthCurve, shapes_for
from goodfit.estimators.curves.menu import add_curves
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.multistart import best_fit
from goodfit.model.solution import Solution

_FLAT = 1e-6


@dataclass(frozen=True, kw_only=True)
class _Power(GrowthCurve):
    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        if data.gathered.totals.low[0] != 0:
            return super().fit(data, hints)
        # 0 has no logarithm to search on, but for b > 0 the curve passes through the origin.
        data.confirm_enough_values(self)
        search = partial(best_fit, thorough=True)
        solution = as_equation(self, data, hints, Origin(), logged=True, search=search)
        if solution.estimates[1] < _FLAT:
            raise GoodfitError(
                f"Where {data.label} is 0, a power curve needs b above 0, and these rows do not "
                "grow away from the origin.",
                " Leave out the rows at 0 with ",
                Option("where"),
                " or ",
                Option("exclude"),
                ".",
            )
        return solution


_SHAPES = shapes_for(lambda rate: (rate, 1.0))

add_curves(
    _Power(name="power", form="a*x^b", place=20, shapes=_SHAPES, logged=True),
)
