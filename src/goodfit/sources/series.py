"""Polars series as the values of a block. Files and other libraries' frames come through here."""

from __future__ import annotations

import numpy as np
import polars as pl

from goodfit.errors import GoodfitError
from goodfit.passes.block import Block, Labels, Values
from goodfit.sources.source import ColumnType

_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}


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
    return ColumnType("datetime" if isinstance(dtype, pl.Datetime) else "other")


def values_of(series: pl.Series) -> Values:
    """Plain numbers in one chunk are not copied. Durations and times of day become seconds."""
    dtype = series.dtype
    if isinstance(dtype, (pl.Float64, pl.Float32)):
        return series.to_numpy()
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
    # With nulls, Polars would turn small integers into float32.
    plain = isinstance(dtype, (pl.Int64, pl.Int32, pl.Boolean)) and not series.has_nulls()
    return (series if plain else series.cast(pl.Float64)).to_numpy()


def _labels(series: pl.Series) -> Labels:
    if isinstance(series.dtype, pl.Enum):
        levels = series.dtype.categories
    else:
        if isinstance(series.dtype, pl.String):
            # Categories of its own, so that nothing is left in Polars' global ones.
            series = series.cast(pl.Categorical(pl.Categories.random()))
        present = series.drop_nulls().unique()
        levels = present.cast(pl.String)
        physical = present.to_physical().to_numpy()
        lookup = np.full(int(physical.max(initial=0)) + 2, -1, dtype=np.int32)
        lookup[physical] = np.arange(len(physical))
        codes = series.to_physical().fill_null(len(lookup) - 1).to_numpy()
        return Labels(lookup.take(codes), tuple(levels))
    return Labels(series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(), tuple(levels))


def block_of(frame: pl.DataFrame, start: int, stride: int = 1) -> Block:
    columns = {series.name: values_of(series) for series in frame.get_columns()}
    return Block(columns, frame.height, start, stride)


def frame_of(block: Block) -> pl.DataFrame:
    return pl.DataFrame([_series_of(name, values) for name, values in block.columns.items()])


def _series_of(name: str, values: Values) -> pl.Series:
    if isinstance(values, Labels):
        levels = pl.Series(name, [None, *values.levels], dtype=pl.String)
        return levels.gather(np.add(values.codes, 1, dtype=np.int64))
    return pl.Series(name, values, nan_to_null=True)
