"""Whole numbers that float64 would round, such as IDs and timestamps in nanoseconds.

A block holds them as complex128: the real part is the nearest float64, NaN if missing, and the
imaginary part is the remainder. NumPy then compares, sorts and concatenates them correctly, also
beside a float64 block of the same column. `.real` is the column as an ordinary number.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Floats, Numbers
from goodfit.numerics.double_double import two_sum

if TYPE_CHECKING:
    import polars as pl

LONG = 2.0**53  # from here on, float64 skips whole numbers
_TOO_LONG = 2.0**106  # from here on, so does the remainder


def has_long(values: Numbers) -> bool:
    """Whether any of these real values is as large as a long integer."""
    return bool(
        np.fmax.reduce(values, axis=None, initial=0) >= LONG
        or np.fmin.reduce(values, axis=None, initial=0) <= -LONG
    )


def is_long(values: Numbers) -> bool:
    return bool(values.dtype.kind == "c")


def with_digits(nearest: Floats, cells: pl.Series | Sequence[object]) -> Numbers:
    """`nearest`, with the digits restored that it lost. It is returned as it is if none is long.

    `cells` has an entry for each value, in a Polars series or a sequence. An integer, or a text
    of digits with an optional sign, is held exactly. Any other keeps its value in `nearest`.
    """
    if not has_long(nearest):
        return nearest
    at = np.flatnonzero(abs(nearest) >= LONG)
    if not isinstance(cells, Sequence):
        found, pairs = _series_pairs(cells.gather(at))
    else:
        found, pairs = _sequence_pairs([cells[index] for index in at.tolist()])
    if not len(pairs):
        return nearest
    values = nearest.astype(np.complex128)
    values[at[found]] = pairs
    return values


def _series_pairs(cells: pl.Series) -> tuple[Numbers, Numbers]:
    import polars as pl

    whole = cells.cast(pl.Int128, strict=False)
    found, whole = whole.is_not_null().to_numpy(), whole.drop_nulls()
    nearest = whole.cast(pl.Float64)
    remainder = (whole - nearest.cast(pl.Int128, strict=False)).fill_null(0).cast(pl.Float64)
    return found, nearest.to_numpy() + 1j * remainder.to_numpy()


def _sequence_pairs(cells: Sequence[object]) -> tuple[Numbers, Numbers]:
    pairs = {}
    for index, cell in enumerate(cells):
        with suppress(ValueError, OverflowError):
            pairs[index] = pair_of(int(str(cell)))
    return np.array(list(pairs), np.intp), np.array(list(pairs.values()), np.complex128)


def pair_of(whole: int) -> complex:
    nearest = float(whole)
    return complex(nearest, whole - int(nearest))


def widen(values: Any) -> Numbers:
    """Any numbers as float64, or as long integers where that would round them."""
    values = np.asarray(values)
    if is_long(values):
        return values  # type: ignore[no-any-return]
    if values.dtype.kind not in "iu" or values.itemsize < 8 or not has_long(values):
        return np.asarray(values, np.float64)
    low = values & 0xFFFF
    return add((values - low).astype(np.float64), low.astype(np.float64))


def add(left: Any, right: Any) -> Numbers:
    """The exact sum, by Knuth's two-sum."""
    total, error = two_sum(left.real, right.real)
    nearest, remainder = two_sum(total, np.nan_to_num(error) + left.imag + right.imag)
    return np.asarray(nearest + 1j * np.nan_to_num(remainder))


def exact_number(pair: complex) -> int | float:
    """One value that is not missing, as Python's own number."""
    if not pair.real.is_integer():
        return pair.real
    require_exact(pair)
    return int(pair.real) + int(pair.imag)


def require_exact(pairs: Numbers | complex) -> None:
    if np.any(np.abs(pairs.real) >= _TOO_LONG):
        raise GoodfitError(
            "Whole numbers of 32 digits or more are too long to tell apart. Give their column as "
            "text (for a file, use ",
            Option("as_text", function="gf.read"),
            ").",
        )
