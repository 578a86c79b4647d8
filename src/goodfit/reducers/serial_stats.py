"""Statistics of serial dependence: in row order, or in the order of a time column."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Flags, Floats

MOST_SORTED = 1_000_000


class Steps(NamedTuple):
    """The sums for the Durbin–Watson and runs tests. A zero counts as negative."""

    size: int
    first: float
    last: float
    squares: float
    step_squares: float
    positive: int
    sign_changes: int

    @classmethod
    def of(cls, values: Floats) -> Steps:
        if not len(values):
            return cls(0, 0.0, 0.0, 0.0, 0.0, 0, 0)
        steps, positive = values[1:] - values[:-1], values > 0
        return cls(
            len(values),
            float(values[0]),
            float(values[-1]),
            float(values @ values),
            float(steps @ steps),
            int(np.count_nonzero(positive)),
            int(np.count_nonzero(positive[1:] != positive[:-1])),
        )

    def then(self, later: Steps) -> Steps:
        if not (self.size and later.size):
            return self if self.size else later
        return Steps(
            self.size + later.size,
            self.first,
            later.last,
            self.squares + later.squares,
            self.step_squares + later.step_squares + (later.first - self.last) ** 2,
            self.positive + later.positive,
            self.sign_changes + later.sign_changes + ((later.first > 0) != (self.last > 0)),
        )


class SortDirections(NamedTuple):
    """Whether each of some columns ever rises, and ever falls, from one row to the next."""

    first: Floats
    last: Floats
    rises: Flags
    falls: Flags

    @classmethod
    def of(cls, columns: Floats) -> SortDirections:
        """`columns` has shape (columns, rows), with at least one row."""
        later, earlier = columns[:, 1:], columns[:, :-1]
        rises, falls = (np.asarray(way.any(axis=1)) for way in (later > earlier, later < earlier))
        return cls(columns[:, 0].copy(), columns[:, -1].copy(), rises, falls)

    def then(self, later: SortDirections) -> SortDirections:
        return SortDirections(
            self.first,
            later.last,
            self.rises | later.rises | (later.first > self.last),
            self.falls | later.falls | (later.first < self.last),
        )

    @property
    def sorted(self) -> Flags:
        return self.rises ^ self.falls


class Earliest(NamedTuple):
    """The MOST_SORTED earliest rows. Each part has shape (columns, rows), with the time first.

    No row from `limit` on can be among them.
    """

    parts: tuple[Floats, ...]
    limit: float = np.inf

    def then(self, later: Earliest) -> Earliest:
        parts = (part[:, part[0] < self.limit] for part in later.parts)
        both = Earliest((*self.parts, *(part for part in parts if part.size)), self.limit)
        if sum(part.shape[1] for part in both.parts) <= 3 * MOST_SORTED // 2:
            return both
        kept = both.in_order()
        return Earliest((kept,), float(kept[0, -1]))

    def in_order(self) -> Floats:
        """Rows with the same time stay in row order."""
        rows = np.concatenate(self.parts, axis=1)
        return rows[:, np.argsort(rows[0], kind="stable")[:MOST_SORTED]]
