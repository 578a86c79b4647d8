"""The files that the page offers. The browser names them, and the request names no path."""

from __future__ import annotations

import io
from typing import Literal, cast

import polars as pl

from goodfit.api.keywords import FigureKind
from goodfit.errors import GoodfitError
from goodfit.render.formats import csv
from goodfit.web.choice import call_for
from goodfit.web.python_code import DATA_FILE, used_columns
from goodfit.web.question import Question
from goodfit.web.reply import Reply

_FIGURE_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


def file_for(question: Question) -> Reply:
    """`topic` is report.html, table.csv, table.parquet, or a kind of figure with its format."""
    if question.topic == "table.csv":
        lines = (csv.line(row) + "\n" for row in (question.names, *question.rows))
        return Reply("".join(lines).encode("utf-8-sig", errors="replace"), "text/csv")
    call = call_for(question)
    if question.topic == DATA_FILE:
        pl.DataFrame(used_columns(call), strict=False).write_parquet(file := io.BytesIO())
        return Reply(file.getvalue(), "application/vnd.apache.parquet")
    if question.topic == "report.html":
        return Reply(call.fit.report().encode(), "text/html")
    kind, _, ending = question.topic.partition(".")
    if ending not in _FIGURE_TYPES:
        raise GoodfitError(f"There is no download '{question.topic}'.")
    # `image` refuses an unknown kind.
    image = call.fit.image(cast(FigureKind, kind), cast(Literal["png", "svg"], ending))
    return Reply(image, _FIGURE_TYPES[ending])
