"""What is a click away: the library's own records, as HTML."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from goodfit.errors import GoodfitError, Note, suggestion
from goodfit.estimators.curves.menu import CURVES
from goodfit.model_selection.ranking import verdict, why_unranked
from goodfit.render.dispatch import document_of, html_fragment
from goodfit.render.document import Document, Notes
from goodfit.results.ranking import CurveRanking, LeftOut
from goodfit.web.choice import MOST_ROWS_FOR_NAMED, call_for, ranking, takes_curves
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
    curves = ranking(question)
    if len(question.rows) > MOST_ROWS_FOR_NAMED:
        note = f"The named curves are ranked for up to {MOST_ROWS_FOR_NAMED:,} rows."
        curves = replace(curves, notes=(*curves.notes, note))
    unranked = {_title(k) for k, fit in curves.fits.items() if why_unranked(k, fit.estimates)}
    return _with_unranked_apart(_with_titles(curves), unranked)


def _title(name: str) -> str:
    return CURVES[name].title if name in CURVES else name


def _with_titles(curves: CurveRanking) -> CurveRanking:
    """Each curve is called as in the page's menu."""
    _, on_order = verdict(curves.rows, {name: fit.estimates for name, fit in curves.fits.items()})
    titled = {n: re.sub(r"'(\w+)'", lambda name: f"'{_title(name[1])}'", n) for n in on_order}
    return replace(
        curves,
        rows=tuple(replace(row, model=_title(row.model)) for row in curves.rows),
        left_out=tuple(LeftOut(_title(c.model), Note(c.reason)) for c in curves.left_out),
        notes=tuple(titled.get(note, note) for note in curves.notes),
        screens={_title(name): screen for name, screen in curves.screens.items()},
    )


def _with_unranked_apart(curves: CurveRanking, unranked: set[str]) -> Document:
    """In one table, a high R² would seem to put an unranked curve among the leaders."""
    apart = [row for row in curves.rows if row.model in unranked]
    rows = tuple(row for row in curves.rows if row not in apart)
    if not (apart and rows):
        return document_of(curves)
    screens = {row.model: curves.screens[row.model] for row in rows if curves.screens}
    heading, table, *notes = document_of(replace(curves, rows=rows, screens=screens))
    listing = Notes([f"{row.model}: {row.equation}" for row in apart], "Not ranked")
    return [heading, table, *notes[:1], listing, *notes[1:]]


_PANELS: dict[str, Callable[[Question], Document]] = {
    "working": lambda question: document_of(call_for(question).fit.explain()),
    "summary": _summary,
    "checks": lambda question: document_of(call_for(question).fit.check()),
    "curves": _curves,
}
