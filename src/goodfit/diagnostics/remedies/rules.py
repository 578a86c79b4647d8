"""Remedies that follow from a check alone, with no need of a sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from goodfit.design.row_options import where_complete
from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.remedies.candidate import (
    WORTH_OFFERING,
    Candidate,
    search_charge,
    to_family,
)
from goodfit.errors import counted, joined
from goodfit.model.linear_predictor import design_of
from goodfit.model.measures import measures_of
from goodfit.model.residuals import FittedModel
from goodfit.model_selection.subsets import search_subsets, subset_measures, subset_spec
from goodfit.results.adequacy import Check, RemedyKind

# About 10 ms of the exact search for the best subset.
_SEARCH_BUDGET = 3e6


def by_rule(
    fitted: FittedModel, context: CheckContext, checks: Mapping[str, Check]
) -> Iterator[Candidate]:
    """Each mends the check that it is named for first. Nothing has measured its gain."""

    def answer(name: str, kind: RemedyKind, action: str, **changes: object) -> Iterator[Candidate]:
        if (check := checks.get(name)) and check.flagged and "tied" not in check.details:
            also = ("constant_variance",) * (name == "independence")
            yield Candidate(
                kind, changes, check.fault, action, WORTH_OFFERING, checks=(name, *also)
            )

    solution = context.solution
    if (binomial := to_family(fitted, "binomial")) and not solution.sums.absorbed:
        yield from answer("response", "family", "Use the binomial family", **binomial)
    family = f"quasi{solution.estimator.distribution}"
    yield from answer("overdispersion", "family", f"Use the {family} family", family=family)
    if cluster := context.cluster:
        action = f"Use standard errors clustered by {cluster}"
        changes = {"errors": "cluster", "cluster": cluster}
        if blank := checks["independence"].details.get("blank"):
            action += f", without the {counted(blank, 'row')} where it is blank"
            changes["where"] = where_complete([cluster], fitted.spec.where, fitted.table)
        yield from answer("independence", "errors", action, **changes)
    elif order := context.order:
        action = f"Use HAC standard errors, in order of {order}"
        yield from answer("independence", "errors", action, errors="HAC", order=order)
    elif not context.is_robust:
        action = "If the rows are in order of time, use HAC standard errors"
        for candidate in answer("independence", "errors", action, errors="HAC"):
            yield replace(candidate, is_conditional=True)
    yield from answer("constant_variance", "errors", "Use HC3 standard errors", errors="HC3")


def fewer_terms(fitted: FittedModel, checks: Mapping[str, Check]) -> Iterator[Candidate]:
    """The subset of least BIC. Mere overlap calls for it only if several terms add nothing."""
    solution, crowded, overlap = fitted.solution, checks["overfitting"], checks["collinearity"]
    is_linear = solution.kind == "formula" and solution.supports("least_squares")
    if not (is_linear and (crowded.flagged or overlap.flagged)):
        return
    terms = [term.label for term in design_of(solution).terms]  # type: ignore[union-attr]
    if redundant := overlap.details.get("redundant"):
        kept, gain = [term for term in terms if term not in redundant], 0.0
    elif subsets := search_subsets(solution, _SEARCH_BUDGET):
        best = min(subsets, key=lambda subset: subset_measures(solution, subset).bic)
        kept = list(best.terms)
        gain = measures_of(solution).bic - subset_measures(solution, best).bic
        gain -= search_charge(len(terms))
        if not crowded.flagged and (gain <= WORTH_OFFERING or len(kept) > len(terms) - 2):
            return
    else:
        return
    if dropped := [term for term in terms if term not in kept]:
        fault = (crowded if crowded.flagged else overlap).fault
        changes: dict[str, object] = {**subset_spec(fitted, kept)}
        yield Candidate("simplify", changes, fault, f"Leave out {joined(dropped)}", gain)
