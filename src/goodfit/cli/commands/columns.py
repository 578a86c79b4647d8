"""goodfit columns"""

from __future__ import annotations

import click

from goodfit.cli.command import Command
from goodfit.cli.options import DataFile, file_options, output_options
from goodfit.cli.output import Output


@click.command(
    "columns", cls=Command, short_help="Show how a file is read: its columns and their types."
)
@file_options
@output_options
def command(file: DataFile, output: Output) -> None:
    """List each column of FILE with its type and its count of missing values.

    The notes say what was assumed or skipped, and which option changes it.

    \b
    Examples:
      goodfit columns plants.csv
      goodfit columns results.xlsx --sheet "Run 2"
      goodfit columns export.txt --decimal , --dates dmy
    """
    output.emit(file.open().summary())
