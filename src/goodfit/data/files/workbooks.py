"""xlsx, xls and ods. A sheet becomes rows of text, and is then read like any other table."""

from __future__ import annotations

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any, NamedTuple
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from goodfit import limits
from goodfit.data.files.content import FileContent, UnreadableFile, too_large
from goodfit.data.files.header import detect_layout, index_columns_of, positions_of, units_of
from goodfit.data.files.numbers import disambiguate_point, is_missing_mark
from goodfit.data.files.office import WORKBOOK, ZIP, document_kind
from goodfit.data.files.options import ReaderOptions, reader_option
from goodfit.data.files.several_tables import pick_table
from goodfit.data.files.shapes import VALUE, WORDS, shape_of
from goodfit.data.files.sheet_xml import (
    Position,
    Range,
    SheetDetails,
    ods_details,
    position_of,
    xlsx_details,
)
from goodfit.data.files.table import CellTable, NotesByTopic, Row, WholeTable
from goodfit.errors import GoodfitError, Note, suggestion

_ADVICE = "Save the sheet as CSV or Parquet, which are streamed."
_FAR_CORNER = re.compile(r'<dimension ref="[A-Z0-9]+:([A-Z]+[0-9]+)"')
_TRIED_ROWS = 100
_DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}
_UNCOMPUTED = "a formula that was never computed"


class _Sheet(NamedTuple):
    """`faults` holds, for each cell with no value, its error code, _UNCOMPUTED, or "" if missing.

    In `rows` such a cell is a 0, so that the layout is found as if it held a number.
    """

    number: int
    name: str
    rows: list[Row]
    faults: dict[Position, str]
    merged: list[Range]


def workbook_table(content: FileContent, options: ReaderOptions) -> CellTable:
    sheet, sheet_count = _open_sheet(content, options.sheet)
    _extend_names_down(sheet)
    return pick_table(partial(_table_in, sheet, sheet_count, options), options.table)


def _table_in(sheet: _Sheet, sheet_count: int, options: ReaderOptions, lines: range) -> CellTable:
    rows = [Row(row.line, row.cells.copy()) for row in sheet.rows if row.line in lines]
    layout, notes = detect_layout(rows, options, "", "sheet row")
    if options.sheet is None and sheet_count > 1:
        notes[None, "sheet"] = Note(
            f"Read sheet {sheet.number} of {sheet_count}. To choose another, give its name or "
            "number, as in ",
            reader_option("sheet", sheet.number % sheet_count + 1),
            ".",
        )
    body = layout.body(rows, True, notes)
    table = WholeTable(positions_of(layout, body, notes), body, notes)
    table.index_columns = index_columns_of(layout, table.positions)
    table.units = units_of(layout, table.positions)
    table.line_word, table.sheet = layout.line_word, sheet.name
    table.refusals = _mark_faults(sheet, table, notes, options)
    _fill_merged(body, sheet.merged)
    return table


def sheet_names(content: FileContent) -> list[str]:
    with _opened(content) as (book, _):
        return book.sheet_names


def _open_sheet(content: FileContent, asked: str | int | None) -> tuple[_Sheet, int]:
    """The sheet to read, and how many the workbook has."""
    with _opened(content) as (book, archive):
        if asked is None:
            return _first_with_values(book, archive), len(book.sheet_names)
        number = _sheet_number(book.sheet_names, asked)
        return _read_sheet(book, archive, number), len(book.sheet_names)


@contextmanager
def _opened(content: FileContent) -> Iterator[tuple[CalamineWorkbook, ZipFile | None]]:
    data = content.whole(limits.UNSTREAMED_BYTES, _ADVICE)
    if (kind := document_kind(io.BytesIO(data))) not in (WORKBOOK, None):
        raise UnreadableFile(
            f"'{content.name}' is {kind}, not a table. Copy its table to a spreadsheet, and save "
            "that as xlsx or CSV."
        )
    try:
        archive = ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        if archive:
            _check_size(archive, content.name)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data)), archive
    except (GoodfitError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in the Rust reader is not an Exception
        raise UnreadableFile(
            f"'{content.name}' cannot be opened as a workbook: it is damaged, has a password, or "
            "is another kind of document. Save the table as xlsx or CSV."
        ) from None


def _check_size(archive: ZipFile, name: str) -> None:
    """A small file can unpack to a huge one, and a sheet is held with all its empty cells."""
    if sum(entry.file_size for entry in archive.filelist) > limits.UNSTREAMED_BYTES:
        raise too_large(name, limits.UNSTREAMED_BYTES, _ADVICE)
    for entry in archive.namelist():
        if entry.startswith("xl/worksheets/") and entry.endswith(".xml"):
            with archive.open(entry) as sheet:
                corner = _FAR_CORNER.search(sheet.read(4096).decode(errors="replace"))
            row, column = position_of(corner[1] if corner else "A1")
            if corner and (row + 1) * (column + 1) > limits.UNSTREAMED_CELLS:
                raise UnreadableFile(
                    f"A sheet of '{name}' reaches to the cell {corner[1]}, past the limit of "
                    f"{limits.UNSTREAMED_CELLS:,} cells. Delete its unused rows and columns, or "
                    "save it as CSV."
                )


def _sheet_number(names: list[str], asked: str | int) -> int:
    numbered = {str(number): number for number in range(1, len(names) + 1)}
    known = numbered | {name.casefold(): number for number, name in enumerate(names, 1)}
    number = (numbered if isinstance(asked, int) else known).get(str(asked).casefold())
    if number is None:
        raise GoodfitError(
            f"There is no sheet '{asked}'. {suggestion(str(asked), names, 'sheets')}"
        )
    return number


def _first_with_values(book: CalamineWorkbook, archive: ZipFile | None) -> _Sheet:
    """Among the visible sheets; failing that, the first that is not empty."""
    filled = None
    for number, about in enumerate(book.sheets_metadata, 1):
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = _read_sheet(book, archive, number)
            if sum(VALUE in shape_of(row.cells) for row in sheet.rows[:_TRIED_ROWS]) > 1:
                return sheet
            filled = filled or (sheet if sheet.rows else None)
    if filled is None:
        raise GoodfitError(
            "The workbook's visible sheets are empty. To read a hidden one, give its name or "
            "number, as in ",
            reader_option("sheet", 1),
            ".",
        )
    return filled


def _read_sheet(book: CalamineWorkbook, archive: ZipFile | None, number: int) -> _Sheet:
    name, parts = book.sheet_names[number - 1], archive.namelist() if archive else []
    is_ods = "content.xml" in parts
    loaded = book.get_sheet_by_index(number - 1, load_merged_cells=not is_ods)
    values: list[list[Any]] = loaded.to_python(skip_empty_area=False, preserve_errors=True)
    if archive and "xl/workbook.bin" not in parts:
        details = (ods_details if is_ods else xlsx_details)(archive, name)
    else:
        details = SheetDetails(times=long_times(values))

    for (row, column), length in details.times.items():
        values[row][column] = length
    faults = {
        (row, column): "" if is_missing_mark(value.value) else value.value
        for row, cells in enumerate(values)
        for column, value in enumerate(cells)
        if type(value) is CellError
    } | dict.fromkeys(details.uncomputed, _UNCOMPUTED)
    if details.uncomputed:  # these may lie outside the cells that have values
        height, width = (max(axis) + 1 for axis in zip(*details.uncomputed, strict=True))
        width = max(width, len(values[0]) if values else 0)
        values += [[]] * (height - len(values))
        values = [cells + [""] * (width - len(cells)) for cells in values]
    for row, column in faults:
        values[row][column] = 0
    rows = [Row(line, list(map(_text_of, cells))) for line, cells in enumerate(values, 1)]
    merged = details.merged if is_ods else loaded.merged_cell_ranges
    return _Sheet(number, name, rows, faults, merged)


def long_times(values: list[list[Any]]) -> dict[Position, timedelta]:
    """In xls and xlsb, a time past 24 hours comes as a date in the calendar's first weeks."""
    timed = {column for cells in values for column, v in enumerate(cells) if type(v) is time}
    return {
        (row, column): datetime.fromisoformat(value.isoformat()) - _DAY_ZERO[value.year]
        for column in timed
        for row, value in enumerate(cells[column] for cells in values)
        if isinstance(value, date) and value.year in _DAY_ZERO and value.month <= 2
    }


def _text_of(value: object) -> str:
    if isinstance(value, float):
        return disambiguate_point(repr(value).removesuffix(".0"))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' if value.days < 0 else ''}{hours}{str(rest).removeprefix('0')}"
    return str(value)


def _extend_names_down(sheet: _Sheet) -> None:
    """A name that is merged down a header of several rows belongs to each of them."""
    shapes = (shape_of(row.cells) for row in sheet.rows[:_TRIED_ROWS])
    first_data = next((index for index, shape in enumerate(shapes) if VALUE in shape), 0)
    for (top, left), (bottom, _) in sheet.merged:
        if bottom < first_data and left < len(sheet.rows[top].cells):
            for row in sheet.rows[top + 1 : bottom + 1]:
                row.cells[left] = sheet.rows[top].cells[left]


def _fill_merged(body: list[Row], merged: list[Range]) -> None:
    lines = [row.line for row in body]
    for (top, left), (bottom, right) in merged:
        rows = body[bisect_left(lines, top + 1) : bisect_right(lines, bottom + 1)]
        if not rows or rows[0].line != top + 1 or left >= len(rows[0].cells):
            continue
        first = rows[0].cells
        if right > left and shape_of(first).strip() == WORDS:  # a heading between the rows
            continue
        for row, column in ((r, c) for r in rows for c in range(len(first))[left : right + 1]):
            row.cells[column] = first[left]


def _mark_faults(
    sheet: _Sheet, table: WholeTable, notes: NotesByTopic, options: ReaderOptions
) -> dict[str, str]:
    """Writes each fault in its cell, and returns the errors that the reader would not raise.

    Among numbers or dates it refuses such a cell by its row. Elsewhere it would make a level of it.
    """
    rows = {row.line - 1: row for row in table.body}
    names = {position: name for name, position in table.positions.items()}
    messages: dict[str, str] = {}
    for (row, column), code in sheet.faults.items():
        if row not in rows or column not in names:
            continue
        name = names[column]
        if not code or code in options.missing:
            rows[row].cells[column] = ""
            notes[name, "errors"] = "cells in which a formula gave an error were read as missing."
            continue
        fault = code if code == _UNCOMPUTED else f"the error {code}"
        rows[row].cells[column] = fault
        messages.setdefault(
            name,
            f"Column '{name}' has {fault} in sheet row {row + 1}. Open the workbook in a "
            "spreadsheet program, recalculate it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in "
            "LibreOffice), correct any error, and save it.",
        )
    shapes = {n: shape_of(row.cells[table.positions[n]] for row in table.body) for n in messages}
    return {
        n: messages[n] for n, shape in shapes.items() if shape.count(VALUE) <= shape.count(WORDS)
    }
