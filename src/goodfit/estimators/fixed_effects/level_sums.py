"""The pass that sums the columns by level, and the weights by each pair of levels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.fixed_effects.levels import AbsorbedFactor
from goodfit.numerics.arrays import Floats, Integers

_WAITING_CELLS = 4_000_000  # rows of a table of cells that may wait to be added up


class _Run(NamedTuple):
    """Rows not yet summed. A value of None stands for ones."""

    codes: Integers
    values: Sequence[Floats | None]


@dataclass(frozen=True)
class SumsByCode:
    """The state is the sums so far, of shape (values, `size`), and runs that wait to join them.

    Runs wait until they are about as long as the sums, so a block costs its rows, not `size`.
    """

    size: int

    def empty(self) -> tuple[Floats | None, tuple[_Run, ...]]:
        return None, ()

    def step(self, run: _Run) -> tuple[Floats | None, tuple[_Run, ...]]:
        return self.merge(self.empty(), (None, (run,)))

    def merge(self, left: Any, right: Any) -> tuple[Floats | None, tuple[_Run, ...]]:
        both = [sums for sums in (left[0], right[0]) if sums is not None]
        state = sum(both[1:], both[0]) if both else None, left[1] + right[1]
        is_due = sum(len(run.codes) for run in state[1]) >= self.size
        return (self.total(state), ()) if is_due else state

    def total(self, state: Any) -> Floats:
        sums, runs = state
        if not runs:
            return np.asarray(sums)
        codes = _join([run.codes for run in runs])
        added = np.empty((len(runs[0].values), self.size))
        for row, parts in enumerate(zip(*(run.values for run in runs), strict=True)):
            added[row] = np.bincount(codes, _join(parts), self.size)
        return added if sums is None else np.add(added, sums, out=added)


def _join(parts: Sequence[Any]) -> Any:
    return parts[0] if len(parts) == 1 or parts[0] is None else np.concatenate(parts)


@dataclass(frozen=True)
class CellWeights:
    """The weight in each cell of two factors. The state is parts of a sparse table."""

    shape: tuple[int, int]

    def merge(self, left: tuple[Any, ...], right: tuple[Any, ...]) -> tuple[Any, ...]:
        parts = left + right
        sizes = [len(weights) for weights, _, _ in parts]
        if not parts or sum(sizes[1:]) < max(sizes[0], _WAITING_CELLS):
            return parts
        table = self.total(parts).tocoo()
        return ((table.data, table.row, table.col),)

    def total(self, parts: tuple[Any, ...]) -> Any:
        from scipy.sparse import csr_array

        weights, *cells = map(_join, zip(*parts, strict=True))
        return csr_array((weights, tuple(cells)), shape=self.shape)


class LevelTotals(NamedTuple):
    """For each factor: its levels' `counts` and `weights`, and `sums` of shape (columns, levels).

    `squares` has each column's sum of squares. `cells` has a sparse table for each pair of factors.
    """

    counts: list[Floats]
    weights: list[Floats]
    sums: list[Floats]
    squares: Floats
    cells: dict[tuple[int, int], Any]

    def only(self, used: Sequence[Any]) -> LevelTotals:
        """Without the levels that are not flagged as `used`."""
        if all(flags.all() for flags in used):
            return self
        counts, weights, sums = (
            [values[..., flags] for values, flags in zip(each, used, strict=True)]
            for each in self[:3]
        )
        cells = {(a, b): table[used[a]][:, used[b]] for (a, b), table in self.cells.items()}
        return LevelTotals(counts, weights, sums, self.squares, cells)


_State = tuple[Any, list[Any], list[Any]]  # the squares, and the factors' and the pairs' states


@dataclass(frozen=True, eq=False)
class LevelSums:
    """`columns` gives a new array of shape (columns, rows)."""

    factors: Sequence[AbsorbedFactor]
    columns: Callable[[Rows], Floats]
    with_cells: bool = True

    @property
    def _by_level(self) -> list[SumsByCode]:
        return [SumsByCode(factor.size) for factor in self.factors]

    @property
    def _by_cell(self) -> dict[tuple[int, int], CellWeights]:
        sizes = [factor.size for factor in self.factors]
        pairs = combinations(range(len(sizes) if self.with_cells else 0), 2)
        return {(a, b): CellWeights((sizes[a], sizes[b])) for a, b in pairs}

    def empty(self) -> _State:
        return 0.0, [fold.empty() for fold in self._by_level], [() for _ in self._by_cell]

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, rows: Rows) -> _State:
        codes = [factor.codes(rows) for factor in self.factors]
        columns, weights = self.columns(rows), rows.weights
        weighted = columns if weights is None else columns * weights
        values = [None, *weighted] if weights is None else [None, weights, *weighted]
        by_level = [f.step(_Run(at, values)) for f, at in zip(self._by_level, codes, strict=True)]
        by_cell = []
        if self._by_cell:
            weights = np.ones(rows.size) if weights is None else weights.copy()
            narrow = [each.astype(np.int32) for each in codes]
            by_cell = [((weights, narrow[a], narrow[b]),) for a, b in self._by_cell]
        return np.vecdot(columns, weighted), by_level, by_cell

    def merge(self, left: _State, right: _State) -> _State:
        by_level = zip(self._by_level, left[1], right[1], strict=True)
        by_cell = zip(self._by_cell.values(), left[2], right[2], strict=True)
        return (
            left[0] + right[0],
            [fold.merge(a, b) for fold, a, b in by_level],
            [fold.merge(a, b) for fold, a, b in by_cell],
        )

    def total(self, state: _State) -> LevelTotals:
        squares, by_level, by_cell = state
        tables = [fold.total(each) for fold, each in zip(self._by_level, by_level, strict=True)]
        first = len(tables[0]) - len(squares)  # without weights, the counts serve as them
        cells = zip(self._by_cell.items(), by_cell, strict=True)
        return LevelTotals(
            [table[0] for table in tables],
            [table[first - 1].copy() for table in tables],
            [table[first:] for table in tables],
            squares,
            {pair: fold.total(parts) for (pair, fold), parts in cells},
        )
