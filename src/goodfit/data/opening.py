"""Turns whatever the user passes as `data` into a source."""

from __future__ import annotations

import os
from typing import Any

from goodfit.data.columns import is_instance
from goodfit.data.frames import open_frame
from goodfit.data.identity import FileIdentity
from goodfit.data.query_files import dask_input_files, polars_input_files
from goodfit.data.source import Source


class Opened:
    """Holds a source for the user to pass on, as the result of `gf.read` does."""

    source: Source


def open_source(data: Any) -> Source:
    # These come first, since tiny fits count microseconds.
    if isinstance(data, dict) or is_instance(data, "polars", "DataFrame"):
        return open_frame(data)
    if isinstance(data, Source):
        return data
    if isinstance(data, (str, os.PathLike)):
        from goodfit.data.files.finding import open_files

        return open_files(data)
    if isinstance(data, Opened):
        return data.source
    if is_instance(data, "polars", "LazyFrame"):
        from goodfit.data.lazy import QuerySource

        return _with_input_files(QuerySource(data), polars_input_files(data))
    if is_instance(data, "dask.dataframe", "DataFrame"):
        from goodfit.data.dask_frames import DaskFrameSource

        return _with_input_files(DaskFrameSource(data), dask_input_files(data))
    if is_instance(data, "narwhals", "DataFrame", "LazyFrame"):
        return open_source(data.to_native())
    return open_frame(data)


def _with_input_files(source: Source, files: frozenset[FileIdentity]) -> Source:
    source.input_files = files
    return source
