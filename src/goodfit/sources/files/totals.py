"""Notices a row of totals, which would dominate any fit."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from goodfit.passes.block import Labels, Values
from goodfit.sources.files.body import TOTAL
from goodfit.sources.files.shapes import BLANK, WORDS, shape_of
from goodfit.sources.files.table import Notes, Row, shown

_FEWEST_ROWS = 4
_ROUNDING = 1e-3
LAST_LINE = (None, "total")  # a piece's note, before its rows have their numbers


def topic_of(row: int) -> str:
    """Of the note that this row is a total."""
    return f"total in row {row}"


def total_notes(rows: list[Row], numbers: Mapping[str, Values]) -> Notes:
    """For a whole table: its first or last row, if so labelled or if it is the others' sum."""
    if len(rows) < _FEWEST_ROWS:
        return {}
    columns = [column for column in numbers.values() if not isinstance(column, Labels)]
    for index in (len(rows) - 1, 0):
        cells = rows[index].cells
        shape = shape_of(cells)
        if WORDS not in shape and BLANK not in shape:
            continue
        at = shape.find(WORDS)
        label = cells[at].strip() if at >= 0 else ""
        with np.errstate(all="ignore"):
            sums = [
                abs(np.nansum(column) - 2 * column[index]) < _ROUNDING * abs(column[index])
                for column in columns
            ]
        if _is_labelled(rows, index) or (len(sums) > 1 and all(sums)):
            row = f"Row {index + 1} ({shown(label)})" if label else f"Row {index + 1}"
            return {
                (
                    None,
                    topic_of(index + 1),
                ): f"{row} looks like a total of the other rows. It counts as data "
                f"unless you leave it out with --exclude {index + 1} (exclude=[{index + 1}])."
            }
    return {}


def last_line_notes(rows: list[Row]) -> Notes:
    """For the end of a streamed table, where only a label can tell."""
    if not rows or not _is_labelled(rows, -1):
        return {}
    return {
        LAST_LINE: f"The last row (line {rows[-1].line}) is labelled as a total. "
        "It counts as data unless you leave it out with --exclude or --where (exclude=, where=)."
    }


def _is_labelled(rows: list[Row], index: int) -> bool:
    """A label that other rows have too, as in Men, Women, Total for each year, is a level."""
    return any(
        TOTAL.fullmatch(cell.strip()) and [row.cells[at] for row in rows].count(cell) == 1
        for at, cell in enumerate(rows[index].cells)
    )
