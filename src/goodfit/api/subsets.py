"""`best_subsets`."""

from __future__ import annotations

import math
from typing import Unpack

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text, require_model_first
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError, Option, counted, suggestion
from goodfit.estimators.dispatch import refit, solve
from goodfit.model.residuals import FittedModel
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.subsets import (
    EXACT_TERMS,
    Subset,
    linear_least_squares,
    search_subsets,
    subset_formula,
    subset_measures,
    subset_spec,
)
from goodfit.results.subsets import CRITERION_NAMES, BestSubsets, SelectionCriterion, SubsetModel


def best_subsets(
    model: str | None,
    data: TableLike,
    *,
    criterion: SelectionCriterion = "bic",
    **options: Unpack[ModelOptions],
) -> BestSubsets:
    """Find the model with the highest R² of each size, among the terms of a formula.

    A term enters whole, and an interaction only after its parts. The search is exact up to 30
    terms, and stepwise beyond. It works on the full model's cross-products, so every subset uses
    the rows that the full model can.

    Parameters
    ----------
    model : str or None
        A formula with every candidate term, such as `y ~ .` or `y ~ (a + b + c)^2`.
    data : path, dict or frame
        As in `fit`.
    criterion : {"bic", "aicc", "adj_r2"}, default "bic"
        What chooses `best` among the sizes. BIC admits the fewest terms by chance.
    **options
        Keywords of `fit`, such as `weights`, `where` and `exclude`. The fit must be ordinary least
        squares. `errors` applies to `best`, and does not affect the search.

    Returns
    -------
    BestSubsets

    Examples
    --------
    >>> import goodfit as gf
    >>> data = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 1, 2, 1, 2], "y": [1, 3, 2, 5, 6, 6]}
    >>> subsets = gf.best_subsets("y ~ .", data)
    >>> [(row.model, round(row.adj_r2, 3)) for row in subsets.rows]
    [('y ~ a', 0.821), ('y ~ a + b', 0.761)]
    """
    require_model_first(model, data, "best_subsets('y ~ .', data)")
    if criterion not in tuple(CRITERION_NAMES):
        hint = suggestion(str(criterion), list(CRITERION_NAMES), "criteria")
        raise GoodfitError(Option("criterion"), f" is {criterion!r}. {hint}")
    source = open_source(data)
    with offering_respelling(model, source.names):
        full = solve(ModelSpec(model_text(model, source)).with_changes(options), source)
    subsets = _search(full)
    rows = tuple(_row(full, subset) for subset in subsets)
    chosen, choice_notes = _choose(full, subsets, criterion)
    return BestSubsets(
        formula=full.solution.text,
        n=full.solution.sums.n,
        search="exact" if chosen.exact else "stepwise",
        criterion=criterion,
        best_n_terms=len(chosen.terms),
        rows=rows,
        notes=(*_search_notes(full, subsets), *choice_notes),
        best=Fit(refit(full, subset_spec(full, chosen.terms))),
    )


def _search(full: FittedModel) -> list[Subset]:
    solution = full.solution
    response = solution.response.label
    if not linear_least_squares(solution).design.terms:
        raise GoodfitError(f"There are no terms to choose among. Name some, or use {response} ~ .")
    if not solution.sums.ss_tot:
        raise GoodfitError(f"{response} is constant, so no term can explain it. Choose another.")
    if not (subsets := search_subsets(solution)):
        raise GoodfitError(
            f"With {counted(solution.sums.n, 'row')}, even one term passes through every point. "
            "Choosing among the terms needs more rows."
        )
    return subsets


def _row(full: FittedModel, subset: Subset) -> SubsetModel:
    measures = subset_measures(full.solution, subset)
    return SubsetModel(
        model=subset_formula(full, subset.terms),
        n_terms=len(subset.terms),
        r2=measures.r2,
        adj_r2=measures.adj_r2,
        aicc=measures.aicc,
        bic=measures.bic,
        terms=subset.terms,
    )


def _choose(
    full: FittedModel, subsets: list[Subset], criterion: SelectionCriterion
) -> tuple[Subset, list[str]]:
    """The best by the criterion, and the smallest of any that tie."""
    solution, sums = full.solution, full.solution.sums
    if exact := next((subset for subset in subsets if not subset.ss_res), None):
        size = counted(len(exact.terms), "term")
        return exact, [f"The fit is exact from {size} on, where AICc and BIC are undefined."]

    def cost(subset: Subset) -> float:
        value: float = getattr(subset_measures(solution, subset), criterion)
        return math.inf if math.isnan(value) else -value if criterion == "adj_r2" else value

    # A redundant term changes the cost by rounding alone.
    costs = [cost(subset) for subset in subsets]
    least = min(costs)
    chosen = next(
        s for s, c in zip(subsets, costs, strict=True) if math.isclose(c, least, rel_tol=1e-13)
    )
    notes = []
    if sums.additive and cost(Subset((), 1, sums.ss_tot, True)) < least:
        notes.append(f"By {CRITERION_NAMES[criterion]}, the mean alone beats every one of these.")
    if len(subsets) > 1:
        notes.append("The terms were chosen on these rows, so their p values are optimistic.")
    return chosen, notes


def _search_notes(full: FittedModel, subsets: list[Subset]) -> list[str]:
    count, n = len(linear_least_squares(full.solution).design.terms), full.solution.sums.n
    notes = list(full.solution.notes)
    if not subsets[0].exact:
        limit = (
            f"there are {count:,} terms, and the exact one stops at {EXACT_TERMS}"
            if count > EXACT_TERMS
            else "too many subsets fit about equally well for the exact one to finish"
        )
        notes.append(f"The search was stepwise, so a better model of a size may exist: {limit}.")
    if len(subsets) < count:
        notes.append(f"Larger models pass through all {n:,} rows, and are not listed.")
    if subsets[-1].rank == n - 1:
        notes.append("AICc is undefined without two more rows than coefficients.")
    return notes
