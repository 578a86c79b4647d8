"""The page's table, whose cells are text, as data for the library."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodfit import limits
from goodfit.api.reading import Table
from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.held_readings import Conventions, HeldReading, held_source, reading_to_hold
from goodfit.data.files.options import ReaderOptions
from goodfit.data.source import Kind
from goodfit.design.factors import python_numbers
from goodfit.errors import GoodfitError, RowError, counted
from goodfit.reducers.block import Labels
from goodfit.reducers.long_integers import LONG, exact_number, widen
from goodfit.reducers.missing import CountMissing
from goodfit.web.controls import NO_MARK, whole_number
from goodfit.web.question import BadRequest, CellTexts, Question

_CONTEXT_CELLS = 50
_EPOCH = datetime(1970, 1, 1)


class PageTable(Table):
    """The page's cells. A row's number in a result or a message is its number on the page."""

    source: CellSource

    def __init__(
        self, names: CellTexts, rows: Sequence[CellTexts], held: HeldReading, options: ReaderOptions
    ) -> None:
        super().__init__(held_source(names, rows, held, options), "the table")
        self._rows, self._held, self._options = rows, held, options
        self._arrays: dict[str, NDArray[Any]] = {}

    def reading(self) -> HeldReading:
        """What the page is to hold, and send with its next request."""
        return reading_to_hold(self.source, self.names, self._rows, self._held)

    def bad_cells(self, names: Sequence[str]) -> dict[str, RowError]:
        """The first in each of these columns that cannot be read."""
        return self.source.fold_readable(CountMissing(), names)[1]

    def readable(self, name: str) -> NDArray[Any]:
        """A column of numbers or dates, in which a bad cell is missing."""
        return self._cells(name).real

    def values(self, name: str) -> list[object]:
        """As `values_of`, but a bad cell is missing: its row may have been left out."""
        kind = column_kind(self, name)
        return [python_value(value, kind) for value in self._cells(name).tolist()]

    def few_values(self, name: str, most: int) -> set[object]:
        """A column's distinct values, up to one more than `most`."""
        found: set[object] = set()
        for value in self._cells(name):
            if value is not None and value == value and len(found := found | {value}) > most:
                break
        return found

    def _cells(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            block = self.source.first_rows([name], len(self._rows))
            self._arrays[name] = _array(block.columns[name])
        return self._arrays[name]

    def read_beside(self, name: str, text: str) -> Table:
        """A table whose last row is `text`, read as it would be in the column `name`."""
        at, held = self.names.index(name), self.reading()
        totals = self.source.interpretation.total_rows
        cells = (row[at] for number, row in enumerate(self._rows, 1) if number not in totals)
        rows = [(cell,) for cell in [*list(filter(None, cells))[:_CONTEXT_CELLS], text]]
        held = held._replace(columns=(held.column(at)._replace(missing=""),))
        return PageTable((name,), rows, held, replace(self._options, keep_totals=True))


def table_of(question: Question) -> PageTable:
    return _table(question.names, question.rows, question.reading, question.options)


@lru_cache(maxsize=2)
def _table(
    names: CellTexts,
    rows: tuple[CellTexts, ...],
    reading: str,
    options: tuple[tuple[str, str], ...],
) -> PageTable:
    check_size(len(rows), len(names))
    if not all(name.strip() for name in names):
        raise GoodfitError("A column has no name. Type one at the top of the table.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise GoodfitError(f"{count} columns are called '{name}'. Give each its own name.")
    if not rows:
        raise GoodfitError("The table is empty. Type some numbers, paste cells or drop a file.")
    return PageTable(names, rows, _held_reading(reading), _reader_options(dict(options)))


def reading_json(held: HeldReading) -> dict[str, object]:
    columns = [column._asdict() for column in held.columns]
    return {"table": held.table._asdict(), "columns": columns, "separator": held.separator}


def _held_reading(text: str) -> HeldReading:
    try:
        given = json.loads(text)
        table, *columns = (
            Conventions(**{name: str(value) for name, value in (each or {}).items()})
            for each in (given.get("table"), *given.get("columns", ()))
        )
        for each in (table, *columns):  # checks each value
            ReaderOptions(None, each.decimal or None, each.dates or None, times=each.times or None)
        return HeldReading(table, tuple(columns), str(given.get("separator", "")))
    except (AttributeError, TypeError, ValueError):
        raise BadRequest("The table's reading cannot be used. Click “Clear”.") from None


def _reader_options(fields: dict[str, str]) -> ReaderOptions:
    mark = fields.get("missing", "").strip()
    return ReaderOptions(
        decimal=fields.get("decimal") or None,
        dates=fields.get("dates") or None,
        times=fields.get("times") or None,
        percent=fields.get("percent") or None,
        first_year=whole_number(fields, "first_year"),
        missing=("" if mark == NO_MARK else mark,) if mark else (),
        keep_totals=bool(fields.get("keep_totals")),
    )


def check_size(rows: int, columns: int) -> None:
    """A lone column gets another, which numbers its rows."""
    if rows * max(2, columns) > limits.PAGE_CELLS or columns > limits.PAGE_COLUMNS:
        most = f"{limits.PAGE_CELLS:,} cells in {limits.PAGE_COLUMNS} columns"
        if columns == 1:
            most = f"{counted(limits.PAGE_CELLS // 2, 'row')} of one column"
        raise GoodfitError(
            f"The table has {counted(rows, 'row')} and {counted(columns, 'column')}. The page "
            f"takes up to {most}. Use the command line or Python for this one."
        )


def column_kind(table: Table, name: str) -> Kind:
    return table.source.column_type(name).kind


def values_of(table: Table, name: str) -> list[object]:
    """A column as Python's own numbers, texts, dates or booleans, with None for a missing one."""
    kind = column_kind(table, name)
    return [python_value(value, kind) for value in array_of(table, name).tolist()]


def array_of(table: Table, name: str) -> NDArray[Any]:
    parts = table.source.map(lambda block: _array(block.columns[name]), [name])
    return np.concatenate(list(parts) or [np.empty(0)])


def python_value(value: Any, kind: Kind) -> object:
    converters: dict[Kind, Callable[..., object]] = {
        "text": str,
        "number": _number,
        "boolean": bool,
        "date": lambda days: (_EPOCH + timedelta(days=days)).date(),
        "datetime": lambda seconds: _EPOCH + timedelta(seconds=seconds),
    }
    return None if value is None or value != value else converters[kind](value)


def _array(part: Labels | NDArray[Any]) -> NDArray[Any]:
    if isinstance(part, Labels):
        return np.array([*part.levels, None], dtype=object)[part.codes]
    return np.array(python_numbers(part)) if part.dtype == np.float32 else widen(part)


def _number(value: float | complex) -> float:
    if isinstance(value, complex):
        return exact_number(value)
    return int(value) if value.is_integer() and abs(value) < LONG else value
