"""Columns of numbers: the decimal mark, the unit, and numbers that stand for missing values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from goodfit.data.files.converting import BadCells, ConvertedColumn, UnreadableCell, ValueConverter
from goodfit.data.files.numbers import PLAIN_NUMBER, ParsedNumber, is_symbol, parse_number
from goodfit.data.files.options import reader_option
from goodfit.data.files.table import ColumnCells, quote_cell
from goodfit.data.readings import Reading, clean_cell
from goodfit.errors import Note
from goodfit.numerics.arrays import Floats, Numbers
from goodfit.reducers.long_integers import has_long, with_digits

_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}
# Surveys pair 99 with 98, 97, 88 and 77 for the kinds of non-response.
_SURVEY_CODES = [
    float(digit * length + last)
    for length in range(1, 9)
    for digit, last in ("99", "98", "97", "88", "77")
]
_POSITIVE_CODES = [*_SURVEY_CODES, 99.9, 999.9, 9999.9, 99.99, 999.99]
_CODES = frozenset([*_POSITIVE_CODES, *(-c for c in _POSITIVE_CODES), -999.25, -32767.0, -32768.0])
_SUSPECT_ALONE = -999  # a code this low is asked about even with no other value to compare
_DATE_NAME = re.compile(r"(\b|_)(date|datum|fecha)(\b|_)", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]+")
_TRAILING_ZERO = re.compile(r"\.\d\d0(?!\d)")
_EXAMINED_VALUES = 200


@dataclass
class NumberEvidence:
    """`proven` decimal marks come from cells such as 7,5, and `doubtful` ones from 1,234 or 1.234.

    `codes` are the values that look like marks for a gap, and `low` and `high` span the others.
    """

    proven: set[str] = field(default_factory=set)
    doubtful: set[str] = field(default_factory=set)
    currencies: set[str] = field(default_factory=set)
    has_trailing_zero: bool = False  # as in 1.120
    least_doubtful: float = math.inf  # of those with a point, read as decimals
    largest_whole: float = 0.0  # of those with no mark
    codes: set[float] = field(default_factory=set)
    low: float = math.inf
    high: float = -math.inf

    def add(self, text: str, number: ParsedNumber) -> None:
        if number.proves:
            self.proven.add(number.proves)
        elif mark := number.doubtful_mark:
            self.doubtful.add(mark)
            if mark == ".":
                self.least_doubtful = min(self.least_doubtful, abs(number.with_point or 0))
                self.has_trailing_zero |= bool(_TRAILING_ZERO.search(text))
        else:
            self.largest_whole = max(self.largest_whole, abs(number.with_point or 0))
        if is_symbol(number.unit) and number.unit != "%":
            self.currencies.add(number.unit)

    def add_range(self, values: Floats) -> None:
        low, high = _extremes(values)
        if _CODES & {low, high} and len(values) > _EXAMINED_VALUES:
            # Only values outside the range of the first few can be the extremes.
            self.add_range(values[:_EXAMINED_VALUES])
            values = values[(values <= self.low) | (values >= self.high)]
        while codes := _CODES & {low, high}:
            self.codes |= codes
            low, high = _extremes(values := values[~np.isin(values, list(codes))])
        self.low, self.high = low, high

    def merge(self, other: NumberEvidence) -> NumberEvidence:
        return NumberEvidence(
            self.proven | other.proven,
            self.doubtful | other.doubtful,
            self.currencies | other.currencies,
            self.has_trailing_zero or other.has_trailing_zero,
            min(self.least_doubtful, other.least_doubtful),
            max(self.largest_whole, other.largest_whole),
            self.codes | other.codes,
            min(self.low, other.low),
            max(self.high, other.high),
        )

    @property
    def is_open(self) -> bool:
        """Whether a cell's value depends on a decimal mark that the column does not prove."""
        return bool(self.doubtful) and not self.proven and not self._has_dollars

    @property
    def suggests_thousands(self) -> bool:
        """850 beside 1.120: a writer of decimals would give both three places, or drop the 0."""
        if self.has_trailing_zero and self.largest_whole:
            return True
        return self.largest_whole >= 10 * self.least_doubtful

    @property
    def _has_dollars(self) -> bool:
        """Dollars and pounds come with a decimal point."""
        return "," in self.doubtful and bool(self.currencies & {"$", "£"})

    def decide(self, given: Reading, fallback: Reading | None) -> Reading:
        reading = replace(
            given,
            unit=given.unit or min(self.currencies, default=""),
            code=self._far_code() if given.detects_missing_codes else None,
        )
        if given.is_fixed or not (self.proven or self.doubtful):
            return reading
        if not self.is_open:
            return replace(reading, decimal="," if self.proven == {","} else ".", is_fixed=True)
        if fallback and fallback.is_fixed:
            return replace(reading, decimal=fallback.decimal, is_fixed=True)
        is_hinted = bool(fallback and fallback.is_ambiguous) or self.suggests_thousands
        return replace(reading, is_ambiguous="," in self.doubtful or is_hinted)

    def _far_code(self) -> float | None:
        spread = self.high - self.low
        if self.low > self.high:
            return min((code for code in self.codes if code <= _SUSPECT_ALONE), default=None)
        if not math.isfinite(spread):
            return None
        size = max(abs(self.low), abs(self.high))
        for code in sorted(self.codes, key=lambda code: (-abs(code), code)):
            below, above = self.low - code, code - self.high
            if code < 0 and (self.low >= 0 or below > max(2 * spread, size / 2)):
                return code
            if code > 0 and above > max(10 * spread, 4 * size):
                return code
        return None


def _extremes(values: Floats) -> tuple[float, float]:
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return float(low), float(high)


class NumberConverter(ValueConverter):
    noun = "numbers"

    def __init__(self, name: str, reading: Reading) -> None:
        super().__init__(name, reading)
        self._evidence = NumberEvidence()

    def convert(self, cells: ColumnCells) -> ConvertedColumn:
        values, _, bad = super().convert(cells)
        assert isinstance(values, np.ndarray)
        marks = (parse_number(mark) for mark in self.reading.missing)
        # -999.0 is the mark -999 too.
        if numbers := [mark.with_point or mark.with_comma or 0.0 for mark in marks if mark]:
            values = np.where(np.isin(values, numbers), np.nan, values)
        self._evidence.add_range(values.real)
        self._note_if_dates(values.real)
        if self.reading.code is not None and (is_code := values == self.reading.code).any():
            values, others = np.where(is_code, np.nan, values), bad
            bad = BadCells(
                is_code if others is None else is_code | others.rows,
                lambda at: others.describe(at) if others and others.rows[at] else self._on_code(),
            )
        return ConvertedColumn(values, self._evidence, bad)

    def _lookup(self, texts: Sequence[str]) -> tuple[Floats, dict[int, tuple[str, str]]]:
        """Where every cell is plain, none needs a look of its own."""
        reading = self.reading
        plain = PLAIN_NUMBER if reading.parses_floats else _WHOLE_NUMBER
        if (
            reading.missing
            or not reading.takes_bare_numbers
            or not all(map(plain.fullmatch, texts))
        ):
            return super()._lookup(texts)
        values = np.array([*map(float, texts), np.nan])
        if not reading.parses_floats:
            largest = np.fmax.reduce(abs(values), initial=self._evidence.largest_whole)
            self._evidence.largest_whole = float(largest)
        return values, {}

    def with_all_digits(self, lookup: Floats, texts: Sequence[str]) -> Numbers:
        return with_digits(lookup, [*map(clean_cell, texts), None]) if has_long(lookup) else lookup

    def parse(self, text: str) -> float | None:
        number, decimal = parse_number(text), self.reading.decimal
        if number is None or (number.unit and not self._is_unit(number.unit)):
            return None
        self._evidence.add(text, number)
        if self.reading.is_ambiguous and (mark := number.doubtful_mark):
            raise UnreadableCell(
                f"Column '{self.name}' has {quote_cell(text)}, which is ambiguous "
                f"({number.with_point:.15g} or {number.with_comma:.15g}),",
                Note(
                    f"If the {_MARK_NAMES[mark]} separates thousands, use ",
                    reader_option("decimal", _OTHER_MARK[mark]),
                    "; if it is the decimal mark, ",
                    reader_option("decimal", mark),
                    ".",
                ),
                kind="decimal_mark",
            )
        if (value := number.read(decimal)) is None:
            raise UnreadableCell(
                f"Column '{self.name}' is read with a decimal {_MARK_NAMES[decimal]}, "
                f"but has {quote_cell(text)}",
                Note(
                    "Write all its numbers in one way, or give the mark with ",
                    reader_option("decimal", _OTHER_MARK[decimal]),
                    ".",
                ),
                kind="decimal_mark",
            )
        self._note_spelling(text, number, value)
        return self._without_unit(text, number.unit, value)

    def _is_unit(self, unit: str) -> bool:
        return unit == self.reading.unit or is_symbol(unit)

    def _without_unit(self, text: str, unit: str, value: float) -> float:
        """Euros may not stand among dollars, nor 0.06 among percentages. Zero is on any scale."""
        usual, percent = self.reading.unit, self.reading.percent
        if unit == "%" and percent == "fraction" and usual in ("", "%"):
            self.note("unit", "percentages were read as fractions: 5% is 0.05.")
            return value / 100
        if self.reading.is_new_data and (unit, usual, percent) == ("", "%", None) and value:
            raise UnreadableCell(
                f"Column '{self.name}' had percentages when the model was fitted, but has "
                f"{quote_cell(text)}",
                Note(
                    "Write it with a % sign, or if 5 means 5%, use ",
                    reader_option("percent", "number"),
                    ".",
                ),
                kind="percent_scale",
            )
        if {unit, usual} == {"%", ""} and value and percent is None:
            among = "percentages" if usual else "plain numbers"
            raise UnreadableCell(
                f"Column '{self.name}' has {among}, but also {quote_cell(text)},",
                Note(
                    "If 5% is 0.05 there, use ",
                    reader_option("percent", "fraction"),
                    "; if it is 5, ",
                    reader_option("percent", "number"),
                    ".",
                ),
                kind="percent_scale",
            )
        if (usual and unit != usual) if unit else (value and not self.reading.takes_bare_numbers):
            raise UnreadableCell(
                f"Column '{self.name}' has numbers in {usual}, but also {quote_cell(text)}",
                "Write them all on one scale.",
            )
        if unit:
            self.note("unit", f"the {unit} beside the numbers was dropped, with no scaling.")
        return value

    def _note_spelling(self, text: str, number: ParsedNumber, value: float) -> None:
        decimal = self.reading.decimal
        if ")" in text:
            self.note("brackets", "numbers in brackets were read as negative.")
        elif text.endswith("-") or (number.unit and not any(map(str.isdigit, text))):
            self.note("dash", f"{quote_cell(text)} was read as {value:.15g}.")
        if number.is_flagged:
            self.note(
                "flags", f"a flag after a number was dropped: {quote_cell(text)} is {value:.15g}."
            )
        if "," in text and decimal == ",":
            self.note("decimal", "the comma was read as the decimal mark.")
        elif _OTHER_MARK[decimal] in text:
            self.note(
                "thousands",
                f"the {_MARK_NAMES[_OTHER_MARK[decimal]]} was read as separating "
                f"thousands: {quote_cell(text)} is {value:.15g}.",
            )

    def _on_code(self) -> tuple[str, str]:
        code = f"{self.reading.code:.15g}"
        return (
            Note(
                f"Column '{self.name}' has {code}, far from all its other values,",
                kind="missing_code",
            ),
            Note(
                "If that is a code for a missing value, use ",
                reader_option("missing", [code]),
                "; if it is data, ",
                reader_option("missing", []),
                ".",
            ),
        )

    def _note_if_dates(self, values: Floats) -> None:
        least, most = self._evidence.low, self._evidence.high
        if 20_000 < least <= most < 60_000 and _DATE_NAME.search(self.name):
            advice = "If they are a spreadsheet's dates, they count days since 1899-12-30."
        elif 1900_00_00 < least <= most < 2100_00_00 and _spell_dates(values[:_EXAMINED_VALUES]):
            advice = "If they are dates, write them as 2024-01-31, or each month's end is a jump."
        else:
            return
        self.note("dates", f"the numbers were read as they stand. {advice}")


def _spell_dates(numbers: Floats) -> bool:
    months, days = np.divmod(numbers[~np.isnan(numbers)] % 10_000, 100)
    return bool(np.all(np.isin(months, range(1, 13)) & np.isin(days, range(1, 32))))
