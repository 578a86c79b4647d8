"""The analysis of deviance: each term is tested by fitting the model without it."""

from __future__ import annotations

import math
import sys
from dataclasses import replace
from functools import cache
from operator import attrgetter

import numpy as np

from goodfit.design.design_matrix import Term
from goodfit.design.sum_contrasts import sum_coding
from goodfit.errors import listed
from goodfit.estimators.families.family import Family
from goodfit.estimators.generalised.submodels import span_of
from goodfit.estimators.ols import is_small
from goodfit.estimators.solvers.irls import Irls
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.estimators.solvers.working import WorkingGram, WorkingPass
from goodfit.model.estimator import NestedTest
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import chi2_upper, f_upper
from goodfit.reducers.fold import Sum
from goodfit.results.deviance import DevianceAnalysis, DevianceRow

_DEPENDENT = 1e-10  # a singular value of columns of unit length


def deviance_test(gain: float, df: int, large: Solution) -> NestedTest:
    """χ² where the dispersion is known, and otherwise F on the larger model's."""
    df_resid = large.estimator.covariance(large.sums).df
    if math.isinf(df_resid):
        return NestedTest("chi2", gain, df, chi2_upper(gain, df))
    f = gain / df / (large.dispersion or math.nan)
    return NestedTest("F", f, df, float(f_upper(f, df, df_resid)))


def analyse_deviance(fitted: FittedModel, family: Family, type: int) -> DevianceAnalysis:
    solution, form = fitted.solution, as_linear(fitted.solution)
    assert form is not None
    fitted.fold(Sum(attrgetter("squares"), 0.0))  # refuses rows that have changed
    sums, terms, deviance = solution.sums, form.design.terms, solution.own_measures["deviance"]
    irls, moments = _setting(fitted, form, family)
    coding = sum_coding(form.design) if type == 3 else None

    @cache
    def fit(kept: tuple[Term, ...]) -> tuple[int, float]:
        if len(kept) == len(terms):
            return sums.rank, deviance
        span = _orthonormal(form, span_of(form.design, kept, coding))
        if span.shape[1] == sums.rank:
            return sums.rank, deviance
        if not span.shape[1]:
            at_zero = replace(moments, coefficients=np.zeros(len(span)))
            return 0, irls.run(WorkingPass(at_zero))[1].deviance
        smaller = replace(irls, span=span).fit(moments)
        return span.shape[1], smaller.sums.deviance if smaller.converged else math.nan

    rows, idle = [], []
    for place, term in enumerate(terms):
        given = terms[:place]
        if type == 2:
            given = tuple(t for t in terms if not set(term.variables) <= set(t.variables))
        elif type == 3:
            given = terms[:place] + terms[place + 1 :]
        before, after = fit(given), fit(tuple(t for t in terms if t in given or t == term))
        if not (df := after[0] - before[0]):
            idle.append(term.label)
            continue
        gain = max(before[1] - after[1], 0.0)
        test = deviance_test(gain, df, solution)
        f = test.statistic if test.name == "F" else math.nan
        rows.append(DevianceRow(term.label, df, gain, sums.n - after[0], after[1], f, test.p))
    notes = [f"No line for {listed(idle)}: the other terms leave nothing to add."] if idle else []
    if unknown := [row.term for row in rows if math.isnan(row.deviance)]:
        notes.append(f"No test of {listed(unknown)}: a model that it needs has no fit.")
    if "theta" in solution.own_measures:
        notes.append("θ is held at the whole model's estimate.")
    left = sums.df_resid, deviance
    rows.append(DevianceRow("Residuals", *left, *left, math.nan, math.nan))
    return DevianceAnalysis(
        response=solution.response.label,
        type=type,
        rows=tuple(rows),
        notes=tuple(notes),
        family=family.name,
        link=moments.link,
        test="F" if family.has_dispersion else "chi2",
    )


def _setting(
    fitted: FittedModel, form: LinearPredictor, family: Family
) -> tuple[Irls, WorkingGram]:
    solution, source, design = fitted.solution, fitted.source, form.design
    columns, row_filter = GramColumns(design, solution.response.expression), solution.row_filter
    shifts = np.zeros(len(columns.dense_places))
    shifts[columns.fitted.start : columns.dense_target] = form.shifts[design.dense_columns]
    rows = None
    if is_small(source, design):
        rows = row_filter.rows(source.sample(row_filter.reads, sys.maxsize))
    link, label = solution.estimator.link_name, solution.response.label
    moments = WorkingGram(columns, shifts, family=family, link=link, label=label)
    return Irls(row_filter, source, rows), moments


def _orthonormal(form: LinearPredictor, span: Floats) -> Floats:
    """The same model, without redundant columns and well conditioned."""
    sizes = np.linalg.norm(form.triangle @ span, axis=0)
    span = span[:, sizes > 0] / sizes[sizes > 0]
    _, values, axes = np.linalg.svd(form.triangle @ span, full_matrices=False)
    kept = values > (0 if form.kept.all() else _DEPENDENT)
    return np.asarray(span @ axes[kept].T / values[kept])
