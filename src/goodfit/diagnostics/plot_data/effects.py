"""Each predictor's effect, with its confidence band and partial residuals.

The linear predictor is followed along one column, and the terms that have nothing to do with that
column are averaged over the rows. Of the columns that share a term with it, one has a curve for
each of a few values, and the rest are held.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.diagnostics.plot_data import terms as chosen
from goodfit.diagnostics.plot_data.axes import LEVEL_WIDTH, MOST_CURVES, MOST_LEVELS, Trace
from goodfit.diagnostics.plot_data.panels import trend_of
from goodfit.diagnostics.plot_data.predictors import (
    Sweep,
    columns_by_term,
    factor_for,
    low_middle_high,
    sweeps_of,
    typical,
)
from goodfit.diagnostics.plot_data.scene import PlotAxis, response_axis
from goodfit.errors import GoodfitError, Option, listed
from goodfit.inference.predict import SCALES, mean_variances
from goodfit.inference.smearing import BackTransform, back_transform_of, with_smearing
from goodfit.model.hypothesis import diverging_of
from goodfit.model.linear_predictor import design_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Block, Values
from goodfit.reducers.hashing import splitmix64
from goodfit.reducers.matrix import Matrix
from goodfit.reducers.scatter import Cloud, PointColumns, scatter_of

_LEVEL = 0.95
_USUAL_LEVELS = 25  # more are unreadable in a small panel


class Effect(NamedTuple):
    """A trace for each level of `groups`. `held` says where other columns are, as in "z = 3".

    A trace is NaN where the data does not determine it. `cloud` holds the partial residuals, and
    `trend` is a smooth of them.
    """

    x: PlotAxis
    groups: PlotAxis | None
    held: tuple[str, ...]
    traces: tuple[Trace, ...]
    cloud: Cloud | None = None
    trend: tuple[Floats, Floats] | None = None


class Effects(NamedTuple):
    """`out_of` counts the predictors that could have been shown. y is on the scale of `link`."""

    panels: list[Effect]
    response: str
    link: str
    out_of: int
    is_separated: bool = False


def effects_of(fitted: FittedModel, terms: chosen.Terms = None, scale: str = "model") -> Effects:
    if scale not in SCALES:
        raise GoodfitError(Option("scale"), f" is {scale!r}. The choices are {listed(SCALES)}.")
    solution, by_term = fitted.solution, columns_by_term(fitted.solution)
    shown, out_of = _columns_to_show(solution, by_term, terms)
    partners = {
        column: [
            *dict.fromkeys(c for term in by_term if column in term for c in term if c != column)
        ]
        for column in shown
    }
    needed = dict.fromkeys([*shown, *(name for names in partners.values() for name in names)])
    sample, sweeps = sweeps_of(fitted, list(needed))
    for column in shown:
        if column not in sweeps and (terms is not None or len(shown) == 1):
            raise GoodfitError(
                f"'{column}' has more than {MOST_LEVELS} levels, which are too many to draw. Use ",
                Option("kind", "coefficients"),
                ".",
            )
    plans = [_plan(solution, sample, sweeps, c, partners[c]) for c in shown if c in sweeps]
    panels = [plan.effect(solution, sample) for plan in plans]
    y, link = response_axis(solution).name, solution.estimator.link_name
    back = back_transform_of(with_smearing(fitted)) if scale == "response" else None
    if back is None and (scale == "model" or link == "identity"):
        panels = _with_partial_residuals(fitted, plans, panels)
    else:
        y, link = y if back is None else back.transform.column, "identity"
        undo = partial(_mean_with_limits, solution, back)
        panels = [panel._replace(traces=tuple(map(undo, panel.traces))) for panel in panels]
    panels = [plan.trim(panel, sample) for plan, panel in zip(plans, panels, strict=True)]
    return Effects(panels, y, link, out_of, diverging_of(solution) is not None)


def _columns_to_show(
    solution: Solution, by_term: Sequence[tuple[str, ...]], terms: chosen.Terms
) -> tuple[list[str], int]:
    """Those asked for, or else those with the largest t; and how many there were to show."""
    sizes = {column: 0.0 for term in by_term for column in term}
    if not sizes:
        raise GoodfitError("The model has no predictors, so it has no effects to draw.")
    design, named = design_of(solution), {column: [column] for column in sizes}
    if design and design.names == solution.names:
        t, label = chosen.t_sizes(solution), {c: m.label for m in design.terms for c in m.columns}
        for group, columns in zip(design.column_groups, by_term, strict=True):
            for column in columns:
                sizes[column] = max(sizes[column], *(t[index] for index in group.columns))
            if columns:
                named.setdefault(label[group.columns[0]], list(columns))
    if terms is not None:
        shown = chosen.choose(terms, named, chosen.MOST_PANELS)
        return shown, len(shown)
    factors = {column: factor_for(solution, column) for column in sizes}
    readable = {c: sizes[c] for c, f in factors.items() if not f or len(f.levels) <= _USUAL_LEVELS}
    return chosen.largest(readable, chosen.MOST_PANELS) or chosen.largest(sizes, 1), len(sizes)


@dataclass(frozen=True)
class _Plan:
    """One panel: the column along it, the one that has a curve for each value, and those held."""

    along: Sweep
    by: Sweep | None
    held: dict[str, tuple[Values, str]]

    @property
    def count(self) -> int:
        return 1 if self.by is None else len(self.by.places)

    def groups(self, rows: Rows) -> Integers:
        return np.zeros(rows.size, np.intp) if self.by is None else self.by.nearest(rows)

    def effect(self, solution: Solution, sample: Rows) -> Effect:
        # The other terms add the same at every point: their mean, less their value in one row.
        size = len(self.along.places)
        for index in range(self.count * size):
            fixed = self._settings(np.full(sample.size, index % size), index // size)
            values, jacobian = _evaluate(solution, sample, np.arange(sample.size), fixed)
            if not np.isnan(values[0]):  # as log(x − z) is, for some pairs
                break
        weights = np.ones(sample.size) if sample.weights is None else sample.weights
        weights = weights / weights.sum()
        width = len(solution.whitener)
        level = weights @ values - values[0]
        tilt = jacobian.transposed_times(weights[None], width) - _dense(jacobian[:1], width)
        # The mean of absorbed effects is apart from the slopes. Other errors do not cover it.
        has_mean = solution.sums.absorbed and solution.covariance.is_classical
        extra = solution.dispersion / solution.sums.weight if has_mean else 0.0
        traces = []
        for group in range(self.count):
            settings = self._settings(np.arange(size), group)
            values, jacobian = _evaluate(solution, sample, np.zeros(size, np.intp), settings)
            y, jacobian = values + level, Matrix.of(_dense(jacobian, width) + tilt)
            if (unknown := solution.function.undetermined(jacobian)) is not None:
                y[unknown] = np.nan
            reach = solution.quantile(_LEVEL) * np.sqrt(mean_variances(solution, jacobian) + extra)
            traces.append(Trace(self.along.places, y, (y - reach, y + reach), None, group))
        held = tuple(words for _, words in self.held.values())
        return Effect(self.along.axis, self.by and self.by.axis, held, tuple(traces))

    def _settings(self, indexes: Integers, group: int) -> dict[str, Values]:
        first = np.zeros(len(indexes), np.intp)
        settings = {name: value[first] for name, (value, _) in self.held.items()}
        if self.by is not None:
            settings[self.by.column] = self.by.values[first + group]
        return settings | {self.along.column: self.along.values[indexes]}

    def dodge(self, group: Integers | int) -> Floats:
        """How far to the side of its level a group is drawn."""
        return np.asarray(LEVEL_WIDTH * 1.2 * ((group + 0.5) / self.count - 0.5))

    def trim(self, panel: Effect, sample: Rows) -> Effect:
        """Levels' groups stand side by side, and each group's curve spans its own rows."""
        x, groups, traces = self.along.place(sample), self.groups(sample), []
        for trace in panel.traces:
            own = x[groups == trace.group]
            if self.along.factor is not None:
                trace = trace._replace(x=trace.x + self.dodge(trace.group))
            elif self.by is not None and len(own) and np.ptp(own) and trace.confidence:
                first, last = trace.x.searchsorted([own.min(), own.max()])
                span, (low, high) = slice(first, last + 1), trace.confidence
                trace = Trace(
                    trace.x[span], trace.y[span], (low[span], high[span]), None, trace.group
                )
            traces.append(trace)
        return panel._replace(traces=tuple(traces))


def _plan(
    solution: Solution, sample: Rows, sweeps: Mapping[str, Sweep], column: str, partners: list[str]
) -> _Plan:
    known = [sweeps[name] for name in partners if name in sweeps]
    by = next((s for s in known if s.factor and len(s.places) <= MOST_CURVES), None)
    if by is None and (number := next((s for s in known if not s.factor), None)):
        by = low_middle_high(solution, sample, number.column)
    rest = (name for name in partners if by is None or name != by.column)
    return _Plan(sweeps[column], by, {name: typical(solution, sample, name) for name in rest})


def _evaluate(
    solution: Solution, sample: Rows, picks: Integers, settings: Mapping[str, Values]
) -> tuple[Floats, Matrix]:
    """The linear predictor and its Jacobian at some of the sample's rows, with columns changed."""
    columns = {name: sample.block.columns[name][picks] for name in solution.predictors}
    rows = RowFilter.of(solution.predictors).rows(Block({**columns, **settings}, len(picks)))
    with np.errstate(all="ignore"):
        values, derive = solution.function.at(replace(rows, strict=False))
        jacobian = derive()
    is_defined = np.isfinite(values)
    jacobian = replace(jacobian, dense=np.where(is_defined, jacobian.dense, np.nan))
    return np.where(is_defined, values + solution.function.baseline, np.nan), jacobian


def _dense(jacobian: Matrix, width: int) -> Floats:
    return jacobian.times(np.eye(width)) if jacobian.coded else jacobian.dense


def _mean_with_limits(solution: Solution, back: BackTransform | None, trace: Trace) -> Trace:
    assert trace.confidence is not None
    y = solution.estimator.inverse_link(trace.y)
    ends = solution.estimator.mean_limits(trace.y, trace.confidence[1] - trace.y)
    if back is not None:
        y, ends = back.mean(y), (back.mean(ends[0]), back.mean(ends[1]))
    return trace._replace(y=y, confidence=(np.minimum(*ends), np.maximum(*ends)))


def _with_partial_residuals(
    fitted: FittedModel, plans: Sequence[_Plan], panels: Sequence[Effect]
) -> list[Effect]:
    curves = [[_corners(trace) for trace in panel.traces] for panel in panels]
    pairs = [(f"x{at}", f"y{at}") for at in range(len(plans))]
    measure = partial(_coordinates, plans, curves)
    scatter = scatter_of(fitted.fold, measure, fitted.solution.sums.n, pairs)
    # A GLM's working residuals differ too much in variance for an unweighted smooth.
    distribution = fitted.solution.estimator.distribution
    is_smoothed, is_robust = distribution in ("normal", "heavy_tailed"), distribution != "normal"
    finished = []
    for at, (panel, (x, y)) in enumerate(zip(panels, pairs, strict=True)):
        cloud = scatter.cloud(x, y)
        if panel.groups is not None:
            cloud.rows["group"] = cloud.rows[f"group{at}"]
        is_plain = is_smoothed and panel.groups is None and not panel.x.levels
        trend = trend_of(scatter.sample, x, y, is_robust) if is_plain else None
        trend = trend if trend and len(trend[0]) > 2 else None
        finished.append(panel._replace(cloud=cloud, trend=trend))
    return finished


def _corners(trace: Trace) -> tuple[Floats, Floats]:
    """A straight line needs only its ends, and is then far quicker to interpolate."""
    x, y = trace.x[[0, -1]], trace.y[[0, -1]]
    is_straight = np.abs(np.interp(trace.x, x, y) - trace.y).max() <= 1e-12 * np.ptp(y)
    return (x, y) if is_straight else (trace.x, trace.y)


def _coordinates(
    plans: Sequence[_Plan], curves: Sequence[Sequence[tuple[Floats, Floats]]], block: Residuals
) -> PointColumns:
    rows = block.rows
    columns: PointColumns = {"row": rows.numbers()}
    if rows.weights is not None:
        columns["weight"] = rows.weights
    for at, (plan, lines) in enumerate(zip(plans, curves, strict=True)):
        x, groups = plan.along.place(rows), plan.groups(rows)
        if plan.by is None:
            y = np.interp(x, *lines[0])
        else:
            y, columns[f"group{at}"] = np.empty(rows.size), groups
            for group, line in enumerate(lines):
                own = np.flatnonzero(groups == group)
                y[own] = np.interp(x[own], *line)
        if plan.along.factor is not None:
            sideways = splitmix64(columns["row"]) / 2.0**64 - 0.5
            x = x + plan.dodge(groups) + 0.8 * LEVEL_WIDTH / plan.count * sideways
        columns[f"x{at}"], columns[f"y{at}"] = x, y + block.working.residual
    return columns
