"""The Solution of a within fit: its estimates, sums of squares and notes."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.model_frame import ModelFrame
from goodfit.errors import Note, counted, listed
from goodfit.estimators.fixed_effects.solver import WithinFit
from goodfit.estimators.fixed_effects.within import WithinPredictor, without_intercept
from goodfit.estimators.ols import back_transform
from goodfit.model.estimator import Estimator
from goodfit.model.measures import share_explained
from goodfit.model.solution import Solution
from goodfit.model.sums import EXACT, Sums, zero_if_rounding
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double


def within_solution(frame: ModelFrame, fit: WithinFit, estimator: Estimator) -> Solution:
    found, projection = fit.found, fit.projection
    design, kept = without_intercept(found.columns.design), found.factors.kept[1:-1]
    working, reported = (to_double(each)[1:, 1:] for each in back_transform(found))
    triangle = to_double(found.factors.triangle)[1:-1, 1:][kept]
    triangle[:, np.flatnonzero(fit.absorbed)] = 0
    coefficients, effects = working[:, -1], triangle[:, -1]
    estimates, root = reported[:, -1].copy(), reported[:, :-1][:, kept]
    estimates[~kept] = root[~kept] = np.nan
    sums = _sums(fit, coefficients, effects)
    function = WithinPredictor(
        design,
        np.zeros(len(kept)),
        coefficients,
        float(fit.demeaning.shifts[-1]),
        triangle[:, :-1],
        effects,
        kept,
        demeaning=fit.demeaning,
        magnitudes=fit.norms[:-1] / math.sqrt(sums.weight),
        null_effects=projection.null_effects(),
        projection=projection if projection.has_variances else None,
    )
    read = frame.source.notes(frame.row_filter.reads, frame.row_filter.exclude)
    return Solution(
        frame.text,
        "formula",
        frame.response,
        frame.predictors,
        frame.row_filter.ranges(found.tally),
        frame.row_filter,
        estimator,
        function,
        design.names,
        estimates,
        root,
        working[:, :-1][:, kept],
        sums,
        (*read, *frame.notes, *found.tally.notes(), *_notes(fit, design, sums)),
        own_measures={"r2_within": share_explained(sums.ss_model, sums.ss_model + sums.ss_res)},
    )


def _sums(fit: WithinFit, coefficients: Floats, effects: Floats) -> Sums:
    found, rank, weight = fit.found, len(effects), float(fit.totals.weights[0].sum())
    n, has_offset = found.tally.used, found.columns.design.offset is not None
    absorbed = min(fit.projection.rank, n - rank)
    terms = float(np.linalg.norm(fit.norms * np.append(coefficients, 1)))
    ss_res = zero_if_rounding(found.ss_res, terms**2) if n > rank + absorbed else 0.0
    ss_model = zero_if_rounding(float(effects @ effects), fit.norms[-1] ** 2)
    if has_offset:
        mean, at = found.mean_response, found.columns.response_index
        ss_tot = 0.0 if found.constant_response else found.centred_squares(at)
        with_residuals = found.products[at, found.columns.fitted] @ found.factors.inverse[:, -1]
        shared = float(to_double(with_residuals)) * math.sqrt(ss_res)
        ss_reg = max(ss_tot - 2 * shared + ss_res, 0.0)
    else:
        above_shift = float(fit.totals.sums[0][-1].sum()) / weight
        mean = float(fit.demeaning.shifts[-1]) + above_shift
        ss_reg = zero_if_rounding(_between(fit, above_shift), fit.norms[-1] ** 2) + ss_model
        ss_tot = ss_reg + ss_res
    return Sums(
        n=n,
        n_dropped=found.tally.missing,
        rank=rank,
        weight=weight,
        log_weights=found.log_weights,
        mean=mean,
        ss_res=ss_res,
        ss_reg=ss_reg,
        ss_tot=ss_tot,
        ss_model=ss_model,
        df_model=rank,
        additive=not has_offset,
        through_origin=False,
        rounding=10 * EXACT * terms,
        absorbed=absorbed,
    )


def _between(fit: WithinFit, mean: float) -> float:
    """The sum of squares that the factors alone explain. `mean` is of the shifted target."""
    total = 0.0
    parts = zip(fit.demeaning.effects, fit.totals.sums, fit.totals.weights, strict=True)
    for effects, sums, weights in parts:
        total += (effects[-1] - np.average(effects[-1], weights=weights)) @ (
            sums[-1] - mean * weights
        )
    return float(total)


def _notes(fit: WithinFit, design: Design, sums: Sums) -> Iterator[str]:
    factors = fit.demeaning.factors
    sizes = ", ".join(f"'{each.name}' ({counted(each.size, 'level')})" for each in factors)
    yield Note(
        f"Absorbed: {sizes}, which use {sums.absorbed:,} of the degrees of freedom. R² counts "
        "their effects; within R² and F are for what the other terms add.",
        kind="absorbed_factors",
    )
    for factor, counts in zip(factors, fit.totals.counts, strict=True):
        if singletons := int(np.count_nonzero(counts == 1)):
            yield Note(
                f"'{factor.name}' has {counted(singletons, 'level')} with a single row. Such a "
                "row is fitted exactly: it counts in n and R², and moves no estimate.",
                kind="singletons",
            )
    names, is_zero = np.array(design.names, dtype=object), fit.norms[:-1] == 0
    by = listed(factor.name for factor in factors)
    reasons = (
        (fit.absorbed & ~is_zero, f"it is absorbed by {by}"),
        (is_zero, "it is zero in every row"),
        (
            ~fit.found.factors.kept[1:-1] & ~fit.absorbed,
            f"the effects of {by} and the terms before it already give it exactly",
        ),
    )
    for flags, reason in reasons:
        if flags.any():
            each = "for each, " if flags.sum() > 1 else ""
            yield Note(
                f"No estimate for {listed(names[flags])}: {each}{reason}.", kind="no_estimate"
            )
