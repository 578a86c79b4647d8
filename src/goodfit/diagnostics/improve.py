"""Takes the best remedy and checks again, until the model is adequate or nothing helps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from goodfit.diagnostics.checks.context import CheckRequest
from goodfit.diagnostics.remedies.candidate import SHAPES, TRIAL_LEVEL, WORTH_OFFERING, Candidate
from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.diagnostics.remedies.offer import confirm, fit_command, from_to
from goodfit.diagnostics.remedies.rows import MOST_LISTED
from goodfit.diagnostics.scan import rows_set_aside
from goodfit.diagnostics.take_back import reversals
from goodfit.diagnostics.verdict import (
    NOTHING_HELPS,
    Judgement,
    RemedyOutcomes,
    judge,
    present_judgement,
    remedy_of,
    title_of,
)
from goodfit.errors import Note, Option, rows_text
from goodfit.model.linear_predictor import design_of
from goodfit.model.measures import r2_of
from goodfit.model.residuals import FittedModel
from goodfit.model_selection.original_scale import bic_of_y, predicted_r2_of_y
from goodfit.results.adequacy import Remedy
from goodfit.results.improvement import Improvement, Stage

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit

_MOST_STEPS = 4
# These aim at honest errors or at the bulk of the rows, and may predict a little worse for it.
_NOT_FOR_PREDICTION = ("errors", "family", "rows")
_OPTIMISTIC = (
    "This model was chosen by looking at the data, so its p values and intervals are optimistic."
)


class _Trial(NamedTuple):
    candidate: Candidate
    judgement: Judgement
    predicted_r2: float

    @property
    def fitted(self) -> FittedModel:
        return self.judgement.fitted

    def keeps(self, predicted_r2: float) -> bool:
        """Whether it predicts as well as that. A model that has no such figure may."""
        return not self.predicted_r2 < predicted_r2


def improve(
    fitted: FittedModel, request: CheckRequest, as_fit: Callable[[FittedModel], Fit]
) -> Improvement:
    judgement, models = judge(fitted, request), [fitted]
    path = [_stage("Start", judgement, predicted_r2_of_y(fitted))]
    steps: list[Remedy] = []
    passed_over: list[str] = []
    obstacles = [f"That is after {_MOST_STEPS} steps, which is as far as this search goes."]
    while judgement.verdict in ("doubtful", "inadequate") and len(steps) < _MOST_STEPS:
        choice = _Choice(judgement, request, path[-1].predicted_r2)
        step = next(choice.steps(), None)
        if step is None:
            obstacles = choice.refusals or [NOTHING_HELPS]
            break
        if not steps:
            passed_over = choice.refusals[:1]
        step = _without_needless(step, models, request, path[-1].predicted_r2)
        judgement = step.judgement
        steps.append(remedy_of(step.candidate, models[-1], step.fitted, judgement.verdict, as_fit))
        path.append(_stage(step.candidate.action, judgement, step.predicted_r2))
        models.append(step.fitted)
    reason = present_judgement(judgement, []).summary
    if judgement.verdict in ("doubtful", "inadequate"):
        reason = Note(reason, *(part for each in obstacles for part in (" ", each)))
    notes = [Note("Passed over at the start: ", each) for each in passed_over]
    return Improvement(
        steps=tuple(steps),
        path=tuple(path),
        best=as_fit(judgement.fitted),
        verdict=judgement.verdict,
        reason=reason,
        command=fit_command(judgement.fitted.spec),
        notes=(*notes, _OPTIMISTIC) if steps else (),
    )


def _stage(change: str, judgement: Judgement, predicted_r2: float) -> Stage:
    solution = judgement.fitted.solution
    return Stage(change, title_of(solution), r2_of(solution.sums), predicted_r2, judgement.verdict)


class _Choice:
    """The steps that may follow a model. `refusals` gets the reason for each that may not."""

    def __init__(self, judgement: Judgement, request: CheckRequest, predicted_r2: float) -> None:
        self.judgement, self.fitted, self.predicted_r2 = judgement, judgement.fitted, predicted_r2
        self.outcomes = RemedyOutcomes(judgement, request)
        self.refusals: list[str] = []
        # A function of y that was the better remedy, but predicts worse.
        self.skew: _Trial | None = None

    def steps(self) -> Iterator[_Trial]:
        """Best first."""
        # Weights would change what R² measures, and HC3 is offered too.
        candidates = [c for c in self.outcomes.in_order() if c.kind != "weights"]
        if candidates and candidates[0].is_conditional:
            candidates.sort(key=lambda c: not (c.kind in SHAPES and c.p < TRIAL_LEVEL))
        # A robust fit takes no other errors, so it must not shut out those that were asked for.
        if self.judgement.context.columns and any("independence" in c.checks for c in candidates):
            candidates = [c for c in candidates if c.kind != "rows"]
        for candidate in candidates:
            yield from (self._robust if candidate.kind == "rows" else self._offered)(candidate)

    def _try(self, candidate: Candidate) -> _Trial | None:
        after = self.outcomes.of(candidate)
        return _Trial(candidate, after, predicted_r2_of_y(after.fitted)) if after else None

    def _offered(self, candidate: Candidate) -> Iterator[_Trial]:
        could = f"You could {_lower(candidate.action)}"
        if candidate.kind == "errors" and (where := candidate.changes.get("where")):
            never = ", but rows are never left out here. Fill them in, or give "
            self.refusals.append(Note(could, never, Option("where", where), "."))
        elif (step := self._try(candidate)) is None:
            self.refusals.append(f"This fit cannot take the remedy ({_lower(candidate.action)}).")
        elif candidate.kind == "family" and r2_of(step.fitted.solution.sums) < 0:
            yield from self._with_new_shape(step)
        elif candidate.kind in _NOT_FOR_PREDICTION or step.keeps(self.predicted_r2):
            yield step
        else:
            worse = from_to(self.predicted_r2, step.predicted_r2)
            self.refusals.append(f"{could}, but predicted R² on y's scale would go {worse}.")
            runner_up = candidate.runner_up and self._try(candidate.runner_up)
            stand_ins = [runner_up] if runner_up and runner_up.keeps(self.predicted_r2) else []
            if step.fitted.solution.response.label != self.fitted.solution.response.label:
                self.skew = step
                stand_ins += self._families(step)
            yield from sorted(stand_ins, key=lambda each: each.judgement.verdict != "adequate")

    def _with_new_shape(self, step: _Trial) -> Iterator[_Trial]:
        """A new link can run away along a skewed predictor, until that is mended as well."""
        own = step.candidate
        for shape in (each for each in step.judgement.candidates if each.kind in SHAPES):
            action, changes = (
                f"{own.action}, and {_lower(shape.action)}",
                own.changes | shape.changes,
            )
            both = self._try(replace(own, action=action, changes=changes))
            if both and r2_of(both.fitted.solution.sums) > 0:
                # Only a change of family alone may lower predicted R², so that takes two steps.
                yield both if both.keeps(self.predicted_r2) else step
        self.refusals.append(f"You could {_lower(own.action)}, but it fits worse than the mean.")

    def _families(self, refused: _Trial) -> Iterator[_Trial]:
        """What a function of y does for the errors, in a model of the mean on y's own scale.

        A root evens out a variance that grows as the mean, and a log one that grows as its square.
        """
        own, solution = self.fitted.solution, refused.fitted.solution
        left, is_root = own.response.expression, solution.response.label.startswith("sqrt(")
        has_zero = own.ranges[own.response.label][0] == 0
        family = "quasipoisson" if is_root or has_zero else "gamma"
        forms = ((each, design_of(each)) for each in (solution, own))
        models = [rewrite(each, design, left) for each, design in forms if design]
        for model in dict.fromkeys(models):
            changes = refused.candidate.changes | {"model": model, "family": family, "link": "log"}
            action = f"Use the {family} family with a log link, for {model}"
            step = self._try(
                replace(refused.candidate, kind="family", changes=changes, action=action, checks=())
            )
            if step is None:
                continue
            fall = bic_of_y(self.fitted) - bic_of_y(step.fitted)  # a quasi family has none
            is_cure = step.judgement.verdict == "adequate" and not fall <= WORTH_OFFERING
            if step.keeps(self.predicted_r2):
                yield from [step] * (is_cure or fall > WORTH_OFFERING)
            elif is_cure and model == models[-1]:  # only the family has changed
                yield step

    def _robust(self, candidate: Candidate) -> Iterator[_Trial]:
        """In place of leaving the rows out. Its own errors allow for an uneven spread."""
        changes: dict[str, object] = {"method": "robust"}
        if self.judgement.context.errors.startswith("HC"):
            changes["errors"] = None
        step = self._try(replace(candidate, changes=changes))
        if step is None:
            self.refusals.append(
                "Rows are never left out here, and this model cannot be made robust."
            )
        elif self.skew is None or _opens_way(step, self.skew):
            rows = rows_set_aside(step.fitted) or list(candidate.rows)
            action = f"Use a robust fit, for {rows_text(rows[:MOST_LISTED], len(rows))}"
            yield step._replace(candidate=replace(step.candidate, action=action, rows=tuple(rows)))


def _opens_way(robust: _Trial, skew: _Trial) -> bool:
    """Whether outliers, and no mere long tail, are what keeps a function of y from being taken."""
    after = skew.judgement.checks["influence"].flagged and confirm(skew.candidate, robust.fitted)
    return bool(after and predicted_r2_of_y(after) >= robust.predicted_r2)


def _without_needless(
    step: _Trial, models: list[FittedModel], request: CheckRequest, predicted_r2: float
) -> _Trial:
    """The step, joined by the taking back of whatever it makes needless in the earlier ones."""
    for before, after in reversed(list(pairwise(models))):
        tried: set[str] = set()
        while reversal := next(
            (each for each in reversals(before, after, step.fitted) if each.action not in tried),
            None,
        ):
            tried.add(reversal.action)
            candidate = replace(
                step.candidate,
                changes=step.candidate.changes | reversal.changes,
                action=f"{step.candidate.action}, and {reversal.action}",
            )
            plainer = confirm(candidate, models[-1])
            is_of_terms = "model" in reversal.changes
            if not plainer or (is_of_terms and not bic_of_y(plainer) < bic_of_y(step.fitted)):
                continue
            trial = _Trial(candidate, judge(plainer, request), predicted_r2_of_y(plainer))
            if trial.keeps(predicted_r2) and _no_worse(trial.judgement, step.judgement):
                step = trial
    return step


def _no_worse(plainer: Judgement, other: Judgement) -> bool:
    return {check.name for check in plainer.faults} <= {check.name for check in other.faults}


def _lower(action: str) -> str:
    return action[:1].lower() + action[1:]
