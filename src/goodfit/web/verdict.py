"""The quick verdict that follows a dragged point, and the full one that tries the remedies."""

from __future__ import annotations

from goodfit.api.fit_result import Fit
from goodfit.errors import Invocation, Note, rows_text
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import Name
from goodfit.render.records.adequacy import verdict_after
from goodfit.render.spelling import respell
from goodfit.results.adequacy import Remedy
from goodfit.web.choice import call_for, choices_for
from goodfit.web.parameters import parameter_rows
from goodfit.web.question import Question


def quick_verdict(fit: Fit) -> dict[str, object]:
    adequacy = fit.check(remedies=False)
    return {"name": adequacy.verdict, "text": adequacy.summary}


def full_verdict(question: Question) -> dict[str, object]:
    fit = call_for(question).fit
    adequacy = fit.check()
    cause = respell(adequacy.summary)
    for remedy in adequacy.remedies:  # the list says it
        cause = cause.replace(f" {respell(remedy.text)}", "")
    return {
        "name": adequacy.verdict,
        "text": cause,
        "remedies": [_remedy(remedy, question) for remedy in adequacy.remedies],
        "parameters": parameter_rows(fit, with_limits=True),
    }


def _remedy(remedy: Remedy, question: Question) -> dict[str, object]:
    """`choices` are the changes that its button makes to the page."""
    (option,) = Note(remedy.command).options
    assert isinstance(option.value, Invocation)
    choices = choices_for(option.value, question)
    if not remedy.changes.keys() <= {"exclude", "weights"}:
        choices["calculator"] = False
    if option.value.model != call_for(question).model and not isinstance(
        parse_model(option.value.model).left, Name
    ):
        choices |= {"logx": False, "logy": False}  # the axes now show the transformed columns
    is_rows = "exclude" in remedy.changes
    return {
        "kind": remedy.kind,
        "text": Note(remedy.text, f" {verdict_after(remedy)}."),
        "label": f"Leave out {rows_text(remedy.rows)}" if is_rows else "Apply",
        "choices": choices,
    }
