"""Whether a row looks like a total, by its label or its size. `totals` settles whether it is."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from goodfit.data.files.numbers import ParsedNumber, parse_number
from goodfit.data.files.shapes import BLANK, WORDS, shape_of
from goodfit.data.readings import clean_cell
from goodfit.data.texts import Texts
from goodfit.numerics.arrays import Numbers
from goodfit.reducers.block import Labels

_LABELS = {
    "sum": r"(.+ )?(sub-?)?totals?\b.*|sum|summe|(ins)?gesamt|totale|totaal|somme|suma",
    "whole": r"all|overall",
    "mean": r"average|avg|mean|mittelwert|moyenne|promedio",
    "spread": r"s\.?[de]|sem|std|st(d|andard)?\.? ?(dev(iation)?|err(or)?)|var(iance)?",
    "median": r"median",
    "min": r"min(imum)?",
    "max": r"max(imum)?",
    "count": r"count",
}
_LABEL = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items()) + r")\.?:?",
    re.IGNORECASE,
)
# Too common as data to count as labels, unless they stand beside one of those above.
MINOR_LABEL = re.compile(r"(n|range|%? ?(cv|rsd) ?(%|\(%\))?)\.?:?", re.IGNORECASE)
_NEIGHBOURS = 20
LARGEST_SHARE = 0.49  # in 1, 2, 4, 8, each value is nearly the sum of those before it


def may_be_total(rows: Iterable[list[str]]) -> bool:
    """Whether these rows, from one end of a file inwards, are worth checking for a total."""
    cells, *neighbours = list(islice(rows, _NEIGHBOURS)) or [[]]
    if any(map(statistic_of_label, cells)) or has_total_label(chain.from_iterable(neighbours)):
        return True
    shape = shape_of(cells)
    if WORDS not in shape and BLANK not in shape:
        return False
    shares = [
        _share(own, (_number(row[at]) for row in neighbours))
        for at, own in enumerate(map(_number, cells))
        if own
    ]
    is_largest = 2 * sum(share < 1 for share in shares) >= len(shares)
    return is_largest and sum(share < LARGEST_SHARE for share in shares) > 1


def has_total_label(cells: Iterable[str]) -> bool:
    """Whether a cell says Total, or just one says Mean. Repeated, that is likelier a level."""
    words = Counter(cell for cell in cells if cell[-1:] not in "0123456789" or " " in cell)
    labels = ((statistic_of_label(cell), count) for cell, count in words.items())
    return any(label == "sum" or (label == "mean" and count == 1) for label, count in labels)


def statistic_of_label(cell: str) -> str:
    """A key of _LABELS, or an empty string."""
    match = _LABEL.fullmatch(clean_cell(cell)) if len(cell) < 80 else None
    return next(name for name in _LABELS if match[name]) if match else ""


def statistics_of(column: Labels) -> Numbers:
    """`statistic_of_label` for each row."""
    if not isinstance(column, Texts):
        named = np.array(list(map(statistic_of_label, column.levels)), dtype=object)
        return named.take(column.codes)
    rows = np.flatnonzero(column.series.str.contains(f"(?i){_LABEL.pattern}").to_numpy())
    found = np.full(len(column), "", dtype=object)
    found[rows] = list(map(statistic_of_label, column[rows].present()))
    return found


def _number(cell: str) -> ParsedNumber | None:
    return parse_number(clean_cell(cell))


def _share(own: ParsedNumber, others: Iterable[ParsedNumber | None]) -> float:
    """The largest of the others over `own`, under any decimal mark that suits them all."""
    numbers = [own, *filter(None, others)]
    readings = [[number.read(mark) for number in numbers] for mark in ".,"]
    suitable = [values for values in readings if None not in values] or readings
    sizes = [[abs(value or 0) for value in values] for values in suitable]
    return min((max(rest, default=0) / size for size, *rest in sizes if size), default=math.nan)
