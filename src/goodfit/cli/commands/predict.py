"""goodfit predict"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.options import (
    DataFile,
    file_options,
    interval_option,
    level_option,
    output_options,
    scale_option,
    table_path_option,
)
from goodfit.cli.output import Output
from goodfit.errors import GoodfitError, counted

if TYPE_CHECKING:
    import polars as pl

    from goodfit.api.fit_attributes import Interval, Scale


@click.command("predict", cls=Command, short_help="Predict each row of a table from a saved model.")
@click.argument("saved", metavar="MODEL.json")
@file_options
@click.option("--keep", metavar="COL", multiple=True, help="Copy this column, such as an ID.")
@interval_option
@level_option
@scale_option
@table_path_option
@output_options
def command(
    saved: str,
    file: DataFile,
    keep: tuple[str, ...],
    interval: Interval | None,
    level: float,
    scale: Scale,
    to: str | None,
    output: Output,
) -> None:
    """Predict each row of FILE from a model that `goodfit fit --save` wrote.

    There is one row out for each row in, empty where a value is missing. `extrapolated` marks the
    rows outside the range that was fitted. The table is streamed, so it may be larger than memory.

    \b
    Examples:
      goodfit fit plants.csv "height ~ water + soil" --save model.json
      goodfit predict model.json new.csv --keep id --interval prediction -o predicted.csv
    """
    from goodfit.data.opening import open_source
    from goodfit.data.passthrough import beside
    from goodfit.inference.predict import read_like_fitted

    if file.path.lower().endswith(".json") and not saved.lower().endswith(".json"):
        with suppress(GoodfitError):
            gf.load(file.path)
            raise click.UsageError(f"The model comes first: goodfit predict {file.path} {saved}")
    fit = gf.load(saved)
    source = read_like_fitted(fit._solution, open_source(file.open()))
    counts = {"extrapolated": 0, "unknown": 0}

    def frames() -> Iterator[pl.DataFrame]:
        for frame in fit.prediction_batches(source, interval, level, scale=scale):
            counts["extrapolated"] += int(frame["extrapolated"].sum())
            counts["unknown"] += frame["predicted"].null_count()
            yield frame

    def notes() -> Iterator[str]:
        yield from source.notes([source.require(name) for name in fit.predictors])
        if counts["extrapolated"]:
            yield f"Outside the fitted range: {counted(counts['extrapolated'], 'row')}."
        if counts["unknown"]:
            yield f"Without a prediction: {counted(counts['unknown'], 'row')}."

    output.emit_frames(beside(source, values.column_names(keep, source), frames()), to, notes())
