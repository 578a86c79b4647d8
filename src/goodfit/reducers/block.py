"""A block of consecutive rows: the unit in which data is read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from goodfit.numerics.arrays import Flags, Integers, Numbers
from goodfit.reducers.long_integers import widen


@dataclass(frozen=True, slots=True)
class Labels:
    """Text values as codes into `levels`; -1 is missing.

    Two blocks of one column may number their levels differently, and may list unused ones.
    """

    codes: Integers
    levels: tuple[str, ...]

    def __getitem__(self, rows: Any) -> Labels:
        return Labels(self.codes[rows], self.levels)

    def __len__(self) -> int:
        return len(self.codes)

    def copy(self) -> Labels:
        return Labels(self.codes.copy(), self.levels)

    def missing(self) -> Flags:
        return self.codes < 0

    def only(self, kept: Flags) -> Labels:
        """With every other row missing."""
        return Labels(np.where(kept, self.codes, np.int32(-1)), self.levels)

    def equals(self, other: Labels) -> Flags:
        """Row by row; `other` may have a single row. It is undefined where either is missing."""
        sides = self._without_spare_levels(), other._without_spare_levels()
        positions = {level: code for code, level in enumerate(sides[1].levels)}
        own, others = (
            np.array([*map(positions.get, side.levels, repeat(-1)), -1]).take(side.codes)
            for side in sides
        )
        return own == others  # type: ignore[no-any-return]

    def _without_spare_levels(self) -> Labels:
        """A whole table's levels would cost each of its blocks more than the rows do.

        A missing value becomes the first level.
        """
        if len(self.levels) <= 2 * len(self):
            return self
        used, codes = np.unique(np.maximum(self.codes, 0), return_inverse=True)
        return Labels(codes, tuple(map(self.levels.__getitem__, used.tolist())))

    def distinct(self) -> Labels:
        """Each code that occurs, once."""
        occurs = np.zeros(len(self.levels) + 1, dtype=bool)
        occurs[np.add(self.codes, 1, dtype=np.intp)] = True
        return Labels(np.flatnonzero(occurs) - 1, self.levels)

    def present(self) -> list[str]:
        """The text of each row that has one."""
        return [self.levels[code] for code in self.codes[self.codes >= 0].tolist()]

    @classmethod
    def join(cls, parts: Sequence[Labels]) -> Labels:
        """One after another, with one code for each level however the parts numbered them."""
        levels = parts[0].levels
        if all(part.levels is levels for part in parts) and len(set(levels)) == len(levels):
            return Labels(np.concatenate([part.codes for part in parts]), levels)
        positions: dict[str, int] = {}
        lookups = {
            identity: np.array([*(positions.setdefault(k, len(positions)) for k in each), -1])
            for identity, each in {id(part.levels): part.levels for part in parts}.items()
        }
        codes = [lookups[id(part.levels)].take(part.codes) for part in parts]
        return Labels(np.concatenate(codes, dtype=np.int32), tuple(positions))

    def counts(self) -> dict[str, int]:
        """How often each level that occurs does so."""
        tally = np.bincount(np.add(self.codes, 1, dtype=np.intp))[1:]
        counts: dict[str, int] = {}
        for code in np.flatnonzero(tally).tolist():
            counts[self.levels[code]] = counts.get(self.levels[code], 0) + int(tally[code])
        return counts


# Numbers keep their own type, with NaN for missing. They are the user's: never write to them.
# Complex numbers stand for long integers: see long_integers.py.
Values: TypeAlias = Numbers | Labels


@dataclass(frozen=True, slots=True)
class Block:
    """`size` rows, the first at position `start` (from 0) of the user's table.

    `stride` is above 1 only in a sample. `totals` numbers, from 1, the rows of the table that the
    reader found to summarise the others; they may lie outside this block.
    """

    columns: Mapping[str, Values]
    size: int
    start: int = 0
    stride: int = 1
    totals: tuple[int, ...] = ()

    @property
    def span(self) -> slice:
        """Where these rows are in an array as long as the table."""
        return slice(self.start, self.start + self.size * self.stride, self.stride)

    def part(self, first: int, rows: int) -> Block:
        """Up to `rows` of these rows, from the one at index `first`."""
        values = {name: column[first : first + rows] for name, column in self.columns.items()}
        start = self.start + first * self.stride
        return Block(values, min(rows, self.size - first), start, self.stride, self.totals)

    def select(self, names: Iterable[str]) -> Block:
        return replace(self, columns={name: self.columns[name] for name in names})

    def among(self, numbers: Sequence[int] | Integers) -> Flags:
        """Marks the rows that have these numbers. `np.isin` would sort the block's."""
        places, off_step = np.divmod(np.asarray(numbers, np.int64) - self.start - 1, self.stride)
        marks = np.zeros(self.size, dtype=bool)
        marks[places[(places >= 0) & (places < self.size) & (off_step == 0)]] = True
        return marks

    def row_numbers(self) -> Integers:
        """The rows as the user counts them, from 1."""
        return np.arange(self.start + 1, self.span.stop + 1, self.stride)


def concatenate(parts: Sequence[Values]) -> Values:
    if labels := [part for part in parts if isinstance(part, Labels)]:
        special = (type(part) for part in labels if type(part) is not Labels)
        return next(special, Labels).join(labels)
    numbers = [np.asarray(part) for part in parts]
    # NumPy would join int64 to float64, or to uint64, by rounding it.
    alike = len({part.dtype for part in numbers}) == 1
    return np.concatenate(numbers if alike else [widen(part) for part in numbers])
