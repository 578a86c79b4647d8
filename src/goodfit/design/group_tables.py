"""Each group as a table of its own, with only a bounded number of rows in memory at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.columns import Column
from goodfit.data.memory import MemorySource
from goodfit.data.source import Source
from goodfit.data.views import only_rows
from goodfit.design.grouping import Grouping, InGroups
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Block, Values, concatenate

HELD_CELLS = 8_000_000
_BOOKKEEPING_COLUMNS = 2  # each row's group and its number


class GroupTable(NamedTuple):
    """`numbers` gives its rows' numbers in the whole table.

    It is None for a group too large to hold, whose source is the table with other rows blank.
    """

    code: int
    source: Source
    numbers: Integers | None


@dataclass(frozen=True, eq=False)
class _CollectGroups:
    grouping: Grouping
    wanted: Flags
    columns: Sequence[str]

    def __call__(self, block: Block) -> tuple[Integers, Integers, list[Values]]:
        kept, codes = self.grouping.members(block)
        picked = np.flatnonzero(self.wanted[codes])
        rows = picked if kept is None else kept[picked]
        values = [block.columns[name][rows] for name in self.columns]
        return codes[picked], block.row_numbers()[rows], values


@dataclass(frozen=True, eq=False)
class HeldGroups:
    """Some groups' rows, in memory. Group i has `order[bounds[i] : bounds[i + 1]]` of them."""

    source: Source
    codes: Integers
    bounds: Integers
    order: Integers
    numbers: Integers
    columns: dict[str, Values]

    def table(self, index: int) -> GroupTable:
        rows = self.order[self.bounds[index] : self.bounds[index + 1]]
        table = MemorySource(self.source.names, len(rows), partial(self._column, rows))
        table.index_columns, table.origin = self.source.index_columns, self.source
        return GroupTable(int(self.codes[index]), table, self.numbers[rows])

    def _column(self, rows: Integers, name: str) -> Column:
        """A column that was not gathered has only its name and type, for errors to suggest."""
        values = self.columns[name][rows] if name in self.columns else np.full(len(rows), np.nan)
        return Column(self.source.column_type(name), values)


def groups_of(
    source: Source, grouping: Grouping, wanted: Flags, sizes: Integers, columns: Sequence[str]
) -> Iterator[GroupTable | HeldGroups]:
    """The `wanted` groups: those too large to hold, then batches that take one scan each."""
    most = HELD_CELLS // (len(columns) + _BOOKKEEPING_COLUMNS)
    for code in np.flatnonzero(wanted & (sizes > most)).tolist():
        alone = InGroups(grouping, np.arange(grouping.size) == code)
        yield GroupTable(code, only_rows(source, alone, grouping.reads), None)
    small = wanted & (sizes <= most)
    batches = np.cumsum(sizes * small) // most
    for batch in np.unique(batches[small]):
        yield _collect_in_memory(
            source, _CollectGroups(grouping, small & (batches == batch), columns)
        )


def _collect_in_memory(source: Source, gather: _CollectGroups) -> HeldGroups:
    reads = tuple(dict.fromkeys((*gather.columns, *gather.grouping.reads)))
    code_parts, number_parts, parts = zip(*source.map(gather, reads), strict=True)
    codes = np.concatenate(code_parts)
    order = np.argsort(codes, kind="stable")
    codes = codes[order]
    whole = dict(zip(gather.columns, map(concatenate, zip(*parts, strict=True)), strict=True))
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    bounds = np.append(starts, len(codes))
    return HeldGroups(source, codes[starts], bounds, order, np.concatenate(number_parts), whole)
