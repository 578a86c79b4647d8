"""Parses a regular chunk with Polars. Any other chunk is left to the Python parser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from goodfit.data.files.body import Layout
from goodfit.data.files.polars_cells import DOUBTFUL, cells_of
from goodfit.data.files.splitting import SPACES
from goodfit.data.files.table import ColumnCells, ColumnReadings
from goodfit.data.files.text_file import Chunk
from goodfit.data.forks import can_run_polars
from goodfit.data.readings import LITERAL_NA, Reading
from goodfit.numerics.arrays import Integers
from goodfit.reducers.long_integers import has_long


def parse_regular(
    chunk: Chunk,
    separator: str,
    layout: Layout,
    columns: Mapping[str, tuple[int, Reading]],
) -> tuple[int, dict[str, ColumnCells]] | None:
    """The number of rows and the cells, or None if any line is not a full row of data.

    Polars pads short rows, and overlooks long ones unless it reads every column. So separators
    are counted here, and the rows are the same whichever columns are read.
    """
    data, width = chunk.data, layout.width
    if not can_run_polars() or _has_bare_return(data):
        return None
    if separator == SPACES:
        if b'"' in data:
            return None
        data, separator = _spaces_to_tabs(data), "\t"
    is_quoted = b'"' in data
    if is_quoted and separator.encode() + b' "' in data:
        return None

    positions = sorted({position for position, _ in columns.values()}) or [0]
    types = {at: dtype for at, reading in columns.values() if (dtype := _likely_type(reading))}
    frame = _parse_csv(data, separator, width, positions, types) if types else None
    if frame is None or any(_has_lost_digits(series) for series in frame.get_columns()):
        frame = _parse_csv(data, separator, width, positions, {})
    if frame is None or _has_empty_row(frame, data, separator):
        return None
    # A repeated header would have stopped any column from being parsed as numbers.
    if set(frame.dtypes) == {pl.String()} and _may_repeat_header(data, layout):
        return None
    is_checked = len(positions) == width and not frame.to_series(-1).has_nulls()
    if is_quoted or not is_checked or frame.height != chunk.line_ends:
        counts = _cells_per_row(data, separator)
        if len(counts) != frame.height or np.any(counts != width):
            return None
    return frame.height, {
        name: cells_of(frame.get_column(str(position)), reading)
        for name, (position, reading) in columns.items()
    }


def parse_flat_json(
    data: bytes, wanted: ColumnReadings
) -> tuple[int, dict[str, ColumnCells]] | None:
    """The same for JSON Lines, unless a wanted value is nested, or Polars would respell it."""
    if not can_run_polars() or any("." in name for name in wanted):
        return None
    try:
        frame = pl.read_ndjson(data, schema=dict.fromkeys(wanted, pl.String))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    columns = {}
    for name, reading in wanted.items():
        series = frame.get_column(name).replace("NA", LITERAL_NA)
        if reading.form in ("text", "written"):
            if series.cast(pl.Float64, strict=False).count():
                return None  # 1.0 would come back as 1
        elif _likely_type(reading) != pl.Float64 and _hides_evidence(series):
            return None
        columns[name] = cells_of(series, reading)
    return frame.height, columns


def _hides_evidence(series: pl.Series) -> bool:
    """As text, the stored number 1.234 cannot be told from a string that has it for 1234."""
    return series.str.contains(DOUBTFUL).any()


def json_keys(data: bytes) -> set[str] | None:
    """The keys in these JSON Lines, with a.b for a nested one; None if Polars cannot tell."""
    if not can_run_polars():
        return None
    try:
        schema = pl.scan_ndjson(data, infer_schema_length=None).collect_schema()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    return set(_leaves(schema, ""))


def _leaves(schema: Mapping[str, object], prefix: str) -> Iterator[str]:
    for key, dtype in schema.items():
        if isinstance(dtype, pl.Struct):
            yield from _leaves(dtype.to_schema(), f"{prefix}{key}.")
        else:
            yield prefix + key


def _likely_type(reading: Reading) -> pl.DataType | None:
    """Until the decimal mark is known, only whole numbers can be parsed with no look at them."""
    if reading.form != "number" or not reading.is_tidy or not reading.takes_bare_numbers:
        return None
    return pl.Float64() if reading.parses_floats else pl.Int64()


def _has_lost_digits(series: pl.Series) -> bool:
    return series.dtype == pl.Float64 and has_long(series.to_numpy())


def _may_repeat_header(data: bytes, layout: Layout) -> bool:
    names = sorted(layout.header, key=len, reverse=True)
    return bool(layout.names) and all(name.encode() in data for name in names)


def _has_bare_return(data: bytes) -> bool:
    """A CR with no LF after it ends a line, but not for Polars."""
    if b"\r" not in data:
        return False
    signs = np.frombuffer(data, np.uint8)
    return bool(np.any((signs[:-1] == ord("\r")) & (signs[1:] != ord("\n"))))


def _spaces_to_tabs(data: bytes) -> bytes:
    """One tab between cells, and none around them."""
    signs = np.frombuffer(data.translate(bytes.maketrans(b" \r", b"\t\t")), np.uint8)
    is_gap = signs == ord("\t")
    before_gap = np.append(is_gap[1:] | (signs[1:] == ord("\n")), True)
    single: bytes = signs[~(is_gap & before_gap)].tobytes()
    return single.replace(b"\n\t", b"\n").removeprefix(b"\t")


def _cells_per_row(data: bytes, separator: str) -> Integers:
    """Counted on bit masks of 64 bytes each. Separators and line ends within quotes are not."""
    signs = np.frombuffer(data + bytes(-len(data) % 64), np.uint8)

    def bits(sign: str) -> Integers:
        return np.packbits(signs == ord(sign), bitorder="little").view("<i8")

    def count(masks: Integers) -> Integers:
        return np.bitwise_count(masks.view(np.uint64)).astype(np.int64)

    separators, ends = bits(separator), np.flatnonzero(signs == ord("\n"))
    if b'"' in data:
        inside = bits('"')  # becomes a running XOR: set where the quotes so far are odd
        for shift in (1, 2, 4, 8, 16, 32):
            inside ^= inside << shift
        inside[1:] ^= np.bitwise_xor.accumulate(inside >> 63)[:-1]
        separators &= ~inside
        ends = ends[(inside[ends // 64] >> ends % 64) & 1 == 0]
    after_end = separators[ends // 64] & (-1 << ends % 64)
    before_end = np.cumsum(count(separators))[ends // 64] - count(after_end)
    return np.diff(before_end, prepend=0) + 1


def _parse_csv(
    data: bytes, separator: str, width: int, positions: list[int], types: dict[int, pl.DataType]
) -> pl.DataFrame | None:
    schema = {str(at): types.get(at, pl.String()) for at in range(width)}
    scan = pl.scan_csv(data, has_header=False, separator=separator, schema=schema)
    try:
        return scan.select(map(str, positions)).collect().rechunk()  # NumPy can then view it
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _has_empty_row(frame: pl.DataFrame, data: bytes, separator: str) -> bool:
    for series in frame.get_columns():
        if series.dtype == pl.String:
            series = series.str.strip_chars(" \t\r-=_:").replace("", None)
        if not series.has_nulls():
            return False
    empty = rb'\n[-=_: \t\r"' + re.escape(separator).encode() + rb"]*\n"
    return re.search(empty, b"\n" + data) is not None
