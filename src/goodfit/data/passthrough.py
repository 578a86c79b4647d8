"""Puts columns of the user's table, as they were written, beside rows of output."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from goodfit.data.source import Source
from goodfit.errors import GoodfitError
from goodfit.reducers.missing import CountMissing


def beside(
    source: Source, kept: Sequence[str], frames: Iterable[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """`frames`, which have one row for each row of `source`, with the `kept` columns in front."""
    names = list(dict.fromkeys(map(source.require, kept)))
    if not names:
        yield from frames
        return
    # The kept columns come from a run of their own.
    if (checked := source.in_fixed_order(across_runs=True)) is not source:
        comparable = [name for name in names if source.column_type(name).kind != "other"]
        checked.fold(CountMissing(), comparable)
    batches = source.written(names)
    waiting = next(batches, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
    for frame in frames:
        if clash := set(names) & set(frame.columns):
            raise GoodfitError(
                f"The output has its own column '{min(clash)}'. Rename yours to keep it."
            )
        while waiting.height < frame.height:
            batch = next(batches, None)
            if batch is None:
                raise GoodfitError("The data changed while it was being read. Try again.")
            waiting = pl.concat([waiting, batch], how="vertical_relaxed")
        yield waiting.head(frame.height).hstack(frame)
        waiting = waiting.slice(frame.height)
