"""Numbers for prose and for plain tables. `r_numbers` has R's conventions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from goodfit.numerics.digits import significant
from goodfit.render.document import TableColumn


def number_column(
    header: str, values: Sequence[float | None], key: str = "", digits: int = 6, blank: str = ""
) -> TableColumn:
    """Numbers lined up on the point. Whole counts keep every digit; None and NaN show `blank`."""
    return TableColumn(
        header, [_cell(value, digits, blank) for value in values], values, "decimal", key
    )


def fixed_point_column(header: str, key: str, values: list[float], decimals: int) -> TableColumn:
    cells = ["" if math.isnan(value) else f"{value:.{decimals}f}" for value in values]
    return TableColumn(header, cells, values, key=key)


def text_column(header: str, values: Iterable[object], key: str = "") -> TableColumn:
    kept = list(values)
    cells = ["" if value is None else str(value) for value in kept]
    return TableColumn(header, cells, kept, "left", key)


def _cell(value: float | None, digits: int, blank: str) -> str:
    if value is None or math.isnan(value):
        return blank
    return str(value) if isinstance(value, int) else significant(value, digits)
