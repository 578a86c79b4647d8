"""goodfit rows"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.options import ModelRequest, model_options, output_options, table_path_option
from goodfit.cli.output import Output

if TYPE_CHECKING:
    import polars as pl


@click.command(
    "rows", cls=Command, short_help="List each row's fitted value, residual and influence."
)
@model_options
@click.option("--keep", metavar="COL", multiple=True, help="Copy this column, such as an ID.")
@click.option("--dfbetas", is_flag=True, help="Add how far each row moves each coefficient.")
@table_path_option
@output_options
def command(
    model: ModelRequest, keep: tuple[str, ...], dfbetas: bool, to: str | None, output: Output
) -> None:
    """List the rows that were fitted, numbered from 1 as they stand in FILE.

    Each has its observed and fitted values, residual, standardised residual, leverage and Cook's
    distance; and its x, if the model has one predictor. The table is streamed, so it may be larger
    than memory.

    \b
    Examples:
      goodfit rows points.csv
      goodfit rows plants.csv "height ~ water + soil" --keep soil --dfbetas -o residuals.csv
    """
    from goodfit.diagnostics.influence import only_predictor

    fit = model.fit()
    kept = values.column_names(keep, fit._fitted.table)
    frames = fit.row_batches(keep=kept, dfbetas=dfbetas)
    is_for_reading = to in (None, "-") and not output.as_json and output.style != "csv"
    if is_for_reading and only_predictor(fit._fitted, kept) is not None:
        frames = map(_with_x_after_row, frames)
    output.emit_frames(frames, to, fit.notes)


def _with_x_after_row(frame: pl.DataFrame) -> pl.DataFrame:
    """A reader wants x beside y. Programs get it last, where it moves no other column."""
    column = frame.drop_in_place(frame.columns[-1])
    return frame.insert_column(frame.columns.index("row") + 1, column)
