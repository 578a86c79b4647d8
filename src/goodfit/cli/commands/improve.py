"""goodfit improve"""

from __future__ import annotations

import warnings

import click

import goodfit as gf
from goodfit.cli import GATE_FAILED
from goodfit.cli.command import Command
from goodfit.cli.commands.check import cluster_option, order_option, strict_option
from goodfit.cli.options import ModelRequest, model_options, output_options
from goodfit.cli.output import Output


@click.command("improve", cls=Command, short_help="Find a better model, one remedy at a time.")
@model_options
@click.option(
    "--response", metavar="COL", help="In place of MODEL: predict this column from the rest."
)
@order_option
@cluster_option
@strict_option
@output_options
def command(
    model: ModelRequest,
    response: str | None,
    order: str | None,
    cluster: str | None,
    strict: bool,
    output: Output,
) -> None:
    """Start from MODEL, and find a model that suits the table in FILE.

    It takes the best remedy of `goodfit check` and checks again, until the model is adequate or
    nothing helps. No row is left out: outliers lead to a robust fit. FILE and MODEL are as in
    `goodfit fit`.

    \b
    Examples:
      goodfit improve thermal_expansion.csv
      goodfit improve plants.csv --response height
      goodfit improve sales.csv "sales ~ price" --order week
    """
    data, text = model.file.open(), model.text
    keywords = model.keywords_for(data)
    if response is not None:
        from goodfit.diagnostics.starting_model import starting_model

        if text is not None:
            raise click.UsageError("Give either MODEL or --response.")
        reserved = (
            cluster,
            keywords.get("id"),
            keywords.get("weights"),
            *keywords.get("absorb", ()),
        )
        text, note = starting_model(data.source, response, [name for name in reserved if name])
        if data.source.column_type(data.source.require(response)).kind == "text":
            keywords.setdefault("family", "binomial")
        if note:
            warnings.warn(note, gf.GoodfitWarning, stacklevel=1)
    improvement = gf.fit(text, data, **keywords).improve(order=order, cluster=cluster)
    output.emit(improvement)
    if strict and improvement.verdict != "adequate":
        raise click.exceptions.Exit(GATE_FAILED)
