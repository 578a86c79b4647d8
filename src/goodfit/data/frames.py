"""Any library's table in memory, as a source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from goodfit.data.alignment import index_of, shared_index
from goodfit.data.columns import Column, column_of, from_polars, is_instance
from goodfit.data.memory import MemorySource
from goodfit.data.source import Source
from goodfit.errors import GoodfitError


class _FrameSource(MemorySource):
    """A table in memory that may have labels for its rows."""

    index: Any = None

    def pandas_index(self) -> Any:
        return self.index

    def keep(self, columns: Sequence[str]) -> Source:
        kept = super().keep(columns)
        kept.index_columns = self.index_columns
        return kept


def open_frame(data: Any) -> Source:
    if is_instance(data, "polars", "DataFrame"):
        # A clone shares the memory, and the caller's later edits to the frame miss it.
        return MemorySource(data.columns, data.height, partial(_from_polars, data.clone()))
    if isinstance(data, Mapping):
        source = _FrameSource.of(data)
        assert isinstance(source, _FrameSource)
        labelled = ((k, v) for k, v in data.items() if not isinstance(v, (np.ndarray, list)))
        source.index = shared_index({name: index_of(values) for name, values in labelled})
        return source
    if is_instance(data, "pandas", "DataFrame"):
        return _from_labels(data, list(data.columns))
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        table = _from_labels(data, data.column_names)
        indexes = (data.schema.pandas_metadata or {}).get("index_columns", ())
        table.index_columns = frozenset(name for name in indexes if isinstance(name, str))
        return table
    if fields := getattr(getattr(data, "dtype", None), "names", None):
        return _from_labels(data, list(fields))
    return open_frame(_as_polars(data))


def _from_labels(table: Any, labels: list[Any]) -> Source:
    names = [str(label) for label in labels]
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise GoodfitError(f"{count} columns are called '{name}'. Give each its own name.")
    by_name = dict(zip(names, labels, strict=True))
    source = _FrameSource(names, len(table), partial(_from_table, table, by_name))
    source.index = index_of(table)
    return source


def _from_table(table: Any, labels: dict[str, Any], name: str) -> Column:
    return column_of(name, table[labels[name]])


def _from_polars(frame: Any, name: str) -> Column:
    return from_polars(frame.get_column(name))


def _as_polars(data: Any) -> Any:
    import narwhals

    try:
        return narwhals.from_native(data, eager_only=True).to_polars()
    except (TypeError, ValueError):
        raise GoodfitError(
            f"The data is of type {type(data).__name__}. Give a file's path, a dict of columns, "
            "or a pandas, Polars, Arrow or Dask frame; for arrays, use fit_xy(X, y)."
        ) from None
