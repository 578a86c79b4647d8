"""Tells a file's format from its first bytes, since names often lie, and opens it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from goodfit import limits
from goodfit.errors import GoodfitError
from goodfit.sources.files.cell_source import CellSource
from goodfit.sources.files.chunks import START_BYTES, TextFile
from goodfit.sources.files.content import Content
from goodfit.sources.files.delimited import DelimitedTable
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.files.table import Table
from goodfit.sources.streamed import StreamedSource

if TYPE_CHECKING:
    import polars as pl

_PARQUET, _ARROW, _ARROW_STREAM = b"PAR1\x15", b"ARROW1", b"\xff\xff\xff\xff"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_ARCHIVES = {b"BZh9": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
_JSON = re.compile(r'(?:\s*(?:```|//).*\n){0,20}\s*(\{\s*["}]|\[\s*[\[{]|\[\s*\]\s*$)')
_SMALL_ROWS = 500_000  # a small Parquet file can hold any number
_PACKED_ADVICE = "Unpack it to a Parquet or Arrow file, which is streamed."


def source_of(
    contents: Sequence[Content], options: ReaderOptions, names_files: bool = False
) -> StreamedSource:
    """`names_files` if messages should name the file even where there is only one."""
    if not _is_columnar(contents[0].first(8)):
        return CellSource(contents, _table, options, names_files or len(contents) > 1)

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


def _is_columnar(start: bytes) -> bool:
    return start.startswith((_PARQUET, _ARROW, _ARROW_STREAM))


def _scan(content: Content) -> pl.LazyFrame:
    import polars as pl

    start = content.first(8)
    if not _is_columnar(start):
        raise _unlike_the_first(content)
    with content.open() as (stream, stored):
        path = content.path if stream is stored else None
    data = path or content.whole(limits.UNSTREAMED_BYTES, _PACKED_ADVICE)
    if start.startswith(_PARQUET):
        return pl.scan_parquet(data, glob=False, hive_partitioning=False)
    if start.startswith(_ARROW):
        return pl.scan_ipc(data, glob=False, hive_partitioning=False)
    return pl.read_ipc_stream(content.whole(limits.UNSTREAMED_BYTES, _PACKED_ADVICE)).lazy()


def _table(content: Content, options: ReaderOptions) -> Table:
    start = content.first(START_BYTES)
    if _is_columnar(start):
        raise _unlike_the_first(content)
    if start.startswith(_WORKBOOKS):
        from goodfit.sources.files.workbooks import workbook_table

        return workbook_table(content, options)
    if options.sheet is not None:
        raise GoodfitError(f"'{content.name}' is not a workbook, so it has no sheets to choose.")
    for magic, packer in _OTHER_ARCHIVES.items():
        if start.startswith(magic):
            raise GoodfitError(f"'{content.name}' is packed with {packer}. Unpack it, or use gzip.")
    if not start:
        raise GoodfitError(f"'{content.name}' is empty. Give a table with a header and some rows.")
    file = TextFile(content, options.encoding)
    text = file.start()
    if _JSON.match(text):
        from goodfit.sources.files.json_tables import json_table

        return json_table(file, text, options)
    if re.match(r"\s*<(!doctype|html|\?xml|table)", text, re.IGNORECASE):
        raise GoodfitError(
            f"'{content.name}' is a web page or XML, not a table. Download or save it as CSV."
        )
    return DelimitedTable(file, options)


def _unlike_the_first(content: Content) -> GoodfitError:
    return GoodfitError(
        f"'{content.name}' is of another format than the first file. "
        "Give a pattern that matches files of one format."
    )
