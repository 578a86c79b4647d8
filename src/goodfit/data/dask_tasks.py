"""What runs on a Dask worker: one partition as a source, and the tasks that fold or map it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.frames import open_frame
from goodfit.data.source import ColumnType, Source
from goodfit.data.threads import JobResult, tuned
from goodfit.errors import GoodfitError, RowError
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.fold import Pass, State


class FilePartition:
    """A file for a worker to open. Dask would take a dataclass apart, but not this.

    `open_at` takes the number of rows before the file.
    """

    def __init__(self, path: str, open_at: Callable[[int], Source]) -> None:
        self.path, self.open_at = path, open_at


class Partition(Source):
    """Rows numbered as in the whole table, in which `start` rows come before them."""

    def __init__(self, data: Any, start: int, types: Mapping[str, ColumnType]) -> None:
        self.inner = data.open_at(start) if isinstance(data, FilePartition) else open_frame(data)
        self.names, self._start, self._types = tuple(types), start, types
        self._label = f"'{data.path}'" if isinstance(data, FilePartition) else "A partition"
        self._own = {name: self._own_name(name) for name in types}

    def column_type(self, name: str) -> ColumnType:
        return self._types[name]

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        try:
            for load in self.inner.loaders([self._own[name] for name in columns], rows):
                yield partial(self._load_shifted, load, columns)
        except RowError as error:
            raise self._renumber(error) from None

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        own = [self._own[name] for name in columns]
        return self._load_shifted(partial(self.inner.sample, own, rows), columns)

    def locate(self, row: int) -> str:
        return self.inner.locate(row - self._start)

    def _own_name(self, name: str) -> str:
        if (own := self.inner.find(name)) is None:
            raise GoodfitError(f"{self._label} has no column '{name}', unlike the first.")
        return own

    def _renumber(self, error: RowError) -> RowError:
        return RowError(error.problem, self._start + error.row, error.remedy, error.place)

    def _load_shifted(self, load: Callable[[], Block], columns: Sequence[str]) -> Block:
        try:
            block = load()
        except RowError as error:
            raise self._renumber(error) from None
        start = self._start + block.start
        values = {
            name: self._conform(name, block.columns[self._own[name]], start) for name in columns
        }
        totals = tuple(self._start + row for row in block.totals)
        return Block(values, block.size, start, block.stride, totals)

    def _conform(self, name: str, values: Values, start: int) -> Values:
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


class TaskResult(NamedTuple):
    """An error travels as a value, so that the first in row order is the one reported."""

    value: Any = None
    error: GoodfitError | None = None


class Task:
    """`action` on one partition. Dask would take a dataclass or a tuple apart, but not this."""

    def __init__(
        self, action: Callable[[Partition], object], types: Mapping[str, ColumnType]
    ) -> None:
        self._action, self._types = action, types

    def __call__(self, data: Any, start: int) -> TaskResult:
        try:
            with tuned(threads=1):  # the worker already runs a task on each of its threads
                partition = Partition(data, start, self._types)
                return TaskResult(self._action(partition))
        except GoodfitError as error:
            return TaskResult(error=error)


class Merge:
    def __init__(self, pass_: Pass[Any]) -> None:
        self._pass = pass_

    def __call__(self, first: TaskResult, *others: TaskResult) -> TaskResult:
        for other in others:
            if first.error or other.error:
                return first if first.error else other
            first = TaskResult(self._pass.merge(first.value, other.value))
        return first


def count_rows(partition: Partition) -> int:
    """No column is read, so that no cell is refused before its row has a number."""
    return sum(partition.inner.sparing(_no_rows, ()).map(_size, []))


def fold_rows(pass_: Pass[State], partition: Partition) -> State:
    return partition.fold(pass_, partition.names)


def map_rows(work: Callable[[Block], JobResult], partition: Partition) -> list[JobResult]:
    return list(partition.map(work, partition.names))


def sample_rows(rows: int, partition: Partition) -> Block:
    return partition.sample(partition.names, rows)


def written_rows(columns: Sequence[str], partition: Partition) -> list[Any]:
    return list(partition.inner.written([partition.inner.require(name) for name in columns]))


def _no_rows(block: Block) -> Flags:
    return np.zeros(block.size, dtype=bool)


def _size(block: Block) -> int:
    return block.size
