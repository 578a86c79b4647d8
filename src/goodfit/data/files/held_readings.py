"""A table that is being edited, read so that an edit never changes another cell's value.

The reader decides a decimal mark or an order of dates from the cells, so one new cell could
overturn it. Here what was decided is held, and is given back with the cells each time.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.content import FileContent
from goodfit.data.files.dates import parse_time
from goodfit.data.files.file_set import FileSet
from goodfit.data.files.interpretation import Interpretation, gather_findings
from goodfit.data.files.numbers import parse_number
from goodfit.data.files.options import ReaderOptions
from goodfit.data.files.table import Row, WholeTable
from goodfit.data.readings import Reading, clean_cell

Rows = Sequence[Sequence[str]]
_MISSING_MARKS = {"ask": (), "NA": ("NA", ""), "": ("",)}
_DECIDED = ("decimal", "dates", "times")


class Conventions(NamedTuple):
    """What the reader has decided, in the words of its options. An empty text is undecided.

    `missing` is "NA" if NA marks a missing value, and "ask" if a cell such as -999 is in doubt.
    """

    decimal: str = ""
    dates: str = ""
    times: str = ""
    missing: str = ""


class HeldReading(NamedTuple):
    """A column with no conventions of its own follows the table's. `separator` is its file's."""

    table: Conventions = Conventions()
    columns: tuple[Conventions, ...] = ()
    separator: str = ""

    def column(self, position: int) -> Conventions:
        return self.columns[position] if position < len(self.columns) else Conventions()


def held_source(
    names: Sequence[str], rows: Rows, held: HeldReading, options: ReaderOptions
) -> CellSource:
    """Every row is data and keeps its number. `options` overrule what is held."""
    body = [Row(line, list(cells)) for line, cells in enumerate(rows, 1)]
    table = WholeTable({name: position for position, name in enumerate(names)}, body, {})
    table.line_word, table.separator = "row", held.separator
    files = FileSet([FileContent("the table", b"")], lambda *_: table, options, False)
    return CellSource(files, _HeldInterpretation(files, rows, held))


def reading_to_hold(
    source: CellSource, names: Sequence[str], rows: Rows, held: HeldReading
) -> HeldReading:
    """`held`, with what the reader has since decided. What an option overrules is left as it is."""
    decidable = [field for field in _DECIDED if not getattr(source.files.options, field)]
    columns = []
    for position, reading in enumerate(source.readings(names).values()):
        has_mark = reading.form == "number" and any(
            "." in row[position] or "," in row[position] for row in rows
        )
        decided = {
            "decimal": reading.decimal if has_mark and not reading.is_ambiguous else "",
            "dates": reading.order or "",
            "times": reading.times or "",
        }
        columns.append(held.column(position)._replace(**{key: decided[key] for key in decidable}))
    table = held.table
    for field in decidable:
        if found := {getattr(column, field) for column in columns} - {""}:
            table = table._replace(**{field: found.pop() if len(found) == 1 else ""})
    return HeldReading(table, tuple(columns), source.files.first.separator)


class _HeldInterpretation(Interpretation):
    """Cells that prove another convention overturn a held one only if that changes no value."""

    def __init__(self, files: FileSet, rows: Rows, held: HeldReading) -> None:
        super().__init__(files, partial(gather_findings, files))
        self._rows, self._held = rows, held

    def _initial_reading(self, name: str) -> Reading:
        if name not in self._given:
            self._given[name] = self._with_held(name, super()._initial_reading(name))
        return self._given[name]

    def _with_held(self, name: str, given: Reading) -> Reading:
        position, options = self._files.names.index(name), self._files.options
        own, table = self._held.column(position), self._held.table
        cells = (clean_cell(row[position]) for row in self._rows)
        given = replace(given, missing=(*given.missing, *_MISSING_MARKS.get(own.missing, ())))
        if given.form == "number" and not options.decimal:
            mark = given.decimal if given.is_fixed else own.decimal or table.decimal
            if own.decimal not in ("", mark) and any(map(_depends_on_mark, cells)):
                mark = own.decimal
            return replace(given, decimal=mark, is_fixed=True) if mark else given
        if given.form in ("date", "datetime") and not options.dates:
            order = given.order or own.dates or table.dates
            if own.dates not in ("", order) and any(map(_depends_on_order, cells)):
                order = own.dates
            return replace(given, order=order or None)
        if given.form == "clock":
            return replace(given, times=options.times or own.times or None)
        return given


def _depends_on_mark(cell: str) -> bool:
    number = parse_number(cell)
    return bool(number and number.doubtful_mark)


def _depends_on_order(cell: str) -> bool:
    moment = parse_time(cell)
    return bool(moment and len(set(moment.days.values())) > 1)
