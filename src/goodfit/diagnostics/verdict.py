"""Weighs the checks and the trials, and gives the verdict with its remedies."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from goodfit.data.threads import single_threaded_blas
from goodfit.diagnostics.causes import by_cause, reconcile
from goodfit.diagnostics.checks.context import CheckContext, CheckRequest
from goodfit.diagnostics.checks.explained import LOW
from goodfit.diagnostics.checks.grading import sentence
from goodfit.diagnostics.picked_rows import PickRows
from goodfit.diagnostics.remedies.candidate import SHAPES, Candidate, comparable_to
from goodfit.diagnostics.remedies.offer import (
    confirm,
    describe,
    full_changes,
    name_rows,
    refit_command,
)
from goodfit.diagnostics.remedies.ranking import try_remedies
from goodfit.diagnostics.remedies.rows import MOST_LISTED
from goodfit.diagnostics.scan import FEWEST_DF, FEWEST_ROWS, fit_to_judge, has_too_few, run_checks
from goodfit.errors import Note, counted, rows_text
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.results.adequacy import Adequacy, Check, Remedy, Verdict

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit

NOTHING_HELPS = "No remedy that was tried helps."
_MOST_REMEDIES = 3
# Each remedy costs a fit and a scan, so on more rows than this only the best is offered.
_MANY_ROWS = 50_000
# Beside the best, a remedy with less than this share of its gain is no remedy.
_RIVAL_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Judgement:
    """`checks` are by name, and `candidates` are best first."""

    fitted: FittedModel
    context: CheckContext
    checks: dict[str, Check]
    candidates: list[Candidate]
    scale_note: str

    @property
    def faults(self) -> list[Check]:
        """A low R² means noisy data, not a wrong model. One of 1, or below 0, is another matter."""
        return [check for check in self.checks.values() if check.flagged and check.fault != LOW]

    @property
    def verdict(self) -> Verdict:
        if has_too_few(self.context.solution):
            return "too_few_points"
        if any(check.status == "fail" for check in self.faults):
            return "inadequate"
        is_sound = self.fitted.solution.converged and not math.isnan(self.context.measures.r2)
        return "adequate" if is_sound and not self.faults else "doubtful"


def judge(fitted: FittedModel, request: CheckRequest, trials: bool = True) -> Judgement:
    judged, scale_note = fit_to_judge(fitted)
    context = CheckContext.of(fitted, judged, request)
    pick = PickRows.for_trials(judged.solution) if trials else PickRows(0)
    checks, picked = run_checks(judged, context, pick)
    candidates: list[Candidate] = []
    if trials and not (has_too_few(judged.solution) or context.is_exact):
        with single_threaded_blas:
            checks, candidates = try_remedies(judged, context, checks, picked)
    checks = reconcile(checks, candidates, context)
    return Judgement(fitted, context, checks, candidates, scale_note)


class RemedyOutcomes:
    """What each candidate of a judgement leads to on all the rows, found when first asked for."""

    def __init__(self, judgement: Judgement, request: CheckRequest) -> None:
        self.judgement, self.request = judgement, request
        self._found: dict[Candidate, Judgement | None] = {}

    def of(self, candidate: Candidate) -> Judgement | None:
        if candidate not in self._found:
            after = confirm(candidate, self.judgement.fitted)
            self._found[candidate] = judge(after, self.request) if after else None
        return self._found[candidate]

    def in_order(self) -> list[Candidate]:
        """The candidates, led by one that does better on all the rows than the first, if any."""
        candidates = self.judgement.candidates
        is_affordable = self.judgement.fitted.solution.sums.n <= _MANY_ROWS
        if not (candidates and is_affordable and (leader := self._better_than(*candidates))):
            return candidates
        return [leader, *(c for c in candidates if c.kind != leader.kind)]

    def _better_than(self, first: Candidate, *others: Candidate) -> Candidate | None:
        after = self.of(first)
        if after is None or after.verdict == "adequate":
            return None
        # A stray row that is left says nothing against a shape.
        if first.kind in SHAPES and [check.name for check in after.faults] == ["influence"]:
            return None
        for rival in filter(None, (first.runner_up, *others)):
            # Other errors, or fewer rows, can pass the checks and leave the shape as wrong.
            can_lead = rival.kind in (*SHAPES, "family") and rival.gain >= comparable_to(first.gain)
            if can_lead and (outcome := self.of(rival)) and outcome.verdict == "adequate":
                return rival
        # Rows are not the cause of a bend that is as plain without them.
        bends = (each.checks["linearity"].status == "fail" for each in (self.judgement, after))
        if first.kind == "rows" and all(bends):
            return next((c for c in others if c.kind in SHAPES and self.of(c)), None)
        return None


def adequacy_of(
    fitted: FittedModel, request: CheckRequest, as_fit: Callable[[FittedModel], Fit] | None
) -> Adequacy:
    """Without `as_fit`, which makes each remedy's fit, nothing is tried."""
    judgement = judge(fitted, request, trials=as_fit is not None)
    offers = list(_offers(judgement, request, as_fit)) if as_fit else []
    adequacy = present_judgement(judgement, offers)
    if as_fit and adequacy.cause and not (offers or adequacy[adequacy.cause].advice):
        return replace(adequacy, summary=Note(adequacy.summary, " ", NOTHING_HELPS))
    return adequacy


def _offers(
    judgement: Judgement, request: CheckRequest, as_fit: Callable[[FittedModel], Fit]
) -> Iterator[tuple[Candidate, Remedy]]:
    room = _MOST_REMEDIES if judgement.fitted.solution.sums.n <= _MANY_ROWS else 1
    least, outcomes = -math.inf, RemedyOutcomes(judgement, request)
    for place, candidate in enumerate(outcomes.in_order()):
        # A long tail that no check minds is no reason for a second remedy.
        is_idle = all(check.name not in candidate.mends for check in judgement.faults)
        if place and is_idle and "method" in candidate.changes:
            continue
        if room and candidate.gain >= least and (after := outcomes.of(candidate)):
            remedy = remedy_of(candidate, judgement.fitted, after.fitted, after.verdict, as_fit)
            yield candidate, remedy
            if not candidate.is_conditional:  # which may not apply, so it must hide no other
                room, least = room - 1, max(least, _RIVAL_SHARE * candidate.gain)


def remedy_of(
    candidate: Candidate,
    before: FittedModel,
    after: FittedModel,
    verdict: Verdict,
    as_fit: Callable[[FittedModel], Fit],
) -> Remedy:
    return Remedy(
        kind=candidate.kind,
        text=describe(candidate, before, after),
        changes=(changes := full_changes(candidate, before)),
        command=refit_command(after.spec, changes),
        rows=candidate.rows,
        gain=candidate.gain,
        verdict=verdict,
        fit=as_fit(after),
    )


def present_judgement(judgement: Judgement, offers: list[tuple[Candidate, Remedy]]) -> Adequacy:
    """The cause comes first, and each fault is followed by what was found to mend it."""
    fitted, context, verdict = judgement.fitted, judgement.context, judgement.verdict
    best = offers[0][0] if offers else None
    leader = best or next(iter(judgement.candidates), None)
    faults = by_cause(judgement.faults, context, leader.mends if leader else ())
    names = {check.name for check in faults}
    checks = [*faults, *(check for check in judgement.checks.values() if check.name not in names)]
    if verdict == "too_few_points":
        summary = _too_few(context.solution)
    elif not faults:
        summary = _no_fault(checks, context)
    else:
        is_mended = best is not None and faults[0].name in best.mends
        high = verdict == "inadequate" and context.measures.r2 >= 0.9 and not context.is_robust
        fault = best.fault if best and is_mended else faults[0].fault
        advice = offers[0][1].text if is_mended else faults[0].advice
        summary = Note(sentence(f"{'R² is high, but ' * high}{fault}."), " " * bool(advice), advice)
    doubts = [check.fault for check in checks if check.status == "unclear"]
    if doubts and verdict != "too_few_points":
        summary = Note(summary, f" Worth a look: {'; '.join(doubts)}.")
    if not fitted.solution.converged:
        cause = "The fit did not converge, so try a simpler model or other starts. "
        if any(getattr(note, "kind", "") == "separation" for note in fitted.solution.notes):
            cause = "The outcomes are separated, so a coefficient has no finite estimate. "
        summary = Note(cause, summary)
    return Adequacy(
        model=title_of(fitted.solution),
        n=fitted.solution.sums.n,
        verdict=verdict,
        summary=summary,
        cause=faults[0].name if faults and verdict != "too_few_points" else None,
        field=context.field,
        order=context.order,
        cluster=context.cluster,
        remedies=tuple(remedy for _, remedy in offers),
        checks=tuple(_completed(check, fitted, [each for each, _ in offers]) for check in checks),
        notes=_notes(judgement),
    )


def _completed(check: Check, fitted: FittedModel, offered: list[Candidate]) -> Check:
    blamed = next((each.rows for each in offered if each.kind == "rows"), ())
    hidden = [row for row in blamed if row not in check.rows]
    if check.name == "influence" and 0 < len(check.rows) == check.details["outliers"] and hidden:
        more = f" A robust fit also finds {rows_text(hidden[:MOST_LISTED], len(hidden))}."
        check = replace(check, message=Note(check.message, more))
    if check.flagged and not check.advice:
        action = next((each.action for each in offered if check.name in each.mends), "")
        check = replace(check, advice=action and f"{action}.")
    after = (name_rows(fitted, check.rows), " " * bool(check.advice), check.advice)
    return replace(check, message=Note(check.message, *after)) if any(after) else check


def title_of(solution: Solution) -> str:
    """A curve's text is only `y ~ x`, which does not say which curve it is."""
    return solution.equation.text if solution.kind == "curve" else solution.text


def _notes(judgement: Judgement) -> tuple[str, ...]:
    notes, context = list(judgement.fitted.solution.notes), judgement.context
    if judgement.scale_note:
        notes.append(judgement.scale_note)
    elif context.design is None and context.solution.sums.rank:
        notes.append("The model is not linear, so the checks' p values are approximate.")
    return tuple(notes)


def _too_few(solution: Solution) -> str:
    sums = solution.sums
    needed = max(FEWEST_ROWS, sums.n_coefficients + FEWEST_DF)
    return (
        f"{counted(sums.n, 'row')} cannot show whether a model with "
        f"{counted(sums.n_coefficients, 'coefficient')} is right. That takes at least "
        f"{needed:,}. Look at the plot, and get more points if you can."
    )


def _no_fault(checks: list[Check], context: CheckContext) -> str:
    if math.isnan(context.measures.r2):
        kept = " in the rows that the robust fit keeps" * context.is_robust
        return f"There is nothing to explain: {context.response} is constant{kept}."
    low = " R² is low, but that alone does not make a model wrong."
    return f"No check found a fault that matters.{low * any(check.flagged for check in checks)}"
