"""Residuals in double-double, for a fit whose terms are far larger than what they leave."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.design.rows import Rows
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import DoubleDouble, to_double, zeros


@dataclass(frozen=True, eq=False)
class PreciseResiduals:
    """As a fold, it sums their squares.

    `coefficients` are of the design's columns less `shifts`, which is of the dense columns.
    """

    columns: GramColumns
    shifts: Floats
    coefficients: DoubleDouble
    weighted: bool = True

    def of(self, rows: Rows) -> Floats:
        columns = self.columns
        dense, coded = columns.of(rows, precise=True)
        residuals = dense[columns.dense_target] - self.shifts[columns.dense_target]
        for row, column in enumerate(columns.design.dense_columns, columns.fitted.start):
            residuals -= (dense[row] - self.shifts[row]) * self.coefficients[column]
        for codes, values, places in coded:
            table = zeros((len(places) + 1,), True)
            table[1:] = self.coefficients[places]
            residuals -= table[codes] if values is None else table[codes] * values
        return to_double(residuals)

    def empty(self) -> float:
        return 0.0

    def step(self, rows: Rows) -> float:
        residuals = self.of(rows)
        weights = rows.weights if self.weighted else None
        return float(residuals.dot(residuals if weights is None else residuals * weights))

    def merge(self, left: float, right: float) -> float:
        return left + right
