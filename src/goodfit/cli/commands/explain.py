"""goodfit explain"""

from __future__ import annotations

import click

from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options
from goodfit.cli.output import Output


@click.command("explain", cls=Command, short_help="Work out R² by hand, with your own numbers.")
@model_options
@click.option(
    "--rows",
    "shown",
    type=int,
    metavar="N",
    default=30,
    help="Show up to this many rows (30 unless told). The totals always include every row.",
)
@output_options
def command(model: ModelRequest, shown: int, output: Output) -> None:
    """Print the table of residuals and squares, then each step from it to R² and adjusted R².

    For a line it also works out the slope and the intercept, from the means, the standard
    deviations and r.

    \b
    Examples:
      goodfit explain points.csv
      goodfit explain points.csv --curve quadratic --format latex
    """
    output.emit(model.fit().explain(rows=shown))
