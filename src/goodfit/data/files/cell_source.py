"""The source for tables whose cells are text: one file, or several read one after another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from copy import copy
from functools import partial, reduce
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from goodfit.data.files.content import identities
from goodfit.data.files.file_set import FileSet, ParsedPiece
from goodfit.data.files.interpretation import Interpretation, ScanFindings, gather_findings
from goodfit.data.files.number_labels import refuse_merged_labels
from goodfit.data.progress import reporting
from goodfit.data.readings import WRITTEN, Reading
from goodfit.data.source import ColumnType, Excluded, Kind
from goodfit.data.streamed import Stream, StreamedSource
from goodfit.data.threads import JobResult
from goodfit.errors import GoodfitError, Note, RowError, listed
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block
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
        self._sound_labels: set[str] = set()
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

    def check_labels(self, name: str) -> None:
        reading = self.readings([name])[name]
        has_fractions = reading.form == "number" and reading.is_fixed
        if has_fractions and not self.files.options.decimal and name not in self._sound_labels:
            refuse_merged_labels(name, self.written([name]))
            self._sound_labels.add(name)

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
