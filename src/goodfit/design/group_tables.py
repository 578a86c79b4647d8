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
from goodfit.design.keys import concatenate_exactly
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Block, Labels, Values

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


def groups_of(
    source: Source, grouping: Grouping, wanted: Flags, sizes: Integers, columns: Sequence[str]
) -> Iterator[GroupTable]:
    """The `wanted` groups, with one scan for each batch of them that fits in memory."""
    most = HELD_CELLS // (len(columns) + _BOOKKEEPING_COLUMNS)
    for code in np.flatnonzero(wanted & (sizes > most)).tolist():
        alone = InGroups(grouping, np.arange(grouping.size) == code)
        yield GroupTable(code, only_rows(source, alone, grouping.reads), None)
    small = wanted & (sizes <= most)
    batches = np.cumsum(sizes * small) // most
    for batch in np.unique(batches[small]):
        yield from _collect_in_memory(
            source, _CollectGroups(grouping, small & (batches == batch), columns)
        )


def _collect_in_memory(source: Source, gather: _CollectGroups) -> Iterator[GroupTable]:
    reads = tuple(dict.fromkeys((*gather.columns, *gather.grouping.reads)))
    code_parts, number_parts, parts = zip(*source.map(gather, reads), strict=True)
    codes = np.concatenate(code_parts)
    order = np.argsort(codes, kind="stable")
    codes, numbers = codes[order], np.concatenate(number_parts)[order]
    whole = dict(zip(gather.columns, map(_concatenate, zip(*parts, strict=True)), strict=True))
    del parts

    def column(rows: Integers, name: str) -> Column:
        """A column that was not gathered has only its name and type, for errors to suggest."""
        values = whole[name][rows] if name in whole else np.full(len(rows), np.nan)
        return Column(source.column_type(name), values)

    starts = np.flatnonzero(np.diff(codes, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(codes)], strict=True):
        table = MemorySource(source.names, stop - start, partial(column, order[start:stop]))
        table.index_columns = source.index_columns
        yield GroupTable(int(codes[start]), table, numbers[start:stop])


def _concatenate(parts: Sequence[Values]) -> Values:
    if numbers := [part for part in parts if not isinstance(part, Labels)]:
        return concatenate_exactly(numbers)
    levels: dict[str, int] = {}
    codes = []
    for part in parts:
        assert isinstance(part, Labels)
        lookup = [*(levels.setdefault(level, len(levels)) for level in part.levels), -1]
        codes.append(np.array(lookup, np.int32).take(part.codes))
    return Labels(np.concatenate(codes), tuple(levels))
