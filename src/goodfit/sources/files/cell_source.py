"""The source for tables whose cells are text: one file, or several read one after another."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from goodfit.errors import GoodfitError, RowError, listed
from goodfit.passes.block import Block, Labels, Values
from goodfit.passes.contract import Pass, State
from goodfit.sources.files.content import Content
from goodfit.sources.files.converting import Converter
from goodfit.sources.files.numbers import number_in
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.files.readings import QUOTED_COMMA, UNPROVEN, Reading, cleaned, reading_of
from goodfit.sources.files.table import Notes, Piece, Table, Wanted
from goodfit.sources.files.totals import LAST_LINE, topic_of, total_notes
from goodfit.sources.progress import reporting
from goodfit.sources.source import ColumnType, Excluded, find_column
from goodfit.sources.streamed import Stream, StreamedSource
from goodfit.sources.threads import in_order, thread_count

if TYPE_CHECKING:
    import polars as pl

Result = TypeVar("Result")

_WRITTEN = Reading("written")
_PARSING_THREADS = 4  # Polars spreads each chunk over the cores; more would only take memory
_CELLS_FOR_DECIMAL = 20_000


class _Parsed(NamedTuple):
    """A piece with its values. A column with a bad value has a fault instead."""

    size: int
    values: dict[str, Values]
    notes: Notes
    faults: dict[str, RowError]
    place_of: Callable[[int], str]
    share: float


class CellSource(StreamedSource):
    """The first file names the columns. Each file has its own titles, separator and encoding."""

    def __init__(
        self,
        contents: Sequence[Content],
        open_table: Callable[[Content, ReaderOptions], Table],
        options: ReaderOptions,
        names_files: bool,
    ) -> None:
        self._contents, self._open_table, self._options = contents, open_table, options
        self._names_files = names_files
        self._first = self._table(contents[0])
        self.names = tuple(self._first.positions)
        self.is_small = all(content.is_small for content in contents)
        self._notes: Notes = {} if names_files else dict(self._first.notes)
        self.readings = {self.require(name): Reading("text") for name in options.as_text}

    def column_type(self, name: str) -> ColumnType:
        form = self.reading(name).form
        return ColumnType("number" if form == "clock" else "text" if form == "written" else form)

    def reading(self, name: str) -> Reading:
        """Decided from the head, or from as much more as it takes."""
        if name not in self.readings:
            reading = self._reading_of(self._first.column(self._first.head, name))
            if not reading.settled and not self._is_one_piece:
                reading = self._read_on(name, reading)
            self.readings[name] = reading
        return self.readings[name]

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        """One sentence for all the columns of which the same is true."""
        said: dict[str, list[str]] = {}
        settled = set(map(topic_of, () if excluded is None else excluded))
        for (name, topic), sentence in list(self._notes.items()):
            if topic in settled:
                continue
            if name is None:
                said[sentence] = []
            elif name in columns:
                said.setdefault(sentence, []).append(name)
        return tuple(
            f"In {listed(names)}, {what}" if names else what for what, names in said.items()
        )

    def stream(self, columns: Sequence[str], read_ahead: bool = True) -> Stream:
        wanted = {name: self.reading(name) for name in columns}
        with closing(self._parsed(wanted, read_ahead)) as pieces:
            for start, parsed in pieces:
                if faults := self._accept(parsed, start):
                    raise min(faults.values(), key=lambda fault: fault.row)
                if parsed.size:
                    yield Block(parsed.values, parsed.size, start), parsed.share

    def first_rows(self, columns: Sequence[str], rows: int) -> Block:
        parts = []
        with closing(self.stream(columns, read_ahead=False)) as blocks:
            for block, _ in islice(blocks, 2):
                parts.append(block.part(0, rows - block.start))
                if block.start + block.size >= rows:
                    break
        return self.joined(parts, columns)

    def fold_readable(
        self, pass_: Pass[State], columns: Sequence[str]
    ) -> tuple[State, dict[str, RowError]]:
        """A fold whose blocks lack the columns with a bad value, and each such column's first."""
        state = pass_.empty()
        faults: dict[str, RowError] = {}
        with reporting() as report:
            for start, parsed in self._parsed({name: self.reading(name) for name in columns}):
                new = {name: fault for name, fault in parsed.faults.items() if name not in faults}
                faults |= self._accept(parsed._replace(faults=new), start)
                state = pass_.merge(state, pass_.step(Block(parsed.values, parsed.size, start)))
                report(start + parsed.size, parsed.share)
        return state, faults

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        from goodfit.sources.series import frame_of

        for start, parsed in self._parsed(dict.fromkeys(columns, _WRITTEN)):
            yield frame_of(Block(parsed.values, parsed.size, start))

    def locate(self, row: int) -> str:
        # Parsing again is cheaper than remembering every row's line for an error that seldom comes.
        with closing(self._parsed({})) as pieces:
            for start, parsed in pieces:
                if start < row <= start + parsed.size:
                    return parsed.place_of(row - start - 1)
        return ""

    @property
    def _is_one_piece(self) -> bool:
        return self._first.is_whole and len(self._contents) == 1

    def _accept(self, parsed: _Parsed, start: int) -> dict[str, RowError]:
        """Takes the piece's notes, and gives its faults their place in the whole table."""
        for key, sentence in parsed.notes.items():
            if key == LAST_LINE:
                key = None, topic_of(start + parsed.size)
            self._notes.setdefault(key, sentence)
        if self._is_one_piece and not self._names_files:
            numbers = {n: v for n, v in parsed.values.items() if self.readings[n].form == "number"}
            self._notes |= total_notes(self._first.head, numbers)
        return {
            name: RowError(f.problem, start + f.row, f.remedy, parsed.place_of(f.row - 1))
            for name, f in parsed.faults.items()
        }

    def _reading_of(self, cells: Labels) -> Reading:
        return reading_of(cells.counts(), self._options, lambda: self._usual_decimal)

    def _read_on(self, name: str, reading: Reading) -> Reading:
        with closing(self._parsed({name: _WRITTEN})) as pieces:
            for _, parsed in pieces:
                cells = parsed.values[name]
                assert isinstance(cells, Labels)
                later = self._reading_of(cells)
                if reading.is_empty and not later.is_empty:
                    reading = later
                elif later.decimal or later.order:
                    reading = replace(
                        reading, decimal=later.decimal, order=later.order, settled=True
                    )
                if reading.settled:
                    break
        return reading

    @cached_property
    def _usual_decimal(self) -> str | None:
        """The decimal mark that the head's cells prove, if they prove only one."""
        table = self._first
        rows = table.head[: max(1, _CELLS_FOR_DECIMAL // max(1, len(self.names)))]
        cells = {cell for row in rows for cell in row.cells if "." in cell or "," in cell}
        marks = {number.proves for cell in cells if (number := number_in(cleaned(cell)))} - {None}
        if marks == {","} and table.separator in (",", ""):
            return QUOTED_COMMA
        if not marks and table.separator == ";":
            return UNPROVEN
        return marks.pop() if len(marks) == 1 else None

    def _table(self, content: Content) -> Table:
        return self._naming(content, partial(self._open_table, content, self._options))

    def _naming(self, content: Content, call: Callable[[], Result]) -> Result:
        """Among several files, an error must say which one it is about."""
        try:
            return call()
        except GoodfitError as error:
            if not self._names_files or f"'{content.name}'" in str(error):
                raise
            raise GoodfitError(f"In '{content.name}': {error}") from None

    def _parsed(
        self, wanted: Wanted, read_ahead: bool = True
    ) -> Generator[tuple[int, _Parsed], None, None]:
        """Each piece, with the number of rows before it."""
        start, jobs = 0, self._jobs(wanted)
        # One more than there are cores, because the caller also reads the file and folds.
        threads = min(thread_count() + 1, _PARSING_THREADS)
        for parsed in in_order(jobs, threads) if read_ahead else (job() for job in jobs):
            yield start, parsed
            start += parsed.size

    def _jobs(self, wanted: Wanted) -> Iterator[Callable[[], _Parsed]]:
        total, done = sum(content.size for content in self._contents) or 1, 0
        for index, content in enumerate(self._contents):
            table = self._table(content) if index else self._first
            own = {name: _own_name(name, table, content) for name in wanted}
            for load, share in table.pieces({own[name]: how for name, how in wanted.items()}):
                share = (done + share * content.size) / total
                yield partial(self._parse, content, table, load, wanted, own, share)
            done += content.size

    def _parse(
        self,
        content: Content,
        table: Table,
        load: Callable[[], Piece],
        wanted: Wanted,
        own: dict[str, str],
        share: float,
    ) -> _Parsed:
        piece = self._naming(content, load)
        where = f" of '{content.name}'" if self._names_files else ""
        notes: Notes = {
            key: f"{content.name}: {sentence}" if where else sentence
            for key, sentence in (table.notes | piece.notes).items()
        }
        values, faults = {}, {}
        for name, reading in wanted.items():
            try:
                converter = Converter(name, reading, self._options, notes)
                values[name] = converter.values(piece.columns[own[name]])
            except RowError as fault:
                faults[name] = fault
        word, line_of = table.line_word, piece.line_of
        return _Parsed(
            piece.size, values, notes, faults, lambda i: f"{word} {line_of(i)}{where}", share
        )


def _own_name(name: str, table: Table, content: Content) -> str:
    """What this file calls a column that the first file calls `name`."""
    own = name if name in table.positions else find_column(name, tuple(table.positions))
    if own is None:
        raise GoodfitError(
            f"'{content.name}' has no column '{name}', unlike the first file. "
            "Give a pattern that matches only files with the same columns."
        )
    return own
