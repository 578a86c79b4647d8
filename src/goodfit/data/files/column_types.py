"""Decides from a column's first cells what it holds. Later cells cannot change that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from goodfit.data.files.converting import BOOLEANS, BooleanConverter, Converter, WrittenConverter
from goodfit.data.files.dates import ParsedTime, parse_time
from goodfit.data.files.number_columns import NumberConverter
from goodfit.data.files.numbers import ParsedNumber, is_missing_mark, is_symbol, parse_number
from goodfit.data.files.options import DATE_ORDERS, ReaderOptions
from goodfit.data.files.text_columns import TextConverter
from goodfit.data.files.time_columns import ClockConverter, DateConverter, impossible_orders
from goodfit.data.readings import MULTIPLIERS, CellKind, Reading, clean_cell
from goodfit.errors import GoodfitError, Option

_CONVERTERS: dict[CellKind, type[Converter]] = {
    "number": NumberConverter,
    "clock": ClockConverter,
    "date": DateConverter,
    "datetime": DateConverter,
    "boolean": BooleanConverter,
    "text": TextConverter,
    "written": WrittenConverter,
}


def converter_for(name: str, reading: Reading) -> Converter:
    return _CONVERTERS[reading.form](name, reading)


def is_filled(cell: str, missing: Collection[str]) -> bool:
    text = clean_cell(cell)
    return not is_missing_mark(text) and text not in missing


def initial_reading(
    first_cells: Iterable[str], options: ReaderOptions, earlier: Reading | None
) -> Reading:
    """What the options and the first cells fix. A few words among numbers are typos, not levels.

    `earlier` is how the column was read in the data that a model was fitted to.
    """
    blank = Reading(
        "text",
        missing=(*options.missing, *(earlier.missing if earlier else ())),
        missing_as_level=options.missing_as_level or bool(earlier and earlier.missing_as_level),
        percent=options.percent or (earlier and earlier.percent) or None,
        first_year=options.first_year or (earlier and earlier.first_year) or None,
        needs_offset=bool(earlier and earlier.needs_offset),
        is_new_data=earlier is not None,
    )
    if earlier and earlier.form == "text":
        return replace(blank, spellings=earlier.spellings, is_fixed=True)
    cells = Counter(map(clean_cell, first_cells))
    filled = {cell: count for cell, count in cells.items() if is_filled(cell, blank.missing)}
    if not filled and any(cell.casefold() == "none" for cell in cells):
        return blank
    if filled and all(cell.casefold() in BOOLEANS for cell in filled):
        return blank if blank.missing_as_level else replace(blank, form="boolean")

    def prevail(some: Collection[str]) -> bool:
        by_rows = 2 * sum(map(filled.__getitem__, some)) >= sum(filled.values())
        return by_rows or len(some) > max(10, len(filled) / 2)

    numbers = {cell: number for cell in filled if (number := parse_number(cell))}
    unit = _shared_unit(numbers, filled)
    numbers = {c: n for c, n in numbers.items() if n.unit in ("", unit) or is_symbol(n.unit)}
    dated_form = earlier.form if earlier and earlier.form in ("date", "datetime") else None
    if prevail(numbers) and not dated_form:
        if earlier:
            unit = _fitted_unit(unit, blank.percent, earlier)
        decimal = options.decimal or _proven_decimal(numbers.values())
        if (
            earlier
            and earlier.labels is not None
            and not unit
            and "," not in (decimal, earlier.decimal)
        ):
            return replace(blank, is_fixed=True)  # the model matches them by their spelling
        is_tidy = not unit and len(filled) + ("" in cells) == len(cells)
        fixed = replace(blank, decimal=decimal or ".", is_fixed=bool(decimal))
        return replace(fixed, form="number", unit=unit, is_tidy=is_tidy)
    moments = {cell: moment for cell in filled if (moment := parse_time(cell))}
    dated = [moment for moment in moments.values() if moment.days]
    order = options.dates or _proven_order(dated)
    if dated_form:  # a bare number may count from any epoch, so it is refused
        return replace(blank, form=dated_form, order=order)
    if not prevail(moments):
        return blank
    if 2 * len(dated) < len(moments):
        return replace(blank, form="clock", times=options.times)
    form: CellKind = "date" if all(moment.seconds is None for moment in dated) else "datetime"
    return replace(blank, form=form, order=order)


def _fitted_unit(unit: str, percent: str | None, earlier: Reading) -> str:
    """The unit that new data must have: the fitted one, wherever another would change the scale."""
    if earlier.unit == "%" and (percent == "fraction") != (earlier.percent == "fraction"):
        raise GoodfitError(
            f"The model was fitted with 5% read as {5 if percent == 'fraction' else 0.05}. Write "
            "the new values on that scale, and leave out ",
            Option("percent", function="gf.read"),
            ".",
            kind="percent_scale",
        )
    is_scaled = {unit, earlier.unit} & {"%", *MULTIPLIERS}
    return earlier.unit if is_scaled or (unit and earlier.unit) else unit


def _shared_unit(numbers: Mapping[str, ParsedNumber], filled: Collection[str]) -> str:
    """The unit that nearly every value has. 1st, 2nd and 3rd share none, and stay words."""
    units = Counter(number.unit for number in numbers.values() if number.unit)
    unit, count = units.most_common(1)[0] if units else ("", 0)
    if unit == "%":
        bare = sum(not number.unit and number.with_point != 0 for number in numbers.values())
        return unit if count >= bare else ""
    return unit if is_symbol(unit) or (count > 1 and count > 2 / 3 * len(filled)) else ""


def _proven_decimal(numbers: Iterable[ParsedNumber]) -> str | None:
    """The mark that most cells prove, so that the odd cell out is the one refused."""
    votes = Counter(filter(None, (number.proves for number in numbers)))
    return None if not votes else "," if votes[","] > votes["."] else "."


def _proven_order(moments: list[ParsedTime]) -> str | None:
    against = Counter(order for moment in moments for order in impossible_orders(moment))
    best, second, _ = sorted(DATE_ORDERS, key=against.__getitem__)
    return best if against[best] < against[second] else None
