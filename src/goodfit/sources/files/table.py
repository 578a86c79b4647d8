"""A table of cells that are still text, as a text file, a workbook or JSON gives it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from goodfit.numerics.arrays import Floats
from goodfit.passes.block import Labels
from goodfit.sources.files.readings import Reading

# Sentences by column (None for the whole table) and topic, so that each thing is said once.
Notes: TypeAlias = dict[tuple[str | None, str], str]
Wanted: TypeAlias = Mapping[str, Reading]

_SHOWN_CHARACTERS = 60


class Row(NamedTuple):
    line: int
    cells: list[str]


class Cells(NamedTuple):
    """A column: the `numbers` that are already read, and the `unread` text of the others."""

    numbers: Floats | None
    unread: Labels | None


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a table. `line_of` takes a row's index within the piece."""

    size: int
    columns: dict[str, Cells]
    line_of: Callable[[int], int]
    notes: Notes = field(default_factory=dict)


class Table(ABC):
    """`head` holds the first rows, or all of them if `is_whole`."""

    positions: dict[str, int]
    head: list[Row]
    is_whole: bool
    notes: Notes
    separator = ""
    line_word = "line"

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Iterator[tuple[Callable[[], Piece], float]]:
        """For each piece, a call that parses it, and the share of the file read so far."""

    def piece_of(self, rows: list[Row], wanted: Iterable[str], notes: Notes) -> Piece:
        columns = {name: Cells(None, self.column(rows, name)) for name in wanted}
        return Piece(len(rows), columns, [row.line for row in rows].__getitem__, notes)

    def column(self, rows: Sequence[Row], name: str) -> Labels:
        position = self.positions[name]
        levels: dict[str, int] = {}
        codes = [levels.setdefault(row.cells[position], len(levels)) for row in rows]
        return Labels(np.array(codes, dtype=np.int32), tuple(levels))


class WholeTable(Table):
    is_whole = True

    def __init__(self, positions: dict[str, int], rows: list[Row], notes: Notes) -> None:
        self.positions, self.head, self.notes = positions, rows, notes

    def pieces(self, wanted: Wanted) -> Iterator[tuple[Callable[[], Piece], float]]:
        yield lambda: self.piece_of(self.head, wanted, {}), 1.0


def shown(text: str) -> str:
    """A cell for a message: quoted, short, and with no control characters."""
    if len(text) > _SHOWN_CHARACTERS:
        text = text[:_SHOWN_CHARACTERS] + "…"
    return "'" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + "'"
