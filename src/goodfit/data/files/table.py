"""A table of cells that are still text, as a text file, a workbook or JSON gives it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from goodfit.data.files.summary_labels import may_be_total
from goodfit.data.readings import Reading
from goodfit.numerics.arrays import Floats, Numbers
from goodfit.reducers.block import Labels

# Sentences by column (None for the whole table) and topic, so that each thing is said once.
# A topic's first word becomes the note's kind.
NotesByTopic: TypeAlias = dict[tuple[str | None, str], str]
ColumnReadings: TypeAlias = Mapping[str, Reading]

_SHOWN_CHARACTERS = 60


class Row(NamedTuple):
    line: int
    cells: list[str]


class ColumnCells(NamedTuple):
    """A column: the `numbers` that are already read, and the `unread` text of the others.

    `examples` are a few of the cells already read, which give the same evidence as them all.
    `offsets` are added to the values of `unread`, so that one cell can stand for its whole day.
    """

    numbers: Numbers | None
    unread: Labels | None
    examples: Sequence[str] = ()
    quotes_text: bool = False  # as the table's
    offsets: Floats | None = None


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a table. `line_of` takes a row's index within the piece."""

    size: int
    columns: dict[str, ColumnCells]
    line_of: Callable[[int], int]
    notes: NotesByTopic = field(default_factory=dict)
    may_hold_total: bool = False


class CellTable(ABC):
    """One file's table. `positions` gives each column's place in a row."""

    positions: dict[str, int]
    notes: NotesByTopic
    index_columns: frozenset[str] = frozenset()
    refusals: Mapping[str, str] = {}  # why each of some columns cannot be used
    units: Mapping[str, str] = {}  # from a row of units below the header
    separator = ""
    sheet = ""  # its name, in a workbook
    line_word = "line"
    quotes_text = False  # so a bare NA is certainly missing
    omits_missing = False  # as JSON does, so a file may lack a column

    @abstractmethod
    def rows(self) -> Generator[Row, None, None]:
        """The rows of data, parsed a few at a time."""

    @abstractmethod
    def pieces(self, wanted: ColumnReadings) -> Iterator[tuple[Callable[[], Piece], float]]:
        """For each piece, a call that parses it, and the share of the file read so far."""

    def piece_of(
        self,
        rows: list[Row],
        wanted: Iterable[str],
        notes: NotesByTopic,
        is_first: bool,
        is_last: bool,
    ) -> Piece:
        columns = {}
        for name in wanted:
            position = self.positions[name]
            columns[name] = ColumnCells(None, labels_from(row.cells[position] for row in rows))
        suspect = (is_first and may_be_total(row.cells for row in rows)) or (
            is_last and may_be_total(row.cells for row in reversed(rows))
        )
        return Piece(len(rows), columns, [row.line for row in rows].__getitem__, notes, suspect)


class WholeTable(CellTable):
    def __init__(self, positions: dict[str, int], body: list[Row], notes: NotesByTopic) -> None:
        self.positions, self.body, self.notes = positions, body, notes

    def rows(self) -> Generator[Row, None, None]:
        yield from self.body

    def pieces(self, wanted: ColumnReadings) -> Iterator[tuple[Callable[[], Piece], float]]:
        yield lambda: self.piece_of(self.body, wanted, {}, True, True), 1.0


def labels_from(cells: Iterable[str]) -> Labels:
    levels: dict[str, int] = {}
    codes = [levels.setdefault(cell, len(levels)) for cell in cells]
    return Labels(np.array(codes, dtype=np.int32), tuple(levels))


def quote_cell(text: str) -> str:
    """A cell for a message: quoted, short, and with no control characters."""
    if len(text) > _SHOWN_CHARACTERS:
        text = text[:_SHOWN_CHARACTERS] + "…"
    return "'" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + "'"
