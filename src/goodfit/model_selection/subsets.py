"""The best subset of a linear model's terms at each size, from its small triangle alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from goodfit.design.design_matrix import Design, Term
from goodfit.design.row_filter import fold_rows
from goodfit.design.row_options import where_complete
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import deparse, names_in
from goodfit.formula.terms import with_terms
from goodfit.inference.column_space import (
    DEPENDENT,
    aliased_columns,
    constant_columns,
    dependence_floors,
    spanning_columns,
)
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.measures import measures_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.sums import zero_if_rounding
from goodfit.model_selection.branch_and_bound import branch_and_bound
from goodfit.model_selection.stepwise import SubsetProblem, search_stepwise
from goodfit.numerics.arrays import Flags, Floats
from goodfit.reducers.fold import Together
from goodfit.results.measures import Measures

EXACT_TERMS = 30
BUDGET = 1e10  # cells that the exact search may visit
# A ridge of this size on redundant columns makes the triangle invertible, and moves a loss by
# about its square. It only guides the search: each winner is solved again without it.
_RIDGE = 1e-8


class Subset(NamedTuple):
    """`terms` are labels, in the formula's order. `rank` counts the intercept too.

    `exact` says that no other subset of this size has a smaller `ss_res`.
    """

    terms: tuple[str, ...]
    rank: int
    ss_res: float
    exact: bool


def search_subsets(solution: Solution, budget: float = BUDGET) -> list[Subset]:
    """The subset with the least SSres at each size from 1, while one leaves a residual df.

    A term enters whole, and an interaction only after its parts. The search is stepwise beyond
    EXACT_TERMS, or if branch and bound would visit more than `budget` cells.
    """
    form, sums = linear_least_squares(solution), solution.sums
    terms = form.design.terms
    if not terms:
        return []
    columns, requires = _TermColumns(form), _requirements(form.design)
    problem = columns.problem(requires)
    best, dropped = search_stepwise(problem)
    largest = len(terms) if sums.df_resid else min(len(terms), sums.n - form.design.intercept - 1)
    negligible = best.losses[0] * (10 * _RIDGE**2 if columns.aliased.any() else 1e-28)
    exact = len(terms) <= EXACT_TERMS and branch_and_bound(
        problem, best, dropped[::-1], largest, negligible, budget
    )
    subsets = []
    for members in best.members[1 : largest + 1]:
        chosen = [terms[at] for at in np.flatnonzero(members)]
        rank, loss = columns.solve(chosen)
        if rank < sums.n:
            ss_res = sums.ss_res + zero_if_rounding(loss, sums.raw_squares)
            subsets.append(Subset(tuple(term.label for term in chosen), rank, ss_res, exact))
    return subsets


def subset_measures(solution: Solution, subset: Subset) -> Measures:
    """R², adjusted R² and the information criteria that a fit of the subset would have."""
    sums = solution.sums._replace(rank=subset.rank, ss_res=subset.ss_res, additive=False)
    return measures_of(replace(solution, sums=sums, errors=None))


def subset_formula(fitted: FittedModel, terms: Sequence[str]) -> str:
    """The model with these terms alone, and its own left side, intercept and offsets."""
    parsed, design = fitted.spec.parsed, linear_least_squares(fitted.solution).design
    return f"{deparse(parsed.left)} ~ {with_terms(parsed.right, terms, design.intercept) or 1}"


def subset_spec(fitted: FittedModel, terms: Sequence[str]) -> dict[str, str]:
    """The changes for a refit with these terms alone, on the same rows.

    If rows were dropped, a pass finds the columns with gaps, so that `where` can name them.
    """
    changes = {"model": subset_formula(fitted, terms)}
    if not fitted.solution.sums.n_dropped:
        return changes
    tally, _ = fold_rows(fitted.source, fitted.solution.row_filter, Together(()))
    parsed = fitted.spec.with_changes(changes).parsed
    unused = fitted.solution.predictors.keys() - set(names_in(parsed.left, parsed.right))
    if needed := [name for name, _ in tally.missing_in if name in unused]:
        changes["where"] = where_complete(needed, fitted.spec.where, fitted.table)
    return changes


def linear_least_squares(solution: Solution) -> LinearPredictor:
    """The solution's model matrix, or a refusal if its subsets do not follow from that."""
    form = as_linear(solution)
    if not solution.supports("least_squares") or solution.sums.absorbed:
        what = solution.estimator.title
    elif form is None or solution.kind != "formula":
        what = "a curve"
    else:
        return form
    raise GoodfitError(
        f"Best subsets need a formula that is fitted by ordinary least squares, and this is {what}."
        " Fit the models that you have in mind, and compare them.",
        kind="unsupported",
    )


def _requirements(design: Design) -> Flags:
    """[a, b] says that term a needs term b: b is a part of a, or a's contrasts rest on b."""
    sets = [set(term.variables) for term in design.terms]
    requires = np.array([[part < whole for part in sets] for whole in sets])
    coding = {group.columns[0]: group.factors for group in design.column_groups}
    for at, term in enumerate(design.terms):
        # In x:g + x:h, the second has no column for h's first level: the first term supplies it.
        for factor, skip in coding[term.columns[0]]:
            margins = (
                b
                for b, other in enumerate(design.terms[:at])
                if len(sets[at] - sets[b]) == 1 and factor not in dict(coding[other.columns[0]])
            )
            if skip and len(sets[at]) > 1:
                requires[at, list(islice(margins, 1))] = True
        requires[at] |= requires[requires[at]].any(axis=0)
    return requires


class _TermColumns:
    """The terms' columns in Q's coordinates, centred if there is an intercept, of length 1."""

    def __init__(self, form: LinearPredictor) -> None:
        self.form, self.first = form, int(form.design.intercept)
        self.effects = form.effects[self.first :]
        self.aliased = aliased_columns(form)
        # With no intercept, whichever factor comes first has every level, and so the constant.
        self.constant = [] if self.first else constant_columns(form)
        self.factors = {
            group.columns
            for group in form.design.column_groups
            if self.constant and not group.powers and [skip for _, skip in group.factors] == [1]
        }
        if self.factors:
            self.aliased[self.constant] = True

    def of(self, terms: Sequence[Term], beside: Sequence[Term] = ()) -> tuple[Floats, Flags]:
        """The columns, and which of them may be redundant."""
        chosen = [column for term in terms for column in term.columns]
        given = [*range(self.first), *(column for term in beside for column in term.columns)]
        whole, aliased = spanning_columns(self.form, chosen, given), self.aliased[chosen]
        if any(term.columns in self.factors for term in terms):
            constant = self.form.reported_triangle[:, self.constant].sum(axis=1)
            whole, aliased = np.column_stack([whole, constant]), np.append(aliased, True)
        columns = whole[self.first :]
        lengths = np.linalg.norm(columns, axis=0)
        lengths[aliased & (lengths <= dependence_floors(whole, columns))] = np.inf
        return columns / lengths, aliased

    def problem(self, requires: Flags) -> SubsetProblem:
        terms = self.form.design.terms
        blocks = [
            self.of([term], [terms[at] for at in np.flatnonzero(parts)])
            for term, parts in zip(terms, requires, strict=True)
        ]
        columns, aliased = map(np.hstack, zip(*blocks, strict=True))
        width = len(aliased)
        ridge = _RIDGE * np.eye(width, width + 1)[aliased]
        stacked = np.vstack([np.column_stack([columns, self.effects]), ridge])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))[:width]
        widths = np.array([len(flags) for _, flags in blocks])
        return SubsetProblem(triangle[:, :-1], triangle[:, -1], widths, requires)

    def solve(self, terms: Sequence[Term]) -> tuple[int, float]:
        """The rank of these terms with any intercept, and what they add to the full SSres."""
        columns, aliased = self.of(terms)
        rank = int((~aliased).sum())
        ordered = np.column_stack([columns[:, ~aliased], columns[:, aliased], self.effects])
        rest = np.asarray(np.linalg.qr(ordered, mode="r"))[rank:, rank:]
        left = rest[:, -1]
        if aliased.any():
            basis, values, _ = np.linalg.svd(rest[:, :-1])
            independent = int((values > DEPENDENT).sum())
            rank, left = rank + independent, left @ basis[:, independent:]
        return rank + self.first, float(left @ left)
