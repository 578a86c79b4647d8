"""A column whose values name groups: the values that occur, their order, and each row's code."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np

from goodfit.data.number_labels import Spellings, to_show
from goodfit.data.source import ColumnType
from goodfit.data.texts import TextIndex, Texts
from goodfit.design.factors import level_text, local_time, python_numbers, sorted_levels
from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Integers, Numbers
from goodfit.reducers.block import Block, Labels, Values, concatenate
from goodfit.reducers.hashing import HashIndex, splitmix64
from goodfit.reducers.long_integers import is_long, widen

# Whole numbers within this span are looked up in a table, which beats sorting or searching.
_TABLE_SPAN = 1 << 20
_HASHED_FROM = 256  # values, from which a hash beats a binary search
_PENDING_VALUES, _MOST_PARTS = 2_000_000, 256


KeyParts = tuple[Values, ...]


@dataclass(frozen=True)
class KeyValues:
    """Finds a column's distinct values, in parts that `key_of` or `distinct_of` joins.

    Parts wait until they outweigh the first, so that many blocks cost linear time.
    """

    name: str

    def empty(self) -> KeyParts:
        return ()

    def step(self, block: Block) -> KeyParts:
        values = block.columns[self.name]
        if isinstance(values, Texts):  # which have few repeats to remove
            return (values,)
        return (values.distinct() if isinstance(values, Labels) else distinct(values),)

    def merge(self, left: KeyParts, right: KeyParts) -> KeyParts:
        parts = left + right
        pending = sum(map(len, parts[1:]))
        if len(parts) > _MOST_PARTS or pending > max(_PENDING_VALUES, 2 * sum(map(len, parts[:1]))):
            return (distinct_of(parts),)
        return parts


def distinct_of(parts: KeyParts) -> Values:
    values = concatenate(parts)
    return values.distinct() if isinstance(values, Labels) else distinct(values)


@dataclass(frozen=True, eq=False)
class NumberKey:
    """`values` is sorted, with NaN last. `table` maps a value less the least to its code."""

    name: str
    type: ColumnType
    values: Numbers
    table: Integers | None
    spellings: Spellings | None = None

    @property
    def size(self) -> int:
        return len(self.values)

    def codes(self, column: Values) -> Integers:
        assert not isinstance(column, Labels)
        if self.table is not None:
            codes: Integers = self.table.take(_offsets_from(column, self.values[0]))
            return codes
        if self.size < _HASHED_FROM or is_long(self.values):
            return self.ranks(column)
        return self._index.find(self._hashes(column))

    def ranks(self, column: Numbers) -> Integers:
        """How many of the values are below each of any numbers."""
        return np.searchsorted(self.values, widen(column) if is_long(self.values) else column)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self._hashes(self.values))

    @np.errstate(invalid="ignore")  # a row that is in no group may hold anything
    def _hashes(self, column: Numbers) -> Numbers:
        """SplitMix64 is one to one, so only equal numbers collide."""
        if self.values.dtype.kind != "f":
            return splitmix64(column.astype(self.values.dtype, copy=False))
        numbers = np.add(column.real, 0.0, dtype=np.float64)  # −0 becomes 0
        numbers[np.isnan(numbers)] = np.nan
        return splitmix64(numbers.view(np.uint64))

    def labels(self) -> list[object]:
        values = self.values[~np.isnan(self.values)]
        missing = [None] * (self.size - len(values))
        kind, zone = self.type.kind, self.type.zone
        if self.spellings:
            numbers = python_numbers(values)
            return [*(self.spellings.get(n) or level_text(n, kind) for n in numbers), *missing]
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
    """With `may_be_unknown`, a text that is not among the `levels` is sure to get the code 0."""

    name: str
    levels: tuple[str | None, ...]
    may_be_unknown: bool = False
    # The blocks of a table in memory share their levels, so one lookup serves them all.
    _latest: list[tuple[tuple[str, ...] | None, Integers]] = field(
        default_factory=lambda: [(None, np.empty(0, np.intp))]
    )

    @property
    def size(self) -> int:
        return len(self.levels)

    def codes(self, column: Values) -> Integers:
        assert isinstance(column, Labels)
        if isinstance(column, Texts):
            return self._index.find(column, self.may_be_unknown)
        levels, lookup = self._latest[0]
        if levels is not column.levels:
            lookup = np.array([*map(self._positions.get, (*column.levels, None), repeat(0))])
            self._latest[0] = column.levels, lookup
        return lookup.take(column.codes)

    def labels(self) -> list[object]:
        return list(self.levels)

    @cached_property
    def _positions(self) -> dict[str | None, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self.levels)


Key = NumberKey | TextKey


def key_of(
    name: str, column_type: ColumnType, parts: KeyParts, spellings: Spellings | None = None
) -> Key:
    """From the state of KeyValues. Text is in its declared order, or sorted as a factor is."""
    if not parts:
        return TextKey(name, ())
    found = distinct_of(parts)
    if isinstance(found, Labels):
        used, declared = found.present(), []
        if column_type.declared_levels:
            left = set(used)
            declared = list(dict.fromkeys(filter(left.__contains__, column_type.declared_levels)))
            used = list(left.difference(declared))
        missing = [None] if found.missing().any() else []
        return TextKey(name, (*declared, *sorted_levels(used, "text"), *missing))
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
    return NumberKey(name, column_type, found, table, to_show(spellings))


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
