"""Stata, SPSS and SAS files, read whole by pyreadstat."""

from __future__ import annotations

import io
import re
from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

import polars as pl

from goodfit import limits
from goodfit.data.files.content import FileContent
from goodfit.data.files.dates import DAY
from goodfit.data.files.numbers import parse_number
from goodfit.data.files.options import ReaderOptions, reader_option
from goodfit.data.files.schemas import StoredTable
from goodfit.errors import GoodfitError, Note, how_to_install

_ADVICE = "Export it as CSV or Parquet, which are streamed."


class _Package(NamedTuple):
    """The display formats that mark dates and date-times, and how many units of each make a day."""

    name: str
    epoch: date
    date_formats: str
    date_units: int
    datetime_formats: str
    datetime_units: int


_SAS = _Package(
    "SAS",
    date(1960, 1, 1),
    r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]"
    r"|JULIAN|[BE]8601DA|IS8601DA|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|YEAR|MONNAME)[\d.]*$",
    1,
    r"(DATETIME|DATEAMPM|DTDATE|MDYAMPM|[BE]8601D[NTXZ]|IS8601D[NTZ]|NLDATM[A-Z]*|EURDFDT)[\d.]*$",
    DAY,
)
PACKAGES = {
    "dta": _Package("Stata", date(1960, 1, 1), r"%-?t?d", 1, r"%-?tc", 1000 * DAY),
    "sav": _Package(
        "SPSS", date(1582, 10, 14), r"([AEJS]?DATE|QYR|MOYR|WKYR)\d*$", DAY, "DATETIME|YMDHMS", DAY
    ),
    "sas7bdat": _SAS,
    "xport": _SAS,
}


def read_stat_file(content: FileContent, file_format: str, options: ReaderOptions) -> StoredTable:
    """Values that the file declares missing, such as Stata's .a, arrive as nulls."""
    package = PACKAGES[file_format]
    frame, about = _read(content, file_format, options.encoding)
    columns, code_columns, notes, refusals = [], [], {}, {}
    for stored in frame.get_columns():
        name, series = stored.name, _without_marks(stored, options.missing)
        labels = about.variable_value_labels.get(name, {})
        present = series.drop_nulls().unique().sort().to_list() if labels else []
        labelled = [value for value in present if value in labels]
        if labelled and (len(labelled) == len(present) or series.dtype == pl.String):
            columns.append(_as_categories(series, {v: labels.get(v, v) for v in present} | labels))
            notes[name] = f"In '{name}', the value labels were read as categories."
            if series.dtype.is_numeric() and f"{name}_code" not in frame:
                code_columns.append(series.alias(f"{name}_code"))
                notes[name] += f" Their numbers are in '{name}_code'."
            continue
        columns.append(_as_time(series, about.original_variable_types.get(name) or "", package))
        code = _outlying_code(present, labelled) if labelled else None
        if code is not None and options.missing == ReaderOptions().missing:
            refusals[name] = Note(
                f"Column '{name}' holds numbers, but {code:g} is labelled '{labels[code]}' and "
                "lies apart from the others. If it marks a missing value, use ",
                reader_option("missing", [format(code, "g")]),
                "; if it is data, ",
                reader_option("missing", []),
                ".",
                kind="missing_code",
            )
    extra = frozenset(series.name for series in code_columns)
    table = pl.DataFrame([*columns, *code_columns]).lazy()
    return StoredTable(content.name, table, {}, notes, extra, refusals)


def _read(content: FileContent, file_format: str, encoding: str | None) -> tuple[pl.DataFrame, Any]:
    described = f"'{content.name}' is a file of {PACKAGES[file_format].name}"
    try:
        import pyreadstat
    except ImportError:
        raise GoodfitError(
            f"{described}, which needs an extra. ", how_to_install("readstat")
        ) from None
    data = io.BytesIO(content.whole(limits.UNSTREAMED_BYTES, _ADVICE))
    read = getattr(pyreadstat, f"read_{file_format}")
    try:
        # Its own conversion knows few formats, and wraps a duration at 24 hours.
        frame, about = read(
            data, output_format="polars", encoding=encoding, disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise GoodfitError(
            f"{described} that cannot be read: {error}. Save it again, or if its text is at "
            "fault, name the encoding, as in ",
            reader_option("encoding", "cp1252"),
            ".",
        ) from None
    return frame, about


def _without_marks(series: pl.Series, missing: tuple[str, ...] | None) -> pl.Series:
    """These packages have no missing text but the empty one."""
    if series.dtype == pl.String:
        return series.set(series.is_in(["", *(missing or ())]), None)
    if not series.dtype.is_numeric():
        return series
    numbers = [mark.with_point for mark in map(parse_number, missing or ()) if mark]
    marks = pl.Series([float("nan"), *numbers], dtype=pl.Float64)
    return series.set(series.cast(pl.Float64).is_in(marks.implode()), None)


def _as_categories(series: pl.Series, labels: Mapping[Any, str]) -> pl.Series:
    """The levels are in the order of their codes. Codes that share a label stay apart."""
    codes = sorted(c for c in labels if isinstance(c, str) == (series.dtype == pl.String))
    uses = Counter(labels[code] for code in codes)
    levels = {
        code: labels[code]
        if labels[code] and uses[labels[code]] == 1
        else f"{labels[code]} ({str(code).removesuffix('.0')})".lstrip()
        for code in codes
    }
    present = series.drop_nulls().unique()
    texts = series.replace_strict(present, [levels[code] for code in present], default=None)
    return texts.cast(pl.Enum(levels.values()))


def _outlying_code(present: list[float], labelled: list[float]) -> float | None:
    """A labelled value that does not continue the others, as the end of a rating scale does."""
    plain = sorted(set(present).difference(labelled))
    for code in labelled:
        steps = max(plain[0] - code, code - plain[-1])
        between = sum(min(code, plain[0]) < v < plain[0] or plain[-1] < v < code for v in present)
        if steps > between + 1 or code < 0 <= plain[0]:
            return code
    return None


def _as_time(series: pl.Series, display: str, package: _Package) -> pl.Series:
    """Times of day and durations are stored as seconds, and stay so."""
    if not series.dtype.is_numeric():
        return series
    start = (package.epoch - date(1970, 1, 1)).days
    if re.match(package.datetime_formats, display):
        units = series.cast(pl.Float64) + start * package.datetime_units
        microseconds = units * (DAY * 10**6 // package.datetime_units)
        return microseconds.round().cast(pl.Int64).cast(pl.Datetime("us"))
    if re.match(package.date_formats, display):
        return (series.cast(pl.Float64) // package.date_units + start).cast(pl.Int32).cast(pl.Date)
    return series
