"""Groups of rows that share the values of some key columns. A missing key is a value too."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from goodfit.data.source import ColumnType, Source
from goodfit.design.keys import Key, KeyValues, NumberKey, key_of
from goodfit.design.row_filter import RowFilter
from goodfit.errors import GoodfitError, Option, listed
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Adapted, Together

_CELL = "cell"


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups are numbered from 0 in the order of their keys.

    `cells` lists the combinations that occur, where there are several keys. `chosen` holds
    `where` and `exclude`: a row that they leave out is in no group.
    """

    keys: tuple[Key, ...]
    chosen: RowFilter
    cells: NumberKey | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(key.name for key in self.keys)

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.names, *self.chosen.reads)))

    @property
    def size(self) -> int:
        return self.keys[0].size if self.cells is None else self.cells.size

    def codes(self, block: Block, kept: Integers | None) -> Integers:
        """The group of each of the `kept` rows, which must all be chosen ones."""
        columns = (block.columns[name] for name in self.names)
        parts = [
            key.codes(column if kept is None else column[kept])
            for key, column in zip(self.keys, columns, strict=True)
        ]
        if len(parts) == 1:
            return parts[0]
        cells: Integers = np.ravel_multi_index(parts, [key.size for key in self.keys])
        return cells if self.cells is None else self.cells.codes(cells)

    def members(self, block: Block) -> tuple[Integers | None, Integers]:
        """The chosen rows of a block (None for all), and their groups."""
        kept = chosen_rows(self.chosen, block)
        return kept, self.codes(block, kept)

    def labels(self) -> dict[str, list[object]]:
        """Each key's value for each group; None where it is missing."""
        if self.cells is None:
            return {self.keys[0].name: self.keys[0].labels()}
        places = np.unravel_index(self.cells.values, [key.size for key in self.keys])
        return {
            key.name: np.array(key.labels(), dtype=object)[at].tolist()
            for key, at in zip(self.keys, places, strict=True)
        }


def key_names(by: object, source: Source) -> tuple[str, ...]:
    names = [by] if isinstance(by, str) else list(by) if isinstance(by, Iterable) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise GoodfitError(
            Option("by"),
            " is the name of a column, or a list of names, such as ",
            Option("by", "store"),
            ".",
        )
    found = tuple(dict.fromkeys(map(source.require, names)))
    if unusable := [name for name in found if source.column_type(name).kind == "other"]:
        raise GoodfitError(f"{listed(unusable)} cannot name groups. Use numbers, text or dates.")
    return found


def grouping_of(source: Source, names: Sequence[str], row_filter: RowFilter) -> Grouping:
    """One pass finds each key's values, and a second their combinations if there are several."""
    chosen = RowFilter((), where=row_filter.where, exclude=row_filter.exclude)
    reads = tuple(dict.fromkeys((*names, *chosen.reads)))
    key_values = Together(tuple(KeyValues(name) for name in names))
    found = source.fold(Adapted(partial(_only_chosen, chosen), key_values), reads)
    keys = tuple(
        key_of(name, source.column_type(name), values, source.check_labels(name))
        for name, values in zip(names, found, strict=True)
    )
    grouping = Grouping(keys, chosen)
    if not grouping.size:
        raise GoodfitError(
            "No rows are left to group: the table is empty, or ", Option("where"), " keeps none."
        )
    if len(keys) == 1:
        return grouping
    if math.prod(key.size for key in keys) >= 2**63:
        raise GoodfitError(f"{listed(names)} have too many values between them. Use fewer keys.")
    parts = source.fold(Adapted(partial(_cells_of, grouping), KeyValues(_CELL)), reads)
    cells = key_of(_CELL, ColumnType("number"), parts)
    assert isinstance(cells, NumberKey)
    return replace(grouping, cells=cells)


def chosen_rows(chosen: RowFilter, block: Block) -> Integers | None:
    is_whole = chosen.where is None and chosen.exclude is None and not block.totals
    return None if is_whole else chosen.rows(block).kept


def _only_chosen(chosen: RowFilter, block: Block) -> Block:
    if (kept := chosen_rows(chosen, block)) is None:
        return block
    return Block({name: column[kept] for name, column in block.columns.items()}, len(kept))


def _cells_of(grouping: Grouping, block: Block) -> Block:
    cells = grouping.members(block)[1]
    return Block({_CELL: cells}, len(cells))


@dataclass(frozen=True)
class GroupSizes:
    """How many rows the table has, and how many chosen ones each group has, usable or not."""

    grouping: Grouping

    def empty(self) -> tuple[int, Integers]:
        return 0, np.zeros(self.grouping.size, np.intp)

    def step(self, block: Block) -> tuple[int, Integers]:
        codes = self.grouping.members(block)[1]
        return block.size, np.bincount(codes, minlength=self.grouping.size)

    def merge(
        self, left: tuple[int, Integers], right: tuple[int, Integers]
    ) -> tuple[int, Integers]:
        return left[0] + right[0], left[1] + right[1]


@dataclass(frozen=True, eq=False)
class InGroups:
    """Marks a block's rows that are in the `wanted` groups."""

    grouping: Grouping
    wanted: Flags

    def __call__(self, block: Block) -> Flags:
        kept, codes = self.grouping.members(block)
        inside = np.zeros(block.size, dtype=bool)
        inside[slice(None) if kept is None else kept] = self.wanted[codes]
        return inside
