"""Files that store their own names and types: Parquet and Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from goodfit import limits
from goodfit.errors import GoodfitError
from goodfit.sources.files.content import Content
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.streamed import StreamedSource

if TYPE_CHECKING:
    import polars as pl

_PARQUET, _ARROW, _ARROW_STREAM = b"PAR1\x15", b"ARROW1", b"\xff\xff\xff\xff"
_SMALL_ROWS = 500_000  # a small Parquet file can hold any number
_PACKED_ADVICE = "Unpack it to a Parquet or Arrow file, which is streamed."


def columnar_source(contents: Sequence[Content], options: ReaderOptions) -> StreamedSource:
    import polars as pl

    from goodfit.sources.lazy import LazySource, polars_errors

    def check_unchanged() -> None:
        for content in contents:
            content.check_unchanged()

    if replace(options, as_text=()) != ReaderOptions():
        raise GoodfitError(
            f"'{contents[0].name}' stores its own names and types, so of the reader's options "
            "only --as-text (as_text=) applies. Leave the others out."
        )
    description = f"'{contents[0].name}'" + " or a file after it" * (len(contents) > 1)
    with polars_errors(description):
        frames = [_scan(content) for content in contents]
        held = [set(frame.collect_schema()) for frame in frames]
        frame = pl.concat(frames, how="diagonal_relaxed") if len(frames) > 1 else frames[0]
    source = LazySource(frame, description, check_unchanged)
    if options.as_text:
        positions = [source.names.index(source.require(name)) for name in options.as_text]
        frame = frame.with_columns(pl.nth(sorted(set(positions))).cast(pl.String))
        source = LazySource(frame, description, check_unchanged)
    if all(content.is_small for content in contents):
        source.is_small = (source.known_size or 0) <= _SMALL_ROWS
    for content, names in zip(contents, held, strict=True):
        for name in set(source.names) - names:
            source.remarks.setdefault(
                name, f"'{content.name}' has no column '{name}', so its rows lack that value."
            )
    return source


def is_columnar(content: Content) -> bool:
    return content.first(8).startswith((_PARQUET, _ARROW, _ARROW_STREAM))


def _scan(content: Content) -> pl.LazyFrame:
    import polars as pl

    start = content.first(8)
    if not is_columnar(content):
        raise unlike_the_first(content)
    with content.open() as (stream, stored):
        path = content.path if stream is stored else None
    data = path or content.whole(limits.UNSTREAMED_BYTES, _PACKED_ADVICE)
    if start.startswith(_PARQUET):
        return pl.scan_parquet(data, glob=False, hive_partitioning=False)
    if start.startswith(_ARROW):
        return pl.scan_ipc(data, glob=False, hive_partitioning=False)
    return pl.read_ipc_stream(content.whole(limits.UNSTREAMED_BYTES, _PACKED_ADVICE)).lazy()


def unlike_the_first(content: Content) -> GoodfitError:
    return GoodfitError(
        f"'{content.name}' is of another format than the first file. "
        "Give a pattern that matches files of one format."
    )
