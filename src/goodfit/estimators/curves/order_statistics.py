"""Order statistics of x and y within ranges of x, in memory or by passes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.estimators.curves.curve import CurveData
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Floats
from goodfit.reducers.quantiles import (
    HELD_VALUES,
    Window,
    WindowState,
    likely_bounds,
    values_at_ranks,
)

X, Y = 0, 1


class Among(NamedTuple):
    """The `size` values of `column`, X or Y, in the rows whose x is from `low` to `high`."""

    column: int
    size: int = 0
    low: float = -np.inf
    high: float = np.inf


@dataclass(frozen=True)
class _Windows:
    columns: tuple[Expr, Expr]
    windows: tuple[tuple[Among, Window], ...]

    def empty(self) -> list[WindowState]:
        return [window.empty() for _, window in self.windows]

    def step(self, rows: Rows) -> list[WindowState]:
        return self.on([rows.values(node) for node in self.columns])

    def on(self, pair: Sequence[Floats]) -> list[WindowState]:
        # Positions are several times quicker to apply than a mask with no pattern.
        ranges = {(among.low, among.high) for among, _ in self.windows}
        rows = {
            each: np.flatnonzero((each[0] <= pair[X]) & (pair[X] <= each[1])) for each in ranges
        }
        return [
            window.step(pair[column].take(rows[low, high]))
            for (column, _, low, high), window in self.windows
        ]

    def merge(self, left: list[WindowState], right: list[WindowState]) -> list[WindowState]:
        return [
            each.merge(*both) for (_, each), *both in zip(self.windows, left, right, strict=True)
        ]


def _states(data: CurveData, windows: Sequence[tuple[Among, Window]]) -> list[WindowState]:
    setting, points = data.setting, data.gathered.points
    fold = _Windows((data.x, setting.response.expression), tuple(windows))
    if data.gathered.whole:
        return fold.on((points.inputs[0], points.y))
    return fold_rows(setting.source, setting.row_filter, fold)[1]


def runs_of(data: CurveData, values: Sequence[float]) -> list[tuple[int, int]]:
    """For each value, how many x are below it, and how many are not above it."""
    states = _states(data, [(Among(X), Window((value, value), 0)) for value in values])
    return [(state.below, state.below + int(state.counts.sum())) for state in states]


def order_statistics(data: CurveData, wanted: Sequence[tuple[Among, int]]) -> list[float]:
    """The value of each rank, counted from 0. All share the same few passes."""
    points = data.gathered.points
    pair = (points.inputs[0], points.y)
    searches = {}
    for among, rank in wanted:
        sample = np.sort(pair[among.column][(among.low <= pair[X]) & (pair[X] <= among.high)])
        searches[among, rank] = likely_bounds(sample, round(rank / among.size, 3))
    found, _ = values_at_ranks(partial(_states, data), searches, HELD_VALUES)
    return [found[each] for each in wanted]
