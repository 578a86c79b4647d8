"""A fit's equation in its parameters' names."""

from __future__ import annotations

import math

from goodfit.estimators.curves.axis import Origin
from goodfit.estimators.curves.curve import CurveData
from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.expression_text import substitute
from goodfit.estimators.fitted_weights import first_round
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel


def symbolic_equation(fitted: FittedModel) -> str:
    """Empty for a formula or a calculator's curve, which read best with their numbers in place."""
    solution, spec = fitted.solution, first_round(fitted.spec, fitted.table)
    if solution.kind == "equation":
        return solution.text
    curve = None if spec.curve is None else CURVES.require(spec.curve)
    if not isinstance(curve, DeclaredCurve) or (function := as_nonlinear(solution)) is None:
        return ""
    x0, x = function.written.x0, CurveData(spec, fitted.table, solution.estimator).shown
    x = Origin(0.0 if math.isnan(x0) else x0).of(x)
    right = substitute(parse_expression(curve.form), {"x": x})
    return f"{solution.response.label} = {deparse(right)}"
