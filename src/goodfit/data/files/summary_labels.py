"""Whether a row looks like a total, by its label or its size. `totals` settles whether it is."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from itertools import islice

from goodfit.data.files.numbers import parse_number
from goodfit.data.files.shapes import BLANK, WORDS, shape_of
from goodfit.data.readings import clean_cell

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
_NEIGHBOURS = 20
LARGEST_SHARE = 0.49  # in 1, 2, 4, 8, each value is nearly the sum of those before it


def may_be_total(rows: Iterable[list[str]]) -> bool:
    """Whether the first of these rows has a total's label, or dwarfs its neighbours."""
    cells, *neighbours = list(islice(rows, _NEIGHBOURS)) or [[]]
    if any(map(statistic_of_label, cells)):
        return True
    shape = shape_of(cells)
    if WORDS not in shape and BLANK not in shape:
        return False
    shares = [
        max((min(_sizes(row[at]), default=0) for row in neighbours), default=0)
        / (max(own) or math.nan)
        for at, own in enumerate(map(_sizes, cells))
        if own
    ]
    is_largest = 2 * sum(share < 1 for share in shares) >= len(shares)
    return is_largest and sum(share < LARGEST_SHARE for share in shares) > 1


def statistic_of_label(cell: str) -> str:
    """A key of _LABELS, or an empty string."""
    match = _LABEL.fullmatch(clean_cell(cell)) if len(cell) < 80 else None
    return next(name for name in _LABELS if match[name]) if match else ""


def _sizes(cell: str) -> list[float]:
    """Under either decimal mark."""
    number = parse_number(clean_cell(cell))
    return [abs(value) for value in number[:2] if isinstance(value, float)] if number else []
