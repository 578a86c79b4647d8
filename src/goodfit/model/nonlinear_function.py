"""A fitted curve or equation as a function of its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from goodfit.design.factors import Factor
from goodfit.design.rows import Rows
from goodfit.design.schema import Schema
from goodfit.design.serialization import Data, expression_from
from goodfit.formula.derivatives import program_of
from goodfit.formula.syntax import Expr, Name, deparse
from goodfit.model.saved_values import array_from, number_from
from goodfit.model.solution import MEAN_FUNCTIONS, Equation, MeanFunction, Solution
from goodfit.numerics.arrays import Floats
from goodfit.reducers.matrix import Matrix


@dataclass(frozen=True, eq=False)
class NonlinearFunction(MeanFunction):
    """`expression` at `values` of its `parameters`; its other names are columns.

    A curve's parameters are working ones, on a standardised x. `written` is the equation in the
    reported letters. Some parameters differ by the levels of `factors`.
    """

    name = "nonlinear"

    expression: Expr
    parameters: tuple[str, ...]
    values: Floats
    written: Equation
    baseline: float = 0.0
    factors: tuple[Factor, ...] = ()

    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        for factor in self.factors:
            factor.codes(rows)  # refuses a level that has no parameters
        program = program_of(self.expression, self.parameters)
        inputs = [rows.values(node) for node in program.inputs]
        with np.errstate(all="ignore"):
            fitted = stack_columns(program.run((program.value,), self.values, inputs), rows.size)[0]
        fitted[np.isinf(fitted)] = np.nan

        def derive() -> Matrix:
            with np.errstate(all="ignore"):
                slopes = stack_columns(program.run(program.slopes, self.values, inputs), rows.size)
                return Matrix.of(zero_nonfinite(slopes))

        return fitted, derive

    def label_columns(self) -> tuple[str, ...]:
        return tuple(factor.label for factor in self.factors)

    def equation(self, solution: Solution) -> Equation:
        return self.written

    def to_data(self) -> Data:
        return {
            "expression": deparse(self.expression),
            "parameters": self.parameters,
            "values": self.values,
            "baseline": self.baseline,
            "levels": {factor.label: factor.levels for factor in self.factors},
            "equation": self.written.text,
            "x0": self.written.x0,
            "equation_notes": self.written.notes,
        }

    @classmethod
    def from_data(cls, data: Data, schema: Schema, rank: int) -> Self:
        return cls(
            expression=expression_from(data["expression"], schema),
            parameters=tuple(data["parameters"]),
            values=array_from(data["values"], len(data["parameters"])),
            written=Equation(
                data["equation"], number_from(data["x0"]), tuple(data["equation_notes"])
            ),
            baseline=data["baseline"],
            factors=tuple(
                Factor(column, Name(column), schema.types[column].kind, tuple(levels))
                for column, levels in data["levels"].items()
            ),
        )


MEAN_FUNCTIONS.add(NonlinearFunction.name, NonlinearFunction)


def as_nonlinear(solution: Solution) -> NonlinearFunction | None:
    """The solution's function, if it is an expression in named parameters."""
    return solution.function if isinstance(solution.function, NonlinearFunction) else None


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
