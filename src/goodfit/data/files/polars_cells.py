"""Reads the commonest spellings in a whole column at once, and leaves the rest to a converter."""

from __future__ import annotations

import numpy as np
import polars as pl

from goodfit.data.files.numbers import may_lead
from goodfit.data.files.table import ColumnCells
from goodfit.data.readings import Reading
from goodfit.data.series import values_of
from goodfit.data.texts import Texts, has_many_values
from goodfit.numerics.arrays import Flags, Floats
from goodfit.reducers.block import Labels
from goodfit.reducers.long_integers import widen, with_digits

_MANY_IN_A_CHUNK = 2_000  # values, each of which Python would clean again in every chunk
DOUBTFUL = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_WITH_COMMA = r"^[+-]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?$"
_WITH_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$"
_ISO_DATE = r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}$"
_ISO_TIME = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:[0-5]\d(\.\d{1,6})?Z?$"
_DAY_AND_CLOCK = (
    r"^(?<day>[^:]+[ T])(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9]))?(?<rest>(?:[ A-Za-z+-].*)?)$"
)


def cells_of(series: pl.Series, reading: Reading) -> ColumnCells:
    if series.dtype == pl.Float64:
        return ColumnCells(series.to_numpy(), None)
    if series.dtype == pl.Int64:
        extremes = [str(value) for value in (series.min(), series.max()) if value is not None]
        return ColumnCells(widen(values_of(series)), None, extremes)
    if reading.form == "number" and not reading.is_ambiguous:
        return _numbers(series, reading)
    if reading.form in ("date", "datetime") and not reading.missing:
        return _dates(series, reading)
    cells = series.fill_null("")
    if reading.form in ("text", "written") and has_many_values(cells, _MANY_IN_A_CHUNK):
        return ColumnCells(None, Texts(cells))
    return ColumnCells(None, _labels(cells))


def _numbers(series: pl.Series, reading: Reading) -> ColumnCells:
    cells = series.str.strip_chars()
    bare, cell = _without_unit(cells, reading), pl.first()
    if reading.decimal == ",":
        pointed = cell.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        cell = pl.when(cell.str.contains(_WITH_COMMA)).then(pointed)
    elif not reading.missing and bare.str.contains(",", literal=True).any():
        ungrouped = cell.str.replace_all(",", "", literal=True)
        cell = pl.when(cell.str.contains(_WITH_THOUSANDS)).then(ungrouped).otherwise(cell)
    parsed = bare.to_frame().select(cell.cast(pl.Float64, strict=False)).to_series()
    numbers = with_digits(parsed.to_numpy(), cells)
    examples = [cells[row] for row in _example_rows(cells, bare, parsed, reading)]
    return ColumnCells(numbers, _unread(series, parsed), examples)


def _without_unit(cells: pl.Series, reading: Reading) -> pl.Series:
    """Null for a cell whose scale is the converter's to judge."""
    cell, unit, digits = pl.first(), pl.escape_regex(reading.unit), "[0-9][0-9.,]*"
    bare: pl.Expr = cell if reading.takes_bare_numbers else pl.when(False).then(cell)
    if unit and not reading.missing and reading.percent != "fraction":
        leading = f"|{unit} ?{digits}" if may_lead(reading.unit) else ""
        has_unit = cell.str.contains(f"^-?({digits} ?{unit}{leading})$")
        number = cell.str.replace(reading.unit, "", literal=True).str.replace(" ", "", literal=True)
        bare = pl.when(has_unit).then(number).otherwise(bare)
    return cells.to_frame().select(bare).to_series()


def _example_rows(
    cells: pl.Series, bare: pl.Series, numbers: pl.Series, reading: Reading
) -> list[int]:
    """For each note, and each field of NumberEvidence, a cell that sets it as all these would."""
    sizes, is_parsed = abs(numbers.to_numpy()), numbers.is_not_null().to_numpy()

    def among_parsed(test: pl.Series) -> Flags:
        return np.asarray(test.fill_null(False).to_numpy() & is_parsed)

    def having(pattern: str) -> Flags:
        return among_parsed(bare.str.contains(pattern))

    has_comma = having(",")
    choices = [has_comma, among_parsed(cells != bare)]
    if not (reading.is_fixed and reading.decimal == "."):
        has_mark, is_doubtful = having("[.,]"), having(DOUBTFUL)
        has_point, is_whole = is_doubtful & ~has_comma, is_parsed & ~has_mark
        choices += [
            has_mark & ~is_doubtful,
            is_doubtful & has_comma,
            has_point & having("0$"),
            has_point & (sizes == sizes[has_point].min(initial=np.inf)),
            is_whole & (sizes == np.fmax.reduce(sizes[is_whole], initial=0)),
        ]
    return sorted({int(rows.argmax()) for rows in choices if rows.any()})


def _dates(series: pl.Series, reading: Reading) -> ColumnCells:
    cells, cell = series.str.strip_chars(), pl.first()
    if reading.form == "date":
        pattern, value = _ISO_DATE, cell.str.to_date("%Y-%m-%d", strict=False).to_physical()
    else:
        text = cell.str.replace("T", " ", literal=True).str.strip_suffix("Z")
        time = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
        pattern, value = _ISO_TIME, time.to_physical() / 1e6
    is_iso = cells.str.contains(pattern) & (not reading.needs_offset)
    iso = cells.to_frame().select(pl.when(is_iso).then(cell))
    parsed = iso.select(value.cast(pl.Float64)).to_series()
    if reading.form == "date" or parsed.count() == series.count():
        return ColumnCells(parsed.to_numpy(), _unread(series, parsed))
    days, offsets = _by_day(cells, parsed)
    return ColumnCells(parsed.to_numpy(), days, offsets=offsets)


def _by_day(cells: pl.Series, parsed: pl.Series) -> tuple[Labels, Floats]:
    """Each day's first cell, for a converter to read, and each row's seconds past that cell."""
    parts = cells.str.extract_groups(_DAY_AND_CLOCK).struct.unnest()
    hour, minute, second = (
        pl.col(name).cast(pl.Int32).fill_null(0) for name in ("hour", "minute", "second")
    )
    hour = pl.when(pl.col("rest").str.contains("(?i)^ ?[ap]m")).then(hour % 12).otherwise(hour)
    keys, seconds = parts.select(
        key=pl.concat_str("day", pl.lit("0:00"), "rest").fill_null(cells),
        seconds=(3600 * hour + 60 * minute + second).cast(pl.Float64),
    )
    days = _unread(keys, parsed)
    assert days is not None
    # The last place is for the code -1.
    first = np.full(len(days.levels) + 1, len(cells) - 1)
    np.minimum.at(first, days.codes, np.arange(len(cells)))
    levels = tuple(cells.gather(first[:-1]).to_list())
    return Labels(days.codes, levels), seconds.to_numpy() - seconds.to_numpy()[first[days.codes]]


def _unread(series: pl.Series, parsed: pl.Series) -> Labels | None:
    is_unread = parsed.is_null() & series.is_not_null()
    if not is_unread.any():
        return None
    unread = _labels(series.filter(is_unread))
    codes = np.full(len(series), -1, dtype=np.int32)
    codes[is_unread.to_numpy()] = unread.codes
    return Labels(codes, unread.levels)


def _labels(series: pl.Series) -> Labels:
    labels = values_of(series)
    assert isinstance(labels, Labels)
    return labels
