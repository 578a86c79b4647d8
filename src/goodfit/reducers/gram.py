"""The cross-products of a block's columns. Wide factors are summed by their codes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from goodfit.numerics.arrays import Integers
from goodfit.numerics.double_double import to_double, zeros
from goodfit.numerics.products import cross_products, precise_cross_products, sums_by_code
from goodfit.reducers.matrix import Coded

# The blocks of XᵀX, which add up entry by entry: dense × dense; dense × each factor, with the
# factor's diagonal as one more row; and each pair of factors.
Parts = tuple[Any, ...]


def parts_of(
    dense: Any, coded: Sequence[Coded], slices: int = 1, starts_with_ones: bool = False
) -> Parts:
    """With `slices` above 1, `dense` and the coded values are double-double."""
    parts = [
        cross_products(dense, starts_with_ones)
        if slices == 1
        else precise_cross_products(dense, slices)
    ]
    for codes, values, columns in coded:
        size = len(columns) + 1
        table = zeros((len(dense) + 1, size), slices > 1)
        for row in range(len(dense)):
            table[row] = sums_by_code(codes, _product(dense[row], values), size, slices)
        table[-1] = sums_by_code(codes, _product(values, values), size, slices)
        parts.append(table[:, 1:])
    for first, second in combinations(coded, 2):
        height, width = len(first.columns) + 1, len(second.columns) + 1
        cells = first.codes * width + second.codes
        sums = sums_by_code(cells, _product(first.values, second.values), height * width, slices)
        parts.append(sums.reshape(height, width)[1:, 1:])
    return tuple(parts)


def add_parts(left: Parts, right: Parts) -> Parts:
    if not left or not right:
        return left or right
    return tuple(a + b for a, b in zip(left, right, strict=True))


def assemble(parts: Parts, dense_columns: Integers, coded_columns: Sequence[Integers]) -> Any:
    """The whole symmetric matrix."""
    if not coded_columns:
        return parts[0]
    size = len(dense_columns) + sum(map(len, coded_columns))
    whole = zeros((size, size), to_double(parts[0]) is not parts[0])

    def place(rows: Integers, columns: Integers, table: Any) -> None:
        whole[np.ix_(rows, columns)] = table
        whole[np.ix_(columns, rows)] = table.T

    tables = iter(parts)
    place(dense_columns, dense_columns, next(tables))
    for columns in coded_columns:
        table = next(tables)
        place(dense_columns, columns, table[:-1])
        whole[columns, columns] = table[-1]
    for first, second in combinations(coded_columns, 2):
        place(first, second, next(tables))
    return whole


def _product(left: Any, right: Any) -> Any:
    return right if left is None else left if right is None else left * right
