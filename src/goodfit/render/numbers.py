"""Numbers for prose and for plain tables. `r_numbers` has R's conventions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from goodfit.numerics.digits import interval_digits, significant
from goodfit.render.document import DocumentTable, TableColumn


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


def with_interval_digits(table: DocumentTable) -> DocumentTable:
    """With more digits in each row whose interval is too narrow for those shown.

    Limits are shown columns whose keys or headers end in `low` and `high`, as `ci_low` does. The
    estimate is whatever lies between them. Every table passes through this as it is rendered.
    """
    shown = [c for c in table.shown if c.values is not None and len(c.values) == len(c.cells)]
    names = [column.key or column.header for column in shown]
    pairs = [
        (at, names.index(high))
        for at, name in enumerate(names)
        if name.endswith("low") and (high := f"{name.removesuffix('low')}high") in names
    ]
    if not pairs:
        return table
    cells = [list(column.cells) for column in shown]
    for row, values in enumerate(zip(*(column.values or () for column in shown), strict=True)):
        numbers = {at: value for at, value in enumerate(values) if isinstance(value, float)}
        for pair in pairs:
            for at, digits in _digits_within(numbers, *pair):
                cells[at][row] = _at_least(cells[at][row], numbers[at], digits)
    longer = {id(column): own for column, own in zip(shown, cells, strict=True)}
    return table._replace(
        columns=[c._replace(cells=longer.get(id(c), c.cells)) for c in table.columns]
    )


def _digits_within(numbers: dict[int, float], first: int, last: int) -> list[tuple[int, int]]:
    """The places of a row's limits and of what lies between them, with the digits for each."""
    low, high = numbers.get(first, -math.inf), numbers.get(last, math.inf)
    limits = list(filter(math.isfinite, (low, high)))
    if not limits:
        return []
    within = [at for at, value in numbers.items() if low <= value <= high]
    middle = sum(limits) / len(limits)
    others = [numbers[at] for at in within if at not in (first, last)]
    estimate = min(others, key=lambda value: abs(value - middle), default=math.nan)
    digits = interval_digits(low, estimate, high)
    return [(at, digits) for at in within if len(limits) == 2 or numbers[at] in (*limits, estimate)]


def _at_least(cell: str, value: float, digits: int) -> str:
    """`cell`, unless it is further from `value` than a rounding to `digits` would be."""
    text = significant(value, digits)
    try:
        return text if abs(float(text) - value) < abs(float(cell) - value) else cell
    except ValueError:  # a word or a bound, such as <2e-16
        return cell


def _cell(value: float | None, digits: int, blank: str) -> str:
    if value is None or math.isnan(value):
        return blank
    return str(value) if isinstance(value, int) else significant(value, digits)
