"""A source seen through an edit of its blocks, made wherever the blocks are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np

from goodfit.data.number_labels import Spellings
from goodfit.data.source import ColumnType, Source
from goodfit.data.threads import JobResult
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.fold import Adapted, Item, Pass, State
from goodfit.reducers.long_integers import widen

Edit = Callable[[Block], Block]


class EditedSource(Source):
    """`edit` is picklable, and is given the columns in `needs` as well as those asked for."""

    def __init__(self, inner: Source, edit: Edit, needs: Sequence[str] = ()) -> None:
        self.names = inner.names
        self.input_files, self.index_columns = inner.input_files, inner.index_columns
        self._inner, self._edit, self._needs = inner, edit, needs

    def column_type(self, name: str) -> ColumnType:
        return self._inner.column_type(name)

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        for load in self._inner.loaders(self._reads(columns), rows):
            yield partial(_compose, self._edit, call, load)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        return self._edit(self._inner.sample(self._reads(columns), rows))

    def map(
        self, work: Callable[[Block], JobResult], columns: Sequence[str]
    ) -> Iterator[JobResult]:
        return self._inner.map(partial(_compose, work, self._edit), self._reads(columns))

    def fold(self, pass_: Pass[State], columns: Sequence[str]) -> State:
        return self._inner.fold(Adapted(self._edit, pass_), self._reads(columns))

    def check_labels(self, name: str) -> Spellings | None:
        return self._inner.check_labels(name)

    def locate(self, row: int) -> str:
        return self._inner.locate(row)

    def _reads(self, columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*columns, *self._needs)))


def only_rows(
    source: Source,
    wanted: Callable[[Block], Flags],
    needs: Sequence[str] = (),
    hidden: Sequence[str] | None = None,
) -> Source:
    """Every other row has no values, so that a fit skips it and the rows keep their numbers.

    With `hidden`, it lacks only those columns.
    """
    return EditedSource(source, partial(_blank_others, wanted, hidden), needs)


def without_infinities(block: Block) -> Block:
    columns = {
        name: values if isinstance(values, Labels) else _blank(values, ~np.isinf(values))
        for name, values in block.columns.items()
    }
    return replace(block, columns=columns)


def blank_rows(block: Block, rows: Flags) -> Block:
    return _blank_others(lambda _: ~rows, None, block)


def _blank_others(
    wanted: Callable[[Block], Flags], hidden: Sequence[str] | None, block: Block
) -> Block:
    kept = wanted(block)
    blanked = {n: _blank(v, kept) for n, v in block.columns.items() if not hidden or n in hidden}
    return replace(block, columns={**block.columns, **blanked})


def _blank(values: Values, kept: Flags) -> Values:
    if isinstance(values, Labels):
        return values.only(kept)
    if kept.all():
        return values
    return np.where(kept, values if values.dtype.kind == "f" else widen(values), np.nan)


def _compose(
    second: Callable[[Block], JobResult], first: Callable[[Item], Block], item: Item
) -> JobResult:
    return second(first(item))
