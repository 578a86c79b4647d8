"""Marginal means: the fit's predictions over a reference grid, averaged with equal weights."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from goodfit.data.source import find_column
from goodfit.errors import GoodfitError, Note, Option, joined, listed
from goodfit.estimators.fixed_effects.within import WithinPredictor, absorbed_names
from goodfit.formula.syntax import names_in
from goodfit.inference.pairs import LinkMeans, compare_pairs
from goodfit.inference.reference_grid import ReferenceGrid
from goodfit.inference.transforms import Transform, transform_of
from goodfit.model.hypothesis import diverging_of
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.links import LINKS
from goodfit.model.solution import Solution
from goodfit.model.spec import ColumnNames, column_names
from goodfit.numerics.arrays import Floats
from goodfit.results.means import MarginalMean, Means

SCALES = ("model", "response", "link")
_NULL_EFFECT = 1e-5


def marginal_means(
    solution: Solution, factor: ColumnNames, by: ColumnNames, at: object, level: float, scale: str
) -> Means:
    form = as_linear(solution)
    if form is None:
        raise GoodfitError(
            "Marginal means need a formula with terms, such as 'y ~ group + x', and this is a "
            "curve. To compare its parameters, use ",
            Option("test"),
            ".",
            kind="unsupported",
        )
    if scale not in SCALES:
        raise GoodfitError(Option("scale"), f" is {scale!r}. The choices are {listed(SCALES)}.")
    grid = ReferenceGrid(form.design, solution.predictors, {} if at is None else at)
    factors, groups = _chosen(grid, form, factor, by)
    names = (*factors, *groups)
    cells = grid.cells(names)
    levels = [[grid.axes[name].levels[place] for place in cells[name]] for name in names]
    means = _link_means(solution, form, *grid.average(names))
    linked, transform = scale != "link", _back_transform(solution, scale)
    variances, reasons = _variances(solution, form, means)
    is_estimable = means.gaps() == 0
    linear = np.where(is_estimable, means.above_baseline + form.baseline, np.nan)
    table = _on_scale(solution, linear, np.sqrt(variances), level, linked, transform)
    for outside in np.flatnonzero(~np.isfinite(table[0]) & is_estimable):
        table[:, outside], reasons[outside] = np.nan, "It is outside the response's range."
    rows = tuple(
        MarginalMean(dict(zip(names, cell, strict=True)), mean, error, low, high, reason)
        for *cell, mean, error, low, high, reason in zip(
            *levels, *table.tolist(), reasons, strict=True
        )
    )
    link, label = solution.estimator.link_name, solution.response.label
    link_label = label if link == "identity" else f"{link}({label})"
    response = transform.column if transform else label if linked else link_label
    rate = _ratio_rate(solution, transform) if linked else None
    compared = f"differences in {link_label}"
    if rate:
        compared = "odds ratios" if link == "logit" else f"ratios of {response}"
    notes = list(_grid_notes(grid, form, names))
    if response != link_label:
        notes.append(
            f"The means and their limits are found for {link_label}, and transformed back. "
            f"Pairs are {compared}."
        )
    if not solution.converged:
        notes.append(solution.notes[0])
    return Means(
        response=response,
        factors=factors,
        by=groups,
        level=level,
        df=solution.covariance.df,
        errors=solution.covariance.title,
        rows=rows,
        notes=tuple(notes),
        _compare=partial(compare_pairs, means, rate, compared),
    )


def _chosen(
    grid: ReferenceGrid, form: LinearPredictor, factor: ColumnNames, by: ColumnNames
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """With no `factor`, every one that is not in `by`."""
    groups, factors = (
        tuple(dict.fromkeys(_find(grid, form, column_names(n)))) for n in (by, factor)
    )
    for name in factors:
        if name in groups:
            raise GoodfitError(f"'{name}' is named twice. Leave it out of ", Option("by"), ".")
    factors = factors or tuple(n for n in grid.factors if n not in (*groups, *absorbed_names(form)))
    if not factors:
        raise GoodfitError("There is no factor to take the means of. Name one that the model has.")
    return factors, groups


def _find(grid: ReferenceGrid, form: LinearPredictor, names: Sequence[str]) -> Iterator[str]:
    """A term such as `a:b` stands for its variables."""
    for name in names:
        parts = [name] if grid.knows(name) else name.replace("*", ":").split(":")
        for part in (part.strip(" `") for part in parts):
            if absorbed := find_column(part, absorbed_names(form)):
                raise GoodfitError(
                    f"'{absorbed}' is absorbed, so its levels have no standard errors. Make it a "
                    "term of the model, or name another factor."
                )
            yield grid.find(part)


def _link_means(
    solution: Solution, form: LinearPredictor, columns: Floats, offsets: Floats
) -> LinkMeans:
    columns = columns - form.shifts
    stray = 0.0
    if isinstance(form, WithinPredictor):
        effects = sum(each.mean(axis=1) for each in form.demeaning.effects) + np.zeros(1)
        columns -= form.demeaning.shifts[:-1] + effects[:-1]
        offsets = offsets + effects[-1]
        stray = sum(float(each.mean()) for each in form.null_effects or ())
    directions, slack = form.null_space
    whitened = columns @ solution.whitener
    missing = [name for name, kept in zip(solution.names, form.kept, strict=True) if not kept]
    return LinkMeans(
        above_baseline=columns @ form.coefficients + offsets,
        whitened=whitened,
        aliased=np.column_stack([columns @ directions, np.full(len(columns), stray)]),
        slack=np.append(slack, _NULL_EFFECT),
        diverging=diverging_of(solution),
        covariance=solution.covariance,
        inestimable="It needs a combination of levels that has no rows, or terms that the data "
        "cannot tell apart"
        + (f": the fit has no estimate for {listed(missing, 3)}." if missing else "."),
    )


def _variances(
    solution: Solution, form: LinearPredictor, means: LinkMeans
) -> tuple[Floats, list[str | None]]:
    variances = solution.covariance.variances(means.whitened)
    reasons = means.reasons(means.gaps(), variances)
    if isinstance(form, WithinPredictor):
        projection = form.projection
        if projection and len(projection.weights) == 1 and solution.covariance.is_classical:
            (weights,) = projection.weights
            variances += solution.dispersion * (1 / weights).mean() / len(weights)
        else:
            unknown = (
                "A mean's error needs that of the absorbed effects, which is known only for one "
                "factor and classical errors. The pairs do not need it."
            )
            reasons = [reason or unknown for reason in reasons]
    return np.where([reason is None for reason in reasons], variances, np.nan), reasons


def _back_transform(solution: Solution, scale: str) -> Transform | None:
    """None unless the left side is a function of a column, and that column's means are wanted."""
    if scale != "response" or solution.estimator.distribution == "binomial":
        return None
    if (transform := transform_of(solution)) is None:
        raise GoodfitError(
            f"{solution.response.label} cannot be taken back to one column's own scale. Leave out ",
            Option("scale"),
            ".",
        )
    return transform if transform.steps else None


@np.errstate(all="ignore")
def _on_scale(
    solution: Solution,
    linear: Floats,
    errors: Floats,
    level: float,
    linked: bool,
    transform: Transform | None,
) -> Floats:
    """Rows of means, errors by the delta method, and the two limits."""
    estimator, reach = solution.estimator, solution.quantile(level) * errors
    if not linked:
        return np.array([linear, errors, linear - reach, linear + reach])
    means, limits = estimator.inverse_link(linear), np.array(estimator.mean_limits(linear, reach))
    errors = errors * np.abs(LINKS[estimator.link_name].derivative(linear, means))
    if transform:
        means, limits = transform.inverse(means), np.sort(transform.inverse(limits), axis=0)
        errors = errors * np.exp(-transform.log_jacobian(means))
    return np.array([means, errors, *limits])


@np.errstate(all="ignore")
def _ratio_rate(solution: Solution, transform: Transform | None) -> float | None:
    """r, if a difference d on the link's scale multiplies the mean or the odds by exp(r·d)."""
    if solution.estimator.link_name == "logit":
        return 1.0
    means = LINKS[solution.estimator.link_name].inverse(np.array([1.0, 2.0, 3.0]))
    first, second = np.diff(np.log(transform.inverse(means) if transform else means)).tolist()
    return first if first and math.isclose(first, second, rel_tol=1e-12) else None


def _grid_notes(grid: ReferenceGrid, form: LinearPredictor, names: Sequence[str]) -> Iterator[str]:
    others = {name: axis.levels for name, axis in grid.axes.items() if name not in names}
    averaged = [name for name, levels in others.items() if len(levels) > 1]
    if over := dict.fromkeys([*averaged, *absorbed_names(form)]):
        yield f"Averaged, with equal weights, over the levels of {listed(over)}."
    if held := [f"{name} = {levels[0]}" for name, levels in others.items() if len(levels) == 1]:
        yield f"Taken at {joined(held)}."
    if form.design.offset and grid.offset is not None:
        yield Note(
            f"The offset is at its mean, {grid.offset:.7g}. For another, give ",
            Option("at", dict.fromkeys(names_in(form.design.offset), 1)),
            ".",
        )
    together = (set(grid.varying(group)) for group in form.design.column_groups)
    interacting = {name for axes in together if axes & set(names) for name in axes}
    if hidden := [name for name in averaged if name in interacting]:
        yield Note(
            f"The effect differs with {listed(hidden)}. To see it at each level, give ",
            Option("by", hidden[0] if len(hidden) == 1 else hidden),
            ".",
            kind="interaction",
        )
