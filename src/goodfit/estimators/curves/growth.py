"""Curves that are straight in ln y: least squares on y, or on ln y as calculators do."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from goodfit.errors import Note, Option, RowError
from goodfit.estimators.curves.axis import PrintedCurve, UnitAxis, express_curve, sums_at
from goodfit.estimators.curves.curve import CurveData, LogLine
from goodfit.estimators.curves.nonlinear import NonlinearCurve, SearchData, WorkingForm, valleys
from goodfit.estimators.expression_text import fitted_at
from goodfit.estimators.nls_solution import ParameterErrors, solution_of
from goodfit.estimators.null_values import with_null_values
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.variable_projection import Trial
from goodfit.formula.derivatives import program_of
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import children
from goodfit.model.linear_predictor import as_linear
from goodfit.model.measures import r_squared
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Solution
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats

_RATES = np.concatenate([np.linspace(0, 4, 9), np.geomspace(5, 1e5, 32)])
_ON_LOGS = "exp(p + k*u)"

# b from the rate per unit of x or of ln x, and its derivative by that rate.
RateToBase = Callable[[float], tuple[float, float]]


def shapes_for(base: RateToBase) -> tuple[WorkingForm, WorkingForm]:
    """Falling from u = 0 and rising to u = 1, so that no rate overflows."""
    return (
        WorkingForm(
            "p*exp(k*u)", ("p", "k"), partial(_starts, -1), partial(_to_parameters, base, 0)
        ),
        WorkingForm(
            "p*exp(k*u - k)", ("p", "k"), partial(_starts, 1), partial(_to_parameters, base, 1)
        ),
    )


def _starts(sign: int, shape: WorkingForm, ground: SearchData) -> Floats:
    rates = sign * _RATES[:, None]
    return rates[valleys(ground.squares(shape, rates), 2)]


def _to_parameters(
    base: RateToBase, end: int, values: Floats, shift: float, scale: float
) -> tuple[list[float], list[list[float]]]:
    p, k = values
    growth = np.exp(k * (shift - end))
    b, slope = base(k * scale)
    return [p * growth, b], [[growth, p * growth * (shift - end)], [0, slope * scale]]


@dataclass(frozen=True, kw_only=True)
class GrowthCurve(NonlinearCurve):
    has_log_fit = True

    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        return with_null_values(super().fit(data, hints), parse_expression(self.form))

    def remarks(self, data: CurveData, ground: SearchData, trials: list[Trial]) -> list[str]:
        if ground.points.y.min() <= 0:
            return []
        try:
            line, values, _ = self._line(data, ground.axis)
        except RowError:
            return []
        totals = data.gathered.totals
        sums = line.sums._replace(mean=totals.mean, ss_tot=totals.ss_tot)
        text = self._written(data, ground.axis, values, sums).equation.text
        r2 = r_squared(line.sums.ss_res, line.sums.ss_tot)
        if math.isnan(r2):
            return []
        said = (
            f"This is least squares on {data.setting.response.label}. Calculators and Excel fit "
            f"its logarithm instead, and get {text}, with R² {r2:.6g} on that scale. For their "
            "fit, use "
        )
        return [Note(said, Option("log_fit", True), ".", kind="calculator_fit")]

    @np.errstate(all="ignore")
    def fit_log_line(self, data: CurveData) -> LogLine:
        axis, gathered, label = self.axis(data), data.gathered, data.setting.response.label
        try:
            line, values, whitener = self._line(data, axis)
        except RowError as error:
            remedy = Note(
                Option("log_fit"),
                f" takes the logarithm of {label}, which must be above 0. Without it, the curve "
                "is fitted to any values.",
            )
            raise RowError(error.problem, error.row, remedy, error.place) from None
        expression, names, sums = sums_at(_ON_LOGS, values, data, axis)
        sums = sums if line.sums.ss_res else sums._replace(ss_res=0.0)
        letters, equation, _ = self._written(data, axis, values, sums)
        note = (
            f"The line was fitted to ln {label}, as calculators do, and the standard errors and "
            f"intervals come from it. R² and the residuals are on the scale of {label}."
        )
        (exponent,) = children(expression)
        function = NonlinearFunction(exponent, names, values, equation)
        errors = ParameterErrors(whitener, letters.slopes @ whitener)
        solution = replace(
            solution_of(data.setting, gathered, function, letters, errors, sums, (note,)),
            own_measures={"r2_log": r_squared(line.sums.ss_res, line.sums.ss_tot)},
        )
        solution = with_null_values(solution, parse_expression(self.form))
        return LogLine(solution, line.sums.variance, (True, not self.logged))

    def _line(self, data: CurveData, axis: UnitAxis) -> tuple[Solution, Floats, Floats]:
        """The regression of ln y, and its coefficients and whitener as those of p + k·u."""
        line = data.regression("log({x})" if self.logged else "{x}", left="log({y})")
        if line.sums.rank < 2:
            raise data.too_few_values(self, 1)
        form = as_linear(line)
        assert form is not None
        first = math.log(axis.low) if self.logged else axis.low
        change = np.array([[1, first - form.shifts[1]], [0, axis.span]])
        return line, change @ form.coefficients + [form.baseline, 0], change @ line.whitener

    def _written(self, data: CurveData, axis: UnitAxis, values: Floats, sums: Sums) -> PrintedCurve:
        height = np.exp(values[0])

        def lettering(shift: float, scale: float) -> tuple[list[float], list[list[float]]]:
            letters, slopes = self.shapes[0].lettering(np.array([height, values[1]]), shift, scale)
            slopes[0][0] *= height
            return letters, slopes

        program = program_of(parse_expression(_ON_LOGS), ("p", "k"))
        return express_curve(self, data, axis, lettering, partial(fitted_at, program, values), sums)
