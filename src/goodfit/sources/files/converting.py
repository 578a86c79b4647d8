"""Turns a column's cells into a block's values. Each distinct cell is read once."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from goodfit.errors import RowError
from goodfit.passes.block import Labels, Values
from goodfit.sources.files import doubts
from goodfit.sources.files.dates import DAY, moment_in
from goodfit.sources.files.numbers import Number, is_missing_mark, is_symbol, number_in
from goodfit.sources.files.options import ReaderOptions, option
from goodfit.sources.files.readings import (
    BOOLEANS,
    MULTIPLIERS,
    QUOTED_COMMA,
    UNPROVEN,
    Reading,
    cleaned,
    decimal_of,
    order_of,
)
from goodfit.sources.files.table import Cells, Notes, shown
from goodfit.sources.source import find_column

_BLANK_LEVEL = "(blank)"
_NOUNS = {"number": "numbers", "clock": "times", "boolean": "TRUE and FALSE"}
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}


class _Unreadable(Exception):
    """Its arguments are the problem and the remedy."""


@dataclass
class Converter:
    """Reads one column of one piece of a table, and keeps `notes` of what it assumed."""

    name: str
    reading: Reading
    options: ReaderOptions
    notes: Notes = field(default_factory=dict)

    def values(self, cells: Cells) -> Values:
        """A RowError from here counts rows from the start of the piece."""
        if cells.unread is None:
            assert cells.numbers is not None
            return cells.numbers
        if self.reading.form == "written":
            return cells.unread
        codes, texts = cells.unread.codes, [cleaned(cell) for cell in cells.unread.levels]
        if self.reading.form == "text":
            return self._labels(Labels(codes, tuple(texts)))

        self._settle(texts)
        lookup = np.full(len(texts) + 1, np.nan)
        faults: dict[int, _Unreadable] = {}
        for code, text in enumerate(texts):
            try:
                lookup[code] = self._value(text)
            except _Unreadable as fault:
                faults[code] = fault
        if faults:
            index = int(np.isin(codes, list(faults)).argmax())
            problem, remedy = faults[int(codes[index])].args
            raise RowError(problem, index + 1, remedy)
        if self.reading.form == "number":
            # -999.0 is the mark -999 too.
            marks = [mark.with_point for mark in map(number_in, self.options.missing) if mark]
            lookup[np.isin(lookup, [mark for mark in marks if mark is not None])] = np.nan
            self._note_all(doubts.about_numbers(self.name, lookup[~np.isnan(lookup)]))
        read = lookup[codes]
        return read if cells.numbers is None else np.where(codes < 0, cells.numbers, read)

    def _settle(self, texts: list[str]) -> None:
        """The first decimal comma, or the first date at all, may come only in this piece."""
        reading = self.reading
        if reading.form == "number" and reading.decimal is None:
            self.reading = replace(reading, decimal=decimal_of(filter(None, map(number_in, texts))))
        elif reading.form in ("date", "datetime") and not (reading.order or reading.settled):
            self.reading = replace(reading, order=order_of([*filter(None, map(moment_in, texts))]))

    def _note(self, topic: str, sentence: str) -> None:
        """The column's name will be put in front of the sentence."""
        self.notes.setdefault((self.name, topic), sentence)

    def _note_all(self, sentences: Iterable[tuple[str, str]]) -> None:
        for topic, sentence in sentences:
            self._note(topic, sentence)

    def _labels(self, cells: Labels) -> Labels:
        absent = {*self.options.missing, *(() if self.options.missing_as_level else ("", "NA"))}
        codes, texts = cells.codes, [unicodedata.normalize("NFC", text) for text in cells.levels]
        levels: dict[str, int] = {}
        lookup = [
            -1 if text in absent else levels.setdefault(text or _BLANK_LEVEL, len(levels))
            for text in texts
        ]
        if "NA" in absent and "NA" in texts:
            self._note(
                "NA",
                "NA was read as missing. If it is a level, use "
                "--missing-as-level (in gf.read, missing_as_level=True).",
            )
        is_declared = find_column(self.name, self.options.as_text) is not None
        self._note_all(doubts.about_levels(list(levels), is_declared))
        return Labels(np.array([*lookup, -1], dtype=np.int32)[codes], tuple(levels))

    def _value(self, text: str) -> float:
        if is_missing_mark(text) or text in self.options.missing:
            if text:
                self._note(f"mark {text}", f"{shown(text)} was read as missing.")
            return math.nan
        if self.reading.form == "number":
            value = self._number(text)
        elif self.reading.form == "boolean":
            value = BOOLEANS.get(text.casefold())
        else:
            value = self._moment(text)
        if value is None:
            raise _Unreadable(
                f"Column '{self.name}' holds {_NOUNS.get(self.reading.form, 'dates')}, "
                f"but has {shown(text)}",
                "Correct it. If it marks a missing value, name it with --missing (in gf.read, "
                f"missing=); if the column holds categories, use {option('as_text', [self.name])}.",
            )
        return value

    def _number(self, text: str) -> float | None:
        number = number_in(text)
        if number is None or not self._drop_unit(number.unit):
            return None
        if not number.unit and number.with_point != 0 and self.reading.unit in MULTIPLIERS:
            raise _Unreadable(
                f"Column '{self.name}' has numbers that end in {self.reading.unit}, "
                f"but also {shown(text)}",
                "Write them all on one scale.",
            )
        if ")" in text:
            self._note("brackets", "numbers in brackets were read as negative.")
        elif text.endswith("-") or (number.unit and not any(map(str.isdigit, text))):
            value = number.read(self.reading.decimal or ".")
            if value is not None:
                self._note("dash", f"{shown(text)} was read as {value:.15g}.")
        decimal = self.reading.decimal or self._assumed_decimal(text, number)
        value = number.read(decimal)
        if value is None:
            raise _Unreadable(
                f"Column '{self.name}' is read with a decimal {_MARK_NAMES[decimal]}, "
                f"but has {shown(text)}",
                "Write all its numbers in one way, or give the mark with "
                f"{option('decimal', _OTHER_MARK[decimal])}.",
            )
        if "," in text and decimal == ",":
            self._note("decimal", "the comma was read as the decimal mark.")
        elif _OTHER_MARK[decimal] in text:
            self._note(
                "thousands",
                f"the {_MARK_NAMES[_OTHER_MARK[decimal]]} was read as separating "
                f"thousands: {shown(text)} is {value:.15g}.",
            )
        return value

    def _drop_unit(self, unit: str) -> bool:
        """Whether the number may stand without its unit. Euros among dollars may not."""
        expected = self.reading.unit
        if unit and unit != expected and (expected or not is_symbol(unit)):
            return False
        if unit:
            self._note(
                f"unit {unit}", f"the {unit} beside the numbers was dropped, with no scaling."
            )
        return True

    def _assumed_decimal(self, text: str, number: Number) -> str:
        """For a column in which no cell proves the decimal mark."""
        usual, mark = self.reading.usual_decimal, number.doubtful_mark
        if mark is None:
            return "."
        is_open = usual in (None, UNPROVEN)
        if is_open and mark == ",":
            raise _Unreadable(
                f"Column '{self.name}' has {shown(text)}, which is ambiguous "
                f"({number.with_point:.15g} or {number.with_comma:.15g}),",
                f"If the comma separates thousands, use {option('decimal', '.')}; "
                f"if it is the decimal mark, {option('decimal', ',')}.",
            )
        decimal = "," if usual == "," or (usual == QUOTED_COMMA and mark == ",") else "."
        if usual not in (None, ".") or mark == ",":
            self._note(
                "thousands" if mark != decimal else "decimal",
                f"{shown(text)} was read as {number.read(decimal):.15g}. "
                f"If that is wrong, use {option('decimal', _OTHER_MARK[decimal])}.",
            )
        return decimal

    def _moment(self, text: str) -> float | None:
        moment, form, order = moment_in(text), self.reading.form, self.reading.order
        if moment is None or bool(moment.days) == (form == "clock"):
            return None
        if form == "clock":
            self._note("clock", "hours:minutes were read as seconds from 0:00.")
            return moment.seconds
        days = moment.days.get("")
        if days is None:
            if order is None:
                raise _Unreadable(
                    f"Column '{self.name}' has the date {shown(text)}, whose day and month are "
                    "ambiguous,",
                    f"If the day comes first, use {option('dates', 'dmy')}; "
                    f"if the month does, {option('dates', 'mdy')}.",
                )
            if (days := moment.days.get(order)) is None:
                raise _Unreadable(
                    f"Column '{self.name}' is read as {_ORDERS[order]}, but has {shown(text)}",
                    "Correct it, or give the order with --dates (in gf.read, dates=).",
                )
            self._note("order", f"dates were read as {_ORDERS[order]}.")
        if moment.is_month:  # 2008-09 may also be a school year
            self._note("month", f"a date such as {shown(text)} was read as a month's first day.")
        if moment.short_year:
            self._note("century", "two-digit years were put in 1969 to 2068.")
        seconds = moment.seconds or 0.0
        return days + seconds / DAY if form == "date" else days * DAY + seconds
