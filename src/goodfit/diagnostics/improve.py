"""Takes the best remedy and checks again, until the model is adequate or nothing helps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from goodfit.diagnostics.checks.context import CheckRequest
from goodfit.diagnostics.remedies.candidate import WORTH_OFFERING, Candidate
from goodfit.diagnostics.remedies.formulas import rewrite
from goodfit.diagnostics.remedies.offer import confirm, fit_command, from_to
from goodfit.diagnostics.remedies.rows import MOST_LISTED
from goodfit.diagnostics.scan import rows_set_aside
from goodfit.diagnostics.verdict import (
    NOTHING_HELPS,
    Judgement,
    judge,
    present_judgement,
    remedy_of,
    title_of,
)
from goodfit.errors import Note, rows_text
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
    fitted: FittedModel
    predicted_r2: float


def improve(
    fitted: FittedModel, request: CheckRequest, as_fit: Callable[[FittedModel], Fit]
) -> Improvement:
    judgement = judge(fitted, request)
    path = [_stage("Start", judgement, predicted_r2_of_y(fitted))]
    steps: list[Remedy] = []
    obstacles = [f"That is after {_MOST_STEPS} steps, which is as far as this search goes."]
    while judgement.verdict in ("doubtful", "inadequate") and len(steps) < _MOST_STEPS:
        refused: list[str] = []
        step = next(_steps(judgement, path[-1].predicted_r2, refused), None)
        if step is None:
            obstacles = refused or [NOTHING_HELPS]
            break
        before, judgement = judgement.fitted, judge(step.fitted, request)
        steps.append(remedy_of(step.candidate, before, step.fitted, judgement.verdict, as_fit))
        path.append(_stage(step.candidate.action, judgement, step.predicted_r2))
    reason = present_judgement(judgement, []).summary
    if judgement.verdict in ("doubtful", "inadequate"):
        reason = Note(reason, " ", " ".join(obstacles))
    return Improvement(
        steps=tuple(steps),
        path=tuple(path),
        best=as_fit(judgement.fitted),
        verdict=judgement.verdict,
        reason=reason,
        command=fit_command(judgement.fitted.spec),
        notes=(_OPTIMISTIC,) * bool(steps),
    )


def _stage(change: str, judgement: Judgement, predicted_r2: float) -> Stage:
    solution = judgement.fitted.solution
    return Stage(change, title_of(solution), r2_of(solution.sums), predicted_r2, judgement.verdict)


def _steps(judgement: Judgement, predicted_r2: float, refused: list[str]) -> Iterator[_Trial]:
    """The candidates that may be taken, best first. `refused` gets the reason for each other."""
    # A robust fit takes no other errors, so it must not shut out those that were asked for.
    asks = judgement.context.columns and any(
        "independence" in c.checks for c in judgement.candidates
    )
    for candidate in sorted(judgement.candidates, key=lambda c: bool(asks) and c.kind == "rows"):
        if candidate.kind == "weights":  # they would change what R² measures; HC3 is offered too
            continue
        step = (_robust if candidate.kind == "rows" else _as_offered)(candidate, judgement)
        if step is None and candidate.kind == "rows":
            refused.append("Rows are never left out here, and this model cannot be made robust.")
        elif step is None:
            refused.append(f"This fit cannot take the remedy ({_lower(candidate.action)}).")
        elif step.predicted_r2 < predicted_r2 and candidate.kind not in _NOT_FOR_PREDICTION:
            worse = f"predicted R² on y's scale would go {from_to(predicted_r2, step.predicted_r2)}"
            refused.append(f"You could {_lower(candidate.action)}, but {worse}.")
            if (gamma := _gamma(step, judgement.fitted)) and gamma.predicted_r2 >= predicted_r2:
                yield gamma
        else:
            yield step


def _as_offered(candidate: Candidate, judgement: Judgement) -> _Trial | None:
    after = confirm(candidate, judgement.fitted)
    return _Trial(candidate, after, predicted_r2_of_y(after)) if after else None


def _lower(action: str) -> str:
    return action[:1].lower() + action[1:]


def _gamma(refused: _Trial, fitted: FittedModel) -> _Trial | None:
    """What a function of y does for the errors, in a model of the mean on y's own scale."""
    solution, left = refused.fitted.solution, fitted.solution.response.expression
    if solution.response.expression == left or not (design := design_of(solution)):
        return None
    model = rewrite(solution, design, left)
    changes = refused.candidate.changes | {"model": model, "family": "gamma", "link": "log"}
    action = f"Use the gamma family with a log link, for {model}"
    candidate = replace(refused.candidate, kind="family", changes=changes, action=action, checks=())
    after = confirm(candidate, fitted)
    if after and bic_of_y(after) < bic_of_y(fitted) - WORTH_OFFERING:
        return _Trial(candidate, after, predicted_r2_of_y(after))
    return None


def _robust(candidate: Candidate, judgement: Judgement) -> _Trial | None:
    """In place of leaving the rows out. A robust fit's own errors allow for an uneven spread."""
    changes: dict[str, object] = {"method": "robust"}
    if judgement.context.errors.startswith("HC"):
        changes["errors"] = None
    after = confirm(replace(candidate, changes=changes), judgement.fitted)
    if after is None:
        return None
    rows = rows_set_aside(after) or list(candidate.rows)
    action = f"Use a robust fit, for {rows_text(rows[:MOST_LISTED], len(rows))}"
    candidate = replace(candidate, changes=changes, action=action, rows=tuple(rows))
    return _Trial(candidate, after, predicted_r2_of_y(after))
