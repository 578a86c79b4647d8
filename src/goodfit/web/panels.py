"""What is a click away: the library's own records, as HTML."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from goodfit.errors import GoodfitError, suggestion
from goodfit.presenting.document import Document, Heading, Notes, Paragraph
from goodfit.presenting.numbers import significant
from goodfit.presenting.render import document_of
from goodfit.presenting.styles import html
from goodfit.web.choice import call_for, picked_model, ranking, takes_curves
from goodfit.web.grid import table_of
from goodfit.web.python_code import python_for
from goodfit.web.question import Question


def panel(question: Question) -> dict[str, Any]:
    if question.topic == "python":
        return python_for(call_for(question))
    if question.topic not in _PANELS:
        hint = suggestion(question.topic, _PANELS, "panels")
        raise GoodfitError(f"There is no panel '{question.topic}'. {hint}")
    return {"html": html.body(_PANELS[question.topic](question))}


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
    table = table_of(question.names, question.rows)
    return document_of(ranking(table, picked_model(question)))


_PANELS: dict[str, Callable[[Question], Document]] = {
    "working": lambda question: document_of(call_for(question).fit.explain()),
    "summary": _summary,
    "checks": lambda question: document_of(call_for(question).fit.check()),
    "curves": _curves,
}


def prediction(question: Question) -> dict[str, Any]:
    """The inputs are read as a table of one row, so they may be spelled as its cells are."""
    fit = call_for(question).fit
    inputs = {name: question.inputs.get(name, "") for name in fit.predictors} or {"x": "0"}
    new = table_of.__wrapped__(tuple(inputs), (tuple(inputs.values()),))
    point = fit.predict(new).row(0, named=True)
    if point["predicted"] is None:
        raise GoodfitError("There is no prediction here. Give a value in each box.")
    blocks: list[Any] = [Heading(f"{fit.estimates.response} ≈ {significant(point['predicted'])}")]
    subjects = {"prediction": "One new observation", "confidence": "The average of many"}
    for interval, subject in subjects.items():
        with suppress(GoodfitError):
            limits = fit.predict(new, interval).row(0, named=True)
            if limits["low"] is not None:
                low, high = (significant(limits[end]) for end in ("low", "high"))
                said = f"{subject} should lie between {low} and {high} (95% {interval} interval)."
                blocks.append(Paragraph(said))
    if point["extrapolated"]:
        blocks.append(Notes(["This lies outside the data, where the model has not been tested."]))
    return {"html": html.body(blocks)}
