"""The files that the page offers. The browser names them, and the request names no path."""

from __future__ import annotations

import csv
import io
from contextlib import suppress
from typing import Literal, TypedDict, cast

import polars as pl

from goodfit.api.fit_result import Fit
from goodfit.api.keywords import FigureKind
from goodfit.data.files.dates import parse_time
from goodfit.data.files.numbers import is_missing_mark, parse_number
from goodfit.diagnostics.plot_data.axes import abscissa_of, straightened
from goodfit.errors import GoodfitError
from goodfit.render.formats.csv import escape
from goodfit.web.choice import call_for
from goodfit.web.grid import table_of
from goodfit.web.picture import plot_of_fit
from goodfit.web.python_code import DATA_FILE, used_columns
from goodfit.web.question import Question
from goodfit.web.reply import Reply

_FIGURE_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


class _LogAxes(TypedDict, total=False):
    logx: bool
    logy: bool


def file_for(question: Question) -> Reply:
    """`topic` is report.html, table.csv, table.parquet, or a kind of figure with its format."""
    if question.topic == "table.csv":
        return Reply(_table_csv(question).encode("utf-8-sig"), "text/csv")
    call = call_for(question)
    if question.topic == DATA_FILE:
        pl.DataFrame(used_columns(call), strict=False).write_parquet(file := io.BytesIO())
        return Reply(file.getvalue(), "application/vnd.apache.parquet")
    if question.topic == "report.html":
        return Reply(call.fit.report(**_log_axes(call.fit, question)).encode(), "text/html")
    kind, _, ending = question.topic.partition(".")
    if ending not in _FIGURE_TYPES:
        raise GoodfitError(f"There is no download '{question.topic}'.")
    axes: _LogAxes = _log_axes(call.fit, question) if kind == "fit" else {}
    # `image` refuses an unknown kind.
    image = call.fit.image(cast(FigureKind, kind), cast(Literal["png", "svg"], ending), **axes)
    return Reply(image, _FIGURE_TYPES[ending])


def _log_axes(fit: Fit, question: Question) -> _LogAxes:
    """As on the page, unless the figure's x is a term such as log(x) already."""
    plot = plot_of_fit(fit, question)
    is_term = straightened(abscissa_of(fit._solution), fit._solution).term is not None
    return {"logx": plot.x_axis.is_log and not is_term, "logy": plot.y_axis.is_log}


def _table_csv(question: Question) -> str:
    """The cells as on screen. Semicolons go with decimal commas, as a spreadsheet expects."""
    decimal = dict(question.options).get("decimal")
    with suppress(GoodfitError):  # an unfinished table can be saved too
        decimal = decimal or table_of(question).reading().table.decimal
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if decimal == "," else ",", lineterminator="\n")
    writer.writerows(map(_inert, row) for row in (question.names, *question.rows))
    return text.getvalue()


def _inert(cell: str) -> str:
    """Text that a spreadsheet would run is marked as text. A value such as -1,5 is not."""
    escaped, value = escape(cell), cell.strip(" ")
    if escaped == cell or parse_number(value) or parse_time(value) or is_missing_mark(value):
        return cell
    return escaped
