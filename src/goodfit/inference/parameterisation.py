"""A fitted curve as an expression in its reported coefficients, with their bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodfit.estimators.curves.axis import Origin, UnitAxis, in_x
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.fitted_weights import first_round
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.formula.syntax import Expr
from goodfit.inference.coefficients import fixed_parameters
from goodfit.model.nonlinear_function import NonlinearFunction, as_nonlinear
from goodfit.model.residuals import FittedModel
from goodfit.numerics.arrays import Floats

_ROWS = 256
_SAME = 1e-3  # of the residuals' size


class Parameterisation(NamedTuple):
    """`names` are the expression's own for the estimated coefficients, which are at `places`.

    In each `ordered` pair of positions in `names`, the first is the greater.
    """

    expression: Expr
    names: tuple[str, ...]
    places: list[int]
    low: Floats
    high: Floats
    ordered: list[tuple[int, int]]


def parameterisation_of(fitted: FittedModel) -> Parameterisation | None:
    """None if the reported coefficients have too few digits to reproduce the curve."""
    solution, spec = fitted.solution, fitted.spec
    function, fixed = as_nonlinear(solution), fixed_parameters(solution)
    assert function is not None
    places = [at for at, name in enumerate(solution.names) if name not in fixed]
    expression, names = function.expression, function.parameters
    bounds = StartAndBounds.of(None, spec.bounds).bounds
    reported, ordered = [solution.names[at] for at in places], []
    if spec.curve is not None:
        curve = CURVES.require(spec.curve)
        if isinstance(curve, DeclaredCurve):
            bounds = {**curve.constraints, **bounds}
            ordered = _ordered_pairs(curve, reported, solution.estimates[places])
        if not np.array_equal(function.values, solution.estimates[places]):
            if (lettered := _in_letters(fitted, curve, function)) is None:
                return None
            expression, names = lettered
    pairs = [bounds.get(n) or bounds.get(n.partition("[")[0], (-np.inf, np.inf)) for n in reported]
    low, high = np.array(pairs).reshape(-1, 2).T
    return Parameterisation(expression, names, places, low, high, ordered)


def _ordered_pairs(curve: DeclaredCurve, names: list[str], values: Floats) -> list[tuple[int, int]]:
    """The order that tells a curve from its twin, unless the user's bounds have overruled it."""
    if curve.ordered is None or not set(curve.ordered) <= set(names):
        return []
    greater, lesser = map(names.index, curve.ordered)
    return [(greater, lesser)] if values[greater] >= values[lesser] else []


@np.errstate(over="ignore")
def _in_letters(
    fitted: FittedModel, curve: Curve, working: NonlinearFunction
) -> tuple[Expr, tuple[str, ...]] | None:
    """For a curve that was solved on a standard x: its form, about the origin of its equation."""
    solution, sample = fitted.solution, fitted.sample(_ROWS)
    data = CurveData(first_round(fitted.spec, fitted.table), fitted.table, solution.estimator)
    for frame in _frames(working.written.x0, UnitAxis.of(data).span):
        expression, names = in_x(curve.form, curve.letters, frame.of(data.x), data)
        form = NonlinearFunction(expression, names, solution.estimates, working.written)
        gaps = form.at(sample.rows)[0] - sample.fitted
        if np.linalg.norm(gaps) <= _SAME * np.linalg.norm(sample.residual) + solution.sums.rounding:
            return expression, names
    return None


def _frames(x0: float, span: float) -> Iterator[Origin]:
    origin, unit = 0.0 if math.isnan(x0) else x0, float(f"1e{math.floor(math.log10(span))}")
    yield from (Origin(origin, each) for each in (1.0, unit, unit * 1e-3))
    yield Origin(0.0, origin or 1.0)
