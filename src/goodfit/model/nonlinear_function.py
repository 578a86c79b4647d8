"""A fitted curve or equation as a function of its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from goodfit.design.rows import Rows
from goodfit.formula.derivatives import program_of
from goodfit.formula.syntax import Expr
from goodfit.model.solution import Equation, Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.reducers.matrix import Matrix


@dataclass(frozen=True, eq=False)
class NonlinearFunction:
    """`expression` at `values` of its `parameters`; its other names are columns.

    A curve's parameters are working ones, on a standardised x. `written` is the equation in the
    reported letters. For a log fit, `logged` is set, and the Jacobian is that of ln ŷ.
    """

    expression: Expr
    parameters: tuple[str, ...]
    values: Floats
    written: Equation
    logged: bool = False
    baseline: float = 0.0

    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        program = program_of(self.expression, self.parameters)
        inputs = [rows.values(node) for node in program.inputs]
        with np.errstate(all="ignore"):
            fitted = stack_columns(program.run((program.value,), self.values, inputs), rows.size)[0]
        fitted[np.isinf(fitted)] = np.nan

        def derive() -> Matrix:
            with np.errstate(all="ignore"):
                slopes = stack_columns(program.run(program.slopes, self.values, inputs), rows.size)
                return Matrix.of(zero_nonfinite(slopes / fitted if self.logged else slopes))

        return fitted, derive

    def undetermined(self, jacobian: Matrix) -> Flags | None:
        return None

    def equation(self, solution: Solution) -> Equation:
        return self.written


def stack_columns(columns: Sequence[Any], *shape: int) -> Floats:
    """Arrays and scalars, each spread to `shape`, as one new array."""
    table = np.empty((len(columns), *shape))
    for index, column in enumerate(columns):
        table[index] = column
    return table


def zero_nonfinite(slopes: Floats) -> Floats:
    """With 0 for a slope that came out as 0·∞: that of x^b at x = 0, or far along a plateau."""
    if not (finite := np.isfinite(slopes)).all():
        slopes[~finite] = 0
    return slopes
