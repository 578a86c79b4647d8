"""A block of consecutive rows: the unit in which data is read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from goodfit.numerics.arrays import Integers, Numbers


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

    def row_numbers(self) -> Integers:
        """The rows as the user counts them, from 1."""
        return np.arange(self.start + 1, self.span.stop + 1, self.stride)


def concatenate(parts: list[Values]) -> Values:
    if len(parts) == 1:
        return parts[0]
    labels = [part for part in parts if isinstance(part, Labels)]
    if not labels:
        return np.concatenate([np.asarray(part) for part in parts])
    levels: dict[str, int] = {}
    codes = [
        -1 if code < 0 else levels.setdefault(part.levels[code], len(levels))
        for part in labels
        for code in part.codes.tolist()
    ]
    return Labels(np.array(codes, dtype=np.int32), tuple(levels))
