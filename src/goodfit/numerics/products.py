"""Sums of products over the rows of a block, in double or double-double precision."""

from __future__ import annotations

from typing import Any

import numpy as np

from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.double_double import DoubleDouble, join_slices, total

_RUN = 1024
_FEW, _MANY = 9, 40


def cross_products(columns: Floats, starts_with_ones: bool = False) -> Floats:
    """`columns @ columns.T` for an array of shape (columns, rows).

    Blocked summation: short runs of rows stay in the L1 cache and round less than one long sum.
    They also make the result large enough that NumPy lets go of the GIL.
    """
    count, rows = columns.shape
    if rows < 2 * _RUN or count > _MANY:
        return columns @ columns.T
    whole = rows - rows % _RUN
    runs = columns[:, :whole].reshape(count, -1, _RUN).transpose(1, 0, 2)
    if count > _FEW:  # below that, BLAS spends longer packing the runs than multiplying them
        products = _sum_runs(runs @ runs.transpose(0, 2, 1))
    else:
        products = np.empty((count, count))
        products[:, 1:] = _sum_runs(np.vecdot(runs[:, :, None], runs[:, None, 1:], order="C"))
        products[1:, 0] = products[0, 1:]
        first = columns[0, :whole]
        products[0, 0] = whole if starts_with_ones else np.dot(first, first)
    rest = columns[:, whole:]
    return products + rest @ rest.T if whole < rows else products


def _sum_runs(parts: Floats) -> Floats:
    # NumPy adds pairwise only along the last axis.
    return np.ascontiguousarray(parts.transpose(1, 2, 0)).sum(axis=2)  # type: ignore[no-any-return]


def precise_cross_products(columns: DoubleDouble, slices: int) -> DoubleDouble:
    """The same to 53 + 20·(slices − 1) bits, for at most EXACT_TERMS rows."""
    stacked = columns.sliced(slices).reshape(slices * len(columns), -1)
    return join_slices(cross_products(stacked), slices)


def sums_by_code(codes: Integers, values: Any, size: int, slices: int = 1) -> Any:
    """The sum of `values` for each code below `size`; None counts the rows."""
    if isinstance(values, DoubleDouble):
        # Each code is sliced at its own scale, or a large level would take a small one's digits.
        largest = np.zeros(size)
        np.maximum.at(largest, codes, np.abs(values.high))
        parts = values.sliced(slices, largest.take(codes))
        return total([np.bincount(codes, part, size) for part in parts[::-1]])
    return np.bincount(codes, values, size).astype(np.float64, copy=False)
