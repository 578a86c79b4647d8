"""Pasted text or a dropped file, as cells for the page's table."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence

import goodfit as gf
from goodfit.api.reading import Table
from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.content import FileContent
from goodfit.data.files.formats import unzip
from goodfit.data.files.held_readings import Conventions, HeldReading, reading_to_hold
from goodfit.data.files.office import is_workbook
from goodfit.data.files.workbooks import sheet_names
from goodfit.data.readings import clean_cell
from goodfit.errors import GoodfitError, Note, Option, counted, kind_of
from goodfit.web.controls import whole_number
from goodfit.web.first_columns import first_columns
from goodfit.web.grid import check_size, reading_json, values_of

_ROW_NAMES = "Unnamed: 0"


class _Upload(io.BytesIO):
    """Its name appears in messages. Nothing opens it."""

    name: str


def upload_reply(data: bytes, options: Mapping[str, str]) -> dict[str, object]:
    """The sheets are listed even if the one that was read has no table."""
    content = unzip(FileContent(options.get("name", "the pasted text"), data))
    sheets = sheet_names(content) if is_workbook(content) else []
    try:
        return cells_of(data, options) | {"sheets": sheets}
    except GoodfitError as error:
        return {"error": {"message": error.note}, "sheets": sheets}


def cells_of(data: bytes, options: Mapping[str, str]) -> dict[str, object]:
    """Every cell as it was written, and the reading that the page is to hold for them."""
    upload = _Upload(data)
    upload.name = options.get("name", "the pasted text")
    table = gf.read(
        upload,
        sheet=options.get("sheet") or None,
        separator=options.get("separator") or None,
        header=whole_number(options, "header"),
        table=whole_number(options, "table"),
        keep_totals=bool(options.get("keep_totals")),
    )
    if not table.n:
        raise GoodfitError(f"There are no rows in {upload.name}. Give a table with some numbers.")
    usable = {column.name: column.type for column in table.columns if column.type != "other"}
    if not usable:
        raise GoodfitError(f"No column of '{upload.name}' holds numbers, dates or text.")
    names, kinds = list(usable), list(usable.values())
    check_size(table.n, len(names))
    source = table.source
    rows, held = (
        _written_cells(source, names)
        if isinstance(source, CellSource)
        else _stored_cells(table, names)
    )
    notes = _layout_notes(table, names)
    indexes = [at for at, name in enumerate(names) if name not in source.data_columns()]
    # The page keeps only names and cells, so row names must be known by their column's name.
    if 0 in indexes and _ROW_NAMES not in names:
        names[0] = _ROW_NAMES
    if is_series := len(names) == 1:  # it is fitted against its order
        names.insert(0, "order" if names == ["row"] else "row")
        rows = [(str(number), *row) for number, row in enumerate(rows, 1)]
        kinds, indexes = ["number", *kinds], []
        held = held._replace(columns=(Conventions(), *held.columns))
    return {
        "names": names,
        "rows": rows,
        "reading": reading_json(held),
        "picked": first_columns(names, kinds, rows, indexes),
        "is_series": is_series,
        "sheet": source.files.first.sheet if isinstance(source, CellSource) else "",
        "notes": notes,
    }


def _written_cells(
    source: CellSource, names: Sequence[str]
) -> tuple[list[tuple[str, ...]], HeldReading]:
    """Totals are skipped, since after an edit they would no longer add up and would be data."""
    totals = set(source.interpretation.total_rows)
    written = (row for frame in source.written(names) for row in frame.fill_null("").iter_rows())
    rows = [row for number, row in enumerate(written, 1) if number not in totals]
    columns = []
    for at, (name, reading) in enumerate(source.readings(names).items()):
        is_text, missing = reading.form == "text", ""
        if reading.code is not None or (is_text and reading.is_ambiguous):
            missing = "ask"
        elif is_text and any(clean_cell(row[at]) == "NA" for row in rows):
            missing = "NA" if "NA" in map(kind_of, source.notes([name])) else ""
        columns.append(Conventions(missing=missing))
    return rows, reading_to_hold(source, names, rows, HeldReading(columns=tuple(columns)))


def _stored_cells(table: Table, names: Sequence[str]) -> tuple[list[tuple[str, ...]], HeldReading]:
    """A file that stores values, not text, is written as Python writes them."""
    columns = (["" if v is None else str(v) for v in values_of(table, name)] for name in names)
    point = Conventions(decimal=".")
    return list(zip(*columns, strict=True)), HeldReading(point, (point,) * len(names))


def _layout_notes(table: Table, names: Sequence[str]) -> list[str]:
    """What was skipped. Notes on cells come with each fit, so they go when a cell is corrected."""
    source = table.source
    if not isinstance(source, CellSource):
        return list(source.notes(names))
    notes = [note for note in source.notes([]) if kind_of(note) != "totals"]
    for at, note in enumerate(notes):
        if any(option.name == "sheet" for option in Note(note).options):  # the menu has no numbers
            read = f"Read the sheet '{source.files.first.sheet}'. Choose another under "
            notes[at] = Note(read, Option("sheet"), ".")
    if totals := source.interpretation.total_rows:
        notes.append(
            Note(
                f"Skipped {counted(len(totals), 'row')} of totals. To keep them, use ",
                Option("keep_totals", True),
                ".",
            )
        )
    return [*notes, *source.files.refusals.values()]
