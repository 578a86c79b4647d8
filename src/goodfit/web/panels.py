"""What is a click away: the library's own records, as HTML."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from goodfit.errors import GoodfitError, suggestion
from goodfit.model_selection.ranking import why_unranked
from goodfit.render.dispatch import document_of, html_fragment
from goodfit.render.document import Document, Notes
from goodfit.results.ranking import CurveRanking
from goodfit.web.choice import call_for, ranking, takes_curves
from goodfit.web.python_code import python_for
from goodfit.web.question import Question


def panel(question: Question) -> dict[str, object]:
    if question.topic == "python":
        return python_for(call_for(question))
    if question.topic not in _PANELS:
        hint = suggestion(question.topic, _PANELS, "panels")
        raise GoodfitError(f"There is no panel '{question.topic}'. {hint}")
    return {"html": html_fragment(_PANELS[question.topic](question))}


def _summary(question: Question) -> Document:
    fit = call_for(question).fit
    blocks = list(document_of(fit.summary()))
    # Not every kind of model has an analysis of variance.
    with suppress(GoodfitError):
        blocks += document_of(fit.anova())
    return blocks


def _curves(question: Question) -> Document:
    if not takes_curves(question):
        raise GoodfitError("Curves are compared for one column of numbers against another.")
    return _with_unranked_apart(ranking(question))


def _with_unranked_apart(curves: CurveRanking) -> Document:
    """In one table, a high R² would seem to put an unranked curve among the leaders."""
    apart = [r for r in curves.rows if why_unranked(r.model, curves.fits[r.model].estimates)]
    rows = tuple(row for row in curves.rows if row not in apart)
    if not (apart and rows):
        return document_of(curves)
    screens = {row.model: curves.screens[row.model] for row in rows if curves.screens}
    heading, table, *notes = document_of(replace(curves, rows=rows, screens=screens))
    unranked = Notes([f"{row.model}: {row.equation}" for row in apart], "Not ranked")
    return [heading, table, *notes[:1], unranked, *notes[1:]]


_PANELS: dict[str, Callable[[Question], Document]] = {
    "working": lambda question: document_of(call_for(question).fit.explain()),
    "summary": _summary,
    "checks": lambda question: document_of(call_for(question).fit.check()),
    "curves": _curves,
}
