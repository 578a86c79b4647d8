"""goodfit fit --by: a row for each group."""

from __future__ import annotations

from typing import Literal

import click

import goodfit as gf
from goodfit.cli.options import ModelRequest
from goodfit.cli.output import Output
from goodfit.cli.values import column_names
from goodfit.numerics.digits import percent

by_option = click.option(
    "--by", metavar="COL", multiple=True, help="Fit each group apart, and print a row for each."
)


def emit_groups(
    model: ModelRequest,
    by: tuple[str, ...],
    derive: tuple[str, ...],
    confint: bool | Literal["profile", "wald"],
    level: float,
    output: Output,
) -> None:
    from goodfit.render.group_tables import present_groups

    data = model.file.open()
    keys = column_names(by, data.source)
    frame = gf.fit_groups(
        model.text,
        data,
        by=keys,
        derive=derive,
        confint=confint,
        level=level,
        **model.keywords_for(data),
    )
    read = list(data.source.notes(data.source.names, model.rows.get("exclude")))
    if output.as_json or output.style == "csv":
        output.emit_frames(frame, notes=read)
    else:
        output.emit_document(present_groups(frame, read, percent(level, 6) if confint else ""))
