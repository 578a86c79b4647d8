"""Puts columns of the user's table, as they were written, beside rows of output."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from goodfit.data.source import TIME_UNITS, ColumnType, Source
from goodfit.data.to_polars import frame_of
from goodfit.errors import GoodfitError
from goodfit.reducers.missing import CountMissing


def beside(
    source: Source,
    kept: Sequence[str],
    frames: Iterable[pl.DataFrame],
    numbers: Collection[str] = (),
    numbered_by: str = "",
) -> Iterator[pl.DataFrame]:
    """`frames`, with the `kept` columns in front.

    They have one row for each row of `source`, or those that their column `numbered_by` names.
    A text file's cells stay as written, but for the model's own `numbers`, which are no labels.
    """
    names = list(dict.fromkeys(map(source.require, kept)))
    if not names:
        yield from frames
        return
    # The kept columns come from a run of their own.
    if (checked := source.in_fixed_order(across_runs=True)) is not source:
        comparable = [name for name in names if source.column_type(name).kind != "other"]
        checked.fold(CountMissing(), comparable)
    own = set(map(source.find, numbers))
    read = [name for name in names if name in own and _is_written_numbers(source, name)]
    if read:
        frames = _joined(source, read, source.map(frame_of, read), frames, numbered_by)
    if rest := [name for name in names if name not in read]:
        frames = _joined(source, rest, source.written(rest), frames, numbered_by)
    for frame in frames:
        yield frame[[*names, *(name for name in frame.columns if name not in names)]]


def _is_written_numbers(source: Source, name: str) -> bool:
    """New rows need no response, so a word in any of its cells is no error."""
    with suppress(GoodfitError):
        first = next(source.written([name]), None)
        if first is not None and first[name].dtype == pl.String:
            source.fold(CountMissing(), [name])
            return source.column_type(name).kind == "number"
    return False


def _joined(
    source: Source,
    names: list[str],
    batches: Iterator[pl.DataFrame],
    frames: Iterable[pl.DataFrame],
    numbered_by: str,
) -> Iterator[pl.DataFrame]:
    start = 0  # so many rows come before those that are waiting
    waiting = next(batches, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
    for frame in frames:
        if clash := set(names) & set(frame.columns):
            raise GoodfitError(
                f"The output has its own column '{min(clash)}'. Rename yours to keep it."
            )
        places = frame[numbered_by].to_numpy() - 1 if numbered_by else start + np.arange(len(frame))
        while len(places) and start + waiting.height <= places[-1]:
            batch = next(batches, None)
            if batch is None:
                raise GoodfitError("The data changed while it was being read. Try again.")
            passed = min(int(places[0]) - start, waiting.height)
            waiting = pl.concat([waiting.slice(passed), batch], how="vertical_relaxed")
            start += passed
        taken = int(places[-1]) + 1 - start if len(places) else 0
        own = waiting.head(taken)
        own = own if taken == len(places) else own[places - start]
        # Text stays as it was written, and its type is never worked out.
        typed = [
            c if c.dtype == pl.String else as_times(c, source.column_type(c.name)) for c in own
        ]
        yield pl.DataFrame(typed).hstack(frame)
        waiting, start = waiting.slice(taken), start + taken


def as_times(series: pl.Series, column: ColumnType) -> pl.Series:
    """Dates and times that were held as numbers, or without their zone. Others stay as they are."""
    if column.kind in TIME_UNITS and series.dtype.is_numeric():
        if column.kind == "date":
            return series.cast(pl.Int32).cast(pl.Date)
        series = (series * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
    is_naive = isinstance(series.dtype, pl.Datetime) and series.dtype.time_zone is None
    if is_naive and (column.is_aware or column.zone):
        return series.dt.replace_time_zone("UTC")
    return series
