"""goodfit anova"""

from __future__ import annotations

from typing import Literal

import click

from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options
from goodfit.cli.output import Output


@click.command("anova", cls=Command, short_help="Split the variation among a model's terms.")
@model_options
@click.option(
    "--type",
    "kind",
    type=click.Choice([1, 2]),
    default=1,
    help="1 (the default) adds the terms in turn; 2 tests each one after the others.",
)
@output_options
def command(model: ModelRequest, kind: Literal[1, 2], output: Output) -> None:
    """Print the analysis of variance: how much each term explains, with its F test.

    \b
    Examples:
      goodfit anova plants.csv "height ~ water + soil"
      goodfit anova plants.csv "height ~ water * soil" --type 2
    """
    output.emit(model.fit().anova(type=kind))
