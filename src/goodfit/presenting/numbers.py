"""Numbers for prose and for plain tables. `r_numbers` has R's conventions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from goodfit.presenting.document import Column


def significant(value: float, digits: int = 6) -> str:
    """`0.957438`, `1234570`, `1.5e-07`, or `undefined`."""
    if math.isnan(value):
        return "undefined"
    shown = f"{value + 0.0:.{digits}g}"  # adding zero drops the sign of -0.0
    return f"{float(shown):.0f}" if "e+" in shown and abs(value) < 1e9 else shown


def percent(share: float, digits: int = 3) -> str:
    """`95.7%`, with more digits where fewer would claim the whole: `99.98%`."""
    if math.isnan(share):
        return "undefined"
    while share != 1 and digits < 17 and significant(100 * share, digits) == "100":
        digits += 1
    return f"{significant(100 * share, digits)}%"


def number_column(
    header: str, values: Sequence[float | None], key: str = "", digits: int = 6, blank: str = ""
) -> Column:
    """Numbers lined up on the point. Whole counts keep every digit; None and NaN show `blank`."""
    return Column(header, [_cell(value, digits, blank) for value in values], values, "decimal", key)


def text_column(header: str, values: Iterable[object], key: str = "") -> Column:
    kept = list(values)
    cells = ["" if value is None else str(value) for value in kept]
    return Column(header, cells, kept, "left", key)


def _cell(value: float | None, digits: int, blank: str) -> str:
    if value is None or math.isnan(value):
        return blank
    return str(value) if isinstance(value, int) else significant(value, digits)
