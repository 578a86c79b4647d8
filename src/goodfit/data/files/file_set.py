"""One or more files of text cells, cut into pieces and converted. The first names the columns."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from goodfit.data.files.column_types import converter_for, is_filled
from goodfit.data.files.content import FileContent, UnreadableFile
from goodfit.data.files.converting import ConvertedColumn
from goodfit.data.files.hive import partition_values
from goodfit.data.files.options import ReaderOptions
from goodfit.data.files.table import (
    CellTable,
    ColumnCells,
    ColumnReadings,
    NotesByTopic,
    Piece,
    Row,
    quote_cell,
)
from goodfit.data.readings import WRITTEN
from goodfit.data.source import UnusableColumn, find_column
from goodfit.data.threads import JobResult, in_order, thread_count
from goodfit.errors import GoodfitError, Note
from goodfit.reducers.block import Labels

# The leading rows, which decide each column's type, are the same however the table is cut.
LEADING_CELLS, FEWEST_LEADING, MOST_LEADING = 4_000, 50, 1_000
_PARSING_THREADS = 4  # Polars spreads each chunk over the cores; more would only take memory


class ParsedPiece(NamedTuple):
    """A piece of the `file`th file. `place_of` takes a row's index within the piece."""

    file: int
    size: int
    columns: dict[str, ConvertedColumn]
    notes: NotesByTopic
    may_hold_total: bool
    place_of: Callable[[int], str]
    share: float
    separator: str


class FileSet:
    """Each file has its own titles, separator and encoding.

    With `names_files`, messages say which file they are about.
    """

    def __init__(
        self,
        contents: Sequence[FileContent],
        open_table: Callable[[FileContent, ReaderOptions], CellTable],
        options: ReaderOptions,
        names_files: bool,
    ) -> None:
        self.contents, self.options = contents, options
        self._open_table, self._names_files = open_table, names_files
        self.first = self._open(contents[0])
        tables = self._tables() if self.first.omits_missing else [self.first]
        stored = dict.fromkeys(name for table in tables for name in table.positions)
        self._folders = [partition_values(content.name) for content in contents]
        keys = dict.fromkeys(key for each in self._folders for key in each if key not in stored)
        self.names = tuple(stored | keys)
        # A key with one value is as likely a folder's name as a partition.
        constant = (key for key in keys if len({each.get(key) for each in self._folders}) == 1)
        self.index_columns = self.first.index_columns.union(constant)

    @property
    def notes(self) -> NotesByTopic:
        """Those that are known before any row is read."""
        return self._name_file_in_notes(self.first.notes, self.contents[0])

    @cached_property
    def refusals(self) -> dict[str, str]:
        """Why each of some columns cannot be used: a fault in the first file, or unlike units."""
        refusals = dict(self.first.refusals)
        files = zip(self.contents, self._tables(), strict=True) if self.first.units else ()
        for content, table in files:
            for name, unit in self.first.units.items():
                if (other := table.units.get(_own_name(name, table) or "", unit)) != unit:
                    refusals.setdefault(
                        name,
                        f"Column '{name}' is in {quote_cell(unit)} in the first file, but in "
                        f"{quote_cell(other)} in '{content.name}'. Convert them to one unit.",
                    )
        return refusals

    def pieces(
        self, wanted: ColumnReadings, read_ahead: bool = True
    ) -> Generator[tuple[int, ParsedPiece], None, None]:
        """Each piece, with the number of rows before it."""
        start, jobs = 0, self._jobs(wanted)
        # One more than there are cores, because the caller also reads the file and folds.
        threads = min(thread_count() + 1, _PARSING_THREADS)
        for parsed in in_order(jobs, threads) if read_ahead else (job() for job in jobs):
            yield start, parsed
            start += parsed.size

    def locate(self, row: int) -> str:
        # Parsing again is cheaper than remembering every row's line for an error that seldom comes.
        with closing(self.pieces({})) as pieces:
            for start, parsed in pieces:
                if start < row <= start + parsed.size:
                    return parsed.place_of(row - start - 1)
        return ""

    @property
    def leading_size(self) -> int:
        return max(FEWEST_LEADING, min(LEADING_CELLS // max(len(self.names), 1), MOST_LEADING))

    def leading_cells(self, name: str) -> list[str]:
        """The column's cells in the leading rows."""
        cells = []
        for (table, rows), folders in zip(self._leading_rows, self._folders, strict=False):
            if (own := _own_name(name, table)) is None:
                cells += [folders.get(name) or ""] * len(rows)
            else:
                cells += [row[table.positions[own]] for row in rows]
        return cells

    def first_filled_cells(self, name: str) -> list[str]:
        """The leading cells; or if all are missing, as many from the first one that is not."""
        _check_usable(name, self.refusals)
        cells, missing = self.leading_cells(name), self.options.missing
        if len(cells) < self.leading_size or any(is_filled(cell, missing) for cell in cells):
            return cells
        later: list[str] = []
        with closing(self.pieces({name: WRITTEN})) as pieces:
            for _, parsed in pieces:
                labels = parsed.columns[name].values
                assert isinstance(labels, Labels)
                filled = np.array([is_filled(cell, missing) for cell in labels.levels], dtype=bool)
                if later or filled.any():
                    first = 0 if later else int(filled[labels.codes].argmax())
                    codes = labels.codes[first : first + self.leading_size - len(later)]
                    later += [labels.levels[code] for code in codes.tolist()]
                if len(later) == self.leading_size:
                    break
        return later or cells

    @cached_property
    def _leading_rows(self) -> list[tuple[CellTable, list[list[str]]]]:
        parts, lacking = [], self.leading_size
        for content, table in zip(self.contents, self._tables(), strict=True):
            with closing(table.rows()) as rows:
                taken: list[Row] = self._name_file_in_errors(
                    content, partial(list, islice(rows, lacking))
                )
            parts.append((table, [row.cells for row in taken]))
            if not (lacking := lacking - len(taken)):
                break
        return parts

    def _tables(self) -> Iterator[CellTable]:
        yield self.first
        yield from map(self._open, self.contents[1:])

    def _open(self, content: FileContent) -> CellTable:
        return self._name_file_in_errors(content, partial(self._open_table, content, self.options))

    def _name_file_in_errors(
        self, content: FileContent, call: Callable[[], JobResult]
    ) -> JobResult:
        try:
            return call()
        except GoodfitError as error:
            if not self._names_files or isinstance(error, UnreadableFile):
                raise
            raise GoodfitError(f"In '{content.name}': ", error.note, kind=error.note.kind) from None

    def _name_file_in_notes(self, notes: NotesByTopic, content: FileContent) -> NotesByTopic:
        """Notes are saved with a model, so they name no folder."""
        prefix = f"{os.path.basename(content.name)}: " if self._names_files else ""
        return {key: text if key[0] else Note(prefix, text) for key, text in notes.items()}

    def _jobs(self, wanted: ColumnReadings) -> Iterator[Callable[[], ParsedPiece]]:
        total, done = sum(content.size for content in self.contents) or 1, 0
        for index, (content, table) in enumerate(zip(self.contents, self._tables(), strict=True)):
            own = {name: _own_name(name, table) for name in wanted}
            for name in wanted:
                _check_usable(own[name], table.refusals)
                if (
                    own[name] is None
                    and not table.omits_missing
                    and name not in self._folders[index]
                ):
                    raise GoodfitError(
                        f"'{content.name}' has no column '{name}', unlike the first file. "
                        "Give a pattern that matches only files with the same columns."
                    )
            present = {
                own_name: wanted[name] for name, own_name in own.items() if own_name is not None
            }
            for load, share in table.pieces(present):
                share = (done + share * content.size) / total
                yield partial(self._parse, index, table, load, wanted, own, share)
            done += content.size

    def _parse(
        self,
        file: int,
        table: CellTable,
        load: Callable[[], Piece],
        wanted: ColumnReadings,
        own: dict[str, str | None],
        share: float,
    ) -> ParsedPiece:
        content = self.contents[file]
        piece = self._name_file_in_errors(content, load)
        notes, columns = self._name_file_in_notes(table.notes | piece.notes, content), {}
        for name, reading in wanted.items():
            converter = converter_for(name, reading)
            if (own_name := own[name]) is None:
                constant = (self._folders[file].get(name) or "",)
                cells = ColumnCells(None, Labels(np.zeros(piece.size, np.int32), constant))
            else:
                cells = piece.columns[own_name]._replace(quotes_text=table.quotes_text)
            columns[name] = converter.convert(cells)
            notes |= {(name, topic): text for topic, text in converter.notes.items()}
        word, line_of = table.line_word, piece.line_of
        where = f" of '{content.name}'" if self._names_files else ""
        return ParsedPiece(
            file,
            piece.size,
            columns,
            notes,
            piece.may_hold_total,
            lambda index: f"{word} {line_of(index)}{where}",
            share,
            table.separator,
        )


def _check_usable(name: str | None, refusals: Mapping[str, str]) -> None:
    if name is not None and name in refusals:
        raise UnusableColumn(refusals[name])


def _own_name(name: str, table: CellTable) -> str | None:
    """What this file calls a column that the first file calls `name`."""
    return name if name in table.positions else find_column(name, tuple(table.positions))
