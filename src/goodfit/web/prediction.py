"""The prediction box: y for a given x, and x for a given y."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

from goodfit.api.fit_attributes import Interval
from goodfit.api.fit_result import Fit
from goodfit.api.reading import Table
from goodfit.data.readings import CellKind
from goodfit.diagnostics.plot_data.calibration import is_yes_no
from goodfit.errors import GoodfitError, RowError, kind_of
from goodfit.formula.syntax import names_in
from goodfit.inference.predict import weights_for_new_rows
from goodfit.inference.smearing import back_transform_of
from goodfit.numerics.digits import interval_texts
from goodfit.render.dispatch import html_fragment
from goodfit.render.document import Element, Heading, Paragraph
from goodfit.render.meaning import plain_name
from goodfit.web.choice import call_for
from goodfit.web.grid import array_of, column_kind, python_value, table_of, values_of
from goodfit.web.picture import plot_of_fit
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
    return list(fit.predictors.values()) in (["number"], ["date"], ["datetime"])


def weight_columns(fit: Fit) -> list[str]:
    """Beyond the predictors, those that a new observation's weight or known error needs."""
    weights = weights_for_new_rows(fit._solution)
    names = map(fit._fitted.table.find, names_in(weights) if weights else ())
    return [name for name in names if name and name not in fit.predictors]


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


def _read_box(question: Question, column: str, text: str, label: str) -> Table:
    """A table whose last row is the box's text, which is read as a cell of `column` would be."""
    table = table_of(question)
    kind, beside = column_kind(table, column), table.read_beside(column, text)
    try:
        if column_kind(beside, column) == kind and values_of(beside, column)[-1] is not None:
            return beside
    except RowError as error:
        if kind_of(error.problem) != "unreadable_cell":
            raise GoodfitError(error.problem.rstrip(","), ". ", error.remedy) from None
    raise GoodfitError(f"For '{label}', give {_WANTED[kind]}.")


def _input(question: Question, name: str, kind: str) -> object:
    text = question.inputs.get(name, "")
    return text if kind == "text" else values_of(_read_box(question, name, text, name), name)[-1]


def _form(question: Question, name: str) -> CellKind:
    """How a column's values are written. An expression's are numbers."""
    if name not in question.names:
        return "number"
    return table_of(question).source.readings([name])[name].form


def _predict(fit: Fit, question: Question) -> Iterator[Element]:
    kinds = fit.predictors | dict.fromkeys(weight_columns(fit), "number")
    new = {name: [_input(question, name, kind)] for name, kind in kinds.items()} or [0]
    back = None
    with suppress(GoodfitError):  # Not every left side can be undone.
        back = back_transform_of(fit._with_smearing)
    scale: Literal["model", "response"] = "response" if back else "model"
    point = fit.predict(new, scale=scale).row(0, named=True)
    if (estimate := point["predicted"]) is None:
        raise GoodfitError("The data do not determine a prediction here.")
    limits: dict[Interval, tuple[float, ...]] = {}
    for interval in _SUBJECTS:
        with suppress(GoodfitError):  # Not every kind of fit has intervals.
            limits[interval] = _limits(fit.predict(new, interval, scale=scale).row(0, named=True))
    name = back.transform.column if back else plain_name(fit.estimates.response)
    kind = _form(question, name)
    if is_yes_no(fit._solution):
        name = plot_of_fit(fit, question).y_axis.label
    shown = max((_texts(kind, estimate, *ends)[0] for ends in ((), *limits.values())), key=len)
    yield Heading(f"{name} ≈ {shown}")
    for interval, ends in limits.items():
        if ends:
            _, low, high = _texts(kind, estimate, *ends, digits=5)
            yield Paragraph(
                f"{_SUBJECTS[interval]} should lie between {low} and {high} "
                f"(95% {interval} interval)."
            )
    if back:
        (fitted,) = _texts("number", fit.predict(new)["predicted"][0])
        yield Paragraph(
            f"The model gives {fit.estimates.response} ≈ {fitted}. The estimate above is the mean "
            f"of {name}, which allows for the scatter, so it is not just that value converted back."
        )
    if point["extrapolated"]:
        yield Paragraph(_OUTSIDE)


def _target(fit: Fit, question: Question) -> float:
    if is_yes_no(fit._solution):
        with suppress(ValueError):
            if 0 < (probability := float(question.target.replace(",", "."))) < 1:
                return probability
        raise GoodfitError("Give a probability between 0 and 1, such as 0.5.")
    column = question.names[question.response]
    box = _read_box(question, column, question.target, plain_name(fit.estimates.response))
    return float(array_of(box, column).real[-1])


def _invert(fit: Fit, question: Question) -> Iterator[Element]:
    (name,) = fit.predictors
    kind = _form(question, name)
    # One yes or no says too little, and so does one reading whose weight is unknown.
    is_mean = is_yes_no(fit._solution) or bool(weight_columns(fit))
    subject = "For the average of many" if is_mean else "For one new observation"
    found = fit.invert([_target(fit, question)], "confidence" if is_mean else "prediction")
    for point in found.iter_rows(named=True):
        if point["x"] is None:
            yield Paragraph("The curve does not reach that value in or near the data.")
            continue
        ends = _limits(point)
        yield Heading(f"{name} ≈ {_texts(kind, point['x'], *filter(math.isfinite, ends))[0]}")
        if any(map(math.isinf, ends)):
            yield Paragraph("The data are too few or too scattered to give it a 95% interval.")
        elif ends:
            _, low, high = _texts(kind, point["x"], *ends, digits=5)
            yield Paragraph(f"{subject}, it should lie between {low} and {high} (95% interval).")
        if point["extrapolated"]:
            yield Paragraph(_OUTSIDE)


def _limits(point: dict[str, float | None]) -> tuple[float, ...]:
    low, high = point["low"], point["high"]
    return () if low is None or high is None else (low, high)


def _texts(kind: CellKind, *values: float, digits: int = 6) -> list[str]:
    """An estimate and its limits. A date is the nearest day, and a time the nearest second."""
    if kind == "clock" and all(map(math.isfinite, values)):
        return [_clock_text(round(value)) for value in values]
    if kind == "date" or kind == "datetime":
        with suppress(OverflowError):  # beyond the calendar
            return [str(python_value(round(value), kind)) for value in values]
    return interval_texts(*values, digits=digits)


def _clock_text(seconds: int) -> str:
    """The hours go past 24, since the column may hold durations."""
    minutes, second = divmod(abs(seconds), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02}:{second:02}"
