"""What runs on a Dask worker: one partition as a source, and the tasks that fold or map it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, RowError
from goodfit.passes.block import Block, Labels, Values
from goodfit.passes.contract import Pass
from goodfit.sources.files.cell_source import CellSource
from goodfit.sources.files.content import Content
from goodfit.sources.files.formats import source_of
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.files.readings import Reading
from goodfit.sources.opening import open_source
from goodfit.sources.source import ColumnType, Excluded, Source
from goodfit.sources.threads import tuned

_MOST_NOTES = 20


class FilePartition:
    """A file for a worker to open. The `readings` are the client's, so all workers agree."""

    def __init__(self, path: str, options: ReaderOptions, readings: Mapping[str, Reading]) -> None:
        self.path, self._options, self._readings = path, options, readings

    def open(self) -> Source:
        content = Content.of_path(self.path, hold=False)
        source = source_of([content], self._options, names_files=True)
        if isinstance(source, CellSource):
            for name, reading in self._readings.items():
                source.readings[source.find(name) or name] = reading
        return source


class Partition(Source):
    """Rows numbered as in the whole table, in which `start` rows come before them."""

    def __init__(self, data: Any, start: int, types: Mapping[str, ColumnType]) -> None:
        self.inner = data.open() if isinstance(data, FilePartition) else open_source(data)
        self.names, self._start, self._types = tuple(types), start, types
        self._label = f"'{data.path}'" if isinstance(data, FilePartition) else "A partition"
        self._own = {name: self._own_name(name) for name in types}

    def column_type(self, name: str) -> ColumnType:
        return self._types[name]

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        try:
            for load in self.inner.loaders([self._own[name] for name in columns], rows):
                yield partial(self._shifted, load, columns)
        except RowError as error:
            raise self._renumbered(error) from None

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        own = [self._own[name] for name in columns]
        return self._shifted(partial(self.inner.sample, own, rows), columns)

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        return self.inner.notes([self._own[name] for name in columns])

    def locate(self, row: int) -> str:
        return self.inner.locate(row - self._start)

    def _own_name(self, name: str) -> str:
        if (own := self.inner.find(name)) is None:
            raise GoodfitError(f"{self._label} has no column '{name}', unlike the first.")
        return own

    def _renumbered(self, error: RowError) -> RowError:
        return RowError(error.problem, self._start + error.row, error.remedy, error.place)

    def _shifted(self, load: Callable[[], Block], columns: Sequence[str]) -> Block:
        try:
            block = load()
        except RowError as error:
            raise self._renumbered(error) from None
        start = self._start + block.start
        values = {
            name: self._typed(name, block.columns[self._own[name]], start) for name in columns
        }
        return Block(values, block.size, start, block.stride)

    def _typed(self, name: str, values: Values, start: int) -> Values:
        """A partition in which a column is all missing cannot tell its type."""
        is_text = self._types[name].kind == "text"
        if isinstance(values, Labels) == is_text:
            return values
        present = values.codes >= 0 if isinstance(values, Labels) else ~np.isnan(values)
        if present.any():
            problem = f"Column '{name}' mixes numbers with text"
            raise RowError(problem, start + int(present.argmax()) + 1, "Give it one type.")
        size = len(values)
        return Labels(np.full(size, -1, np.int32), ()) if is_text else np.full(size, np.nan)


class Outcome(NamedTuple):
    """An error travels as a value, so that the first in row order is the one reported."""

    value: Any = None
    notes: tuple[str, ...] = ()
    error: GoodfitError | None = None


class Task:
    """`action` on one partition. Dask would take a dataclass or a tuple apart, but not this."""

    def __init__(self, action: Callable[[Partition], Any], types: Mapping[str, ColumnType]) -> None:
        self._action, self._types = action, types

    def __call__(self, data: Any, start: int) -> Outcome:
        try:
            with tuned(threads=1):  # the worker already runs a task on each of its threads
                partition = Partition(data, start, self._types)
                return Outcome(self._action(partition), partition.notes(partition.names))
        except GoodfitError as error:
            return Outcome(error=error)


class Merge:
    def __init__(self, pass_: Pass[Any]) -> None:
        self._pass = pass_

    def __call__(self, first: Outcome, *others: Outcome) -> Outcome:
        for other in others:
            if first.error or other.error:
                return first if first.error else other
            notes = tuple(dict.fromkeys(first.notes + other.notes))[:_MOST_NOTES]
            first = Outcome(self._pass.merge(first.value, other.value), notes)
        return first


def count_rows(partition: Partition) -> int:
    return sum(partition.map(_size, []))


def fold_rows(pass_: Pass[Any], partition: Partition) -> Any:
    return partition.fold(pass_, partition.names)


def map_rows(work: Callable[[Block], Any], partition: Partition) -> list[Any]:
    return list(partition.map(work, partition.names))


def sample_rows(rows: int, partition: Partition) -> Block:
    return partition.sample(partition.names, rows)


def written_rows(columns: Sequence[str], partition: Partition) -> list[Any]:
    return list(partition.inner.written([partition.inner.require(name) for name in columns]))


def _size(block: Block) -> int:
    return block.size
