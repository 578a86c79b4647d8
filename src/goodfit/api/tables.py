"""Tables go back to the caller as Polars frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from goodfit.data.threads import single_threaded_blas

if TYPE_CHECKING:
    import polars as pl

    from goodfit.data.identity import FileIdentity

Path: TypeAlias = str | os.PathLike[str]


def frame_of(columns: Mapping[str, Any]) -> pl.DataFrame:
    """NaN becomes null, and a column that is None is left out."""
    import polars as pl

    first, *rest = (
        pl.Series(name, values, nan_to_null=True)
        for name, values in columns.items()
        if values is not None
    )
    return first.to_frame().hstack(rest, in_place=True)  # quicker than the constructor


def term_frame(terms: tuple[str, ...], columns: Mapping[str, Any]) -> pl.DataFrame:
    """A row for each term. Slices of one series take a third of the time of a series for each."""
    import polars as pl

    whole, size = pl.Series("", np.concatenate([*columns.values()]), nan_to_null=True), len(terms)
    parts = [whole.slice(at * size, size).alias(name) for at, name in enumerate(columns)]
    return _terms(terms).hstack(parts)


@lru_cache(maxsize=16)
def _terms(terms: tuple[str, ...]) -> pl.DataFrame:
    import polars as pl

    return pl.Series("term", terms, pl.String).to_frame()


def deliver(
    frames: Iterable[pl.DataFrame], to: Path | None, inputs: Iterable[FileIdentity]
) -> pl.DataFrame | None:
    """One frame; or, with `to`, a file that is written a frame at a time."""
    import polars as pl

    from goodfit.render.tables import write_frames

    # Between frames the workers go on, and BLAS's own threads would spin against them.
    with single_threaded_blas.keep_limit():
        if to is not None:
            write_frames(frames, to, inputs)
            return None
        # pl.concat needs Polars' threads, which a forked process may lack.
        return reduce(partial(pl.DataFrame.vstack, in_place=True), frames)
