"""The source for files that store their own names and types, read under one schema."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from goodfit import limits
from goodfit.data.files.content import FileContent
from goodfit.data.files.dictionaries import ordered_levels
from goodfit.data.files.options import ReaderOptions, separated
from goodfit.data.files.schemas import FileSchema, StoredTable, common_schema
from goodfit.data.files.stat_files import PACKAGES, read_stat_file
from goodfit.data.lazy import LazySource, polars_errors
from goodfit.data.number_labels import Spellings, number_of, spellings_of
from goodfit.data.source import ColumnType, UnusableColumn
from goodfit.errors import GoodfitError, Option

_SMALL_ROWS = 500_000  # a small Parquet file can hold any number
_PACKED_ADVICE = "Unpack it to a Parquet or Arrow file, which is streamed."


class StoredSource(LazySource):
    def __init__(
        self,
        contents: Sequence[FileContent],
        formats: Sequence[str],
        options: ReaderOptions,
        schema: FileSchema | None,
    ) -> None:
        def check_unchanged() -> None:
            for content in contents:
                content.check_unchanged()

        description = f"'{contents[0].name}'" + " or a file after it" * (len(contents) > 1)
        with polars_errors(description):
            tables = [_open(*file, options) for file in zip(contents, formats, strict=True)]
            self.file_schema = schema or common_schema(tables, options.as_text)
            frame = pl.concat(map(self.file_schema.conform, tables))
        super().__init__(frame, description, check_unchanged)
        self._as_number = set(map(self.require, options.as_number))
        self.remarks |= self.file_schema.notes
        self.index_columns = frozenset(self.file_schema.index_columns)
        if all(content.is_small for content in contents):
            self.is_small = (self.known_size or 0) <= _SMALL_ROWS

    def column_type(self, name: str) -> ColumnType:
        self._check_usable([name])
        levels = self.file_schema.levels.get(name)
        return ColumnType("text", levels) if levels else super().column_type(name)

    def check_labels(self, name: str) -> Spellings | None:
        cells = None if name in self._as_number else self.file_schema.folder_cells.get(name)
        return None if cells is None else spellings_of(name, cells)

    def check_equal(self, name: str, numbers: Sequence[float]) -> None:
        if name not in self._as_number:
            cells = self.file_schema.folder_cells.get(name, ())
            spellings_of(name, [cell for cell in cells if number_of(cell) in numbers])

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        self._check_usable(columns)
        return super().written(columns)

    def _check_usable(self, columns: Sequence[str]) -> None:
        for name in columns:
            if name in self.file_schema.refusals:
                raise UnusableColumn(self.file_schema.refusals[name])


def _open(content: FileContent, file_format: str, options: ReaderOptions) -> StoredTable:
    applicable = ["as_text", "missing", "encoding"] if file_format in PACKAGES else ["as_text"]
    given = {name: getattr(options, name) for name in (*applicable, "as_number")}
    if replace(ReaderOptions(), **given) != options:
        names = separated(map(Option, applicable), ", ")
        raise GoodfitError(
            f"'{content.name}' stores its own names and types, so of the reader's options it "
            "takes only ",
            *names,
            ". Leave the others out.",
        )
    if file_format in PACKAGES:
        return read_stat_file(content, file_format, options)

    with content.open() as (stream, stored):
        path = content.path if stream is stored and file_format != "ipc_stream" else None
    data = path or content.whole(limits.UNSTREAMED_BYTES, _PACKED_ADVICE)
    if file_format == "ipc_stream":
        frame = pl.read_ipc_stream(data).lazy()
    else:
        scan = pl.scan_parquet if file_format == "parquet" else pl.scan_ipc
        frame = scan(data, glob=False, hive_partitioning=False)
    if pl.Categorical not in frame.collect_schema().dtypes():
        return StoredTable(content.name, frame)
    try:
        return StoredTable(content.name, frame, ordered_levels(data, file_format))
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # arro3 raises plain exceptions, and a panic is not even one
        raise GoodfitError(f"'{content.name}' cannot be read: {error}.") from None
