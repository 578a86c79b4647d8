"""What the page's plot shows: every row, and curves that reach beyond the data."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.plot_data.axes import Abscissa, Trace, abscissa_of, group_trace
from goodfit.errors import GoodfitError
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.reducers.hashing import splitmix64
from goodfit.reducers.scatter import PointColumns, pick

_MOST_POINTS, _EXTREMES = 3_000, 10
_MOST_GROUPS = 6
_CURVE_POINTS = 400
_LARGEST_LOG = 700  # exp() overflows beyond it
_OVERHANG = 0.35  # how far a curve is drawn beyond the data, as a share of their range


class InteractivePlot(NamedTuple):
    """`points` has `row`, `x`, `y` and `fitted`, and `group` if the abscissa has a factor."""

    abscissa: Abscissa
    points: PointColumns
    traces: list[Trace]


def interactive_plot(
    fitted: FittedModel, span: Sequence[float], logx: bool = False
) -> InteractivePlot:
    """A curve for each group along the one numeric predictor, or else observed against fitted.

    The curves cover `span`, the range of x on show, and with `logx` are smooth on a log axis too.
    Every row is held in memory.
    """
    abscissa = abscissa_of(fitted.solution)
    if len(abscissa.levels) > _MOST_GROUPS:
        abscissa = Abscissa("fitted")
    blocks = list(fitted.map(abscissa))
    points = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    if abscissa.along == "column" and (
        traces := _extended_traces(fitted.solution, abscissa, points["x"], span, logx)
    ):
        return InteractivePlot(abscissa, points, traces)
    ends = np.array(_widen(np.concatenate([points["y"], points["fitted"]]), span))
    points["x"] = points["fitted"]
    return InteractivePlot(Abscissa("fitted", "", abscissa.factor), points, [Trace(ends, ends)])


def thin_keeping_extremes(points: PointColumns) -> PointColumns:
    """Of many rows, a sample and those with the most extreme x, y and residual."""
    if len(points["row"]) <= _MOST_POINTS:
        return points
    orders = [points[name].argsort() for name in ("x", "y", "residual") if name in points]
    ends = [end for order in orders for end in (order[:_EXTREMES], order[-_EXTREMES:])]
    sample = splitmix64(points["row"]).argsort()[:_MOST_POINTS]
    return pick(points, np.unique(np.concatenate([sample, *ends])))


def _widen(values: Floats, span: Sequence[float]) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    overhang = _OVERHANG * (high - low or abs(high) or 1)
    return min([low - overhang, *span]), max([high + overhang, *span])


def _extended_traces(
    solution: Solution, abscissa: Abscissa, x: Floats, span: Sequence[float], logx: bool
) -> list[Trace]:
    """Over the widest of four ranges on which the model is defined. Empty if there is none."""
    low, high = _widen(x, span)
    groups = range(len(abscissa.levels) or 1)
    ranges = ((low, high), (x.min() / 100, high), (x.min(), high), (x.min(), x.max()))
    grids = [np.linspace(start, stop, _CURVE_POINTS) for start, stop in ranges if start <= x.min()]
    if logx and x.min() >= 0 and x.max() > 0:
        logs = np.log(x[x > 0])
        widest = _widen(logs, [float(np.log(end)) for end in span if end > 0])
        steps = (np.linspace(a, b, _CURVE_POINTS) for a, b in (widest, (logs.min(), logs.max())))
        grids[:0] = [np.exp(each.clip(-_LARGEST_LOG, _LARGEST_LOG)) for each in steps]
    for grid in grids:
        with suppress(GoodfitError):
            return [group_trace(solution, abscissa, grid, group) for group in groups]
    return []
