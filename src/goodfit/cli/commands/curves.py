"""goodfit curves"""

from __future__ import annotations

import click

import goodfit as gf
from goodfit.cli.command import Command
from goodfit.cli.options import DataFile, Keywords, file_options, output_options, row_options
from goodfit.cli.output import Output


@click.command("curves", cls=Command, short_help="Fit every curve on the menu, and rank them.")
@file_options
@click.argument("text", metavar="[MODEL]", required=False)
@row_options
@output_options
def command(file: DataFile, text: str | None, rows: Keywords, output: Output) -> None:
    """Fit every curve that applies, and order them by AICc, which charges for each coefficient.

    \b
    Examples:
      goodfit curves points.csv
      goodfit curves plants.csv "height ~ water" --where "water > 0"
    """
    output.emit(gf.rank_curves(text, file.open(), **rows))
