"""The values that each predictor takes in a plot of effects, and those at which it is held."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from goodfit.design.factors import Factor, level_text
from goodfit.design.rows import Rows
from goodfit.diagnostics.picked_rows import PickRows, rows_of
from goodfit.diagnostics.plot_data.axes import MOST_LEVELS, column_of, factors_of
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.diagnostics.plot_data.terms import columns_in
from goodfit.formula.syntax import Binary, Expr, Name, bare, names_in
from goodfit.model.linear_predictor import design_of
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Values, concatenate
from goodfit.reducers.fold import Together
from goodfit.reducers.scatter import DRAWN_ROWS

_EVEN_STEPS, _OBSERVED_STEPS = 100, 400
_LOW_MIDDLE_HIGH = (0.1, 0.5, 0.9)

_Examples = dict[str, dict[str, Values]]


class Sweep(NamedTuple):
    """A predictor takes each of `values`, which is drawn at one of the rising `places`."""

    column: str
    axis: PlotAxis
    places: Floats
    values: Values
    factor: Factor | None = None

    def place(self, rows: Rows) -> Floats:
        if self.factor is None:
            return rows.values(Name(self.column))
        return self.factor.codes(rows).astype(float)

    def nearest(self, rows: Rows) -> Integers:
        """The index of each row's nearest value."""
        return ((self.places[1:] + self.places[:-1]) / 2).searchsorted(self.place(rows))


def columns_by_term(solution: Solution) -> list[tuple[str, ...]]:
    """The columns in each of the terms that add up to the linear predictor, but for an offset."""
    if design := design_of(solution):
        return [columns_in(design, group) for group in design.column_groups]
    curve = as_nonlinear(solution)
    parts = map(names_in, _addends(curve.expression)) if curve else [tuple(solution.predictors)]
    return [tuple(name for name in part if name in solution.predictors) for part in parts]


def _addends(node: Expr) -> Iterator[Expr]:
    match bare(node):
        case Binary("+" | "-", left, right):
            yield from _addends(left)
            yield from _addends(right)
        case _:
            yield node


def factor_for(solution: Solution, column: str) -> Factor | None:
    """The factor by whose levels a column is drawn. None for one that is drawn as a number."""
    factors = [f for f in factors_of(solution) if column in names_in(f.expression)]
    if own := next((factor for factor in factors if column_of(factor) == column), None):
        return own
    if (kind := solution.predictors[column].kind) in ("text", "boolean"):
        return Factor(column, Name(column), kind)
    design = design_of(solution)
    is_number = not design or column in names_in(*(base.expression for base in design.bases))
    if not is_number and [names_in(factor.expression) for factor in factors] == [(column,)]:
        return factors[0]  # such as cut(x, 3)
    return None


def sweeps_of(fitted: FittedModel, columns: Sequence[str]) -> tuple[Rows, dict[str, Sweep]]:
    """A sample of the rows, and a sweep for each column but those with too many levels."""
    solution = fitted.solution
    factors = {name: factor for name in columns if (factor := factor_for(solution, name))}
    few = {name: factor for name, factor in factors.items() if len(factor.levels) <= MOST_LEVELS}
    folds = PickRows(DRAWN_ROWS / solution.sums.n), _ExampleOfEachLevel(few)
    picked, examples = fitted.fold(Together(folds))
    sample = rows_of(picked, solution)
    sweeps = {name: _numbers(solution, sample, name) for name in columns if name not in factors}
    for name, found in examples.items():
        if len(found) <= MOST_LEVELS:
            levels = tuple(level for level in few[name].learn(found).levels if level in found)
            axis = PlotAxis(name if column_of(few[name]) else few[name].label, "text", levels)
            values = concatenate([found[level] for level in levels])
            places = np.arange(len(levels), dtype=float)
            sweeps[name] = Sweep(name, axis, places, values, replace(few[name], levels=levels))
    return sample, sweeps


def _numbers(solution: Solution, sample: Rows, column: str) -> Sweep:
    places, where = np.unique(sample.values(Name(column)), return_index=True)
    kept = np.unique(np.linspace(0, len(places) - 1, _OBSERVED_STEPS).round().astype(np.intp))
    axis = PlotAxis(column, solution.predictors[column].kind)
    coded = (factor.expression for factor in factors_of(solution) if factor.kind != "boolean")
    if column in names_in(*coded):  # a value between the rows' may have no level
        return Sweep(column, axis, places[kept], sample.block.columns[column][where[kept]])
    places = np.union1d(places[kept], np.linspace(*solution.ranges[column], _EVEN_STEPS))
    return Sweep(column, axis, places, places)


def low_middle_high(solution: Solution, sample: Rows, column: str) -> Sweep:
    """A number at its 10th, 50th and 90th percentiles, or at each value if it has three at most."""
    every = sample.values(Name(column))
    places, where = np.unique(every, return_index=True)
    if len(places) > len(_LOW_MIDDLE_HIGH):
        kept = np.unique(places.searchsorted(_quantiles(every, _LOW_MIDDLE_HIGH)))
        kept = kept if len(kept) > 1 else np.array([0, len(places) - 1])
        places, where = places[kept], where[kept]
    axis = PlotAxis(column, "text", _labels(solution, column, places))
    return Sweep(column, axis, places, sample.block.columns[column][where])


def typical(solution: Solution, sample: Rows, column: str) -> tuple[Values, str]:
    """A number's median, or a factor's commonest level, and how to write it."""
    if (factor := factor_for(solution, column)) is None:
        every = sample.values(Name(column))
        row = np.flatnonzero(every == _quantiles(every, [0.5]))[:1]
        return sample.block.columns[column][
            row
        ], f"{column} = {_labels(solution, column, every[row])[0]}"
    labels = factor.labels(sample)
    counts = labels.counts()
    level = max(factor.learn(counts).levels, key=lambda level: counts.get(level, 0))
    row = np.flatnonzero(labels.codes == labels.levels.index(level))[:1]
    return sample.block.columns[column][row], f"{factor.label} = {level}"


def _quantiles(values: Floats, shares: Sequence[float]) -> Floats:
    """Values that occur, so that the model is defined at them."""
    return np.quantile(values, shares, method="inverted_cdf")


def _labels(solution: Solution, column: str, values: Floats) -> tuple[str, ...]:
    """With no more digits than tell them apart."""
    held = solution.predictors[column]
    for digits in range(4, 18) if held.kind == "number" else ():
        labels = tuple(f"{v:.{max(digits, len(f'{abs(v):.0f}') % 16)}g}" for v in values)
        if len(set(labels)) == len(labels):
            return labels
    return tuple(level_text(value, held.kind, held.zone) for value in values.tolist())


@dataclass(frozen=True)
class _ExampleOfEachLevel:
    """A fold. For each column's factor, a value of the column that has each level.

    A sample could miss a rare level. It stops once there are too many to draw.
    """

    factors: dict[str, Factor]

    def empty(self) -> _Examples:
        return {column: {} for column in self.factors}

    def step(self, block: Residuals) -> _Examples:
        rows, examples = block.rows, {}
        for column, factor in self.factors.items():
            labels, values = factor.labels(rows), rows.of(rows.block.columns[column])
            where = np.full(len(labels.levels), -1)
            where[labels.codes] = np.arange(rows.size)
            found = np.flatnonzero(where >= 0)[: MOST_LEVELS + 1]
            examples[column] = {labels.levels[code]: values[where[[code]]] for code in found}
        return examples

    def merge(self, left: _Examples, right: _Examples) -> _Examples:
        return {c: dict(islice((left[c] | right[c]).items(), MOST_LEVELS + 1)) for c in left}
