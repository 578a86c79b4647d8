"""Polars series as the values of a block. Files and other libraries' frames come through here."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from goodfit.data.forks import can_run_polars, require_polars
from goodfit.data.source import ColumnType, TimeZone
from goodfit.data.texts import Texts, as_categories, codes_of, has_many_values
from goodfit.data.to_polars import narrow_integers
from goodfit.errors import GoodfitError
from goodfit.numerics.arrays import Numbers
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.long_integers import LONG, with_digits

_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
_FILLED_FROM = 40_000


def type_of(dtype: pl.DataType) -> ColumnType:
    if dtype.is_numeric() or isinstance(dtype, (pl.Null, pl.Duration, pl.Time)):
        return ColumnType("number")
    if isinstance(dtype, pl.Enum):
        return ColumnType("text", tuple(dtype.categories))
    if isinstance(dtype, (pl.String, pl.Categorical)):
        return ColumnType("text")
    if isinstance(dtype, pl.Boolean):
        return ColumnType("boolean")
    if isinstance(dtype, pl.Date):
        return ColumnType("date")
    if isinstance(dtype, pl.Datetime):
        return ColumnType("datetime", zone=_zone(dtype.time_zone), is_aware=bool(dtype.time_zone))
    return ColumnType("other")


def _zone(name: str | None) -> TimeZone | None:
    if name is None or name == "UTC":
        return None
    offset = datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else None
    return TimeZone(name, offset or ZoneInfo(name))


def values_of(series: pl.Series) -> Values:
    """Plain numbers in one chunk are not copied. Durations and times of day become seconds."""
    dtype = series.dtype
    if isinstance(dtype, (pl.Float64, pl.Float32)):
        # to_numpy fills nulls one at a time, holding the GIL; fill_null has a fixed cost instead.
        long_with_gaps = len(series) > _FILLED_FROM and series.has_nulls() and can_run_polars()
        return (series.fill_null(np.nan) if long_with_gaps else series).to_numpy()
    kind = type_of(dtype).kind
    if kind == "other":
        raise GoodfitError(
            f"Column '{series.name}' holds {dtype}, which a model cannot use. "
            "Convert it to numbers or text."
        )
    if kind == "text":
        return _labels(series)
    if isinstance(dtype, (pl.Datetime, pl.Duration, pl.Time)):
        ticks = series.to_physical().cast(pl.Float64).to_numpy()
        return np.asarray(ticks / _PER_SECOND[getattr(dtype, "time_unit", "ns")])
    if _has_long_integers(series):
        require_polars(f"Column '{series.name}' cannot be read")
        if isinstance(dtype, pl.Decimal):
            return decimals_of(series.cast(pl.String))
        return with_digits(series.cast(pl.Float64).to_numpy(), series)
    # With nulls, Polars would turn small integers into float32.
    plain = isinstance(dtype, (pl.Int64, pl.Int32, pl.Boolean)) and not series.has_nulls()
    return series.to_numpy() if plain else values_of(series.cast(pl.Float64))


def _has_long_integers(series: pl.Series) -> bool:
    if series.dtype not in (pl.Int64, pl.UInt64, pl.Int128, pl.UInt128, pl.Decimal):
        return False
    ends: list[Any] = [series.min(), series.max()]
    return any(end is not None and abs(end) >= LONG for end in ends)


def decimals_of(texts: pl.Series) -> Numbers:
    """Decimals, from their text. A long one with no fraction keeps its digits."""
    return with_digits(texts.cast(pl.Float64).to_numpy(), texts.str.replace(r"\.0*$", ""))


def _labels(series: pl.Series) -> Labels:
    if isinstance(series.dtype, pl.Enum):
        return Labels(codes_of(series), tuple(series.dtype.categories.to_list()))
    if has_many_values(series):
        return Texts(series.cast(pl.String))
    if isinstance(series.dtype, pl.Categorical):
        # Its categories may be Polars' global ones, which every other column adds to.
        codes, known = codes_of(series), series.dtype.categories
        used = np.flatnonzero(np.bincount(codes + 1)[1:])
        lookup = np.full(used.max(initial=0) + 2, -1, dtype=np.int32)
        lookup[used] = np.arange(len(used))
        return Labels(lookup[codes], tuple(str(known[code]) for code in used.tolist()))
    pieces = as_categories(series)
    coded = pieces[0].dtype
    assert isinstance(coded, pl.Categorical)
    levels = tuple(level or "" for level in coded.categories.to_series().to_list())
    return Labels(np.concatenate([codes_of(piece) for piece in pieces]), levels)


def block_of(frame: pl.DataFrame, start: int, stride: int = 1) -> Block:
    columns = {series.name: values_of(series) for series in frame.get_columns()}
    return Block(columns, frame.height, start, stride)


def series_of_labels(labels: Sequence[object]) -> pl.Series:
    """Polars would take its type of integer from the first label alone."""
    if labels and type(labels[0]) is int:
        return narrow_integers(pl.Series(labels, dtype=pl.Int128))
    return pl.Series(labels)
