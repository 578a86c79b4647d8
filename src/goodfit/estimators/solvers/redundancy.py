"""Shows that columns are redundant with one plain pass, which spares a large fit the precise one.

Cross-products cannot tell a gap of 10⁻¹⁴ from one of 10⁻⁸, but they do give the combination
z − Xb. Worked out row by row, its norm is an upper bound on the gap.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.solvers.normal_equations import GramFold
from goodfit.numerics.arrays import Floats
from goodfit.reducers.matrix import Matrix

MOST_SUSPECTS = 64  # each costs a sweep of the rows


@dataclass(frozen=True, eq=False)
class CombinationNorms:
    """The weighted squares of each column of `combinations`, which is of the design's columns."""

    moments: GramFold
    combinations: Floats

    def empty(self) -> Floats:
        return np.zeros(self.combinations.shape[1])

    def step(self, rows: Rows) -> Floats:
        columns = self.moments.columns
        dense, coded, weights = self.moments.shifted(rows)
        own = slice(columns.fitted.start, columns.dense_target)
        matrix = Matrix(dense[own], columns.design.dense_columns, coded)
        gaps = (matrix.times(combination) for combination in self.combinations.T)
        return np.array([g.dot(g if weights is None else g * weights) for g in gaps])

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right
