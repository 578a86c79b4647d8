"""A fitted linear model as a function of its rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.origins import on_plain_powers
from goodfit.design.rows import Rows
from goodfit.design.schema import Schema
from goodfit.design.serialization import Data, design_from_data, design_to_data
from goodfit.formula.syntax import Name
from goodfit.model.linear_equation import linear_equation
from goodfit.model.saved_values import array_from
from goodfit.model.solution import MEAN_FUNCTIONS, Equation, MeanFunction, Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import to_double
from goodfit.reducers.matrix import Matrix

_NEGLIGIBLE, _ROUNDING = 1e-7, 1e-12


@dataclass(frozen=True, eq=False)
class LinearPredictor(MeanFunction):
    """Everything is for the working columns: the design's, about their origins, less `shifts`.

    Those columns, weighted, are Q·`triangle` for an orthonormal Q, and `effects` is Qᵀy. The
    triangle has a row for each column that is `kept`.
    """

    name = "linear"

    design: Design
    shifts: Floats
    coefficients: Floats
    baseline: float
    triangle: Floats
    effects: Floats
    kept: Flags
    descending: bool = False  # whether the equation starts from the last column
    precise_residuals: Callable[[Rows], Floats] | None = None  # if the fit needed them; not saved

    def label_columns(self) -> tuple[str, ...]:
        nodes = (factor.expression for factor in self.design.factors)
        return tuple(node.name for node in nodes if isinstance(node, Name))

    def matrix(self, rows: Rows) -> Matrix:
        design = self.design
        shifts = self.shifts[design.dense_columns, None]
        count = len(design.plain_columns)
        if not design.coded_groups and design.plain_columns == tuple(rows.columns)[:count]:
            dense = rows.table[1 - design.intercept : count + 1]
            return Matrix(dense - shifts if shifts.any() else dense, design.dense_columns)
        dense = np.empty((len(shifts), rows.size))
        dense[: design.intercept] = 1
        coded = design.fill(rows, dense[design.intercept :])
        dense -= shifts
        return Matrix(dense, design.dense_columns, coded)

    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        matrix = self.matrix(rows)
        values = matrix.times(self.coefficients)
        if self.design.offset is not None:
            values += rows.values(self.design.offset)
        return values, lambda: matrix

    def residuals(self, rows: Rows, observed: Floats, above_baseline: Floats) -> Floats:
        if self.precise_residuals:
            return self.precise_residuals(rows)
        return super().residuals(rows, observed, above_baseline)

    def undetermined(self, jacobian: Matrix) -> Flags | None:
        if self.kept.all():
            return None
        directions, slack = self.null_space
        return (np.abs(jacobian.times(directions)) > slack[:, None]).any(axis=0)  # type: ignore[return-value]

    @cached_property
    def null_space(self) -> tuple[Floats, Floats]:
        """The combinations of columns that were zero in the data, and how near zero counts."""
        directions = np.eye(len(self.kept))[:, ~self.kept]
        directions[self.kept] = -np.linalg.solve(
            self.triangle[:, self.kept], self.triangle[:, ~self.kept]
        )
        return directions, self._negligible() @ abs(directions)

    def _negligible(self) -> Floats:
        """For each column, a value that is no more than its rounding."""
        norms = np.linalg.norm(self.triangle, axis=0)
        typical = norms / (norms[0] if self.design.intercept else 1)
        return np.asarray(_NEGLIGIBLE * typical + _ROUNDING * abs(self.shifts))

    @cached_property
    def unshifted(self) -> tuple[Floats, Floats]:
        """The triangle and the coefficients with the shifts undone, still about the origins."""
        coefficients = self.coefficients.copy()
        coefficients[0] += self.baseline - self.shifts @ coefficients
        return self.triangle + np.outer(self.triangle[:, 0], self.shifts), coefficients

    @cached_property
    def expansion(self) -> Floats:
        """Each column about the origins, as a combination of those that the user wrote."""
        return to_double(on_plain_powers(self.design, np.eye(len(self.kept))))

    @cached_property
    def reported_triangle(self) -> Floats:
        """Q's coordinates of the columns as the user wrote them."""
        triangle = self.unshifted[0]
        if not self.design.has_origins:
            return triangle
        reported = np.linalg.solve(self.expansion.T, triangle.T).T
        # A column of zeros, moved to an origin and back, would be left as rounding.
        sizes, before = (np.linalg.norm(each, axis=0) for each in (reported, triangle))
        reported[:, ~self.kept & (sizes <= _ROUNDING * before)] = 0
        return reported  # type: ignore[return-value]

    def equation(self, solution: Solution) -> Equation:
        return linear_equation(solution, self.design, *self.unshifted, self.descending)

    def to_data(self) -> Data:
        return {
            "design": design_to_data(self.design),
            "shifts": self.shifts,
            "coefficients": self.coefficients,
            "baseline": self.baseline,
            "triangle": self.triangle,
            "effects": self.effects,
            "kept": self.kept,
            "descending": self.descending,
        }

    @classmethod
    def from_data(cls, data: Data, schema: Schema, rank: int) -> Self:
        design = design_from_data(data["design"], schema)
        size = len(design.names)
        return cls(
            design=design,
            shifts=array_from(data["shifts"], size),
            coefficients=array_from(data["coefficients"], size),
            baseline=data["baseline"],
            triangle=array_from(data["triangle"], rank, size),
            effects=array_from(data["effects"], rank),
            kept=array_from(data["kept"], size) != 0,
            descending=data["descending"],
        )


MEAN_FUNCTIONS.add(LinearPredictor.name, LinearPredictor)


def as_linear(solution: Solution) -> LinearPredictor | None:
    """The solution's function, if it has a model matrix."""
    return solution.function if isinstance(solution.function, LinearPredictor) else None


def design_of(solution: Solution) -> Design | None:
    linear = as_linear(solution)
    return None if linear is None else linear.design
