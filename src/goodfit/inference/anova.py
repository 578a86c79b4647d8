"""Analysis of variance, from the small triangle alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodfit.design.design_matrix import Term
from goodfit.errors import GoodfitError, Option, listed
from goodfit.inference.column_space import aliased_columns, spanning_columns
from goodfit.model.hypothesis import WaldTest, f_test, needs_wald, wald_note, wald_test
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.measures import undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.sums import zero_if_rounding
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import f_upper
from goodfit.numerics.triangular import REDUNDANT
from goodfit.results.anova import Anova, AnovaRow

_ROUNDING = 2 * REDUNDANT  # as a share of a column's length


def anova_of(solution: Solution, type: int, fitted: FittedModel | None = None) -> Anova:
    if type not in (1, 2):
        raise GoodfitError(
            Option("type"), f" is {type!r}. It is 1 (terms in turn) or 2 (each term last)."
        )
    solution.estimator.require("anova")
    if not solution.errors and (own := solution.estimator.anova(solution, fitted, type)):
        return own
    form, sums = as_linear(solution), solution.sums
    notes = undefined_notes(solution, aicc=False)
    if form:
        terms = form.design.terms
        if type == 1:
            shares = _sequential(form)
        else:
            shares = [gain(form, _without(form, term), term.columns) for term in terms]
        parts = [(term.label, *share) for term, share in zip(terms, shares, strict=True)]
    else:
        exact = not math.isnan(sums.ss_model)
        explained = sums.ss_model if exact else sums.ss_tot - sums.ss_res
        parts = [("Model", sums.df_model, explained)] * bool(sums.df_model)
        if not parts:
            notes.append("No line for the model: F against the mean needs two parameters or more.")
        elif not exact:
            notes.append(
                "The model is not linear with an intercept, so its line is SStot − SSres, and F "
                "against the mean is approximate."
            )
    rows = []
    for label, df, ss in parts:
        ss = ss if sums.ss_res else zero_if_rounding(ss, sums.raw_squares)
        f = ss / df / sums.variance if df and sums.ss_res and ss >= 0 else math.nan
        p = float(f_upper(f, df, sums.df_resid))
        rows.append(AnovaRow(label, df, ss, ss / (df or math.nan), f, p))
    if needs_wald(solution):
        rows = _with_wald_tests(rows, solution, type)
        notes += _wald_notes(rows, solution)
    if idle := [row.term for row in rows if not row.df]:
        notes.append(f"No line for {listed(idle)}: the other terms leave nothing to add.")
    rows = [row for row in rows if row.df]
    rows.append(AnovaRow("Residuals", sums.df_resid, sums.ss_res, sums.variance, *[math.nan] * 2))
    if solution.estimator.distribution != "normal":
        rows = [replace(row, ss=math.nan, ms=math.nan) for row in rows]
    return Anova(solution.response.label, type, tuple(rows), tuple(notes))


def _with_wald_tests(rows: list[AnovaRow], solution: Solution, type: int) -> list[AnovaRow]:
    if form := as_linear(solution):
        tests = [_term_test(solution, form, term, type) for term in form.design.terms]
    else:
        covariance = solution.covariance
        f = covariance.linearised_f if math.isnan(covariance.f) else covariance.f
        tests = [f_test(covariance, f, row.df) for row in rows]
    return [replace(row, f=test.f, p=test.p) for row, test in zip(rows, tests, strict=True)]


def _wald_notes(rows: list[AnovaRow], solution: Solution) -> list[str]:
    notes = [wald_note(solution)]
    if solution.sums.ss_res and (untested := [r.term for r in rows if r.df and math.isnan(r.f)]):
        notes.append(
            f"No test for {listed(untested)}: these errors do not give a variance for every "
            "combination of the coefficients, as with separation, or fewer clusters than "
            "coefficients."
        )
    return notes


def _term_test(solution: Solution, form: LinearPredictor, term: Term, type: int) -> WaldTest:
    """Type 1 tests what its sum of squares does. Type 2 is car's, which makes the hypothesis
    uncorrelated, under the chosen errors, with that of the terms that contain this one.
    """
    if type == 1:
        rank, places = len(form.effects), np.cumsum(form.kept) - 1
        own = [places[column] for column in term.columns if form.kept[column]]
        square = _in_written_order(form)
        directions = (np.eye(rank) if square is None else np.linalg.qr(square)[0].T)[own]
        return wald_test(solution, directions, directions @ form.effects)
    columns, n_given, effects = _nested_columns(form, _without(form, term), term.columns)
    first = int(form.design.intercept)
    basis = np.pad(np.linalg.qr(columns, mode="complete")[0].T, ((0, 0), (first, 0)))
    directions, higher = basis[n_given : columns.shape[1]], basis[columns.shape[1] :]
    joint = solution.covariance.matrix(np.vstack([higher, directions]))[: len(higher)]
    if len(higher) and np.isfinite(joint).all():
        among, between = np.hsplit(joint, [len(higher)])
        directions = directions - np.linalg.lstsq(among, between)[0].T @ higher
    return wald_test(solution, directions, directions[:, first:] @ effects)


def _in_written_order(form: LinearPredictor) -> Floats | None:
    """The kept columns in Q's coordinates, unless the triangle adds them in turn already.

    A power that came before a lower one is added as it was written, not about its origin.
    """
    if form.design.has_origins and (early := np.tril(form.expansion, -1).any(axis=0)).any():
        return np.where(early, form.reported_triangle, form.unshifted[0])[:, form.kept]
    return None


def _sequential(form: LinearPredictor) -> list[tuple[int, float]]:
    effects = np.zeros(len(form.kept))
    square = _in_written_order(form)
    effects[form.kept] = form.effects if square is None else _rotate_effects(square, form.effects)
    columns = (list(term.columns) for term in form.design.terms)
    return [(int(form.kept[at].sum()), float(effects[at] @ effects[at])) for at in columns]


def _without(form: LinearPredictor, term: Term) -> list[int]:
    """The columns of every term that does not contain this one."""
    others = (t for t in form.design.terms if not set(term.variables) <= set(t.variables))
    return [column for other in others for column in other.columns]


def gain(form: LinearPredictor, given: Sequence[int], added: Sequence[int]) -> tuple[int, float]:
    """The degrees of freedom and the sum of squares that columns add to the `given` ones."""
    columns, n_given, effects = _nested_columns(form, given, added)
    rotated = _rotate_effects(columns, effects)[n_given:]
    return len(rotated), float(rotated @ rotated)


def _nested_columns(
    form: LinearPredictor, given: Sequence[int], added: Sequence[int]
) -> tuple[Floats, int, Floats]:
    """Independent columns that span `given` and then `added`; how many the first take; and Qᵀy."""
    first = int(form.design.intercept)
    # Dropping the intercept's row centres every column.
    chosen = [*given, *added]
    whole = np.hstack(
        [
            spanning_columns(form, given, range(first)),
            spanning_columns(form, added, [*range(first), *given]),
        ]
    )
    columns, effects = whole[first:], _effects_beyond(form, [*range(first), *given])[first:]
    rounding = _ROUNDING * np.linalg.norm(whole, axis=0)
    useful = _independent(columns, aliased_columns(form)[chosen], form.kept[chosen], rounding)
    return columns[:, useful], int(useful[: len(given)].sum()), effects


def _effects_beyond(form: LinearPredictor, given: Sequence[int]) -> Floats:
    """Qᵀy, less the `given` columns' terms where those would round away what the others add."""
    others = np.ones(len(form.kept), dtype=bool)
    others[given] = False
    if form.design.has_origins:
        others = np.asarray(form.expansion[others].any(axis=0))
    coefficients = form.coefficients * others
    size = np.linalg.norm(abs(form.triangle) @ abs(coefficients))
    return form.triangle @ coefficients if size < np.linalg.norm(form.effects) else form.effects


def _rotate_effects(columns: Floats, effects: Floats) -> Floats:
    # Householder's QR keeps a heavy row's rounding out of the others only if that row is first.
    heaviest_first = np.argsort(-np.abs(columns[:, :1]).sum(axis=1), kind="stable")
    table = np.column_stack([columns, effects])[heaviest_first]
    triangle = np.asarray(np.linalg.qr(table, mode="r"))
    return triangle[: columns.shape[1], -1]


def _independent(columns: Floats, doubtful: Flags, kept: Flags, rounding: Floats) -> Flags:
    """Which columns add to those before them. Only the `doubtful` can fail to.

    Those that the fit `kept` are independent, so one can fail only after a stand-in for another.
    A short column that is the difference of long ones is left with their `rounding`.
    """
    useful = ~doubtful
    basis = np.zeros(columns.shape)
    for index in np.flatnonzero(doubtful):
        rest = columns[:, index]
        for _ in range(2):  # once more removes the first sweep's rounding
            rest = rest - basis[:, :index] @ (rest @ basis[:, :index])
        certain = kept[index] and not (useful & ~kept).any()
        floor = 0.0
        if not certain:
            earlier = np.flatnonzero((useful & doubtful)[:index])
            along = basis[:, earlier].T
            parts = np.linalg.solve(np.triu(along @ columns[:, earlier]), along @ columns[:, index])
            floor = rounding[index] + abs(parts) @ rounding[earlier]
        if (norm := np.linalg.norm(rest)) > floor:
            basis[:, index], useful[index] = rest / norm, True
    return useful
