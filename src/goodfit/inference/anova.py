"""Analysis of variance, from the small triangle alone."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from goodfit.design.design_matrix import Term
from goodfit.errors import GoodfitError, Option, listed
from goodfit.inference.column_space import aliased_columns, dependence_floors, spanning_columns
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.measures import undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.sums import zero_if_rounding
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import f_upper
from goodfit.results.anova import Anova, AnovaRow


def anova_of(solution: Solution, type: int, fitted: FittedModel | None = None) -> Anova:
    if type not in (1, 2):
        raise GoodfitError(
            Option("type"), f" is {type!r}. It is 1 (terms in turn) or 2 (each term last)."
        )
    solution.estimator.require("anova")
    if own := solution.estimator.anova(solution, fitted, type):
        return own
    form, sums = as_linear(solution), solution.sums
    notes = undefined_notes(solution, aicc=False)
    if form:
        terms = form.design.terms
        shares = _sequential(form) if type == 1 else [_added_last(form, term) for term in terms]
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
        if df:
            ss = ss if sums.ss_res else zero_if_rounding(ss, sums.raw_squares)
            f = ss / df / sums.variance if sums.ss_res and ss >= 0 else math.nan
            rows.append(AnovaRow(label, df, ss, ss / df, f, float(f_upper(f, df, sums.df_resid))))
    if idle := [label for label, df, _ in parts if not df]:
        notes.append(f"No line for {listed(idle)}: the other terms leave nothing to add.")
    if solution.errors:
        notes.append(f"These F tests assume constant variance; they ignore {solution.errors.name}.")
    rows.append(AnovaRow("Residuals", sums.df_resid, sums.ss_res, sums.variance, *[math.nan] * 2))
    return Anova(solution.response.label, type, tuple(rows), tuple(notes))


def _sequential(form: LinearPredictor) -> list[tuple[int, float]]:
    effects = np.zeros(len(form.kept))
    effects[form.kept] = form.effects
    if form.design.has_origins and (early := np.tril(form.expansion, -1).any(axis=0)).any():
        # A power that came before a lower one is added as it was written, not about its origin.
        square = np.where(early, form.reported_triangle, form.unshifted[0])[:, form.kept]
        effects[form.kept] = _rotate_effects(square, form.effects)
    columns = (list(term.columns) for term in form.design.terms)
    return [(int(form.kept[at].sum()), float(effects[at] @ effects[at])) for at in columns]


def _added_last(form: LinearPredictor, term: Term) -> tuple[int, float]:
    """After every term that does not contain this one."""
    others = (t for t in form.design.terms if not set(term.variables) <= set(t.variables))
    return gain(form, [column for other in others for column in other.columns], term.columns)


def gain(form: LinearPredictor, given: Sequence[int], added: Sequence[int]) -> tuple[int, float]:
    """The degrees of freedom and the sum of squares that columns add to the `given` ones."""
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
    floors = dependence_floors(whole, columns)
    useful = _independent(columns, aliased_columns(form)[chosen], form.kept[chosen], floors)
    rotated = _rotate_effects(columns[:, useful], effects)[useful[: len(given)].sum() :]
    return len(rotated), float(rotated @ rotated)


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
    triangle = np.asarray(np.linalg.qr(np.column_stack([columns, effects]), mode="r"))
    return triangle[: columns.shape[1], -1]


def _independent(columns: Floats, doubtful: Flags, kept: Flags, floors: Floats) -> Flags:
    """Which columns add to those before them. Only the `doubtful` can fail to.

    Those that the fit `kept` are independent, so one can fail only after a stand-in for another.
    """
    useful = ~doubtful
    basis = np.zeros(columns.shape)
    for index in np.flatnonzero(doubtful):
        rest = columns[:, index]
        for _ in range(2):  # once more removes the first sweep's rounding
            rest = rest - basis[:, :index] @ (rest @ basis[:, :index])
        certain = kept[index] and not (useful & ~kept).any()
        if (norm := np.linalg.norm(rest)) > (0 if certain else floors[index]):
            basis[:, index], useful[index] = rest / norm, True
    return useful
