"""What the groups' curves have in common: all that is needed to solve them together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.model_frame import learns_from_rows
from goodfit.errors import kind_of
from goodfit.estimators.curves.axis import in_x
from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import prepare_curve
from goodfit.estimators.curves.nonlinear import NonlinearCurve
from goodfit.estimators.expression_text import substitute
from goodfit.estimators.least_squares import LeastSquares
from goodfit.estimators.nls import prepare_equation
from goodfit.estimators.nls_solution import NonlinearProblem
from goodfit.estimators.null_values import null_values_of
from goodfit.estimators.solvers.bounds import BoxBounds, StartAndBounds
from goodfit.formula.derivatives import Program, program_of
from goodfit.formula.syntax import Expr, Number
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats

_KNOWN_OPTIONS = {"curve", "start", "bounds", "fixed", "weights", "id", "errors"}
# Waves, knots and steps make many minima that fit about as well, and need a search in each group.
_SMOOTH = {"parameter", "+", "-", "*", "/", "^", "negative", "pow", "sqrt", "exp", "erf"}
_SMOOTH |= {"log", "ln", "log2", "log10", "log1p", "sinh", "cosh", "tanh", "atan", "arctan"}


class CurveModel(NamedTuple):
    """`names` label the program's parameters, which are not `fixed`.

    `start` is NaN where the user gave none. `x` is the predictor of a curve from the menu.
    `relabel` chooses among values, of shape (parameters, groups), that draw the same curve.
    """

    program: Program
    names: tuple[str, ...]
    fixed: dict[str, float]
    null_values: dict[str, float]
    response: Expr
    start: Floats
    limits: BoxBounds | None
    notes: tuple[str, ...]
    x: Expr | None = None
    relabel: Callable[[Floats], Floats] = np.asarray

    def is_common(self, note: str) -> bool:
        """Whether a note is about the model, and so holds for every group."""
        return note in self.notes or kind_of(note) in ("fixed", "null_values")


def curve_model(spec: ModelSpec, source: Source) -> CurveModel | None:
    """None if the groups cannot be solved together. `source` is a group that could be fitted."""
    if not spec.given().keys() <= _KNOWN_OPTIONS or learns_from_rows(spec.parsed):
        return None
    model = _from_menu(spec, source) if spec.curve else _from_equation(spec, source)
    if model is None or not (model.names and model.program.inputs):
        return None
    steps = model.program.own_steps
    is_smooth = all(
        step.operation in _SMOOTH
        or not step.parameters
        or (step.operation == "ifelse" and not steps[step.arguments[0]].parameters)
        for step in steps
    )
    return model if is_smooth else None


def _from_equation(spec: ModelSpec, source: Source) -> CurveModel | None:
    equation = prepare_equation(spec, source, LeastSquares())
    if equation.groups is not None:
        return None
    names = equation.parameters
    return _model_of(equation.setting, equation.expression, names, names, equation.hints)


def _from_menu(spec: ModelSpec, source: Source) -> CurveModel | None:
    curve, data, hints = prepare_curve(spec, source, LeastSquares())
    if not isinstance(curve, NonlinearCurve | DeclaredCurve):
        return None
    constraints = curve.constraints if isinstance(curve, DeclaredCurve) else {}
    # A curve from the menu searches beyond any start.
    hints = StartAndBounds({}, {**constraints, **hints.bounds})
    expression, symbols = in_x(curve.form, curve.letters, data.x, data)
    model = _model_of(data.setting, expression, symbols, curve.letters, hints)._replace(x=data.x)
    if isinstance(curve, DeclaredCurve):
        return model._replace(relabel=partial(_canonical, curve, model))
    return model


def _model_of(
    setting: NonlinearProblem,
    expression: Expr,
    symbols: tuple[str, ...],
    names: tuple[str, ...],
    hints: StartAndBounds,
) -> CurveModel:
    """`symbols` stand in `expression` for the parameters with these `names`."""
    symbol_of = dict(zip(names, symbols, strict=True))
    fixed = {name: low for name, (low, high) in hints.bounds.items() if low == high}
    free = tuple(name for name in names if name not in fixed)
    numbers = {symbol_of[name]: Number(value) for name, value in fixed.items()}
    return CurveModel(
        program_of(substitute(expression, numbers), tuple(symbol_of[name] for name in free)),
        free,
        fixed,
        null_values_of(expression, dict(zip(symbols, names, strict=True))),
        setting.response.expression,
        np.array([hints.start.get(name, np.nan) for name in free]),
        hints.limits(free),
        setting.notes,
    )


def _canonical(curve: DeclaredCurve, model: CurveModel, values: Floats) -> Floats:
    """NaN for values that break the curve's conventions, and have no twin that keeps them."""
    named = curve.canonical({**model.fixed, **dict(zip(model.names, values, strict=True))})
    is_canonical = curve.is_canonical(named)
    for name, value in model.fixed.items():
        is_canonical = is_canonical & (named[name] == value)
    return np.where(is_canonical, [named[name] for name in model.names], np.nan)
