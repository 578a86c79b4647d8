"""Reading a curve backwards: each x at which a one-predictor model reaches y."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from goodfit.design.evaluation import evaluate
from goodfit.design.row_filter import RowFilter
from goodfit.errors import GoodfitError, counted, listed
from goodfit.formula.syntax import Expr, Name, names_in
from goodfit.inference.predict import (
    checked_interval,
    interval_ends,
    mean_variances,
    warn_of_unit_weight,
)
from goodfit.model.linear_predictor import design_of
from goodfit.model.solution import Solution
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import checked_level
from goodfit.numerics.roots import boundary, crossings, with_turning_points
from goodfit.reducers.block import Block

# How far beyond the data an x may be, as a share of the data's range.
NEAR = 1.0
_FEWEST_STEPS, _MOST_STEPS, _STEPS_PER_ROW = 2_048, 262_144, 16
_OUTWARD = np.geomspace(1e-9, 1e9, 400)


@dataclass(frozen=True)
class _Curve:
    solution: Solution
    column: str

    def above_baseline(self, x: Floats) -> Floats:
        return self.at(x, with_variance=False)[0]

    def at(self, x: Floats, with_variance: bool = True) -> tuple[Floats, Floats]:
        """The curve less its baseline, and the variance of that; NaN outside its domain."""
        block = Block({self.column: x.ravel()}, x.size)
        rows = replace(RowFilter((self.column,)).rows(block), strict=False)
        with np.errstate(all="ignore"):
            values, derive = self.solution.function.at(rows)
            variances = mean_variances(self.solution, derive()) if with_variance else values
        values = np.where(np.isfinite(values), values, np.nan)
        return values.reshape(x.shape), variances.reshape(x.shape)


def invert(
    solution: Solution, targets: Sequence[float], interval: str, level: float
) -> dict[str, Floats | Flags]:
    """`y x low high extrapolated`, with a row of NaN for a y that is not reached."""
    solution.estimator.require("invert")
    curve = _Curve(solution, _only_predictor(solution))
    multiplier = solution.quantile(checked_level(level))
    single = checked_interval(interval) == "prediction"
    weights = _weights(solution, curve.column) if single else None
    least, greatest = solution.ranges[curve.column]
    grid = with_turning_points(curve.above_baseline, _grid(least, greatest, solution.sums.n))
    heights = curve.above_baseline(grid)
    rows: list[tuple[float, ...]] = []
    for y in targets:
        level_with = float(solution.estimator.link(np.array(y))) - solution.function.baseline

        def gap(x: Floats, height: float = level_with) -> Floats:
            return curve.above_baseline(x) - height

        def plausible(x: Floats, y: float = y) -> Flags:
            values, variances = curve.at(x)
            weight: Floats | float | None = 1.0 if single else None
            if weights is not None:
                known = dict.fromkeys(names_in(solution.response.expression), np.array(y))
                weight = evaluate(weights, known | {curve.column: x})
            values = values + solution.function.baseline
            low, high = interval_ends(solution, values, variances, weight, level)
            return (low <= y) & (y <= high)

        touching = 10 * EXACT * (abs(level_with + solution.function.baseline) + abs(level_with))
        roots = np.empty(0)
        if np.isfinite(level_with):  # y may be outside the range of the inverse link
            roots = crossings(gap, grid, heights - level_with, touching)
        with np.errstate(all="ignore"):
            low, high = (_limits(plausible, roots, way * (greatest - least)) for way in (-1, 1))
            undefined = np.isnan(curve.at(roots)[1] * multiplier)
        low[undefined] = high[undefined] = np.nan
        found: list[tuple[float, ...]] = list(zip(roots, low, high, strict=True)) or [
            (np.nan, np.nan, np.nan)
        ]
        rows += [(y, *row) for row in found]
    table = np.array(rows, dtype=np.float64).reshape(-1, 4).T
    slack = 1e-9 * (greatest - least)
    outside = (table[1] < least - slack) | (table[1] > greatest + slack)
    return dict(zip(("y", "x", "low", "high", "extrapolated"), (*table, outside), strict=True))


def _limits(plausible: Callable[[Floats], Flags], roots: Floats, reach: float) -> Floats:
    """Where the x that are consistent with y end, on one side of each root; infinite if never."""
    points = roots[:, None] + reach * np.append(0, _OUTWARD)
    within = plausible(points)
    within[:, 0] = True
    ends = np.flatnonzero(~within.all(axis=1))
    first = within[ends].argmin(axis=1)
    limits = np.full(len(roots), np.inf * reach)
    limits[ends] = boundary(plausible, points[ends, first - 1], points[ends, first])
    return limits


def _grid(least: float, greatest: float, rows: int) -> Floats:
    low, high = least - NEAR * (greatest - least), greatest + NEAR * (greatest - least)
    even = np.linspace(low, high, min(max(_STEPS_PER_ROW * rows, _FEWEST_STEPS), _MOST_STEPS))
    # Logarithms and powers do most of their changing close to zero.
    small = max(-low, high) * np.geomspace(1e-15, 1, 256)
    near_zero = np.concatenate([-small, [0], small])
    return np.union1d(even, near_zero[(near_zero > low) & (near_zero < high)])


def _only_predictor(solution: Solution) -> str:
    names = list(solution.predictors)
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
    if weights is not None:
        warn_of_unit_weight()
    return None
