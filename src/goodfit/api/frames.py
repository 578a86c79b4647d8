"""Tables go back to the caller as Polars frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = str | os.PathLike[str]


def frame_of(columns: Mapping[str, Any]) -> pl.DataFrame:
    """NaN becomes null, and a column that is None is left out."""
    import polars as pl

    present = {name: values for name, values in columns.items() if values is not None}
    return pl.DataFrame(present, nan_to_null=True)


def delivered(frames: Iterable[pl.DataFrame], to: Path | None) -> Any:
    """One frame; or, with `to`, a file that is written a frame at a time."""
    import polars as pl

    from goodfit.presenting.tables import write_frames

    if to is not None:
        return write_frames(frames, to)
    return pl.concat(frames, rechunk=False)
