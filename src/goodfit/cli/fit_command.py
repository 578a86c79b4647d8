"""goodfit fit"""

from __future__ import annotations

from typing import Any

import click

from goodfit.cli.options import (
    ModelRequest,
    interval_option,
    level_option,
    model_options,
    output_options,
)
from goodfit.cli.output import Output
from goodfit.cli.predictions import Points, at_option, predictions
from goodfit.presenting.document import Block


@click.command("fit", short_help="Fit a model: its equation, R² and coefficients.")
@model_options
@at_option
@interval_option
@level_option
@output_options
def command(
    model: ModelRequest,
    at: Points | None,
    interval: str | None,
    level: float,
    output: Output,
) -> None:
    """Fit MODEL to the table in FILE, and say how good the fit is.

    FILE is a table with a name for each column, a glob of such tables, or - for standard input.
    MODEL is a formula with ~, as in R, or an equation with =. Put it in quotes. A table of two
    columns needs no MODEL: the second is fitted on the first.

    \b
    Examples:
      goodfit fit points.csv
      goodfit fit points.csv --curve quadratic --at 12
      goodfit fit points.csv "y = a*exp(-b*x) + c"
      goodfit fit plants.csv "height ~ water + soil"
      goodfit fit plants.csv "height ~ water + soil" --at water=30,soil=clay
    """
    if interval and not at:
        raise click.UsageError("--interval needs --at, to say where to predict.")
    fit = model.fit()
    # What options add to the output: blocks to read, and the same under keys of the JSON.
    blocks: list[Block] = []
    keys: dict[str, Any] = {}
    if at:
        table, keys["predictions"] = predictions(fit, at, interval, level)
        blocks.append(table)
    # Only the residuals' quartiles need a second look at the data, and these two omit them.
    output.emit(fit if output.as_json or output.style == "csv" else fit.summary(), blocks, keys)
