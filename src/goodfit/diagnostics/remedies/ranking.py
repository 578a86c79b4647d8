"""Tries every candidate, and puts those that help in order."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from goodfit.diagnostics.causes import by_cause
from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.picked_rows import Picked, rows_of
from goodfit.diagnostics.remedies.candidate import (
    WORTH_OFFERING,
    Candidate,
    comparable_to,
    tie_with,
)
from goodfit.diagnostics.remedies.groups import omitted_group
from goodfit.diagnostics.remedies.outliers import FEWEST_DF, NO_OUTLIERS, find_outliers
from goodfit.diagnostics.remedies.rows import with_move, with_rows
from goodfit.diagnostics.remedies.rules import by_rule, fewer_terms
from goodfit.diagnostics.remedies.sample import Sample
from goodfit.diagnostics.remedies.spread import count_families, named_weights, sandwich
from goodfit.diagnostics.remedies.terms import added_terms, menu_curves
from goodfit.diagnostics.remedies.transforms import transforms
from goodfit.errors import GoodfitError
from goodfit.model.covariance import CLASSICAL
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.results.adequacy import Check

_Checks = Mapping[str, Check]
_ROWS_OVER_DRIFT = 2


def try_remedies(
    fitted: FittedModel, context: CheckContext, checks: dict[str, Check], picked: Picked
) -> tuple[dict[str, Check], list[Candidate]]:
    """The checks, with any rows that are worth a look, and the best of each kind that helps."""
    solution, ruled = fitted.solution, {c.mends[0]: c for c in by_rule(fitted, context, checks)}
    if "response" in ruled:
        return checks, [ruled["response"]]
    with np.errstate(all="ignore"):
        # Where a search has run away, the Jacobian may overflow.
        is_triable = picked and solution.converged
        sample = Sample(fitted, context, rows_of(picked, solution)) if is_triable else None
        if sample is None or sample.df < FEWEST_DF:
            return checks, list(_in_order(list(ruled.values())))
        if context.errors in ("HAC", "cluster"):
            found = _helpful(sample.given_dependence(), checks)
        elif "independence" in ruled:
            found = _helpful_if_dependent(sample, checks, ruled["independence"])
        else:
            found = _helpful(sample, checks)
        if "overdispersion" in ruled and not any(c.kind == "family" for c in found):
            found.append(ruled["overdispersion"])
        if found or any(check.flagged for name, check in checks.items() if name != "r2"):
            found += filter(None, [omitted_group(sample, next(_in_order(found), None))])
        checks = checks | {"influence": with_move(checks["influence"], sample)}
    # Other errors would only dress up a model whose shape is plainly wrong.
    if sample.form is None and _shape_comes_first(checks, context):
        top = max((c.gain for c in found), default=0)
        found = [
            c
            for c in found
            if c.kind in ("curve", "interaction") or (c.kind == "rows" and c.gain == top)
        ]
    simpler = list(fewer_terms(fitted, checks))
    if checks["overfitting"].flagged:
        return checks, list(_in_order(found + simpler))
    return checks, [*_in_order(found), *simpler]


def _shape_comes_first(checks: _Checks, context: CheckContext) -> bool:
    faults = by_cause([check for check in checks.values() if check.flagged], context, ())
    return bool(faults) and (faults[0].name, faults[0].status) == ("linearity", "fail")


def _helpful(sample: Sample, checks: _Checks) -> list[Candidate]:
    context, least = sample.context, sample.least_gain
    found = [*transforms(sample), *added_terms(sample), *count_families(sample)]
    bends = any(c.kind == "curve" and c.gain > least for c in found)
    found += menu_curves(sample) if bends or checks["linearity"].fault else ()
    outliers = find_outliers(sample) if context.is_normal and not context.is_robust else NO_OUTLIERS
    uneven = checks["constant_variance"]
    if context.is_normal and context.errors != CLASSICAL:
        # An uneven spread is already allowed for, so mending that gains nothing.
        credit = max(sandwich(sample).gain, 0)
        found = [_less(c, credit) if "constant_variance" in c.mends else c for c in found]
        outliers = outliers._replace(gain=outliers.gain - credit, hope=outliers.hope - credit)
    elif uneven.fault:
        spread = sandwich(sample)
        found += [replace(spread, gain=max(spread.gain, uneven.flagged)), *named_weights(sample)]
    trusted = checks if context.errors == CLASSICAL else {}
    found = [c for c in found if c.gain > least or _answers_check(c, trusted)]
    return found if context.is_robust else with_rows(sample, found, outliers, checks)


def _less(candidate: Candidate, credit: float) -> Candidate:
    p = min(candidate.p * math.exp(min(credit / 2, 700)), 1) if credit < candidate.gain else 1
    return replace(candidate, gain=candidate.gain - credit, p=p)


def _answers_check(candidate: Candidate, checks: _Checks) -> bool:
    """Where a check has found the fault, the trial has only to show that this helps."""
    check = checks.get(candidate.mends[0])
    return candidate.gain > 0 and bool(check and check.flagged)


def _helpful_if_dependent(sample: Sample, checks: _Checks, errors: Candidate) -> list[Candidate]:
    """A drift mimics a curve, and a curve a drift.

    A change is the cure if it gains more than allowing for dependence does, and leaves none.
    Otherwise changes must help in spite of the dependence, and the errors gain what they leave.
    """
    dependent = sample.given_dependence()
    gain = dependent.dependence_gain(sample.residuals)
    found = _helpful(sample, checks)
    best = max(found, key=lambda c: c.gain, default=None)
    # A drift leaves a run of rows off the fit, so rows must do much better than it.
    bar = gain * (_ROWS_OVER_DRIFT if best and best.kind == "rows" else 1)
    if (
        sample.is_whole
        and best
        and best.gain > bar
        and _dependence_left(dependent, best) < WORTH_OFFERING
    ):
        return found
    found = [c for c in _helpful(dependent, checks) if c.kind not in ("errors", "weights")]
    found = [replace(c, gain=c.gain / _ROWS_OVER_DRIFT) if c.kind == "rows" else c for c in found]
    if best := max((c for c in found if c.kind != "rows"), key=lambda c: c.gain, default=None):
        gain = _dependence_left(dependent, best)
    # A sample's rows are far apart, so they do not show all the dependence that there is.
    is_needed = gain > 0 or not found or not sample.is_whole
    return [*found, replace(errors, gain=max(gain, 0))] if is_needed else found


def _dependence_left(sample: Sample, candidate: Candidate) -> float:
    residuals = np.zeros(sample.n)
    if candidate.kind == "rows":
        keep = ~np.isin(sample.rows.numbers(), candidate.rows)
        residuals[keep] = sample.space.among(keep).residuals(sample.residuals[keep])
        return sample.dependence_gain(residuals)
    try:
        residuals = Residuals(sample.refit(candidate.changes), sample.rows).weighted_working
    except GoodfitError:
        residuals = sample.residuals
    return sample.dependence_gain(residuals)


def _in_order(found: list[Candidate]) -> Iterator[Candidate]:
    """The best of each kind. Of those that gain about as much, the simplest comes first."""
    while found:
        least = tie_with(max(c.gain for c in found))
        best = min((c for c in found if c.gain >= least), key=lambda c: (c.effort, -c.gain))
        alike = [c for c in found if c.kind == best.kind]
        near = (c for c in alike if c is not best and c.gain >= comparable_to(best.gain))
        runner_up = min(near, key=lambda c: (c.effort, -c.gain), default=None)
        yield replace(best, p=min(c.p for c in alike), runner_up=runner_up)
        found = [c for c in found if c.kind != best.kind]
