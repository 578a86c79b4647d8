"""Recognises a left side that is a one-to-one function of one column, such as log(y + 1)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.design.evaluation import evaluate
from goodfit.formula.syntax import Binary, Call, Expr, Name, Unary, bare, names_in
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.reducers.fold import Sum


class _Affine(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0

    def forward(self, u: Floats) -> Floats:
        return self.slope * u + self.shift

    def inverse(self, z: Floats, extended: bool) -> Floats:
        return (z - self.shift) / self.slope

    def log_slope(self, u: Floats) -> Floats:
        return np.full_like(u, math.log(abs(self.slope)))


class _Log(NamedTuple):
    """ln(1 + u) if `of_one_more`."""

    of_one_more: bool = False

    def forward(self, u: Floats) -> Floats:
        return np.log1p(u) if self.of_one_more else np.log(u)

    def inverse(self, z: Floats, extended: bool) -> Floats:
        return np.expm1(z) if self.of_one_more else np.exp(z)

    def log_slope(self, u: Floats) -> Floats:
        return -self.forward(u)


class _PowerStep(NamedTuple):
    """Of values that are 0 or more."""

    power: float

    def forward(self, u: Floats) -> Floats:
        return np.power(u, self.power)

    def inverse(self, z: Floats, extended: bool) -> Floats:
        degree = 1 / self.power
        is_polynomial = degree > 0 and degree.is_integer()
        return np.power(z if extended and is_polynomial else np.maximum(z, 0.0), degree)

    def log_slope(self, u: Floats) -> Floats:
        return np.asarray(math.log(abs(self.power)) + (self.power - 1) * np.log(u))


_Step = _Affine | _Log | _PowerStep
_FUNCTIONS: dict[str, tuple[_Step, ...]] = {
    "log": (_Log(),),
    "ln": (_Log(),),
    "log2": (_Log(), _Affine(1 / math.log(2))),
    "log10": (_Log(), _Affine(1 / math.log(10))),
    "log1p": (_Log(of_one_more=True),),
    "sqrt": (_PowerStep(0.5),),
}


@dataclass(frozen=True)
class Transform:
    """The left side is `steps` applied in turn to `column`. With none, it is the column itself."""

    column: str
    steps: tuple[_Step, ...] = ()

    @np.errstate(all="ignore")
    def forward(self, values: Floats) -> Floats:
        for step in self.steps:
            values = step.forward(values)
        return values

    @np.errstate(all="ignore")
    def inverse(self, values: Floats, extended: bool = False) -> Floats:
        """A value that the transform cannot give goes to the nearest end of the column's range.

        That end is 0 for a root and infinite for a reciprocal. An inverse that is a polynomial can
        be `extended` there instead.
        """
        for step in reversed(self.steps):
            values = step.inverse(values, extended)
        return values

    @np.errstate(all="ignore")
    def log_jacobian(self, values: Floats) -> Floats:
        """ln |derivative| at each of the column's values. It is infinite for a root at 0."""
        total = np.zeros(np.shape(values))
        for step in self.steps:
            total += step.log_slope(values)
            values = step.forward(values)
        return total

    def observed(self, block: Residuals) -> Floats:
        """The column's own values."""
        return np.asarray(block.rows.values(Name(self.column)))

    def total_log_jacobian(self, fitted: FittedModel) -> float:
        """What takes the fit's log-likelihood to the column's own scale."""
        return fitted.fold(Sum(self._block_total, 0.0)) if self.steps else 0.0

    def _block_total(self, block: Residuals) -> float:
        return float(self.log_jacobian(self.observed(block)).sum())


def transform_of(solution: Solution) -> Transform | None:
    """None unless the left side is one-to-one over the values that were fitted."""
    expression = solution.response.expression
    names = names_in(expression)
    if len(names) != 1:
        return None
    ends = np.array(solution.ranges.get(names[0], (0.0, math.inf)))
    steps = _steps(expression, ends)
    return None if steps is None else Transform(names[0], steps)


def _steps(node: Expr, ends: Floats) -> tuple[_Step, ...] | None:
    """`ends` are the column's least and greatest values."""
    if isinstance(node := bare(node), Name):
        return ()
    if (outermost := _outermost(node)) is None or (steps := _steps(outermost[0], ends)) is None:
        return None
    for step in outermost[1]:
        if isinstance(step, _Affine) and not 0 < abs(step.slope) < math.inf:
            return None
        if not isinstance(step, _PowerStep):
            steps += (step,)
        elif step.power != 1:
            reached = Transform("", steps).forward(ends)
            if not step.power or reached.min() < 0 < reached.max():
                return None
            is_negative = reached.min() < 0
            steps += (
                (_Affine(-1), step, _Affine(-1 if step.power % 2 else 1))
                if is_negative
                else (step,)
            )
    return steps


def _outermost(node: Expr) -> tuple[Expr, tuple[_Step, ...]] | None:
    """The operand that holds the column, and what `node` does to it."""
    match node:
        case Call(function, (inner,)) if function in _FUNCTIONS:
            return inner, _FUNCTIONS[function]
        case Call("pow", (base, exponent)):
            return _outermost(Binary("^", base, exponent))
        case Unary("+" | "-" as sign, inner):
            return inner, (_Affine(-1),) if sign == "-" else ()
        case Binary("+" | "-" | "*" | "/" | "^" as sign, inner, other) if not names_in(other):
            c = float(evaluate(other, {}))
            by_sign: dict[str, _Step] = {
                "+": _Affine(1, c),
                "-": _Affine(1, -c),
                "*": _Affine(c),
                "/": _Affine(1 / (c or math.nan)),
                "^": _PowerStep(c),
            }
            return inner, (by_sign[sign],)
        case Binary("+" | "*" as sign, other, inner) if not names_in(other):
            return _outermost(Binary(sign, inner, other))
        case Binary("-" | "/" as sign, other, inner) if not names_in(other):
            c = float(evaluate(other, {}))
            return inner, (_Affine(-1, c),) if sign == "-" else (_PowerStep(-1.0), _Affine(c))
    return None
