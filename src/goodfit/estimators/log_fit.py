"""An exponential or a power fitted as a line in ln y, as calculators do."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from goodfit.data.source import Source
from goodfit.design.serialization import Data
from goodfit.errors import GoodfitError, Option
from goodfit.model.estimator import ALL_CAPABILITIES, ESTIMATORS, Estimator, Working
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel
from goodfit.model.saved_values import number_from
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class LogFit(Estimator):
    """`variance` is of ln y. The `exponentiated` coefficients are exp() of the line's."""

    name = "log"
    title = "a curve fitted to ln y"
    supports = ALL_CAPABILITIES - {"least_squares"}
    options = frozenset({"curve", "log_fit", "start", "bounds"})
    chosen_by = frozenset({"log_fit"})

    variance: float = math.nan
    exponentiated: tuple[bool, ...] = ()

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        from goodfit.estimators.curves.menu import prepare_curve

        if spec.curve is None:
            choose = " goes with the exponential or the power curve. Choose one."
            raise GoodfitError(Option("log_fit"), choose)
        curve, data, hints = prepare_curve(spec, source, cls())
        if hints.bounds:
            raise GoodfitError(
                "A log fit is solved exactly and takes no bounds. Leave out one of them."
            )
        line = curve.fit_log_line(data)
        estimator = cls(line.variance, line.exponentiated)
        measures, function = line.solution.own_measures, as_nonlinear(line.solution)
        assert function is not None  # its values are the line's intercept and slope
        r = math.copysign(math.sqrt(max(measures["r2_log"], 0.0)), function.values[1])
        solution = replace(line.solution, estimator=estimator, own_measures=measures | {"r": r})
        return solution, data.setting.source

    @property
    def link_name(self) -> str:
        return "log"

    def link(self, mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(mean)

    def inverse_link(self, linear_predictor: Floats) -> Floats:
        with np.errstate(over="ignore"):
            mean = np.exp(linear_predictor)
        return np.where(np.isinf(mean), np.nan, mean)

    def working(
        self, observed: Floats, fitted: Floats, residual: Floats, root_weights: Floats | None
    ) -> Working:
        return Working(np.log(observed / fitted), root_weights)

    def dispersion(self, sums: Sums) -> float:
        return self.variance

    def coefficient_limits(self, estimates: Floats, reach: Floats) -> tuple[Floats, Floats]:
        low, high = super().coefficient_limits(estimates, reach)
        at = np.array(self.exponentiated)
        with np.errstate(over="ignore"):
            factor = np.exp(reach[at] / estimates[at])
            low[at], high[at] = estimates[at] / factor, estimates[at] * factor
        return low, high

    def mean_limits(self, linear_predictor: Floats, reach: Floats) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.exp(linear_predictor - reach), np.exp(linear_predictor + reach)

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        response = fitted.solution.response.label
        return fitted, f"These checks judge the residuals of ln {response}, which was fitted."

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(number_from(data["variance"]), tuple(data["exponentiated"]))


ESTIMATORS.add(LogFit.name, LogFit, place=1)
