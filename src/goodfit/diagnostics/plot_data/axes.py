"""What goes along the bottom of a fit's picture, and the fitted curves above it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from goodfit.data import columns as held
from goodfit.data.memory import MemorySource
from goodfit.data.source import ColumnType
from goodfit.design.design_matrix import BaseVariable
from goodfit.design.evaluation import evaluate
from goodfit.design.factors import Factor
from goodfit.design.schema import FACTOR_CALLS
from goodfit.errors import GoodfitError, RowError
from goodfit.formula.syntax import Call, Name, bare, names_in
from goodfit.inference.predict import Predicted, predictor_for, weights_for_new_rows
from goodfit.model.linear_predictor import design_of
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Labels
from goodfit.reducers.hashing import splitmix64
from goodfit.reducers.scatter import PointColumns

MOST_CURVES, MOST_LEVELS = 7, 60
LEVEL_WIDTH = 0.6
_CURVE_POINTS = 300
_LEVEL = 0.95

_NewRows = dict[str, Floats | Labels | list[float]]


class Trace(NamedTuple):
    """The fitted function at `x`, with its bands. `group` counts the levels from 0."""

    x: Floats
    y: Floats
    confidence: tuple[Floats, Floats] | None = None
    prediction: tuple[Floats, Floats] | None = None
    group: int = 0


@dataclass(frozen=True)
class Abscissa:
    """A predictor, a factor's levels, the fitted values, their link, or the rows' numbers.

    Along a `column`, each level of `factor` has its own curve. Elsewhere it labels the points.
    With a `term`, x is that function of the column. `constants` are the other predictors, each
    with its one value.
    """

    along: Literal["column", "levels", "fitted", "link", "row"]
    column: str = ""
    factor: Factor | None = None
    term: BaseVariable | None = None
    constants: tuple[tuple[str, float], ...] = ()

    def __call__(self, block: Residuals) -> PointColumns:
        rows = block.rows
        columns: PointColumns = {"row": rows.numbers(), "y": block.observed, "fitted": block.fitted}
        columns["residual"] = block.scaled
        if rows.weights is not None:
            columns["weight"] = rows.weights
        if self.factor is not None:
            columns["group"] = self.factor.codes(rows)
        if self.along == "levels":
            # Spread sideways, so that equal values do not hide each other.
            sideways = splitmix64(columns["row"]) / 2.0**64 - 0.5
            columns["x"] = columns["group"] + 0.8 * LEVEL_WIDTH * sideways
        elif self.along == "link":
            columns["x"] = block.linear_predictor
        elif self.term is not None:
            columns["column"] = rows.values(Name(self.column))
            columns["x"] = rows.values(self.term.expression)
        elif self.along == "column":
            columns["x"] = rows.values(Name(self.column))
        else:
            columns["x"] = columns[self.along].astype(float, copy=False)
        return columns

    @property
    def levels(self) -> tuple[str, ...]:
        return () if self.factor is None else self.factor.levels


def factors_of(solution: Solution) -> tuple[Factor, ...]:
    design, curve = design_of(solution), as_nonlinear(solution)
    return design.factors if design else curve.factors if curve else ()


def abscissa_of(solution: Solution) -> Abscissa:
    if solution.sums.absorbed:
        return Abscissa("fitted")
    factors = factors_of(solution)
    # A test such as I(x > 3) leaves x a number; anything else that is a factor has set levels.
    factors = tuple(f for f in factors if f.kind != "boolean" or column_of(f) is not None)
    grouping = names_in(*(factor.expression for factor in factors))
    numbers = [name for name in solution.predictors if name not in grouping]
    if len(factors) > 1:
        return Abscissa("fitted")
    ranges = solution.ranges
    constants = {n: ranges[n][0] for n in numbers if n in ranges and ranges[n][0] == ranges[n][1]}
    if len(constants) == len(numbers) and not factors:
        constants = {}
    numbers = [name for name in numbers if name not in constants]
    if len(numbers) > 1 or not set(numbers) <= set(ranges):
        return Abscissa("fitted", "", factors[0] if factors else None)
    if numbers:
        abscissa = Abscissa("column", numbers[0], constants=tuple(constants.items()))
    else:
        abscissa = Abscissa("levels" if factors else "row", constants=tuple(constants.items()))
    if not factors:
        return abscissa
    factor = factors[0]
    most = MOST_CURVES if numbers else MOST_LEVELS
    if column_of(factor) is None or len(factor.levels) > most or factor.kind.startswith("date"):
        return Abscissa("fitted")
    return replace(abscissa, factor=factor)


def straightened(abscissa: Abscissa, solution: Solution) -> Abscissa:
    """Where both sides are transformed to make a line, as in log(k) ~ I(1/T), along the term."""
    design = design_of(solution)
    if design is None or abscissa.along != "column" or len(design.bases) != 1:
        return abscissa
    (term,) = design.bases
    is_line = term.is_plain and all(g.powers in ((), ((0, 1),)) for g in design.column_groups)
    is_number = solution.predictors[abscissa.column].kind == "number"
    sides = bare(term.expression), bare(solution.response.expression)
    is_transformed = not any(isinstance(side, Name) for side in sides)
    if is_line and is_number and is_transformed and names_in(sides[0]) == (abscissa.column,):
        return replace(abscissa, term=term)
    return abscissa


def traces_of(solution: Solution, abscissa: Abscissa, seen: PointColumns) -> tuple[Trace, ...]:
    """Each curve spans those of the rows `seen` that belong to it."""
    if abscissa.along == "fitted":
        ends = np.array([seen["x"].min(), seen["x"].max()])
        return (Trace(ends, ends),)
    if abscissa.along == "link":
        x = np.linspace(seen["x"].min(), seen["x"].max(), _CURVE_POINTS)
        return (Trace(x, solution.estimator.inverse_link(x)),)
    traces, every = [], seen["x" if abscissa.term is None else "column"]
    for group in range(len(abscissa.levels) or 1):
        own = every[seen["group"] == group] if abscissa.levels else every
        if abscissa.along == "levels":
            x = group + LEVEL_WIDTH * np.array([-0.5, 0.5])
        else:
            own = own if len(own) and np.ptp(own) else every
            # Evenly, and again where the rows are: doses may crowd one end of the range.
            steps = np.linspace(0, 1, _CURVE_POINTS)
            x = np.union1d(np.linspace(own.min(), own.max(), len(steps)), np.quantile(own, steps))
            least = float(np.min(own.astype(float), initial=np.inf, where=own > 0))
            if own.min() >= 0 and own.max() > 10 * least:
                x = np.union1d(x, np.geomspace(least, own.max(), len(steps)))  # for a log axis
                x = np.union1d(x, np.linspace(own.min(), least, _CURVE_POINTS // 10))
        trace = trace_at(solution, x, _new_rows(abscissa, x, group))._replace(group=group)
        if abscissa.term is not None:
            with np.errstate(all="ignore"):
                trace = trace._replace(x=evaluate(abscissa.term.expression, {abscissa.column: x}))
        traces.append(trace)
    return tuple(traces)


def group_trace(solution: Solution, abscissa: Abscissa, x: Floats, group: int) -> Trace:
    """One group's curve, without bands. It is an error if the model is undefined at some x."""
    return Trace(x, _predict(solution, _new_rows(abscissa, x, group), None).predicted, group=group)


def _new_rows(abscissa: Abscissa, x: Floats, group: int) -> _NewRows:
    columns: _NewRows = {abscissa.column: x} if abscissa.column else {}
    if abscissa.factor is not None:
        name = str(column_of(abscissa.factor))
        columns[name] = _repeat(abscissa.levels[group], abscissa.factor, len(x))
    return columns | {name: np.full(len(x), value) for name, value in abscissa.constants}


def trace_at(solution: Solution, x: Floats, columns: _NewRows) -> Trace:
    """A band is left out if it has no width, the model has none, or a row's weight is unknown."""
    weights = weights_for_new_rows(solution)
    weighable = solution.row_filter.weights is None or (
        weights is not None and set(names_in(weights)) <= set(columns)
    )
    bands: dict[str, tuple[Floats, Floats]] = {}
    for interval in ("confidence", "prediction")[: 1 + weighable] if solution.sums.ss_res else ():
        try:
            _, low, high, _ = _predict_at(solution, columns or {"x": x}, interval)
        except GoodfitError as error:
            if error.note.kind != "unsupported":
                raise
            continue
        if low is not None and high is not None and (high > low).any():
            bands[interval] = (low, high)
    y = _predict_at(solution, columns or {"x": x}, None).predicted
    return Trace(x, y, bands.get("confidence"), bands.get("prediction"))


def _predict_at(solution: Solution, columns: _NewRows, interval: str | None) -> Predicted:
    """NaN wherever the function is undefined between the data, as 1/x is at 0."""
    columns = {k: v.copy() for k, v in columns.items()}
    while True:
        try:
            return _predict(solution, columns, interval)
        except RowError as error:
            first = next(iter(columns.values()))
            if not isinstance(first, np.ndarray) or np.isnan(first[error.row - 1]):
                raise
            first[error.row - 1] = np.nan


def _predict(solution: Solution, columns: _NewRows, interval: str | None) -> Predicted:
    def fetch(name: str) -> held.Column:
        values = columns[name]
        return (
            held.Column(ColumnType("text"), values)
            if isinstance(values, Labels)
            else held.column_of(name, values)
        )

    source = MemorySource(list(columns), len(next(iter(columns.values()))), fetch)
    predictor = predictor_for(solution, source, interval, _LEVEL)
    return predictor.on(source.block(source.names, 0, source.size))


def column_of(factor: Factor) -> str | None:
    """The column whose own values are the levels, as in `g`, `factor(g)` or `relevel(g, ...)`."""
    node = bare(factor.expression)
    while isinstance(node, Call) and node.function in FACTOR_CALLS:
        node = bare(node.arguments[0])
    return node.name if isinstance(node, Name) else None


def _repeat(level: str, factor: Factor, count: int) -> Labels | list[float]:
    if factor.kind == "text":  # a list of text would be read by Polars, which is slow to import
        return Labels(np.zeros(count, np.intp), (level,))
    if factor.kind == "boolean":
        return [level == "TRUE"] * count
    return [int(level) if level.removeprefix("-").isdecimal() else float(level)] * count
