"""goodfit curves"""

from __future__ import annotations

import click

import goodfit as gf
from goodfit.cli.command import Command
from goodfit.cli.options import (
    DataFile,
    Keywords,
    file_options,
    output_options,
    row_options,
    sigma_option,
)
from goodfit.cli.output import Output


@click.command("curves", cls=Command, short_help="Fit every curve on the menu, and rank them.")
@file_options
@click.argument("text", metavar="[MODEL]", required=False)
@click.option(
    "--curves",
    default="standard",
    metavar="NAMES",
    help="Curves or menus, with commas: standard (the default), lab or all.",
)
@click.option("--calculator", is_flag=True, help="Fit as a calculator does, and show its r² and r.")
@click.option("--log-fit", is_flag=True, help="Fit the exponential and the power to ln y.")
@sigma_option
@row_options
@output_options
def command(
    file: DataFile,
    text: str | None,
    curves: str,
    calculator: bool,
    log_fit: bool,
    sigma: str | None,
    rows: Keywords,
    output: Output,
) -> None:
    """Fit every curve that applies, and order them by AICc, which charges for each coefficient.

    MODEL names the two columns, as in "y ~ x". A table of two columns needs none.

    \b
    Examples:
      goodfit curves points.csv
      goodfit curves points.csv --calculator
      goodfit curves plate.csv "signal ~ dose" --curves lab
      goodfit curves plants.csv "height ~ water" --where "water > 0"
    """
    rows |= {"calculator": calculator, "log_fit": log_fit, "sigma": sigma}
    output.emit(gf.rank_curves(text, file.open(), curves=curves, **rows))
