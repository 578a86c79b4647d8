"""Decides from a column's cells what it holds, and how it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from goodfit.sources.files.dates import Moment, moment_in
from goodfit.sources.files.numbers import Number, is_missing_mark, is_symbol, number_in
from goodfit.sources.files.options import ReaderOptions

BOOLEANS = {"true": 1.0, "false": 0.0}
# Decimal commas that had to be quoted say nothing about a bare 1.234 in the next column.
QUOTED_COMMA = "quoted ,"
# Semicolons hint at decimal commas, which is enough for a note on 1.234 but decides nothing.
UNPROVEN = "unproven"
# Among 3k and 4k, a bare 900 is on another scale.
MULTIPLIERS = ("k", "K", "m", "M", "mn", "B", "bn")

Form = Literal["number", "clock", "date", "datetime", "boolean", "text", "written"]


@dataclass(frozen=True)
class Reading:
    """How to read one column. Where `decimal` or `order` is None, the cells have not yet said.

    `usual_decimal` is what the other columns use. It decides only what this column leaves open.
    `settled` is false if more rows could tell more, as when the cells so far are all missing.
    """

    form: Form
    decimal: str | None = None
    usual_decimal: str | None = None
    unit: str = ""
    order: str | None = None
    settled: bool = True
    is_empty: bool = False
    is_tidy: bool = True  # no marks or units were seen, so parsing as floats is worth a try

    @property
    def is_plain_number(self) -> bool:
        """Whether a cell that any program would read as a number means just that."""
        has_point = (self.decimal or self.usual_decimal) in (".", None, UNPROVEN)
        return self.form == "number" and has_point and self.unit not in MULTIPLIERS


def cleaned(cell: str) -> str:
    """Without stray spaces, the padding of fixed-width exports, or a byte-order mark."""
    return cell.strip().strip("\0\ufeff\u200b").strip()


def reading_of(
    counts: Mapping[str, int], options: ReaderOptions, usual_decimal: Callable[[], str | None]
) -> Reading:
    """From how often each cell occurs. A few words among numbers are typos, not levels."""
    cells: Counter[str] = Counter()
    for cell, count in counts.items():
        cells[cleaned(cell)] += count
    filled = [cell for cell in cells if not is_missing_mark(cell) and cell not in options.missing]
    if not filled:
        if any(cell.casefold() == "none" for cell in cells):
            return Reading("text", settled=False, is_empty=True)
        return Reading("number", options.decimal, usual_decimal(), settled=False, is_empty=True)
    if all(cell.casefold() in BOOLEANS for cell in filled):
        return Reading("text" if options.missing_as_level else "boolean")

    def prevail(some: Mapping[str, object]) -> bool:
        by_rows = 2 * sum(map(cells.__getitem__, some)) >= sum(map(cells.__getitem__, filled))
        return by_rows or len(some) > max(10, len(filled) / 2)

    numbers = {cell: number for cell in filled if (number := number_in(cell))}
    unit = _shared_unit(numbers.values(), len(filled))
    numbers = {c: n for c, n in numbers.items() if n.unit in ("", unit) or is_symbol(n.unit)}
    if prevail(numbers):
        decimal = options.decimal or decimal_of(numbers.values())
        usual = None if decimal else usual_decimal()
        is_open = not decimal and usual in (None, UNPROVEN)
        doubt = is_open and any(number.doubtful_mark == "," for number in numbers.values())
        is_tidy = not unit and len(filled) + ("" in cells) == len(cells)
        return Reading("number", decimal, usual, unit, settled=not doubt, is_tidy=is_tidy)
    moments = {cell: moment for cell in filled if (moment := moment_in(cell))}
    return _of_moments(list(moments.values()), options) if prevail(moments) else Reading("text")


def decimal_of(numbers: Iterable[Number]) -> str | None:
    """The decimal mark that most of these prove. Dollars and pounds come with a point."""
    numbers = list(numbers)
    votes = Counter(filter(None, (number.proves for number in numbers)))
    if votes:
        return "," if votes[","] > votes["."] else "."
    return "." if any(n.unit in ("$", "£") and n.doubtful_mark == "," for n in numbers) else None


def _shared_unit(numbers: Iterable[Number], distinct_cells: int) -> str:
    """The unit that nearly every value has. 1st, 2nd and 3rd share none, and stay words."""
    units = Counter(number.unit for number in numbers if number.unit)
    unit, count = units.most_common(1)[0] if units else ("", 0)
    return unit if is_symbol(unit) or (count > 1 and count > 2 / 3 * distinct_cells) else ""


def _of_moments(moments: list[Moment], options: ReaderOptions) -> Reading:
    dated = [moment for moment in moments if moment.days]
    if 2 * len(dated) < len(moments):
        return Reading("clock")
    form: Form = "date" if all(moment.seconds is None for moment in dated) else "datetime"
    order = options.dates or order_of(dated)
    return Reading(form, order=order, settled=bool(order) or all("" in m.days for m in dated))


def order_of(moments: list[Moment]) -> str | None:
    """Day first or month first, if some date allows only one. With dots, the day comes first."""
    day_first = sum("dmy" in moment.days for moment in moments)
    month_first = sum("mdy" in moment.days for moment in moments)
    if day_first != month_first:
        return "dmy" if day_first > month_first else "mdy"
    return "dmy" if any(moment.dotted for moment in moments) else None
