"""Deming's line, from the sums of the least-squares one."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from goodfit.errors import GoodfitError, Note, Option
from goodfit.estimators.curves.axis import UnitAxis, express_curve, line_letters, sums_at
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.curves.menu import add_curves
from goodfit.estimators.deming import Deming
from goodfit.estimators.expression_text import fitted_at
from goodfit.estimators.nls_solution import ParameterErrors, solution_of
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.formula.derivatives import program_of
from goodfit.formula.parser import parse_expression
from goodfit.model.linear_predictor import as_linear
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Solution

_LINE = "p + k*u"
_UNCORRELATED = 1e-12


def _true_spread(sxx: float, sxy: float, syy: float, ratio: float) -> float:
    """The sum of squares of x without its error, in the form that does not cancel."""
    excess = sxx - syy / ratio
    root = math.hypot(excess, 2 * sxy / math.sqrt(ratio))
    return (excess + root) / 2 if excess >= 0 else 2 * sxy * (sxy / ratio) / (root - excess)


@dataclass(frozen=True, kw_only=True)
class _DemingLine(Curve):
    @np.errstate(all="ignore")
    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        setting = data.setting
        if hints.bounds or setting.row_filter.sigma is not None:
            raise GoodfitError(
                f"{self.subject} takes no ",
                "bounds or fixed values" if hints.bounds else Option("sigma"),
                ".",
                " Instead, say how the errors of y and x compare with ",
                Option("ratio"),
                ".",
            )
        estimator = setting.estimator if isinstance(setting.estimator, Deming) else Deming()
        line, ratio, label = data.regression("{x}"), estimator.ratio, setting.response.label
        if line.sums.rank < 2:
            raise data.too_few_values(self, 1)
        linear, axis = as_linear(line), UnitAxis.of(data)
        assert linear is not None
        level, rise = line.whitener
        sxx, syy = 1 / float(rise @ rise), line.sums.ss_tot
        sxy = float(line.estimates[1]) * sxx
        if abs(sxy) <= _UNCORRELATED * math.sqrt(sxx * syy) and syy >= ratio * sxx:
            raise GoodfitError(
                f"{self.subject} is vertical or has no direction, since {label} and {data.label} "
                "are uncorrelated.",
                " Use the linear curve, or check ",
                Option("ratio"),
                ".",
            )
        spread = _true_spread(sxx, sxy, syy, ratio)
        slope = sxy / spread
        mean_u = (linear.shifts[1] - axis.low - float(level @ rise) * sxx) / axis.span
        values = np.array([line.sums.mean - slope * axis.span * mean_u, slope * axis.span])
        expression, names, sums = sums_at(_LINE, values, data, axis)
        sums = sums if line.sums.ss_res else sums._replace(ss_res=0.0)

        # Fuller's large-sample variance of the slope, as a multiple of the residual variance.
        share = ratio / (ratio + slope * slope)
        x_errors = (sums.n - 1) * np.nan_to_num(sums.variance) * share / ratio
        reach = math.sqrt(spread + share * x_errors) / spread * axis.span
        whitener = np.array([[1 / math.sqrt(sums.weight), -mean_u * reach], [0, reach]])

        program = program_of(parse_expression(_LINE), ("p", "k"))
        lettering, fitted = partial(line_letters, values), partial(fitted_at, program, values)
        letters, equation, _ = express_curve(self, data, axis, lettering, fitted, sums)
        note = Note(
            f"The variance of {label}'s error is taken to be {ratio:g} times that of "
            f"{data.label}'s. R² and the residuals are measured along {label}. For another "
            "multiple, give ",
            Option("ratio"),
            ".",
        )
        function = NonlinearFunction(expression, names, values, equation)
        errors = ParameterErrors(whitener, letters.slopes @ whitener)
        solution = solution_of(setting, data.gathered, function, letters, errors, sums, (note,))
        return replace(solution, estimator=estimator)


add_curves(_DemingLine(name="deming", form="m*x + b", menu=None, place=150))
