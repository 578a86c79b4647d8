"""goodfit fit --by: a row for each group."""

from __future__ import annotations

from typing import Literal

import click

from goodfit.cli.options import ModelRequest
from goodfit.cli.output import Output
from goodfit.cli.values import column_names
from goodfit.numerics.digits import percent

_MOST_PRINTED, _FIRST_PRINTED = 200, 20

by_option = click.option(
    "--by", metavar="COL", multiple=True, help="Fit each group apart, and print a row for each."
)
groups_path_option = click.option(
    "-o",
    "--output",
    "to",
    metavar="PATH",
    help="With --by, write a file: .csv, .parquet and so on.",
)


def emit_groups(
    model: ModelRequest,
    by: tuple[str, ...],
    derive: tuple[str, ...],
    confint: bool | Literal["profile", "wald"],
    level: float,
    to: str | None,
    output: Output,
) -> None:
    from goodfit.api.groups import fit_and_describe
    from goodfit.render.group_tables import present_groups

    data = model.file.open()
    keys = column_names(by, data.source)
    options = model.keywords_for(data)
    frame, method = fit_and_describe(model.text, data, keys, derive, confint, level, options)
    read = list(data.source.notes(data.source.names, model.rows.get("exclude")))
    if to not in (None, "-") or output.as_json or output.style == "csv":
        output.emit_frames(frame, to, read)
        return
    shown = frame.height
    if to is None and output.style is None and shown > _MOST_PRINTED:
        shown = _FIRST_PRINTED
        read.insert(
            0,
            f"These are the first {shown} of {frame.height:,} groups. For them all, give -o "
            "groups.csv or a --format.",
        )
    limits = f"{percent(level, 6)} limits ({method})" if confint else ""
    output.emit_document(present_groups(frame, read, limits, shown))
