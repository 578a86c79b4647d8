"""a·xᵇ, which is an exponential in ln x."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.fitting.curves.axis import Frame
from goodfit.fitting.curves.bounded import as_equation
from goodfit.fitting.curves.family import CurveData
from goodfit.fitting.curves.growth import GrowthFamily, shapes_for
from goodfit.fitting.nonlinear.guidance import Guidance
from goodfit.fitting.solution import Solution


@dataclass(frozen=True, kw_only=True)
class _Power(GrowthFamily):
    def fit(self, data: CurveData, guidance: Guidance) -> Solution:
        if data.gathered.totals.low[0] != 0:
            return super().fit(data, guidance)
        # 0 has no logarithm to search on, but for b > 0 the curve passes through the origin.
        data.confirm_enough_values(self)
        return as_equation(self, data, guidance, Frame(), logged=True, thorough=True)


_SHAPES = shapes_for(lambda rate: (rate, 1.0))

FAMILIES = (_Power(name="power", form="a*x^b", place=20, shapes=_SHAPES, logged=True),)
