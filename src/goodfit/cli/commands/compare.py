"""goodfit compare"""

from __future__ import annotations

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.options import (
    DataFile,
    Estimation,
    Keywords,
    estimation_options,
    file_options,
    output_options,
    row_options,
)
from goodfit.cli.output import Output


@click.command(
    "compare", cls=Command, short_help="Set models side by side, and test the nested ones."
)
@file_options
@click.argument("models", metavar="MODEL MODEL...", nargs=-1)
@click.option("--on", metavar='"Y ~ X"', help="The columns that the named curves are fitted to.")
@click.option(
    "--start",
    metavar="a=1,b=2",
    multiple=True,
    callback=values.starts,
    help="Starting values, for the equations that have these parameters.",
)
@row_options
@estimation_options
@output_options
def command(
    file: DataFile,
    models: tuple[str, ...],
    on: str | None,
    start: dict[str, float] | None,
    rows: Keywords,
    estimation: Estimation,
    output: Output,
) -> None:
    """Fit each MODEL to the rows of FILE that they all can use, and compare them.

    A MODEL is a formula, an equation or the name of a curve. A curve is fitted to the columns of
    --on, or else of the first formula, or else to a table's only two.

    \b
    Examples:
      goodfit compare plants.csv "height ~ water" "height ~ water + soil"
      goodfit compare plants.csv "height ~ water" "log(height) ~ water"
      goodfit compare points.csv linear quadratic exponential
      goodfit compare points.csv "y = a*exp(-b*x)" "y = a*exp(-b*x) + c"
    """
    if len(models) < 2:
        raise click.UsageError("Give two models or more, each in its own quotes.")
    data = file.open()
    keywords = rows | estimation.keywords(data)
    output.emit(gf.compare(*models, data=data, on=on, start=start, **keywords))
