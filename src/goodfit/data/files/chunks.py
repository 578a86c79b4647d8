"""A table in a text file, parsed a chunk at a time."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cached_property, partial

from goodfit.data.files.several_tables import ALL_LINES
from goodfit.data.files.table import (
    CellTable,
    ColumnCells,
    ColumnReadings,
    NotesByTopic,
    Piece,
    Row,
)
from goodfit.data.files.text_file import Chunk, TextFile


class ChunkedTable(CellTable):
    """Python splits the first and last chunks and any irregular one, and Polars the rest."""

    def __init__(self, file: TextFile, quoted: bool, lines: range = ALL_LINES) -> None:
        self._file, self._quoted, self._lines = file, quoted, lines
        self.notes = dict(file.notes)
        with closing(file.chunks(lines, quoted, lambda _: True)) as chunks:
            self._head = next(chunks)

    @abstractmethod
    def _rows(self, chunk: Chunk, notes: NotesByTopic) -> list[Row]: ...

    @abstractmethod
    def _parse_quickly(
        self, chunk: Chunk, wanted: ColumnReadings
    ) -> tuple[int, dict[str, ColumnCells]] | None:
        """The number of rows and their cells, or None if the chunk is not regular."""

    def _is_data(self, line: bytes) -> bool:
        return True

    @cached_property
    def _head_rows(self) -> list[Row]:
        return self._rows(self._head, self.notes)

    def _chunks(self, are_small: bool = False) -> Generator[Chunk, None, None]:
        if self._head.is_last:
            yield self._head
        else:
            yield from self._file.chunks(self._lines, self._quoted, self._is_data, are_small)

    def rows(self) -> Generator[Row, None, None]:
        with closing(self._chunks(are_small=True)) as chunks:
            for chunk in chunks:
                yield from self._head_rows if chunk == self._head else self._rows(chunk, {})

    def pieces(self, wanted: ColumnReadings) -> Iterator[tuple[Callable[[], Piece], float]]:
        with closing(self._chunks()) as chunks:
            for chunk in chunks:
                yield partial(self._parse, chunk, wanted), chunk.share

    def _parse(self, chunk: Chunk, wanted: ColumnReadings) -> Piece:
        is_inner = not (chunk.is_first or chunk.is_last)
        if is_inner and (found := self._parse_quickly(chunk, wanted)):
            return Piece(*found, lambda index: self._rows(chunk, {})[index].line)
        notes: NotesByTopic = {}
        rows = self._head_rows if chunk == self._head else self._rows(chunk, notes)
        return self.piece_of(rows, wanted, notes, chunk.is_first, chunk.is_last)
