"""Labels that a file writes as numbers: the device 007, or the section 1.10.

They are held as numbers, so that they sort and compare as such, and their spellings go beside them.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from goodfit.data.texts import Texts
from goodfit.errors import GoodfitError, Note, Option
from goodfit.reducers.block import Labels

# How each number was written, where that is not how it prints. Empty if all are written plainly.
Spellings: TypeAlias = Mapping[float, str]

_NUMERAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# As programs write numbers. They differ on 1 or 1.0, and on when to write 1e+05.
_PLAIN = re.compile(
    r"^(-?(0|[1-9][0-9]*)(\.[0-9]*[1-9]|\.0*)?|-?[1-9](\.[0-9]*[1-9])?e[+-][0-9]{2,3})$"
)
_ZERO_FRACTION = re.compile(r"\.0*$")


def number_of(cell: str) -> float:
    """An int if it is written as one, so that it keeps all its digits. NaN if it is no number."""
    if not _NUMERAL.fullmatch(cell):
        return math.nan
    with suppress(ValueError):
        return int(cell) if "." not in cell else float(cell)
    return float(cell)


def is_unusual(cell: str) -> bool:
    """Whether reading the cell as a number loses something of how it was written."""
    return not _PLAIN.match(cell) and bool(_NUMERAL.fullmatch(cell))


def has_leading_zero(cell: str) -> bool:
    return bool(re.match("0[0-9]", cell))


def look_like_labels(cells: Iterable[str]) -> bool:
    """Whether some are as 007 or 1E3, or as 1.10 among others with fewer decimal places."""
    numerals = [cell for cell in map(str.strip, cells) if _NUMERAL.fullmatch(cell)]
    unusual = list(filter(is_unusual, numerals))
    places = {len(cell.lower().partition("e")[0].partition(".")[2]) for cell in numerals}
    return any(
        has_leading_zero(cell)
        or ("." in cell and cell[-1] == "0" and len(places) > 1)
        or ("." not in cell and "E" in cell)
        for cell in unusual
    )


def to_show(spellings: Spellings | None) -> Spellings:
    """Doses padded to one number of places, as 0.25 and 0.50, are named as R names them."""
    return spellings if spellings and look_like_labels(spellings.values()) else {}


def is_same_label(cell: str, other: str | None) -> bool:
    """For two spellings of one number. None stands for a plain one."""
    if other is None or not is_unusual(other):
        return not is_unusual(cell)
    return _ZERO_FRACTION.sub("", cell) == _ZERO_FRACTION.sub("", other)


def distinct_cells(parts: Iterable[Labels]) -> set[str]:
    """A column's different cells. Where all are plain, some may be left out."""
    cells: set[str] = set()
    many: list[Labels] = []
    for part in parts:
        if not isinstance(part, Texts):
            cells.update(part.levels)
            continue
        many.append(part)
        if sum(map(len, many[1:])) > max(2_000_000, len(many[0])):
            many = [Texts.join(many).distinct()]
    if many:
        series = Texts.join(many).series
        is_plain = (series.str.contains(_PLAIN.pattern) | (series == "")).all()
        if not is_plain or any(is_unusual(cell.strip()) for cell in cells):
            cells.update(series.unique().drop_nulls().to_list())
    return set(map(str.strip, cells))


def cells_among(part: Labels, numbers: Sequence[float]) -> list[str]:
    """The different cells that are one of `numbers`."""
    if isinstance(part, Texts):
        values = part.series.str.strip_chars().cast(float, strict=False)
        part = Texts(part.series.filter(values.is_in(list(map(float, numbers)))))
    return [cell for cell in map(str.strip, part.levels) if number_of(cell) in numbers]


def spellings_of(name: str, cells: Collection[str]) -> Spellings:
    """Refuses two labels that are one number."""
    if not any(map(is_unusual, cells)):
        return {}
    first: dict[float, str] = {}
    for cell in sorted(sorted(cells), key=len):
        if math.isnan(number := number_of(cell)):
            continue
        if (other := first.setdefault(number, cell)) != cell and not is_same_label(cell, other):
            raise GoodfitError(
                f"Column '{name}' has {other} and {cell}, which are two labels but one number. ",
                Note("To keep them apart, use ", Option("as_text", [name], "gf.read"), "; "),
                Note("if they are the same, ", Option("as_number", [name], "gf.read"), "."),
                kind="merged_labels",
            )
    return {n: cell for n, cell in first.items() if "." in cell or str(n) != cell}


class LabelMatcher:
    """Finds the numbers of new labels, given the `spellings` that a model was fitted to."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self._fitted = {number_of(cell): cell for cell in spellings}
        self._seen: dict[str, float | None] = {}

    def numbers(self, cells: Sequence[str]) -> list[float | None]:
        """None for one that is no number, or that the fitted data spelt in another way."""
        for cell in set(cells).difference(self._seen):
            number = number_of(cell)
            is_match = not math.isnan(number) and is_same_label(cell, self._fitted.get(number))
            self._seen[cell] = number if is_match else None
        return list(map(self._seen.__getitem__, cells))
