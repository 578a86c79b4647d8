"""A block's values as Polars series, for output."""

from __future__ import annotations

import polars as pl

from goodfit.data.texts import strings_of
from goodfit.numerics.arrays import Numbers
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.long_integers import exact_number, is_long, require_exact


def frame_of(block: Block) -> pl.DataFrame:
    return pl.DataFrame([series_of(name, values) for name, values in block.columns.items()])


def series_of(name: str, values: Values) -> pl.Series:
    if isinstance(values, Labels):
        return strings_of(values).alias(name)
    if is_long(values):
        return _long_series(name, values)
    return pl.Series(name, values, nan_to_null=True)


def _long_series(name: str, values: Numbers) -> pl.Series:
    require_exact(values)
    nearest = pl.Series(name, values.real, nan_to_null=True)
    if not (nearest == nearest.floor()).all() or nearest.is_infinite().any():
        exact = (None if pair != pair else str(exact_number(pair)) for pair in values.tolist())
        return pl.Series(name, exact, pl.String)  # no type of number holds them all
    return narrow_integers(nearest.cast(pl.Int128) + pl.Series(values.imag).cast(pl.Int128))


def narrow_integers(whole: pl.Series) -> pl.Series:
    """Int128 in 64 bits if it fits, since few other libraries read Int128."""
    for dtype in (pl.Int64, pl.UInt64):
        if (narrow := whole.cast(dtype, strict=False)).null_count() == whole.null_count():
            return narrow
    return whole
