"""Pasted text or a dropped file, as cells for the page's table."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

import goodfit as gf
from goodfit.api.reading import Table
from goodfit.errors import GoodfitError
from goodfit.web.controls import NO_MARK
from goodfit.web.grid import check_size, values_of

_TEXT_OPTIONS = ("sheet", "decimal", "separator", "dates", "times", "percent")
_ROW_NAMES = "Unnamed: 0"


class _Upload(io.BytesIO):
    """Its name appears in messages. Nothing opens it."""

    name: str


def cells_of(data: bytes, options: Mapping[str, str]) -> dict[str, object]:
    """Values come back in one plain spelling, so that they read the same once others are added."""
    upload = _Upload(data)
    upload.name = options.get("name", "the pasted text")
    mark = options.get("missing") or None
    # `gf.read` checks each value.
    choices: dict[str, Any] = {name: options.get(name) or None for name in _TEXT_OPTIONS}
    table = gf.read(
        upload,
        **choices,
        missing=[] if mark == NO_MARK else mark,
        header=_whole_number(options, "header", "the line that holds the names (0 if none does)"),
        table=_whole_number(options, "table", "the table"),
        first_year=_whole_number(options, "first_year", "the first year"),
    )
    if not table.n:
        raise GoodfitError(f"There are no rows in {upload.name}. Give a table with some numbers.")
    check_size(table.n, len(table.names))
    usable = [column for column in table.columns if column.type != "other"]
    if not usable:
        raise GoodfitError(f"No column of '{upload.name}' holds numbers, dates or text.")
    for name, reading in table.source.readings([column.name for column in usable]).items():
        # Once on the page, every cell is data.
        if reading.code is not None or (reading.form == "text" and reading.is_ambiguous):
            cell = "NA" if reading.code is None else f"{reading.code:.15g}"
            if mark != NO_MARK:
                raise GoodfitError(
                    f"In column '{name}', {cell} may mark a missing value. Under 'Read it another "
                    f"way', set 'Missing is' to {cell}, or to {NO_MARK} if it is data."
                )
    # A column with a bad value keeps its cells as written, for the user to correct.
    readable = [column.name for column in usable if column.missing is not None]
    table.source.sample(readable, 1)  # parses them together, rather than once for each
    cells = [
        _cells(
            values_of(table, column.name)
            if column.name in readable
            else _cells_as_written(table, column.name)
        )
        for column in usable
    ]
    names = [column.name for column in usable]
    data_columns = table.source.data_columns()
    # The page keeps only names and cells, so row names must be known by their column's name.
    if names[0] not in data_columns and _ROW_NAMES not in names:
        names[0] = _ROW_NAMES
    return {
        "names": names,
        "indexes": [at for at, column in enumerate(usable) if column.name not in data_columns],
        "kinds": [column.type for column in usable],
        "rows": list(zip(*cells, strict=True)),
        "notes": table.notes,
    }


def _whole_number(options: Mapping[str, str], name: str, what: str) -> int | None:
    text = options.get(name)
    if text and not (text.isdecimal() and len(text) < 10):
        raise GoodfitError(f"Give {what} as a number.")
    return int(text) if text else None


def _cells_as_written(table: Table, name: str) -> list[object]:
    return [cell for frame in table.source.written([name]) for cell in frame.to_series()]


def _cells(values: list[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]
