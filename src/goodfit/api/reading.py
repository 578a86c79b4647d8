"""gf.read: a file, with options for what the file itself leaves open."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import IO, Any

from goodfit.data.files.finding import open_files, open_upload
from goodfit.data.files.options import ReaderOptions
from goodfit.data.identity import file_identity
from goodfit.data.opening import Opened
from goodfit.data.source import Source
from goodfit.errors import GoodfitError
from goodfit.results.columns import Columns, ColumnSummary
from goodfit.results.record import Record


class Table(Opened, Record):
    """A file that is ready to be the `data` of any function. Print it to see how it was read.

    A large file is not read through until a count is first asked for, and then only once.
    """

    def __init__(self, source: Source, name: str) -> None:
        self.source, self._name = source, os.path.basename(name.rstrip("/\\"))

    @cached_property
    def _survey(self) -> Columns:
        from goodfit.data.survey import survey

        return survey(self.source, self._name)

    @property
    def names(self) -> tuple[str, ...]:
        return self.source.names

    @property
    def n(self) -> int:
        """The number of rows."""
        return self._survey.n

    @property
    def columns(self) -> tuple[ColumnSummary, ...]:
        """Each column's `name`, `type` and count of `missing` values."""
        return self._survey.columns

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or skipped, and what cannot be read."""
        return self._survey.notes

    def summary(self) -> Columns:
        return self._survey

    def to_dict(self) -> dict[str, Any]:
        return self._survey.to_dict()

    def _render(self, style: str) -> str:
        return self._survey._render(style)


def read(
    path: str | os.PathLike[str] | IO[str] | IO[bytes],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    missing_as_level: bool = False,
    as_text: str | Iterable[str] = (),
    keep_totals: bool = False,
    table: int | None = None,
    times: str | None = None,
    percent: str | None = None,
    first_year: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """Open a file, a glob of files, `-` for standard input, or an open file object.

    A path serves as `data` without this. Use it to see how a file is read, or to give an option:

    sheet: a workbook's sheet, by name or by number from 1.
    decimal: "." or ",", the decimal mark. The other is then taken to separate thousands.
    dates: "dmy", "mdy" or "ymd", the order in a date such as 03/04/2020.
    separator: the sign between cells, or "tab" or "space".
    encoding: the text's encoding, such as "cp1250".
    header: the line that holds the names, counted from 1, or 0 if none does.
    missing: more marks for a missing value, such as -999. An empty list, or an empty mark, says
        that there are no others: -999, and NA among codes, are then data.
    missing_as_level: in a column of words, make levels of a blank and of NA.
    as_text: columns to read as categories, whatever they hold.
    keep_totals: keep the rows that total or summarise the others.
    table: which of several tables in one file or sheet, from 1.
    times: "h:mm" or "m:ss", the meaning of a time such as 59:30.
    percent: "fraction" if 5% is 0.05, or "number" if it is 5.
    first_year: the first of the hundred years that two-digit years lie in.
    scheduler: the address of a Dask scheduler, whose workers then read the files.

    >>> import io
    >>> read(io.StringIO("x;y\\n1;2,5\\n2;?")).columns[1]
    ColumnSummary(name='y', type='number', missing=1)
    """
    options = ReaderOptions(
        sheet=sheet,
        decimal=decimal,
        dates=dates,
        separator=separator,
        encoding=encoding,
        header=header,
        missing=() if missing is None else _texts(missing) or ("",),
        missing_as_level=missing_as_level,
        as_text=_texts(as_text),
        keep_totals=keep_totals,
        table=table,
        times=times,
        percent=percent,
        first_year=first_year,
    )
    if isinstance(path, (str, os.PathLike)):
        name = os.fsdecode(path)
        if scheduler is None:
            return Table(open_files(name, options), "standard input" if name == "-" else name)
        from goodfit.data.dask_files import ClusterFiles

        return Table(ClusterFiles(name, options, scheduler), name)
    if scheduler is not None or not hasattr(path, "read"):
        raise GoodfitError(
            f"gf.read needs a file's path, not a value of type {type(path).__name__}."
        )
    name = str(getattr(path, "name", "the table"))
    return Table(open_upload(path.read(), name, options, file_identity(path)), name)


def _texts(values: Any) -> tuple[str, ...]:
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(str(value) for value in (values if is_several else [values]) if value is not None)
