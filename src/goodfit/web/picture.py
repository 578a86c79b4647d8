"""What the page's plot shows, in the data's own units. The browser turns it into pixels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from goodfit.api.fit_result import Fit
from goodfit.api.reading import Table
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import quoted
from goodfit.numerics.arrays import Floats, Integers
from goodfit.web.grid import arrays_of, kind_of

_MOST_POINTS, _EXTREMES = 3_000, 10
_MOST_GROUPS = 6
_CURVE_STEPS = 400
_OVERHANG = 0.35  # how far a curve is drawn beyond the data, as a share of their range


@dataclass(frozen=True)
class Axis:
    """`column` is the table's column that the axis shows, if it shows one as it stands."""

    label: str
    kind: str = "number"
    column: int | None = None


@dataclass(frozen=True)
class Picture:
    """One entry of `rows`, `x`, `y`, `fitted` and `group` for each point; rows count from 0."""

    x_axis: Axis
    y_axis: Axis
    rows: Integers
    x: Floats
    y: Floats
    fitted: Floats | None = None
    curves: list[tuple[Floats, Floats]] = field(default_factory=list)
    levels: Sequence[str] = ()
    group: Integers | None = None

    def drawn(self) -> dict[str, Any]:
        """Of a large table, a sample and the most extreme rows."""
        chosen: Any = slice(None)
        if (count := len(self.rows)) > _MOST_POINTS:
            misses = [] if self.fitted is None else [self.y - self.fitted]
            orders = [np.argsort(values) for values in (self.x, self.y, *misses)]
            ends = [part for order in orders for part in (order[:_EXTREMES], order[-_EXTREMES:])]
            sample = np.random.default_rng(0).choice(count, _MOST_POINTS, replace=False)
            chosen = np.unique(np.concatenate([sample, *ends]))
        each = {name: getattr(self, name) for name in ("rows", "x", "y", "fitted", "group")}
        points = {name: None if v is None else v[chosen] for name, v in each.items()}
        return vars(self) | points | {"count": count}


def points_alone(table: Table, x_name: str, y_name: str) -> Picture | None:
    """For when there is no fit, so that a point can still be added or moved."""
    if "text" in (kind_of(table, x_name), kind_of(table, y_name)):
        return None
    x, y = arrays_of(table, [x_name, y_name])
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    return Picture(_axis(table, x_name), _axis(table, y_name), rows, x[rows], y[rows])


def picture_of(fit: Fit, table: Table, span: Sequence[float]) -> Picture:
    """A curve along the one numeric predictor, for each of a few groups if there are some.

    Any other model shows observed against predicted.
    """
    used = fit.rows()
    rows = used["row"].to_numpy() - 1
    y, fitted = used["observed"].to_numpy(), used["fitted"].to_numpy()
    label = fit.estimates.response
    name = next((name for name in table.names if label in (name, quoted(name))), None)
    y_axis = Axis(label) if name is None else _axis(table, name)

    texts = [name for name in fit.predictors if kind_of(table, name) == "text"]
    numbers = [name for name in fit.predictors if name not in texts]
    levels: list[str] = []
    group = None
    if len(texts) == 1:
        found, codes = np.unique(arrays_of(table, texts)[0][rows], return_inverse=True)
        if len(found) <= _MOST_GROUPS:
            levels, group = found.tolist(), codes
    if len(numbers) == 1 and (levels or not texts):
        x = arrays_of(table, numbers)[0][rows]
        held = [{texts[0]: level} for level in levels] or [{}]
        if curves := _curves(fit, numbers[0], held, x, span):
            x_axis = _axis(table, numbers[0])
            return Picture(x_axis, y_axis, rows, x, y, fitted, curves, levels, group)
    ends = np.array(_widened(np.concatenate([y, fitted]), span))
    x_axis = Axis(f"predicted {y_axis.label}", y_axis.kind)
    return Picture(x_axis, y_axis, rows, fitted, y, fitted, [(ends, ends)], levels, group)


def _axis(table: Table, name: str) -> Axis:
    return Axis(name, kind_of(table, name), table.names.index(name))


def _widened(values: Floats, span: Sequence[float]) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    overhang = _OVERHANG * (high - low or abs(high) or 1)
    return min([low - overhang, *span]), max([high + overhang, *span])


def _curves(
    fit: Fit, name: str, held: list[dict[str, str]], x: Floats, span: Sequence[float]
) -> list[tuple[Floats, Floats]]:
    """As far out as the model is defined. None if it is not between the points, as a factor."""
    low, high = _widened(x, span)
    for ends in ((low, high), (x.min() / 100, high), (x.min(), high), (x.min(), x.max())):
        if ends[0] <= x.min():
            along = np.linspace(ends[0], ends[1], _CURVE_STEPS)
            with suppress(GoodfitError):
                predictions = [fit.predict(others | {name: along}) for others in held]
                return [(along, each["predicted"].to_numpy()) for each in predictions]
    return []
