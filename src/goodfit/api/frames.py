"""Tables go back to the caller as Polars frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = str | os.PathLike[str]


def frame_of(columns: Mapping[str, Any]) -> pl.DataFrame:
    """NaN becomes null, and a column that is None is left out."""
    import polars as pl

    present = {name: values for name, values in columns.items() if values is not None}
    return pl.DataFrame(present, nan_to_null=True)


def term_frame(terms: Sequence[str], columns: Mapping[str, Any]) -> pl.DataFrame:
    """A row for each term. From lists, a small frame is made in half the time."""
    import polars as pl

    series = (
        pl.Series(name, [v if v == v else None for v in values.tolist()], pl.Float64)
        for name, values in columns.items()
    )
    return pl.DataFrame([pl.Series("term", terms, pl.String), *series])


def delivered(frames: Iterable[pl.DataFrame], to: Path | None) -> Any:
    """One frame; or, with `to`, a file that is written a frame at a time."""
    import polars as pl

    from goodfit.presenting.tables import write_frames

    if to is not None:
        return write_frames(frames, to)
    return pl.concat(frames, rechunk=False)
