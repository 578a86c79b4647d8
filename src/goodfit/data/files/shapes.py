"""A row's shape: one letter for each cell, saying what sort of thing it holds."""

from __future__ import annotations

from collections.abc import Iterable

from goodfit.data.files.dates import parse_time
from goodfit.data.files.numbers import is_missing_mark, is_symbol, parse_number
from goodfit.data.readings import clean_cell

BLANK, MARK, VALUE, WORDS = " ", "?", "9", "a"
_ALSO_NAMES = ("Na", "Nd", "Missing", "missing")  # likelier to name a column (sodium) than a gap


def shape_of(cells: Iterable[str]) -> str:
    return "".join(map(_sort_of, cells))


def _sort_of(cell: str) -> str:
    text = clean_cell(cell)
    if not text:
        return BLANK
    if number := parse_number(text):
        return VALUE if not number.unit or is_symbol(number.unit) else WORDS
    if is_missing_mark(text) and text not in _ALSO_NAMES:
        return MARK
    return VALUE if parse_time(text) else WORDS
