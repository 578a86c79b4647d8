"""Parses a regular chunk with Polars. What is not plain is left to the careful reader."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from goodfit.numerics.arrays import Integers
from goodfit.passes.block import Labels
from goodfit.sources.files.chunks import Chunk
from goodfit.sources.files.readings import Reading
from goodfit.sources.files.splitting import SPACES
from goodfit.sources.files.table import Cells, Wanted
from goodfit.sources.forks import can_run_polars
from goodfit.sources.series import values_of

_ISO = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:[0-5]\d(\.\d{1,6})?Z?$"


def parse_regular(
    chunk: Chunk,
    separator: str,
    width: int,
    columns: Mapping[str, tuple[int, Reading]],
    has_own_marks: bool,
) -> tuple[int, dict[str, Cells]] | None:
    """The number of rows and the cells, or None if any line is not a full row of data.

    Polars pads short rows, and overlooks long ones unless it reads every column. So separators
    are counted here, and the rows are the same whichever columns are read.
    """
    data = chunk.data
    if not can_run_polars() or _has_bare_return(data):
        return None
    if separator == SPACES:
        if b'"' in data:
            return None
        data, separator = _single_spaced(data), "\t"
    is_quoted = b'"' in data
    if is_quoted and separator.encode() + b' "' in data:
        return None

    positions = sorted({position for position, _ in columns.values()}) or [0]
    plain = {at for at, reading in columns.values() if reading.is_plain_number and reading.is_tidy}
    frame = None
    if plain and not has_own_marks:
        frame = _parsed(data, separator, width, positions, plain)
    if frame is None:
        frame = _parsed(data, separator, width, positions, set())
    if frame is None or _has_empty_row(frame, data, separator):
        return None
    is_checked = len(positions) == width and not frame.to_series(-1).has_nulls()
    if is_quoted or not is_checked or frame.height != chunk.line_ends:
        counts = _cells_per_row(data, separator)
        if len(counts) != frame.height or np.any(counts != width):
            return None
    return frame.height, {
        name: _cells(frame.get_column(str(position)), reading, has_own_marks)
        for name, (position, reading) in columns.items()
    }


def parse_flat_json(
    data: bytes, wanted: Wanted, has_own_marks: bool
) -> tuple[int, dict[str, Cells]] | None:
    """The same for JSON Lines, unless a wanted value is nested, or Polars would respell it."""
    if not can_run_polars() or any("." in name for name in wanted):
        return None
    try:
        frame = pl.read_ndjson(data, schema=dict.fromkeys(wanted, pl.String))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    for name, reading in wanted.items():
        is_label = reading.form in ("text", "written")
        if is_label and frame.get_column(name).cast(pl.Float64, strict=False).count():
            return None  # 1.0 would come back as 1
    return frame.height, {
        name: _cells(frame.get_column(name), reading, has_own_marks)
        for name, reading in wanted.items()
    }


def _has_bare_return(data: bytes) -> bool:
    """A CR with no LF after it ends a line, but not for Polars."""
    if b"\r" not in data:
        return False
    signs = np.frombuffer(data, np.uint8)
    return bool(np.any((signs[:-1] == ord("\r")) & (signs[1:] != ord("\n"))))


def _single_spaced(data: bytes) -> bytes:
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


def _parsed(
    data: bytes, separator: str, width: int, positions: list[int], numeric: set[int]
) -> pl.DataFrame | None:
    schema = {str(at): pl.Float64 if at in numeric else pl.String for at in range(width)}
    scan = pl.scan_csv(data, has_header=False, separator=separator, schema=schema)
    try:
        return scan.select(map(str, positions)).collect()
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


def _cells(series: pl.Series, reading: Reading, has_own_marks: bool) -> Cells:
    if series.dtype != pl.String:
        return Cells(series.to_numpy(), None)
    numbers = None if has_own_marks else _plain_values(series, reading)
    if numbers is None:
        return Cells(None, _labels(series.fill_null("")))
    is_unread = numbers.is_null() & series.is_not_null()
    if not is_unread.any():
        return Cells(numbers.to_numpy(), None)
    unread = _labels(series.filter(is_unread))
    codes = np.full(len(series), -1, dtype=np.int32)
    codes[is_unread.to_numpy()] = unread.codes
    return Cells(numbers.to_numpy(), Labels(codes, unread.levels))


def _plain_values(series: pl.Series, reading: Reading) -> pl.Series | None:
    """The values of the commonest spellings, and null for any other."""
    cell = pl.first().str.strip_chars()
    if reading.is_plain_number:
        value = cell.cast(pl.Float64, strict=False)
    elif reading.form == "number" and reading.decimal == "," and not reading.unit:
        pointed = cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        value = pl.when(~cell.str.contains(".", literal=True)).then(pointed)
    elif reading.form == "datetime":
        text = cell.str.replace("T", " ", literal=True).str.strip_suffix("Z")
        time = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
        value = pl.when(cell.str.contains(_ISO)).then(time.to_physical() / 1e6)
    else:
        return None
    return series.to_frame().select(value).to_series()


def _labels(series: pl.Series) -> Labels:
    labels = values_of(series)
    assert isinstance(labels, Labels)
    return labels
