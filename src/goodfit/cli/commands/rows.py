"""goodfit rows"""

from __future__ import annotations

import click

from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options, table_path_option
from goodfit.cli.output import Output


@click.command(
    "rows", cls=Command, short_help="List each row's fitted value, residual and influence."
)
@model_options
@table_path_option
@output_options
def command(model: ModelRequest, to: str | None, output: Output) -> None:
    """List the rows that were fitted, numbered from 1 as they stand in FILE.

    Each has its observed and fitted values, residual, standardised residual, leverage and Cook's
    distance. The table is streamed, so it may be larger than memory.

    \b
    Examples:
      goodfit rows points.csv
      goodfit rows plants.csv "height ~ water + soil" -o residuals.csv
    """
    fit = model.fit()
    output.emit_frames(fit.row_batches(), to, fit.notes)
