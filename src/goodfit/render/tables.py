"""Polars frames as text in any style, or as files. Only one frame is held at a time."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl

from goodfit.data.forks import require_polars
from goodfit.data.identity import FileIdentity
from goodfit.data.writing import atomic_write
from goodfit.errors import GoodfitError, listed
from goodfit.render import r_numbers as r
from goodfit.render.dispatch import renderer
from goodfit.render.document import DocumentTable, TableColumn
from goodfit.render.formats import csv
from goodfit.render.formats.characters import SPELLED_OUT
from goodfit.render.numbers import number_column, text_column, with_interval_digits
from goodfit.render.records.summary import DIGITS

Frames = pl.DataFrame | Iterable[pl.DataFrame]

_TEXT_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".txt": "text",
    ".md": "markdown",
    ".tex": "latex",
}
_BINARY_SUFFIXES = (".parquet", ".arrow", ".feather", ".ipc")


def frame_table(frame: pl.DataFrame, caption: str = "") -> DocumentTable:
    """A frame as a block of a document."""
    return DocumentTable([_column(series) for series in frame.iter_columns()], caption)


def estimates_table(
    frame: pl.DataFrame, caption: str, df: float, nulls: Sequence[int] = ()
) -> DocumentTable:
    """`term estimate std_error t p ci_low ci_high`, headed as a fit's coefficients are.

    `nulls` are what each row is tested against.
    """
    statistic = "z" if math.isinf(df) else "t"
    t, p = frame["t"].to_list(), frame["p"].to_list()
    against = TableColumn("Against", list(map(str, nulls)), only="display")
    columns = [
        text_column("", frame["term"], "term"),
        number_column("Estimate", frame["estimate"].to_list(), "estimate", blank="NA"),
        number_column("Std. Error", frame["std_error"].to_list(), "std_error", blank="NA"),
        *(
            number_column(header, frame[key].to_list(), key, blank="NA")._replace(only="display")
            for header, key in (("Lower", "ci_low"), ("Upper", "ci_high"))
        ),
        *([against] if nulls else []),
        TableColumn(f"{statistic} value", r.format_statistics(t, DIGITS), t, key="t"),
        r.p_columns(f"Pr(>|{statistic}|)", p, DIGITS)[0],
        *(TableColumn(key, (), frame[key].to_list(), only="data") for key in ("ci_low", "ci_high")),
    ]
    return DocumentTable(columns, caption, gap=1)


def frame_text(frames: Frames, style: str) -> Iterator[str]:
    """Pieces of text that make up one table, ending with a line end.

    `style` is one of `dispatch.STYLES`, `tsv`, `jsonl`, or `json`, which gives `{"rows": [...]}`.
    """
    parts = _at_least_one(frames)
    if style in ("csv", "tsv"):
        return _delimited_lines(parts, "," if style == "csv" else "\t")
    if style == "json":
        return _json(parts)
    if style == "jsonl":
        return (_ascii(part.write_ndjson()) for part in parts)
    tables = (with_interval_digits(frame_table(part)) for part in parts)
    return (line + "\n" for line in renderer(style).table_lines(tables))


def write_frames(
    frames: Frames, path: str | os.PathLike[str], inputs: Iterable[FileIdentity] = ()
) -> None:
    """Writes frames that share their columns as one table, in the format that the suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in _TEXT_SUFFIXES and suffix not in _BINARY_SUFFIXES:
        known = listed([*_TEXT_SUFFIXES, *_BINARY_SUFFIXES], most=20)
        raise GoodfitError(
            f"The name '{path}' does not say what to write. The endings are {known}."
        )
    with atomic_write(path, inputs) as file:
        if suffix in _BINARY_SUFFIXES:
            _write_binary(_at_least_one(frames), file, parquet=suffix == ".parquet")
        else:
            file.writelines(piece.encode() for piece in frame_text(frames, _TEXT_SUFFIXES[suffix]))


def _at_least_one(frames: Frames) -> Iterator[pl.DataFrame]:
    """Takes the first frame at once, so that bad input stops the work before any output."""
    require_polars("A table cannot be written")
    rest = iter([frames] if isinstance(frames, pl.DataFrame) else frames)
    return chain([next(rest, pl.DataFrame())], rest)


def _column(series: pl.Series) -> TableColumn:
    if series.dtype.is_float() or series.dtype.is_integer():
        return number_column(series.name, series.to_list(), blank="NA")
    return text_column(series.name, series.to_list())


def _delimited_lines(frames: Iterator[pl.DataFrame], separator: str) -> Iterator[str]:
    for index, frame in enumerate(frames):
        if index == 0:
            yield csv.line(frame.columns, separator) + "\n"
        escaped = frame.select(
            _escape_column(pl.nth(at), kind) for at, kind in enumerate(frame.dtypes)
        )
        yield escaped.write_csv(include_header=False, separator=separator)


def _escape_column(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """What `csv.line` does to a value, done to a column."""
    if kind.is_float():
        return pl.when(column.is_finite()).then(column)
    if kind not in (pl.String, pl.Categorical, pl.Enum):
        return column
    controls = {raw: shown for raw, shown in SPELLED_OUT.items() if raw not in csv.KEPT_CONTROLS}
    text = column.cast(pl.String).str.replace_many(list(controls), list(controls.values()))
    is_formula = text.str.contains(csv.FORMULA_START) & ~text.str.contains(csv.PLAIN_NUMBER)
    return pl.when(~is_formula).then(text).otherwise("'" + text)


def _json(frames: Iterator[pl.DataFrame]) -> Iterator[str]:
    yield '{"rows": ['
    comma = ""
    for frame in frames:
        if frame.height:
            yield comma + _ascii(frame.write_json()[1:-1])
            comma = ","
    yield "]}\n"


def _ascii(text: str) -> str:
    """JSON that means the same on any console, and holds no control character."""
    return text if text.isascii() else re.sub("[^\0-~]+", lambda m: json.dumps(m[0])[1:-1], text)


def _write_binary(frames: Iterator[pl.DataFrame], file: BinaryIO, parquet: bool) -> None:
    """Polars appends to these formats only from a lazy frame, so the frames are made into one."""
    from polars.io.plugins import register_io_source

    first = next(frames)
    failures: list[BaseException] = []

    def batches(*_pushed_down: object) -> Iterator[pl.DataFrame]:
        try:
            yield first
            yield from frames
        except BaseException as error:  # Polars would rewrap it, and lose its type.
            failures.append(error)

    lazy = register_io_source(batches, schema=first.schema)
    try:
        (lazy.sink_parquet if parquet else lazy.sink_ipc)(file)
    except pl.exceptions.PolarsError as error:  # how Polars reports a full disk
        failures.append(OSError(str(error).partition("\n")[0]))
    if failures:
        raise failures[0]
