"""What the converters of all kinds of column share. Each distinct cell is read once.

A converter turns one piece of a column into values under a Reading, and gathers evidence on what
that reading should be. Evidence merges to the same result however the column is cut.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from goodfit.data.files.numbers import is_missing_mark
from goodfit.data.files.options import reader_option
from goodfit.data.files.table import ColumnCells, quote_cell
from goodfit.data.readings import LITERAL_NA, Reading, clean_cell
from goodfit.data.texts import Texts
from goodfit.errors import Note, Option
from goodfit.numerics.arrays import Flags, Floats, Numbers
from goodfit.reducers.block import Labels, Values

BOOLEANS = {"true": 1.0, "false": 0.0}


class Evidence(Protocol):
    def merge(self, other: Self, /) -> Self: ...

    def decide(self, given: Reading, fallback: Reading | None, /) -> Reading:
        """`given`, with what it leaves open decided by the cells, or else as in `fallback`."""


class NoEvidence:
    def merge(self, other: NoEvidence) -> NoEvidence:
        return self

    def decide(self, given: Reading, fallback: Reading | None) -> Reading:
        return given


class UnreadableCell(Exception):
    """The parts of a RowError, before the row is known."""

    def __init__(self, problem: str, remedy: str, kind: str = "unreadable_cell") -> None:
        super().__init__(Note(problem, kind=kind), remedy)


class BadCells(NamedTuple):
    """The rows of a piece that cannot be read, and the problem and remedy for a row's index."""

    rows: Flags
    describe: Callable[[int], tuple[str, str]]


class ConvertedColumn(NamedTuple):
    """A bad cell's value is missing."""

    values: Values
    evidence: Evidence
    bad: BadCells | None = None


class Converter(ABC):
    """`notes` holds a sentence for each topic. The column's name will be put in front of it."""

    def __init__(self, name: str, reading: Reading) -> None:
        self.name, self.reading = name, reading
        self.notes: dict[str, str] = {}

    @abstractmethod
    def convert(self, cells: ColumnCells) -> ConvertedColumn: ...

    def note(self, topic: str, *parts: str | Option) -> None:
        if topic not in self.notes:
            self.notes[topic] = Note(*parts)


class WrittenConverter(Converter):
    """Leaves the cells as the user wrote them."""

    def convert(self, cells: ColumnCells) -> ConvertedColumn:
        assert cells.unread is not None
        if isinstance(cells.unread, Texts):
            written = cells.unread.series.str.replace_all(LITERAL_NA, "NA", literal=True)
            return ConvertedColumn(Texts(written), NoEvidence())
        levels = tuple(cell.replace(LITERAL_NA, "NA") for cell in cells.unread.levels)
        return ConvertedColumn(Labels(cells.unread.codes, levels), NoEvidence())


class ValueConverter(Converter):
    """For the columns that become numbers. `noun` says what they hold."""

    noun: str

    @abstractmethod
    def parse(self, text: str) -> float | None:
        """The value of a cell that is not missing; None if it is of another kind."""

    def with_all_digits(self, lookup: Floats, texts: Sequence[str]) -> Numbers:
        return lookup

    def evidence(self) -> Evidence:
        """From the cells that `parse` has seen."""
        return NoEvidence()

    def convert(self, cells: ColumnCells) -> ConvertedColumn:
        self._lookup(cells.examples)  # for their evidence and notes
        if cells.unread is None:
            assert cells.numbers is not None
            return ConvertedColumn(cells.numbers, self.evidence())
        codes = cells.unread.codes
        lookup, reasons = self._lookup(cells.unread.levels)
        values = self.with_all_digits(lookup, cells.unread.levels)[codes]
        if cells.offsets is not None:
            values += cells.offsets
        if cells.numbers is not None:
            values = np.where(codes < 0, cells.numbers, values)
        bad = None
        if reasons:
            bad = BadCells(np.isin(codes, list(reasons)), lambda at: reasons[int(codes[at])])
        return ConvertedColumn(values, self.evidence(), bad)

    def _lookup(self, texts: Sequence[str]) -> tuple[Floats, dict[int, tuple[str, str]]]:
        """Each text's value with a NaN after them, and why some have none."""
        lookup, reasons = np.full(len(texts) + 1, np.nan), {}
        for code, text in enumerate(texts):
            try:
                lookup[code] = self._value(clean_cell(text))
            except UnreadableCell as fault:
                reasons[code] = fault.args
        return lookup, reasons

    def _value(self, text: str) -> float:
        if is_missing_mark(text) or text in self.reading.missing:
            if text:
                self.note(f"mark {text}", f"{quote_cell(text)} was read as missing.")
            return math.nan
        if (value := self.parse(text)) is None:
            raise UnreadableCell(
                f"Column '{self.name}' holds {self.noun}, but has {quote_cell(text)}",
                Note(
                    "Correct it, or leave its row out. If it marks a missing value, use ",
                    reader_option("missing", [text[:40]]),
                    "; if the column holds categories, ",
                    reader_option("as_text", [self.name]),
                    ".",
                ),
            )
        return value


class BooleanConverter(ValueConverter):
    noun = "TRUE and FALSE"

    def parse(self, text: str) -> float | None:
        return BOOLEANS.get(text.casefold())
