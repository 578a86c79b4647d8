"""The quick verdict that follows a dragged point, and the full one that tries the remedies."""

from __future__ import annotations

from goodfit.api.fit_result import Fit
from goodfit.errors import Invocation, Note
from goodfit.render.spelling import respell
from goodfit.results.adequacy import Remedy
from goodfit.web.choice import call_for
from goodfit.web.controls import steps_for
from goodfit.web.question import Question


def quick_verdict(fit: Fit) -> dict[str, object]:
    adequacy = fit.check(remedies=False)
    return {"name": adequacy.verdict, "text": adequacy.summary}


def full_verdict(question: Question) -> dict[str, object]:
    adequacy = call_for(question).fit.check()
    cause = respell(adequacy.summary)
    for remedy in adequacy.remedies:  # the list says it
        cause = cause.replace(f" {respell(remedy.text)}", "")
    remedies = list(map(_remedy, adequacy.remedies))
    return {"name": adequacy.verdict, "text": cause, "remedies": remedies}


def _remedy(remedy: Remedy) -> dict[str, object]:
    (option,) = Note(remedy.command).options
    assert isinstance(option.value, Invocation)
    how, code = steps_for(option.value)
    text = Note(remedy.text, f" The verdict is then {remedy.verdict.replace('_', ' ')}.")
    return {"text": text, "how": how, "code": code}
