"""The files that the page offers. The browser names them, and the request names no path."""

from __future__ import annotations

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from goodfit.errors import GoodfitError
from goodfit.presenting.styles import csv
from goodfit.web.choice import call_for
from goodfit.web.python_code import DATA_FILE, used_columns
from goodfit.web.question import Question
from goodfit.web.reply import Reply

_FIGURE_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
_DOTS_PER_INCH = 200


def file_for(question: Question) -> Reply:
    """`topic` is report.html, table.csv, table.parquet, or a kind of figure with its format."""
    if question.topic == "table.csv":
        lines = (csv.line(row) + "\n" for row in (question.names, *question.rows))
        return Reply("".join(lines).encode("utf-8-sig", errors="replace"), "text/csv")
    call, file = call_for(question), io.BytesIO()
    if question.topic == DATA_FILE:
        pl.DataFrame(used_columns(call), strict=False).write_parquet(file)
        return Reply(file.getvalue(), "application/vnd.apache.parquet")
    if question.topic == "report.html":
        with TemporaryDirectory() as folder:
            call.fit.report(path := Path(folder, "report.html"))
            return Reply(path.read_bytes(), "text/html")
    kind, _, ending = question.topic.partition(".")
    if ending not in _FIGURE_TYPES:
        raise GoodfitError(f"There is no download '{question.topic}'.")
    call.fit.plot(kind).savefig(file, format=ending, dpi=_DOTS_PER_INCH)
    return Reply(file.getvalue(), _FIGURE_TYPES[ending])
