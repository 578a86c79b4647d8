"""Reading a curve backwards: each x at which a one-predictor model reaches y."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.row_filter import RowFilter
from goodfit.design.weights import weights_at
from goodfit.errors import GoodfitError, counted, listed
from goodfit.formula.syntax import Expr, Name, Number, names_in
from goodfit.inference.predict import (
    checked_interval,
    interval_ends,
    mean_variances,
    unknown_weight,
)
from goodfit.model.linear_predictor import design_of
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import Solution
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.numerics.distributions import checked_level
from goodfit.numerics.roots import boundary, crossings, with_turning_points
from goodfit.reducers.block import Block, Labels, Values

# How far beyond the data every x is sought, as a share of the data's range.
NEAR = 1.0
_FEWEST_STEPS, _MOST_STEPS, _STEPS_PER_ROW = 2_048, 262_144, 16
_OUTWARD = np.geomspace(1e-9, 1e9, 400)
_FAR = np.geomspace(NEAR, 1e12, 2_048)
_POLE = 1e6  # times the curve's range over the data
_ROOTS_AT_ONCE = 256
_TRUTHS = {"TRUE": "1", "FALSE": "0"}


@dataclass(frozen=True)
class CurveAlongX:
    """The fitted function of `column`; where parameters differ by a `factor`, at one `level`."""

    solution: Solution
    column: str
    factor: str = ""
    level: str = ""

    def above_baseline(self, x: Floats) -> Floats:
        return self.at(x, with_variance=False)[0]

    def at(self, x: Floats, with_variance: bool = True) -> tuple[Floats, Floats]:
        """The curve less its baseline, and the variance of that; NaN outside its domain."""
        columns: dict[str, Values] = {self.column: x.ravel()}
        if self.factor and self.solution.predictors[self.factor].kind == "text":
            columns[self.factor] = Labels(np.zeros(x.size, dtype=np.int32), (self.level,))
        elif self.factor:
            columns[self.factor] = np.full(x.size, float(_TRUTHS.get(self.level, self.level)))
        row_filter = RowFilter.of(self.solution.predictors)
        rows = replace(row_filter.rows(Block(columns, x.size)), strict=False)
        with np.errstate(all="ignore"):
            values, derive = self.solution.function.at(rows)
            variances = mean_variances(self.solution, derive()) if with_variance else values
        values = np.where(np.isfinite(values), values, np.nan)
        return values.reshape(x.shape), variances.reshape(x.shape)


class Roots(NamedTuple):
    """`target` is the position of each root's y. One that is not reached has a row of NaN."""

    target: Integers
    x: Floats
    low: Floats
    high: Floats
    extrapolated: Flags


def invert(
    solution: Solution, targets: Sequence[float], interval: str, level: float
) -> dict[str, Any]:
    """`y x low high extrapolated`, after the factor's level if each has its own curve."""
    curves, y = curves_of(solution), np.array(targets, dtype=np.float64)
    parts = [solve_for_x(curve, y, interval, level, np.ones(len(y))) for curve in curves]
    target, *columns = map(np.concatenate, zip(*parts, strict=True))
    levels = [curve.level for curve, part in zip(curves, parts, strict=True) for _ in part.x]
    table = {"y": y[target], **dict(zip(Roots._fields[1:], columns, strict=True))}
    return {curves[0].factor: levels, **table} if curves[0].factor else table


def curves_of(solution: Solution) -> list[CurveAlongX]:
    solution.estimator.require("invert")
    function = as_nonlinear(solution)
    if function is None or len(function.factors) != 1:
        return [CurveAlongX(solution, _only_predictor(solution))]
    (factor,) = function.factors
    column = _only_predictor(solution, factor.label)
    return [CurveAlongX(solution, column, factor.label, level) for level in factor.levels]


def solve_for_x(
    curve: CurveAlongX,
    targets: Floats,
    interval: str,
    level: float,
    counts: Floats,
    weighted: bool = False,
) -> Roots:
    """Each target is the mean of its count of readings. If `weighted`, that is its whole weight."""
    solution, multiplier = curve.solution, curve.solution.quantile(checked_level(level))
    single = checked_interval(interval) == "prediction"
    weights = _weights(solution, curve.column) if single and not weighted else None
    least, greatest = solution.ranges[curve.column]
    found = list(map(_root_finder(curve), targets))
    target = np.repeat(np.arange(len(found)), [len(roots) for roots in found])
    roots = np.concatenate([[], *found])

    def plausible(y: Floats, count: Floats, x: Floats) -> Flags:
        values, variances = curve.at(x)
        values = values + solution.function.baseline
        weight = count if single else None
        if weights is not None:
            known = dict.fromkeys(names_in(solution.response.expression), y)
            weight = count * weights_at(weights, known | {curve.column: x}, values)
        low, high = interval_ends(solution, values, variances, weight, level)
        return (low <= y) & (y <= high)

    ends, reached = np.full((2, len(roots)), np.nan), np.flatnonzero(~np.isnan(roots))
    lacks_error = isinstance(weights, Number) and np.isnan(weights.value)
    reached = reached[~(lacks_error | (weighted & np.isnan(counts[target[reached]])))]
    with np.errstate(all="ignore"):
        for start in range(0, len(reached), _ROOTS_AT_ONCE):
            at = reached[start : start + _ROOTS_AT_ONCE]
            at = at[~np.isnan(curve.at(roots[at])[1] * multiplier)]
            holds = partial(plausible, targets[target[at], None], counts[target[at], None])
            ends[:, at] = [_limits(holds, roots[at], way * (greatest - least)) for way in (-1, 1)]
    slack = 1e-9 * (greatest - least)
    outside = (roots < least - slack) | (roots > greatest + slack)
    return Roots(target, roots, ends[0], ends[1], outside)


def _root_finder(curve: CurveAlongX) -> Callable[[float], Floats]:
    """Gives every root near the data; failing those, the nearest on each side; or else a NaN."""
    solution = curve.solution
    least, greatest = solution.ranges[curve.column]
    near, reach = _grid(least, greatest, solution.sums.n), (greatest - least) * _FAR
    grid = np.union1d(near, np.append(least - reach, greatest + reach))
    grid = _between_poles(curve, with_turning_points(curve.above_baseline, grid), least, greatest)
    heights = curve.above_baseline(grid)
    is_near = (near[0] <= grid) & (grid <= near[-1])

    def roots_of(y: float) -> Floats:
        height = float(solution.estimator.link(np.array(y))) - solution.function.baseline
        if not np.isfinite(height):  # y may be outside the range of the inverse link
            return np.array([np.nan])

        def gap(x: Floats) -> Floats:
            return curve.above_baseline(x) - height

        touching = 10 * EXACT * (abs(height + solution.function.baseline) + abs(height))
        roots = crossings(gap, grid[is_near], heights[is_near] - height, touching)
        if not len(roots):
            far = crossings(gap, grid, heights - height, touching)
            roots = np.append(far[far < least][-1:], far[far > greatest][:1])
        return roots if len(roots) else np.array([np.nan])

    return roots_of


@np.errstate(all="ignore")
def _between_poles(curve: CurveAlongX, grid: Floats, least: float, greatest: float) -> Floats:
    """Beyond a pole outside the data is another branch, of which the data says nothing."""
    heights = curve.above_baseline(grid)
    own = heights[(least <= grid) & (grid <= greatest) & ~np.isnan(heights)]
    sizes = np.nan_to_num(np.abs(heights - np.median(own)), nan=np.inf)
    is_peak = (sizes[1:-1] > sizes[:-2]) & (sizes[1:-1] > sizes[2:])
    is_huge = ~np.isnan(heights[1:-1]) & (sizes[1:-1] > _POLE * np.ptp(own))
    poles = grid[1:-1][is_peak & is_huge]
    first = poles[poles < least].max(initial=-np.inf)
    last = poles[poles > greatest].min(initial=np.inf)
    return np.compress((first <= grid) & (grid <= last), grid)


def _limits(plausible: Callable[[Floats], Flags], roots: Floats, reach: float) -> Floats:
    """Where the x that are consistent with y end, on one side of each root; infinite if never."""
    points = roots[:, None] + reach * np.append(0, _OUTWARD)
    within = plausible(points)
    within[:, 0] = True
    each, first = np.arange(len(roots)), within.argmin(axis=1)
    limits = boundary(plausible, points[each, first - 1], points[each, first])
    return np.where(within.all(axis=1), np.inf * reach, limits)


def _grid(least: float, greatest: float, rows: int) -> Floats:
    low, high = least - NEAR * (greatest - least), greatest + NEAR * (greatest - least)
    even = np.linspace(low, high, min(max(_STEPS_PER_ROW * rows, _FEWEST_STEPS), _MOST_STEPS))
    # Logarithms and powers do most of their changing close to zero.
    small = max(-low, high) * np.geomspace(1e-15, 1, 256)
    near_zero = np.concatenate([-small, [0], small])
    return np.union1d(even, near_zero[(near_zero > low) & (near_zero < high)])


def _only_predictor(solution: Solution, factor: str = "") -> str:
    names = [name for name in solution.predictors if name != factor]
    if len(names) != 1:
        raise GoodfitError(
            "Only a model of one predictor can be read backwards. This one has "
            f"{counted(len(names), 'predictor')}{': ' * bool(names)}{listed(names)}."
        )
    design = design_of(solution)
    if solution.predictors[names[0]].kind in ("text", "boolean"):
        raise GoodfitError(f"'{names[0]}' is a factor, so there is no curve to read backwards.")
    if design is not None and design.factors:
        raise GoodfitError(
            f"{design.factors[0].label} is a factor, so there is no curve to read backwards. "
            "A model with a step can be typed as an equation, such as 'y = a + b*x + c*(x > 5)'."
        )
    if np.isnan(solution.estimates).any():
        raise GoodfitError("A coefficient has no estimate, so the curve cannot be read backwards.")
    return names[0]


def _weights(solution: Solution, column: str) -> Expr | None:
    """The weights, if x and y are enough to work them out."""
    weights, response = solution.row_filter.weights, solution.response.expression
    known = {column, *([response.name] if isinstance(response, Name) else [])}
    if isinstance(weights, Expr) and known.issuperset(names_in(weights)):
        return weights
    return None if weights is None else Number(unknown_weight(solution))
