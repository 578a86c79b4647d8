"""What the groups' curves have in common: all that is needed to solve them together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.model_frame import learns_from_rows
from goodfit.estimators.curves.axis import in_x
from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import prepare_curve
from goodfit.estimators.curves.nonlinear import NonlinearCurve
from goodfit.estimators.least_squares import LeastSquares
from goodfit.estimators.nls import prepare_equation
from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.formula.derivatives import Program, program_of
from goodfit.formula.syntax import Expr
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats

_KNOWN_OPTIONS = {"curve", "start", "bounds", "weights", "id", "errors"}
# Waves, knots and steps make many minima that fit about as well, and need a search in each group.
_SMOOTH = {"parameter", "+", "-", "*", "/", "^", "negative", "pow", "sqrt", "exp", "erf"}
_SMOOTH |= {"log", "ln", "log2", "log10", "log1p", "sinh", "cosh", "tanh", "atan", "arctan"}


class CurveModel(NamedTuple):
    """`names` label the program's parameters. `start` is NaN where the user gave none.

    `x` is the predictor of a curve from the menu. `relabel` chooses among values, of shape
    (parameters, groups), that draw the same curve. `notes` hold for every group.
    """

    program: Program
    names: tuple[str, ...]
    response: Expr
    start: Floats
    limits: BoxBounds | None
    notes: tuple[str, ...]
    x: Expr | None = None
    relabel: Callable[[Floats], Floats] = np.asarray


def curve_model(spec: ModelSpec, source: Source) -> CurveModel | None:
    """None if the groups cannot be solved together. `source` is a group that could be fitted."""
    if not spec.given().keys() <= _KNOWN_OPTIONS or learns_from_rows(spec.parsed):
        return None
    model = _from_menu(spec, source) if spec.curve else _from_equation(spec, source)
    if model is None or not (model.names and model.program.inputs):
        return None
    if model.limits is not None and (model.limits.low == model.limits.high).any():
        return None
    steps = model.program.own_steps
    is_smooth = all(
        step.operation in _SMOOTH
        or not step.parameters
        or (step.operation == "ifelse" and not steps[step.arguments[0]].parameters)
        for step in steps
    )
    return model if is_smooth else None


def _from_equation(spec: ModelSpec, source: Source) -> CurveModel:
    equation = prepare_equation(spec, source, LeastSquares())
    names, hints, setting = equation.parameters, equation.hints, equation.setting
    return CurveModel(
        program_of(equation.expression, names),
        names,
        setting.response.expression,
        np.array([hints.start.get(name, np.nan) for name in names]),
        hints.limits(names),
        setting.notes,
    )


def _from_menu(spec: ModelSpec, source: Source) -> CurveModel | None:
    curve, data, hints = prepare_curve(spec, source, LeastSquares())
    if not isinstance(curve, NonlinearCurve | DeclaredCurve):
        return None
    names = curve.letters
    relabel: Callable[[Floats], Floats] = np.asarray
    if isinstance(curve, DeclaredCurve):
        hints = hints._replace(bounds={**curve.constraints, **hints.bounds})
        relabel = partial(_canonical, curve)
    return CurveModel(
        program_of(*in_x(curve.form, names, data.x, data)),
        names,
        data.setting.response.expression,
        np.full(len(names), np.nan),  # a curve from the menu searches beyond any start
        hints.limits(names),
        data.setting.notes,
        data.x,
        relabel,
    )


def _canonical(curve: DeclaredCurve, values: Floats) -> Floats:
    """NaN for values that are out of order, and have no twin that is not."""
    named = curve.canonical(dict(zip(curve.letters, values, strict=True)))
    return np.where(curve.is_canonical(named), [named[name] for name in curve.letters], np.nan)
