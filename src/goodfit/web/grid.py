"""The page's table, whose cells are text, as data for the library."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import goodfit as gf
from goodfit import limits
from goodfit.api.reading import Table
from goodfit.data.source import Kind
from goodfit.design.factors import python_numbers
from goodfit.errors import GoodfitError, counted
from goodfit.reducers.block import Labels
from goodfit.reducers.long_integers import LONG, exact_number, widen
from goodfit.web.question import CellTexts

_EPOCH = datetime(1970, 1, 1)


@lru_cache(maxsize=2)
def table_of(names: CellTexts, rows: tuple[CellTexts, ...]) -> Table:
    check_size(len(rows), len(names))
    if not all(name.strip() for name in names):
        raise GoodfitError("A column has no name. Type one at the top of the table.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise GoodfitError(f"{count} columns are called '{name}'. Give each its own name.")
    if not rows:
        raise GoodfitError("The table is empty. Type some numbers, paste cells or drop a file.")
    return read_cells(names, rows)


def read_cells(names: CellTexts, rows: Sequence[CellTexts], as_text: Sequence[str] = ()) -> Table:
    """They go to the reader as JSON, in which no row is taken for a title or a footnote.

    So a row's number in a result or a message is its number on the page.
    """
    return gf.read(
        io.StringIO(json.dumps({"columns": names, "data": rows})),
        as_text=as_text,
        missing=[],
    )


def check_size(rows: int, columns: int) -> None:
    if rows * columns > limits.PAGE_CELLS or columns > limits.PAGE_COLUMNS:
        raise GoodfitError(
            f"The table has {counted(rows, 'row')} and {counted(columns, 'column')}. The page "
            f"takes up to {limits.PAGE_CELLS:,} cells in {limits.PAGE_COLUMNS} columns. "
            "Use the command line or Python for this one."
        )


def column_kind(table: Table, name: str) -> Kind:
    return table.source.column_type(name).kind


def arrays_of(table: Table, names: Sequence[str]) -> list[NDArray[Any]]:
    """Whole columns: floats with NaN for a missing value, or texts with None."""
    return [column.real for column in _exact_arrays(table, names)]


def _exact_arrays(table: Table, names: Sequence[str]) -> list[NDArray[Any]]:
    columns = list(dict.fromkeys(names))
    blocks = list(table.source.map(lambda block: block.columns, columns))

    def array(part: Labels | NDArray[Any]) -> NDArray[Any]:
        if isinstance(part, Labels):
            return np.array([*part.levels, None], dtype=object)[part.codes]
        return np.array(python_numbers(part)) if part.dtype == np.float32 else widen(part)

    return [
        np.concatenate([array(block[name]) for block in blocks] or [np.empty(0)]) for name in names
    ]


def values_of(table: Table, name: str) -> list[object]:
    """A column as Python's own numbers, texts, dates or booleans, with None for a missing one."""
    values = _exact_arrays(table, [name])[0].tolist()
    converters: dict[Kind, Callable[..., object]] = {
        "text": str,
        "number": _number,
        "boolean": bool,
        "date": lambda days: (_EPOCH + timedelta(days=days)).date(),
        "datetime": lambda seconds: _EPOCH + timedelta(seconds=seconds),
    }
    convert = converters[column_kind(table, name)]
    return [None if value is None or value != value else convert(value) for value in values]


def _number(value: float | complex) -> float:
    if isinstance(value, complex):
        return exact_number(value)
    return int(value) if value.is_integer() and abs(value) < LONG else value
