"""A block of a model matrix, with its wide factors held as codes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.numerics.arrays import Flags, Floats, Integers


class Coded(NamedTuple):
    """A factor's indicator columns, times `values`: at most one is not zero in each row.

    Code 0 is none of them, and code k is `columns[k - 1]`. `values` None means ones.
    """

    codes: Integers
    values: Any
    columns: Integers


@dataclass(frozen=True, slots=True)
class Matrix:
    """`dense` has shape (its columns, rows), and `dense_columns` says where each belongs."""

    dense: Floats
    dense_columns: Integers
    coded: tuple[Coded, ...] = ()

    @classmethod
    def of(cls, dense: Floats) -> Matrix:
        return cls(dense, np.arange(len(dense)))

    def __getitem__(self, rows: slice | Flags | Integers) -> Matrix:
        coded = tuple(
            Coded(codes[rows], None if values is None else values[rows], columns)
            for codes, values, columns in self.coded
        )
        return Matrix(self.dense[:, rows], self.dense_columns, coded)

    def times(self, weights: Floats) -> Floats:
        """(X @ weights).T: shape (rows,) for a vector, and (k, rows) for shape (columns, k)."""
        # The layout picks BLAS's kernel, and a loaded model must round as the original did.
        product: Floats = np.ascontiguousarray(weights[self.dense_columns]).T @ self.dense
        for codes, values, columns in self.coded:
            table = np.insert(weights[columns], 0, 0, axis=0).T
            picked = table.take(codes, axis=-1)
            product += picked if values is None else picked * values
        return product

    def times_own(self, weights: Floats, choice: Integers) -> Floats:
        """Each row times the column of `weights` that `choice` names for it."""
        product = np.zeros(len(choice))
        for values, column in zip(self.dense, self.dense_columns, strict=True):
            product += values * weights[column].take(choice)
        for codes, values, columns in self.coded:
            picked = np.insert(weights[columns], 0, 0, axis=0)[codes, choice]
            product += picked if values is None else picked * values
        return product

    def transposed_times(self, vectors: Floats, width: int) -> Floats:
        """Xᵀ @ vectors.T, of shape (`width`, k) for vectors of shape (k, rows)."""
        product = np.zeros((width, len(vectors)))
        product[self.dense_columns] = self.dense @ vectors.T
        for codes, values, columns in self.coded:
            for index, vector in enumerate(vectors if values is None else vectors * values):
                product[columns, index] = np.bincount(codes, vector, len(columns) + 1)[1:]
        return product
