"""Deming regression: a line through points whose x has error too."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real

from goodfit.data.source import Source
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.median_median import least_squares_line
from goodfit.model.estimator import ESTIMATORS, Estimator
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec


@dataclass(frozen=True, eq=False)
class Deming(Estimator):
    """`ratio` is the variance of y's error over that of x's."""

    name = "deming"
    title = "a Deming line, which allows for error in x"
    supports = frozenset({"checks", "explain", "invert"})
    options = frozenset({"curve", "ratio"})
    chosen_by = frozenset({"ratio"})

    ratio: float = 1.0

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        from goodfit.estimators.curves.menu import CURVES, solve_curve

        curve = cls.name if spec.curve is None and spec.method else spec.curve
        if curve is None or CURVES.require(curve).name != cls.name:
            option = Option("method", cls.name) if spec.ratio is None else Option("ratio")
            raise GoodfitError(option, " goes with ", Option("curve", cls.name), ".")
        ratio = 1.0 if spec.ratio is None else spec.ratio
        if not (isinstance(ratio, Real) and 0 < ratio < math.inf):
            raise GoodfitError(
                Option("ratio"),
                f" is {ratio!r}. Give the variance of y's error over that of x's, above 0.",
            )
        return solve_curve(replace(spec, curve=curve), source, cls(float(ratio)))

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        """Its residuals are correlated with the observed x by design."""
        return least_squares_line(fitted)


ESTIMATORS.add(Deming.name, Deming)
