"""An Arrow array as a column, including the types that Polars does not import."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from goodfit.data.categories import merge_orders
from goodfit.data.series import decimals_of
from goodfit.reducers.block import Labels, Values


def from_arrow(name: str, array: Any) -> pl.Series | Values:
    """A series where Polars keeps the meaning. Labels are those of an ordered dictionary."""
    dtype = array.type
    if pa.types.is_run_end_encoded(dtype):
        return from_arrow(name, pc.run_end_decode(array))
    if pa.types.is_dictionary(dtype) and dtype.ordered:
        return _ordered_labels(name, getattr(array, "chunks", [array]))
    if pa.types.is_dictionary(dtype) and pa.types.is_decimal256(dtype.value_type):
        return from_arrow(name, array.cast(dtype.value_type))
    if pa.types.is_decimal256(dtype):
        digits = pl.Series(name, array.cast(pa.string()))
        return decimals_of(digits)
    if _is_foreign(dtype):
        return pl.Series(name, [None] * len(array), pl.Object)  # of kind "other"
    return pl.Series(name, array)


def _is_foreign(dtype: Any) -> bool:
    """Whether Polars lacks this type, or one that it is made of."""
    tests = (
        pa.types.is_decimal256,
        pa.types.is_run_end_encoded,
        pa.types.is_interval,
        pa.types.is_union,
        pa.types.is_list_view,
        pa.types.is_large_list_view,
    )
    parts = (dtype.field(index).type for index in range(dtype.num_fields))
    return any(test(dtype) for test in tests) or any(map(_is_foreign, parts))


def _ordered_labels(name: str, chunks: list[Any]) -> Labels:
    orders = [[str(level) for level in chunk.dictionary.to_pylist()] for chunk in chunks]
    levels = merge_orders(name, orders)
    positions = {level: code for code, level in enumerate(levels)}
    codes = [np.empty(0, np.int32)]
    for chunk, order in zip(chunks, orders, strict=True):
        lookup = np.array([*map(positions.get, order), -1], np.int32)
        lookup[:-1][chunk.dictionary.is_null().to_numpy(zero_copy_only=False)] = -1
        codes.append(lookup[chunk.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    return Labels(np.concatenate(codes), levels)
