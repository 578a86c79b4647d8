"""A column whose values name groups: the values that occur, their order, and each row's code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from goodfit.data.source import ColumnType
from goodfit.design.factors import local_time, python_numbers, sorted_levels
from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Flags, Integers, Numbers
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.long_integers import is_long, widen

# Whole numbers within this span are looked up in a table, which beats sorting or searching.
_TABLE_SPAN = 1 << 20


class _Levels(NamedTuple):
    """`present[0]` is for the missing value, and the rest follow `levels`."""

    levels: tuple[str, ...]
    present: Flags

    def used(self) -> list[str]:
        return list(compress(self.levels, self.present[1:].tolist()))


_KeyState = _Levels | Numbers | None


@dataclass(frozen=True)
class KeyValues:
    """Finds a column's distinct values."""

    name: str

    def empty(self) -> _KeyState:
        return None

    def step(self, block: Block) -> _KeyState:
        values = block.columns[self.name]
        if not isinstance(values, Labels):
            return distinct(values)
        present = np.zeros(len(values.levels) + 1, dtype=bool)
        present[np.add(values.codes, 1, dtype=np.intp)] = True
        return _Levels(values.levels, present)

    def merge(self, left: _KeyState, right: _KeyState) -> _KeyState:
        if left is None or right is None:
            return right if left is None else left
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            return distinct(concatenate_exactly([left, right]))
        assert isinstance(left, _Levels) and isinstance(right, _Levels)
        if left.levels is right.levels:
            return _Levels(left.levels, left.present | right.present)
        levels = tuple({*left.used(), *right.used()})
        missing = left.present[0] or right.present[0]
        return _Levels(levels, np.concatenate([[missing], np.ones(len(levels), dtype=bool)]))


@dataclass(frozen=True, eq=False)
class NumberKey:
    """`values` is sorted, with NaN last. `table` maps a value less the least to its code."""

    name: str
    type: ColumnType
    values: Numbers
    table: Integers | None

    @property
    def size(self) -> int:
        return len(self.values)

    def codes(self, column: Values) -> Integers:
        assert not isinstance(column, Labels)
        if self.table is None:
            return np.searchsorted(self.values, widen(column) if is_long(self.values) else column)
        codes: Integers = self.table.take(_offsets_from(column, self.values[0]))
        return codes

    def labels(self) -> list[object]:
        values = self.values[~np.isnan(self.values)]
        missing = [None] * (self.size - len(values))
        kind, zone = self.type.kind, self.type.zone
        if zone:
            return [*(local_time(seconds, zone) for seconds in values.tolist()), *missing]
        if kind == "boolean":
            values = values.astype(bool)
        elif kind == "date":
            values = values.astype(np.int64).astype("M8[D]")
        elif kind == "datetime":
            values = np.round(values * 1e6).astype(np.int64).astype("M8[us]")
        elif (
            values.dtype.kind == "f" and ((abs(values) < 2**53) & (values == values.round())).all()
        ):
            values = values.astype(np.int64)
        labels: list[object] = [*python_numbers(values)]
        if is_long(values) and float in map(type, labels):  # no type of number holds them all
            labels = list(map(str, labels))
        return [*labels, *missing]


@dataclass(frozen=True, eq=False)
class TextKey:
    name: str
    positions: dict[str | None, int]
    # The blocks of a table in memory share their levels, so one lookup serves them all.
    _latest: list[tuple[tuple[str, ...] | None, Integers]] = field(
        default_factory=lambda: [(None, np.empty(0, np.intp))]
    )

    @property
    def size(self) -> int:
        return len(self.positions)

    def codes(self, column: Values) -> Integers:
        assert isinstance(column, Labels)
        levels, lookup = self._latest[0]
        if levels is not column.levels:
            lookup = np.array([self.positions.get(level, 0) for level in (*column.levels, None)])
            self._latest[0] = column.levels, lookup
        return lookup.take(column.codes)

    def labels(self) -> list[object]:
        return list(self.positions)


Key = NumberKey | TextKey


def key_of(name: str, column_type: ColumnType, found: _KeyState) -> Key:
    """From the state of KeyValues. Text is in its declared order, or sorted as a factor is."""
    if found is None:
        return TextKey(name, {})
    if isinstance(found, _Levels):
        used = set(found.used())
        declared = [level for level in column_type.declared_levels or () if level in used]
        ordered = [*declared, *sorted_levels(used.difference(declared), "text")]
        missing = [None] if found.present[0] else []
        return TextKey(name, {level: code for code, level in enumerate([*ordered, *missing])})
    if found.dtype.kind == "f" and any(float(f"{v:.15g}") != v for v in found[abs(found) >= 2**53]):
        raise GoodfitError(
            f"'{name}' holds numbers too long to tell apart, so groups might be merged. Give it as "
            "text (in a file: ",
            Option("as_text", function="gf.read"),
            ").",
        )
    table = None
    if (offsets := _whole_offsets(found)) is not None:
        table = np.zeros(offsets[-1] + 1, np.intp)
        table[offsets] = np.arange(len(found))
    return NumberKey(name, column_type, found, table)


def concatenate_exactly(parts: Sequence[Numbers]) -> Numbers:
    """NumPy would join int64 to float64, or to uint64, by rounding it."""
    alike = len({part.dtype for part in parts}) == 1
    return np.concatenate(parts if alike else [widen(part) for part in parts])


def distinct(values: Numbers) -> Numbers:
    """Sorted, with one NaN at most."""
    offsets = _whole_offsets(values)
    if offsets is None:
        ordered = np.sort(values)
        new = np.ones(len(ordered), dtype=bool)
        new[1:] = (ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1])
        return ordered[new]
    by_offset = np.full(offsets.max() + 1, -1)
    by_offset[offsets] = np.arange(len(values))
    return values[by_offset[by_offset >= 0]]


def _whole_offsets(values: Numbers) -> Integers | None:
    """Each value less the least, if they are whole numbers of a narrow range."""
    if not len(values) or is_long(values):
        return None
    low = values.min()
    if not values.max().item() - low.item() < _TABLE_SPAN:
        return None
    whole = values.dtype.kind != "f" or (values == values.round()).all()
    return _offsets_from(values, low) if whole else None


def _offsets_from(values: Numbers, low: np.generic) -> Integers:
    if values.dtype.itemsize < 8:
        values = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    return (values - low).astype(np.intp, copy=False)  # type: ignore[no-any-return]
