"""The source for tables whose cells are text: one file, or several read one after another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from functools import partial, reduce
from itertools import chain, islice
from typing import TYPE_CHECKING, cast

import numpy as np

from goodfit.data.files.content import identities
from goodfit.data.files.file_set import FileSet, ParsedPiece
from goodfit.data.files.interpretation import Interpretation, ScanFindings, gather_findings
from goodfit.data.number_labels import (
    Spellings,
    cells_among,
    distinct_cells,
    look_like_labels,
    spellings_of,
)
from goodfit.data.progress import reporting
from goodfit.data.readings import WRITTEN, Reading
from goodfit.data.source import ColumnType, Excluded, Kind
from goodfit.data.streamed import Stream, StreamedSource
from goodfit.data.threads import JobResult
from goodfit.errors import GoodfitError, Note, RowError, listed
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block, Labels
from goodfit.reducers.fold import Pass, State

if TYPE_CHECKING:
    import polars as pl

Faults = dict[str, RowError]  # each column's first bad cell


class _Misread(Exception):
    """A scan's own evidence overturned the reading that it used."""


class CellSource(StreamedSource):
    def __init__(self, files: FileSet, interpretation: Interpretation | None = None) -> None:
        self.files, self.names = files, files.names
        self.interpretation = interpretation or Interpretation(
            files, partial(gather_findings, files)
        )
        self.is_small = all(content.is_small for content in files.contents)
        self.input_files = identities(files.contents)
        self.index_columns = files.index_columns
        self._left_out: Callable[[Block], Flags] | None = None
        self._needs: Sequence[str] = ()
        self._spellings: dict[str, Spellings] = {}
        self._sound_tests: set[tuple[str | float, ...]] = set()
        self._original, self._has_spared = self, False

    def column_type(self, name: str) -> ColumnType:
        reading = self.interpretation.readings([name])[name]
        form = reading.form
        kind: Kind = "number" if form == "clock" else "text" if form == "written" else form
        return ColumnType(kind, is_aware=reading.needs_offset)

    def sparing(self, left_out: Callable[[Block], Flags], needs: Sequence[str]) -> CellSource:
        view = copy(self)
        view._left_out, view._needs = left_out, needs
        return view

    def readings(self, columns: Sequence[str]) -> dict[str, Reading]:
        return self.interpretation.readings(columns)

    def check_labels(self, name: str) -> Spellings | None:
        if name not in self._spellings and self._may_be_labels(name):
            cells = distinct_cells(part for _, part in self._written_parts(name))
            self._spellings[name] = spellings_of(name, self._with_decimal_point(name, cells))
        return self._spellings.get(name)

    def check_equal(self, name: str, numbers: Sequence[float]) -> None:
        """A test such as year == 2020 is worth no scan unless the leading rows raise a doubt."""
        is_whole = all(number % 1 == 0 for number in numbers)
        if (name, *numbers) in self._sound_tests or name in self._spellings:
            return
        if self._may_be_labels(name) and (not is_whole or self.looks_like_labels(name)):
            parts = (cells_among(part, numbers) for _, part in self._written_parts(name))
            spellings_of(name, self._with_decimal_point(name, chain.from_iterable(parts)))
        self._sound_tests.add((name, *numbers))

    def written_at(self, name: str, rows: Sequence[int]) -> dict[int, str]:
        found: dict[int, str] = {}
        for start, cells in self._written_parts(name) if self._may_be_labels(name) else ():
            own = [row for row in rows if start < row <= start + len(cells)]
            texts = cells[np.array(own, np.intp) - start - 1].present()
            found |= zip(own, map(str.strip, texts), strict=True)
        return found

    def looks_like_labels(self, name: str) -> bool:
        """By its leading rows, whether a column of numbers has cells such as 007."""
        cells = self._with_decimal_point(name, self.files.leading_cells(name))
        return self._may_be_labels(name) and look_like_labels(cells)

    def _may_be_labels(self, name: str) -> bool:
        is_number = self.readings([name])[name].form == "number"
        return is_number and name not in self.interpretation.as_number

    def _written_parts(self, name: str) -> Iterator[tuple[int, Labels]]:
        for start, parsed in self.files.pieces({name: WRITTEN}):
            yield start, cast(Labels, parsed.columns[name].values)

    def _with_decimal_point(self, name: str, cells: Iterable[str]) -> set[str]:
        """Without the cells whose point separates thousands."""
        has_comma = self.readings([name])[name].decimal == ","
        return {cell for cell in cells if "." not in cell} if has_comma else set(cells)

    def read_as(self, earlier: Mapping[str, Reading]) -> CellSource:
        if earlier == self.interpretation.earlier:
            return self
        gather = partial(gather_findings, self.files)
        return CellSource(self.files, Interpretation(self.files, gather, earlier))

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        """One sentence for all the columns of which the same is true."""
        subjects: dict[tuple[str, str], list[str]] = {}
        for (name, topic), sentence in self.interpretation.notes.items():
            key = sentence, topic.partition(" ")[0]
            if name is None:
                subjects[key] = []
            elif name in columns:
                subjects.setdefault(key, []).append(name)
        totals = self.interpretation.totals
        return (
            *(
                Note(f"In {listed(names)}, " if names else "", sentence, kind=kind)
                for (sentence, kind), names in subjects.items()
            ),
            *(() if totals is None else totals.notes(() if excluded is None else excluded)),
        )

    def fold(self, pass_: Pass[State], columns: Sequence[str]) -> State:
        """Most tables are read as their leading rows suggest, and take one scan."""
        while not self.interpretation.is_settled(self._reads(columns)):
            try:
                return reduce(pass_.merge, super().map(pass_.step, columns), pass_.empty())
            except _Misread:
                continue
            except GoodfitError:
                # A misread value may be the cause, and a bad cell comes before any other error.
                if self.interpretation.is_settled(self._reads(columns)):
                    raise
                self._settle(columns)
        return super().fold(pass_, columns)

    def map(
        self, work: Callable[[Block], JobResult], columns: Sequence[str]
    ) -> Iterator[JobResult]:
        """Results cannot be taken back, so the reading is settled first."""
        self._settle(columns)
        yield from super().map(work, columns)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        if self.is_small:
            self._settle(columns)
        return super().sample(columns, rows)

    def stream(self, columns: Sequence[str]) -> Stream:
        faults: Faults = {}
        is_settled = self.interpretation.is_settled(self._reads(columns))
        with closing(self._scan(columns, faults)) as blocks:
            for block, share in blocks:
                if not faults:
                    yield block, share
                elif is_settled:  # otherwise later cells may yet show that the cell is good
                    break
        if faults:
            raise min(faults.values(), key=lambda fault: fault.row)

    def first_rows(self, columns: Sequence[str], rows: int) -> Block:
        """A bad cell is missing here, and is reported by the scan that follows."""
        parts = []
        with closing(self.files.pieces(self.readings(columns), read_ahead=False)) as pieces:
            for start, parsed in islice(pieces, 2):
                parts.append(self._block(parsed, start).part(0, rows - start))
                if start + parsed.size >= rows:
                    break
        return self.join_sample(parts, columns)

    def fold_readable(self, pass_: Pass[State], columns: Sequence[str]) -> tuple[State, Faults]:
        """A fold in which a bad cell is missing, and each column's first bad cell."""
        while True:
            state = pass_.empty()
            faults: Faults = {}
            with suppress(_Misread), reporting() as report:
                for block, share in self._scan(columns, faults):
                    state = pass_.merge(state, pass_.step(block))
                    report(block.start + block.size, share)
                return state, faults

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        from goodfit.data.to_polars import frame_of

        for start, parsed in self.files.pieces(dict.fromkeys(columns, WRITTEN)):
            yield frame_of(self._block(parsed, start))

    def locate(self, row: int) -> str:
        return self.files.locate(row)

    def _reads(self, columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*columns, *self._needs)))

    def _settle(self, columns: Sequence[str]) -> None:
        """The scan that confirms the reading also leaves a copy of the columns."""
        while not self.interpretation.is_settled(self._reads(columns)):
            self._scanned = True
            with suppress(_Misread), reporting() as report:
                for block, share in self._stream_and_copy(columns):
                    report(block.start + block.size, share)

    def _stream_and_copy(self, columns: Sequence[str]) -> Stream:
        yield from super()._stream_and_copy(columns)
        if not self._has_spared:  # then the copy serves every other choice of rows too
            self._original._copy, self._original._scanned = self._copy, True

    def _scan(self, columns: Sequence[str], faults: Faults) -> Stream:
        """Every row, with bad cells put in `faults`. It ends in _Misread if it must be redone."""
        used, totals = self.readings(self._reads(columns)), self.interpretation.total_rows
        is_settled, findings = self.interpretation.is_settled(used), ScanFindings()
        with closing(self.files.pieces(used)) as pieces:
            for start, parsed in pieces:
                block = self._block(parsed, start)
                if not is_settled:
                    findings = findings.merge(ScanFindings.of(parsed))
                self._find_faults(parsed, block, faults)
                if parsed.size:
                    yield block, parsed.share
        if is_settled:
            if (
                used != self.interpretation.readings(used)
                or totals != self.interpretation.total_rows
            ):
                raise _Misread  # another thread settled it as this scan began
        elif not self.interpretation.confirms(used, totals, findings):
            raise _Misread

    def _block(self, parsed: ParsedPiece, start: int) -> Block:
        values = {name: column.values for name, column in parsed.columns.items()}
        return Block(values, parsed.size, start, 1, self.interpretation.total_rows)

    def _find_faults(self, parsed: ParsedPiece, block: Block, faults: Faults) -> None:
        bad = {n: c.bad for n, c in parsed.columns.items() if c.bad and n not in faults}
        if not bad:
            return
        counts = ~np.isin(block.row_numbers(), block.totals)
        if self._left_out is not None:
            counts &= ~self._left_out(block)
            self._has_spared = True
        for name, cells in bad.items():
            for index in np.flatnonzero(cells.rows & counts)[:1].tolist():
                problem, remedy = cells.describe(index)
                place = parsed.place_of(index)
                faults[name] = RowError(problem, block.start + index + 1, remedy, place)
