"""goodfit predict"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

import goodfit as gf
from goodfit.cli import values
from goodfit.cli.command import Command
from goodfit.cli.inversions import detection_limits, unknowns_to_read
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
    from goodfit.api.fit_inference import Unseen
    from goodfit.api.fit_result import Fit


@click.command("predict", cls=Command, short_help="Predict each row of a table from a saved model.")
@click.argument("saved", metavar="MODEL.json")
@file_options
@click.option("--keep", metavar="COL", multiple=True, help="Copy this column, such as an ID.")
@click.option(
    "--invert", metavar="COL", help="Read this column of readings off the curve, to find each x."
)
@click.option(
    "--replicates",
    metavar="COL",
    multiple=True,
    help="With --invert, average the readings that share a value of this column.",
)
@click.option(
    "--unseen",
    type=values.WordChoice("error", "missing"),
    default="error",
    help="Whether a level that the fit never saw is an error, or leaves its row empty.",
)
@interval_option
@level_option
@scale_option
@table_path_option
@output_options
def command(
    saved: str,
    file: DataFile,
    keep: tuple[str, ...],
    invert: str | None,
    replicates: tuple[str, ...],
    unseen: Unseen,
    interval: Interval | None,
    level: float,
    scale: Scale,
    to: str | None,
    output: Output,
) -> None:
    """Predict each row of FILE from a model that `goodfit fit --save` wrote.

    There is one row out for each row in, empty where a value is missing. `extrapolated` marks the
    rows outside the range that was fitted. The table is streamed, so it may be larger than memory.

    With --invert the model is a standard curve, and FILE holds unknown samples, as in
    `goodfit predict curve.json plate.csv --invert OD --keep well`.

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
    if replicates and invert is None:
        raise click.UsageError("--replicates needs --invert.")
    if invert is not None and scale != "model":
        raise click.UsageError("--scale is for predictions. Leave it out with --invert.")
    if invert is not None and unseen != "error":
        raise click.UsageError("--unseen is for predictions. Leave it out with --invert.")
    fit = gf.load(saved)
    source = read_like_fitted(fit._solution, open_source(file.open()))
    kept = values.column_names(keep, source)
    if invert is not None:
        samples = values.column_names(replicates, source)
        found = fit.unknowns(
            source, invert, interval or "prediction", level, keep=kept, replicates=samples
        )
        read = source.notes([source.require(invert)])
        is_read = to in (None, "-") and not output.as_json and output.style in (None, "text")
        shown = unknowns_to_read(fit, found, source.require(invert)) if is_read else found
        output.emit_frames(shown, to, [*read, *_notes_on_unknowns(fit, found)])
        return
    counts = {"extrapolated": 0, "unknown": 0}
    gaps: Counter[str] = Counter()

    def frames() -> Iterator[pl.DataFrame]:
        for frame in fit._predictions(source, interval, level, scale, unseen, gaps):
            counts["extrapolated"] += int(frame["extrapolated"].sum())
            counts["unknown"] += frame["predicted"].null_count()
            yield frame

    def notes() -> Iterator[str]:
        yield from source.notes([source.require(name) for name in fit.predictors])
        if counts["extrapolated"]:
            yield f"Outside the fitted range: {counted(counts['extrapolated'], 'row')}."
        if counts["unknown"]:
            why = "; ".join(f"{reason} in {count:,}" for reason, count in gaps.most_common())
            why = f" ({why})" if why else ""
            yield f"Without a prediction: {counted(counts['unknown'], 'row')}{why}."

    output.emit_frames(beside(source, kept, frames(), fit._solution.measured_columns), to, notes())


def _notes_on_unknowns(fit: Fit, found: pl.DataFrame) -> Iterator[str]:
    if outside := int(found["extrapolated"].sum()):
        yield f"Outside the standards: {counted(outside, 'row')}."
    if unreached := found["x"].null_count() - found["y"].null_count():
        yield f"Never reached by the curve: {counted(unreached, 'row')}."
    if limits := detection_limits(fit):
        yield limits[0]
