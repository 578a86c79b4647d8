"""xlsx, xls and ods. A sheet becomes rows of text, and is then read like any other table."""

from __future__ import annotations

import io
import re
import zipfile
from typing import Any

from goodfit import limits
from goodfit.errors import GoodfitError, listed, suggestion
from goodfit.sources.files.content import Content, too_large
from goodfit.sources.files.header import layout_of, positions_of
from goodfit.sources.files.numbers import unambiguous
from goodfit.sources.files.options import ReaderOptions, option
from goodfit.sources.files.shapes import VALUE, shape_of
from goodfit.sources.files.table import Row, Table, WholeTable

_ADVICE = "Save the sheet as CSV or Parquet, which are streamed."
_FAR_CORNER = re.compile(r'<dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_TRIED_ROWS = 100
_ROUNDED = re.compile(r"-?[0-9]+(\.[0-9]+)?")
# A workbook has one type for dates, times of day and both together.
_NEEDLESS = re.compile(r"^1899-12-3[01] (?=\d\d:)|(?<=^\d{4}-\d\d-\d\d) 00:00:00$")


def workbook_table(content: Content, options: ReaderOptions) -> Table:
    import fastexcel

    data = content.whole(limits.UNSTREAMED_BYTES, _ADVICE)
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), content.name)
        book = fastexcel.read_excel(data)
        sheet, rows = _chosen(book, options.sheet)
    except (GoodfitError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in the Rust reader is not an Exception
        raise GoodfitError(
            f"'{content.name}' cannot be opened as a workbook: it is damaged, has a password, or "
            "is another kind of archive. Unpack it, or save the table as xlsx or CSV."
        ) from None

    layout, names, notes = layout_of(rows, options.header, False, "sheet row")
    if options.sheet is None and len(book.sheet_names) > 1:
        others = [name for name in book.sheet_names if name != sheet]
        notes[None, "sheet"] = (
            f"Read the sheet '{sheet}', not {listed(others)}. "
            f"To choose another, use {option('sheet', others[0])}."
        )
    body = layout.body(rows, True, notes)
    table = WholeTable(positions_of(names, layout.width, body, notes), body, notes)
    table.line_word = layout.line_word
    return table


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """A small file can unpack to a huge one, and a sheet is held with all its empty cells."""
    if sum(entry.file_size for entry in archive.filelist) > limits.UNSTREAMED_BYTES:
        raise too_large(name, limits.UNSTREAMED_BYTES, _ADVICE)
    for entry in archive.namelist():
        if entry.startswith("xl/worksheets/") and entry.endswith(".xml"):
            with archive.open(entry) as sheet:
                corner = _FAR_CORNER.search(sheet.read(4096).decode(errors="replace"))
            if corner is None:
                continue
            width = sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > limits.UNSTREAMED_CELLS:
                raise GoodfitError(
                    f"A sheet of '{name}' reaches to the cell {corner[1]}{corner[2]}, past the "
                    f"limit of {limits.UNSTREAMED_CELLS:,} cells. Delete its unused rows and "
                    "columns, or save it as CSV."
                )


def _chosen(book: Any, asked: str | int | None) -> tuple[str, list[Row]]:
    """The sheet with that name or number (from 1); by default the first with rows of values."""
    names: list[str] = book.sheet_names
    if asked is None:
        filled: tuple[str, list[Row]] = ("", [])
        for sheet in names:
            rows = _rows(book, sheet)
            if sum(VALUE in shape_of(row.cells) for row in rows[:_TRIED_ROWS]) > 1:
                return sheet, rows
            filled = filled if filled[1] else (sheet, rows)
        return filled
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.casefold(): name for name in names}
    name = (numbered if isinstance(asked, int) else known).get(str(asked).casefold())
    if name is None:
        raise GoodfitError(
            f"There is no sheet '{asked}'. {suggestion(str(asked), names, 'sheets')}"
        )
    return name, _rows(book, name)


def _rows(book: Any, sheet: str) -> list[Row]:
    # Read twice, because fastexcel rounds a number to 9 decimals when it makes text of it.
    texts, numbers = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        for dtype in ("string", "float")
    )
    pairs = zip(texts.iter_rows(), numbers.iter_rows(), strict=True)
    return [Row(line, list(map(_cell, *pair))) for line, pair in enumerate(pairs, 1)]


def _cell(text: str | None, number: float | None) -> str:
    if text is None:
        return ""
    if number is not None and _ROUNDED.fullmatch(text):
        return unambiguous(text if float(text) == number else repr(number))
    return _NEEDLESS.sub("", text)
