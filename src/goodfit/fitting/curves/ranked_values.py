"""Order statistics of x and y within ranges of x, in memory or by passes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.selection import fold_rows
from goodfit.design.usable import Rows
from goodfit.fitting.curves.family import CurveData
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Floats
from goodfit.passes.quantiles import Window, WindowState

X, Y = 0, 1


class Among(NamedTuple):
    """The values of `column`, X or Y, in the rows whose x is from `low` to `high`."""

    column: int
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
        return [
            window.step(pair[column][(low <= pair[X]) & (pair[X] <= high)])
            for (column, low, high), window in self.windows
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
    return fold_rows(setting.source, setting.selection, fold)[1]


def runs_of(data: CurveData, values: Sequence[float]) -> list[tuple[int, int]]:
    """For each value, how many x are below it, and how many are not above it."""
    states = _states(data, [(Among(X), Window((value, value), 0)) for value in values])
    return [(state.below, state.below + int(state.counts.sum())) for state in states]


def ranked(data: CurveData, wanted: Sequence[tuple[Among, int]]) -> list[float]:
    """The value of each rank, counted from 0. All share the same few passes."""
    points = data.gathered.points
    pair = (points.inputs[0], points.y)
    bounds: list[Any] = [
        (float(pair[a.column].min()), float(pair[a.column].max())) for a, _ in wanted
    ]
    pending = list(range(len(wanted)))
    while pending:
        keys = [(wanted[at][0], Window(bounds[at], 100_000)) for at in pending]
        distinct = list(dict.fromkeys(keys))
        states = dict(zip(distinct, _states(data, distinct), strict=True))
        for at, key in zip(pending, keys, strict=True):
            bounds[at] = key[1].narrowed(states[key], wanted[at][1])
        pending = [at for at in pending if bounds[at][0] < bounds[at][1]]
    return [low for low, _ in bounds]
