"""The first look at the rows: their totals, and all of them or a fair sample."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows, Tally
from goodfit.estimators.solvers.normal_equations import sum_of_logs
from goodfit.estimators.solvers.wls import check_magnitudes
from goodfit.formula.syntax import Expr
from goodfit.model.sums import EXACT, zero_if_rounding
from goodfit.numerics.arrays import Floats, Integers

HELD_ROWS = 16_384
_ALL_KEYS = 2**32
_ROW_ROUNDING = 10 * EXACT


class Points(NamedTuple):
    """Rows in memory. `inputs` has shape (inputs, rows). Low `keys` make a random sample."""

    inputs: Floats
    y: Floats
    root_weights: Floats
    keys: Any

    def take(self, rows: Any) -> Points:
        return Points(*(part[..., rows] for part in self))

    def then(self, other: Points) -> Points:
        return Points(*(np.concatenate(pair, axis=-1) for pair in zip(self, other, strict=True)))

    def thin(self, most: int) -> Points:
        if len(self.y) <= most:
            return self
        return self.take(np.sort(np.argpartition(self.keys, most)[:most]))


class ResponseTotals(NamedTuple):
    """Of the response, weighted; `low` and `high` span each input.

    `y_low` and `y_high` span the response. Weights cannot make it constant or a fit exact, but one
    heavy row's rounding can outweigh all the other rows, so both are also judged without them.
    """

    weight: float
    mean: float
    squares: float
    log_weights: float
    low: Floats
    high: Floats
    y_low: float
    y_high: float

    @property
    def raw_squares(self) -> float:
        return self.squares + self.weight * self.mean**2

    @property
    def ss_tot(self) -> float:
        if self.y_high - self.y_low > self.y_rounding:
            return self.squares
        return zero_if_rounding(self.squares, self.weight * self.mean**2)

    @property
    def y_rounding(self) -> float:
        """The most that rounding may move one value of the response."""
        return _ROW_ROUNDING * max(self.y_high, -self.y_low)


class Subsample(NamedTuple):
    tally: Tally
    totals: ResponseTotals
    points: Points

    @property
    def whole(self) -> bool:
        return len(self.points.y) == self.tally.used


class _Held(NamedTuple):
    """`sample` is the rows whose keys are below `ceiling`, a power of two."""

    totals: ResponseTotals
    sample: Points
    ceiling: int
    ends: Points


_State = _Held | None


@dataclass(frozen=True)
class _SubsampleFold:
    response: Expr
    inputs: tuple[Expr, ...]

    def empty(self) -> _State:
        return None

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, rows: Rows) -> _State:
        y, weights = rows.values(self.response), rows.weights
        inputs = [rows.values(node) for node in self.inputs]
        weight = float(rows.size) if weights is None else float(weights.sum())
        centred = y - y[0]
        shift = (centred.sum() if weights is None else weights @ centred) / weight
        centred -= shift
        ends = _ends(inputs)
        totals = ResponseTotals(
            weight,
            float(y[0] + shift),
            float(np.dot(centred, centred if weights is None else centred * weights)),
            sum_of_logs(weights),
            np.array([column[ends].min() for column in inputs]),
            np.array([column[ends].max() for column in inputs]),
            float(y.min()),
            float(y.max()),
        )
        keys = _keys(rows)
        chosen, ceiling = _lowest(keys, _ALL_KEYS)

        def points(at: Integers) -> Points:
            return Points(
                np.array([column[at] for column in inputs]).reshape(len(inputs), len(at)),
                y[at],
                np.ones(len(at)) if weights is None else np.sqrt(weights[at]),
                keys[at],
            )

        return _Held(totals, points(chosen), ceiling, points(ends))

    def merge(self, left: _State, right: _State) -> _State:
        if left is None or right is None:
            return left or right
        a, b = left.totals, right.totals
        weight, gap = a.weight + b.weight, b.mean - a.mean
        totals = ResponseTotals(
            weight,
            a.mean + gap * b.weight / weight,
            a.squares + b.squares + gap * gap * a.weight * b.weight / weight,
            a.log_weights + b.log_weights,
            np.minimum(a.low, b.low),
            np.maximum(a.high, b.high),
            min(a.y_low, b.y_low),
            max(a.y_high, b.y_high),
        )
        both, ends = left.sample.then(right.sample), left.ends.then(right.ends)
        chosen, ceiling = _lowest(both.keys, min(left.ceiling, right.ceiling))
        return _Held(totals, both.take(chosen), ceiling, ends.take(_ends(ends.inputs)))


def _ends(inputs: Iterable[Floats]) -> Integers:
    """The first rows at which each input is least and greatest."""
    places = {int(at) for column in inputs for at in (column.argmin(), column.argmax())}
    return np.array(sorted(places), np.intp)


def gather(
    source: Source, row_filter: RowFilter, response: Expr, inputs: tuple[Expr, ...]
) -> Subsample:
    tally, state = fold_rows(source, row_filter, _SubsampleFold(response, inputs))
    assert state is not None
    totals, points, ceiling, ends = state
    check_magnitudes(np.diag([totals.weight, totals.squares]), tally, row_filter)
    # Every thinning keeps the ends of each input. They are where a function leaves its domain or
    # overflows, and the only rows that are sure to differ when nearly all share one value.
    if ceiling < _ALL_KEYS:
        points = points.then(ends.take(ends.keys > ceiling - 1))
    keys = np.where((points.keys == ends.keys[:, None]).any(axis=0), 0, points.keys)
    return Subsample(tally, totals, points._replace(keys=keys))


def _keys(rows: Rows) -> Any:
    """A hash of each row's number: the sample is the same for any blocks, and has no period."""
    keys = rows.of(np.arange(rows.block.size, dtype=np.uint32))
    keys += np.uint32((rows.block.start + 1) % _ALL_KEYS)
    keys *= np.uint32(0x9E3779B1)
    keys ^= keys >> 15
    keys *= np.uint32(0x85EBCA6B)
    return keys


def _lowest(keys: Any, ceiling: int) -> tuple[Any, int]:
    # No ceiling above this one could leave few enough.
    ceiling = min(ceiling, _ALL_KEYS >> max(math.floor(math.log2(len(keys) / HELD_ROWS + 1e-9)), 0))
    while np.count_nonzero(below := keys <= ceiling - 1) > HELD_ROWS:
        ceiling //= 2
    return np.flatnonzero(below), ceiling
