"""What a scatter plot shows of any number of rows: all of a few, or counts and the extremes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from goodfit.numerics.arrays import Flags, Floats, Integers, Numbers
from goodfit.reducers.fold import Adapted, Fold, Item
from goodfit.reducers.hashing import splitmix64

DRAWN_ROWS = 5_000
EXTREME_ROWS = 50
_BINS = (180, 120)
_SPARSE_COUNT = 3
_SCREENING_STRIDE = 31

# Equally long columns by name. "row" holds the rows' numbers, which a sample is chosen by.
PointColumns: TypeAlias = dict[str, Numbers]
Pair: TypeAlias = tuple[str, str]
AxisBounds: TypeAlias = tuple[float, float]


class Density(NamedTuple):
    """`counts[i, j]` rows lie in the i-th equal part of `x_bounds` and the j-th of `y_bounds`."""

    counts: Integers
    x_bounds: AxisBounds
    y_bounds: AxisBounds


class Cloud(NamedTuple):
    """The rows to draw as points. With a `density`, they are only those that stand apart."""

    x: Floats
    y: Floats
    rows: PointColumns
    density: Density | None = None


class Scatter(NamedTuple):
    """`extremes` holds each watched column's lowest and highest; `sample` is a random one.

    Where there are few rows, both are all of them and there are no `densities`.
    """

    sample: PointColumns
    extremes: PointColumns
    densities: dict[Pair, Density]

    def cloud(self, x: str, y: str) -> Cloud:
        rows = pick(self.extremes, ~np.isnan(self.extremes[x] + self.extremes[y]))
        if (density := self.densities.get((x, y))) is not None:
            cells = _Grid(x, y, density.x_bounds, density.y_bounds, density.counts.shape)
            rows = pick(rows, density.counts.ravel()[cells.of(rows)] <= _SPARSE_COUNT)
        return Cloud(rows[x], rows[y], rows, density)


def pick(columns: PointColumns, which: Flags | Integers) -> PointColumns:
    return {name: values[which] for name, values in columns.items()}


def thin(columns: PointColumns, most: int) -> PointColumns:
    """A simple random sample of at most `most` rows, chosen by their numbers."""
    return pick(columns, np.sort(splitmix64(columns["row"]).argsort()[:most]))


def scatter_of(
    run: Callable[[Fold[Item, Any]], Any],
    measure: Callable[[Item], PointColumns],
    count: int,
    pairs: Sequence[Pair],
    also_extreme: Sequence[str] = (),
    shapes: dict[Pair, tuple[int, int]] | None = None,
) -> Scatter:
    """`run` folds over items that hold `count` rows in all, and `measure` is picklable.

    A few rows take one scan. Many take a second, because the bins need the first one's bounds.
    """
    if count <= DRAWN_ROWS:
        _, every = run(Adapted(measure, _SampleAndExtremes((), 0)))
        return Scatter(every, every, {})
    watched = tuple(dict.fromkeys([*(name for pair in pairs for name in pair), *also_extreme]))
    sample, extremes = run(
        Adapted(measure, _SampleAndExtremes(watched, 2**64 * DRAWN_ROWS // count))
    )
    grids = [
        _Grid(x, y, _bounds(extremes[x]), _bounds(extremes[y]), (shapes or {}).get((x, y), _BINS))
        for x, y in pairs
    ]
    counts = run(Adapted(measure, _BinCounts(tuple(grids))))
    densities = {
        (grid.x, grid.y): Density(each, grid.x_bounds, grid.y_bounds)
        for grid, each in zip(grids, counts, strict=True)
    }
    return Scatter(sample, extremes, densities)


@dataclass(frozen=True)
class _SampleAndExtremes:
    """The rows whose number's hash is below `threshold`, and the extreme ones.

    With nothing `watched`, every row counts as extreme.
    """

    watched: tuple[str, ...]
    threshold: int

    def empty(self) -> tuple[PointColumns, PointColumns]:
        return {}, {}

    def step(self, columns: PointColumns) -> tuple[PointColumns, PointColumns]:
        sample = {}
        if "row" in columns and self.watched:
            sample = pick(columns, np.flatnonzero(splitmix64(columns["row"]) < self.threshold))
        return sample, self._extremes(columns)

    def merge(
        self, left: tuple[PointColumns, PointColumns], right: tuple[PointColumns, PointColumns]
    ) -> tuple[PointColumns, PointColumns]:
        return _concatenate(left[0], right[0]), self._extremes(_concatenate(left[1], right[1]))

    def _extremes(self, columns: PointColumns) -> PointColumns:
        if not (columns and self.watched):
            return {name: values.copy() for name, values in columns.items()}
        ends = [_extreme_rows(columns[name], top) for name in self.watched for top in (False, True)]
        return pick(columns, np.unique(np.concatenate(ends)))


def _extreme_rows(values: Floats, top: bool) -> Integers:
    """Where the highest or lowest values are. Ties go to the earlier row, and NaN is neither."""
    sign = -1 if top else 1
    # A subsample gives a cutoff that every extreme row passes, so only those need sorting.
    few = np.sort(sign * values[::_SCREENING_STRIDE])[EXTREME_ROWS : EXTREME_ROWS + 1]
    cutoff = sign * (few[0] if len(few) and not math.isnan(few[0]) else math.inf)
    places = np.flatnonzero(values > cutoff if top else values < cutoff)
    if len(places) < EXTREME_ROWS:
        places = np.append(places, np.flatnonzero(values == cutoff)[:EXTREME_ROWS])
    return places[(sign * values[places]).argsort(kind="stable")[:EXTREME_ROWS]]


def _concatenate(left: PointColumns, right: PointColumns) -> PointColumns:
    if not (left and right):
        return left or right
    return {name: np.concatenate([left[name], right[name]]) for name in left}


def _bounds(values: Floats) -> AxisBounds:
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    # Values that differ only by rounding get a band of some width.
    margin = 0.0 if high - low > 1e-9 * abs(high) else abs(high) / 100 or 0.5
    return low - margin, high + margin


class _Grid(NamedTuple):
    x: str
    y: str
    x_bounds: AxisBounds
    y_bounds: AxisBounds
    shape: tuple[int, ...]

    def of(self, columns: PointColumns) -> Integers:
        """The cell of each row that has both coordinates."""
        cells = _bin_indexes(columns[self.x], self.x_bounds, self.shape[0])
        cells *= self.shape[1]
        cells += _bin_indexes(columns[self.y], self.y_bounds, self.shape[1])
        unknown: Flags = np.isnan(cells)
        return (cells[~unknown] if unknown.any() else cells).astype(np.intp)


def _bin_indexes(values: Floats, bounds: AxisBounds, bins: int) -> Floats:
    steps = values - bounds[0]
    steps *= bins / (bounds[1] - bounds[0])
    return np.floor(steps.clip(0, bins - 1, out=steps), out=steps)


@dataclass(frozen=True)
class _BinCounts:
    grids: tuple[_Grid, ...]

    def empty(self) -> list[Integers]:
        return [np.zeros(grid.shape, np.intp) for grid in self.grids]

    def step(self, columns: PointColumns) -> list[Integers]:
        return [
            np.bincount(grid.of(columns), minlength=math.prod(grid.shape)).reshape(grid.shape)
            for grid in self.grids
        ]

    def merge(self, left: list[Integers], right: list[Integers]) -> list[Integers]:
        return [a + b for a, b in zip(left, right, strict=True)]
