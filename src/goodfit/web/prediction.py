"""The prediction box: y for a given x, and x for a given y."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from goodfit.api.fit_attributes import Interval
from goodfit.api.fit_result import Fit
from goodfit.api.reading import Table
from goodfit.errors import GoodfitError
from goodfit.numerics.digits import significant
from goodfit.render.dispatch import html_fragment
from goodfit.render.document import Element, Heading, Paragraph
from goodfit.render.meaning import plain_name
from goodfit.web.choice import call_for
from goodfit.web.grid import arrays_of, column_kind, read_cells
from goodfit.web.question import Question

_SUBJECTS: dict[Interval, str] = {
    "prediction": "One new observation",
    "confidence": "The average of many",
}
_OUTSIDE = "This lies outside the data, where the model has not been tested."
_WANTED = {
    "number": "a number",
    "boolean": "true or false",
    "date": "a date, such as 2024-03-31",
    "datetime": "a time, such as 2024-03-31 14:30",
    "text": "a level",
}


def is_invertible(fit: Fit) -> bool:
    return list(fit.predictors.values()) == ["number"]


def answers(question: Question) -> dict[str, object]:
    """Each of the two has its own `html` or `error`."""
    fit = call_for(question).fit

    def answer(blocks: Callable[[Fit, Question], Iterator[Element]]) -> dict[str, object]:
        try:
            return {"html": html_fragment(list(blocks(fit, question)))}
        except GoodfitError as error:
            return {"error": {"message": error.note}}

    wants_x = is_invertible(fit) and question.target.strip()
    return {"forward": answer(_predict), "backward": answer(_invert) if wants_x else {}}


def _read_boxes(texts: dict[str, str], kinds: dict[str, str]) -> Table:
    """The boxes as a table of one row, so that they may be spelled as cells are."""
    levels = [name for name, kind in kinds.items() if kind == "text"]
    table = read_cells(tuple(kinds), [tuple(texts.get(name, "") for name in kinds)], levels)
    for name, kind in kinds.items():
        value = arrays_of(table, [name])[0][0] if column_kind(table, name) == kind else None
        if value is None or value != value:
            raise GoodfitError(f"For '{name}', give {_WANTED[kind]}.")
    return table


def _predict(fit: Fit, question: Question) -> Iterator[Element]:
    new = _read_boxes(question.inputs, fit.predictors) if fit.predictors else [0]
    point = fit.predict(new).row(0, named=True)
    if point["predicted"] is None:
        raise GoodfitError("The data do not determine a prediction here.")
    yield Heading(f"{plain_name(fit.estimates.response)} ≈ {significant(point['predicted'])}")
    for interval, subject in _SUBJECTS.items():
        with suppress(GoodfitError):  # Not every kind of fit has intervals.
            if limits := _describe_limits(fit.predict(new, interval).row(0, named=True)):
                yield Paragraph(f"{subject} should lie {limits} (95% {interval} interval).")
    if point["extrapolated"]:
        yield Paragraph(_OUTSIDE)


def _invert(fit: Fit, question: Question) -> Iterator[Element]:
    response, (name,) = plain_name(fit.estimates.response), fit.predictors
    (target,) = arrays_of(
        _read_boxes({response: question.target}, {response: "number"}), [response]
    )
    for point in fit.invert(target).iter_rows(named=True):
        if point["x"] is None:
            yield Paragraph("The curve does not reach that value in or near the data.")
            continue
        yield Heading(f"{name} ≈ {significant(point['x'])}")
        if limits := _describe_limits(point):
            yield Paragraph(f"For one new observation, it should lie {limits} (95% interval).")
        if point["extrapolated"]:
            yield Paragraph(_OUTSIDE)


def _describe_limits(point: dict[str, float | None]) -> str:
    low, high = point["low"], point["high"]
    if low is None or high is None:
        return ""
    return f"between {significant(low, 5)} and {significant(high, 5)}"
