"""Recognises a fit that is a straight line in one predictor, perhaps after logarithms."""

from __future__ import annotations

import math

from goodfit.design.design_matrix import BaseVariable
from goodfit.design.evaluation import evaluate
from goodfit.errors import GoodfitError
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import Binary, Call, Expr, Name, bare, deparse, names_in
from goodfit.model.linear_predictor import as_linear, design_of
from goodfit.model.solution import Solution
from goodfit.results.summary import Trend

_LN_OF_BASE = {"log": 1.0, "ln": 1.0, "log2": math.log(2), "log10": math.log(10)}

# The variable, the slope, the intercept and the link.
_Line = tuple[Expr, float, float, str]


def single_term(solution: Solution) -> BaseVariable | None:
    """A linear model's only column besides any intercept, if it is a plain numeric one."""
    design = design_of(solution)
    if design is None or design.factors or design.offset is not None:
        return None
    powers = [group.powers for group in design.column_groups if group.powers]
    is_single = powers == [((0, 1),)] and solution.sums.rank == len(design.names)
    return design.bases[0] if is_single and design.bases[0].is_plain else None


def trend_of(solution: Solution, equation: str) -> Trend | None:
    if len(solution.predictors) != 1 or not solution.converged or solution.sums.rank > 2:
        return None
    ((column, column_type),) = solution.predictors.items()
    line = _from_design(solution) if as_linear(solution) else _from_equation(equation)
    if line is None or column not in solution.ranges:
        return None
    term, slope, intercept, link = line
    x, x_unit = _without_log(term)
    y, y_unit = _without_log(solution.response.expression)
    if link not in ("identity", "log", "logit") or (y_unit and link != "identity"):
        return None
    is_column = isinstance(x, Name)
    return Trend(
        x=column if is_column else deparse(x),
        y=y.name if isinstance(y, Name) else deparse(y),
        slope=slope * (y_unit or 1) / (x_unit or 1),
        intercept=intercept * (y_unit or 1),
        log_x=bool(x_unit),
        link="log" if y_unit else link,
        fits_log_y=bool(y_unit) or solution.estimator.name == "log",
        x_kind=column_type.kind if is_column else "number",
        x_range=solution.ranges[column] if is_column else (math.nan, math.nan),
    )


def _without_log(node: Expr) -> tuple[Expr, float]:
    """The argument of a logarithm, and ln of its base; or else the expression itself, and 0."""
    match bare(node):
        case Call(function, (inner,)) if function in _LN_OF_BASE:
            return bare(inner), _LN_OF_BASE[function]
        case Binary("/", Call("log", (inner,)), Call("log", (base,))) if _ln(base) > 0:
            return bare(inner), _ln(base)  # how log(x, base) is parsed
    return bare(node), 0.0


def _from_design(solution: Solution) -> _Line | None:
    linear, term = as_linear(solution), single_term(solution)
    if linear is None or term is None:
        return None
    slope, intercept = float(linear.coefficients[-1]), math.nan
    if linear.design.intercept:
        at = -1 if linear.descending else 0
        slope, intercept = (float(solution.estimates[index]) for index in (~at, at))
        if term.origin:  # the letters may then be about x0
            intercept = float(linear.unshifted[1][0]) - slope * term.origin
    return term.expression, slope, intercept, solution.estimator.link_name


def _from_equation(equation: str) -> _Line | None:
    """A line, an exponential or a power, in the usual ways of writing them."""
    try:
        right = parse_model(equation).right
    except GoodfitError:
        return None
    line: _Line | None = None
    match bare(right):
        case Binary("+" | "-" as sign, Binary("*", m, Name() as x), b):
            line = x, _constant(m), _constant(b) * (1 if sign == "+" else -1), "identity"
        case Binary("+" | "-" as sign, b, Binary("*", m, Name() as x)):
            line = x, _constant(m) * (1 if sign == "+" else -1), _constant(b), "identity"
        case Binary("*", a, Binary("^", b, Name() as x)):
            line = x, _ln(b), _ln(a), "log"
        case Binary("*", a, Binary("^", Name() as x, b)):
            line = Call("log", (x,)), _constant(b), _ln(a), "log"
        case Binary("*", a, Call("exp", (Binary("*", k, Name() as x),))):
            line = x, _constant(k), _ln(a), "log"
    return line if line and math.isfinite(line[1] + line[2]) else None


def _constant(node: Expr) -> float:
    return math.nan if names_in(node) else float(evaluate(node, {}))


def _ln(node: Expr) -> float:
    return _constant(Call("log", (node,)))
