"""gf.read: a file, with options for what the file itself leaves open."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import IO, Any, Literal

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

    Examples
    --------
    >>> import io, goodfit as gf
    >>> gf.fit("y ~ x", gf.read(io.StringIO("x,y\\n1,2\\n3,6"))).equation
    'y = 2*x'
    """

    def __init__(self, source: Source, name: str) -> None:
        self.source, self._name = source, os.path.basename(name.rstrip("/\\"))

    @cached_property
    def _survey(self) -> Columns:
        from goodfit.data.survey import survey

        return survey(self.source, self._name)

    @property
    def names(self) -> tuple[str, ...]:
        """The columns' names.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).names
        ('x', 'y')
        """
        return self.source.names

    @property
    def n(self) -> int:
        """The number of rows.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).n
        2
        """
        return self._survey.n

    @property
    def columns(self) -> tuple[ColumnSummary, ...]:
        """Each column's `name`, `type` and count of `missing` values.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).columns[1].missing
        1
        """
        return self._survey.columns

    @property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or skipped, and what cannot be read.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).notes
        ("In 'y', '?' was read as missing.",)
        """
        return self._survey.notes

    def summary(self) -> Columns:
        """The columns and the notes, as one frozen record.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).summary().n
        2
        """
        return self._survey

    def to_dict(self) -> dict[str, Any]:
        """`summary` as strict JSON data.

        Examples
        --------
        >>> import io, goodfit as gf
        >>> gf.read(io.StringIO("x,y\\n1,2\\n3,?")).to_dict()["n"]
        2
        """
        return self._survey.to_dict()

    def _render(self, style: str) -> str:
        return self._survey._render(style)


def read(
    path: str | os.PathLike[str] | IO[str] | IO[bytes],
    *,
    sheet: str | int | None = None,
    decimal: Literal[".", ","] | None = None,
    dates: Literal["dmy", "mdy", "ymd"] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    missing_as_level: bool = False,
    as_text: str | Iterable[str] = (),
    as_number: str | Iterable[str] = (),
    keep_totals: bool = False,
    table: int | None = None,
    times: Literal["h:mm", "m:ss"] | None = None,
    percent: Literal["fraction", "number"] | None = None,
    first_year: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """Open a file, a glob of files, `-` for standard input, or an open file object.

    A path serves as `data` without this. Use it to see how a file is read, or to give an option.

    Parameters
    ----------
    path : path or file
        A file, a pattern with `*` or `?`, a folder of partitions, `-`, or an open file.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1.
    decimal : {".", ","}, optional
        The decimal mark. The other is then taken to separate thousands.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order in a date such as 03/04/2020.
    separator : str, optional
        The sign between cells, or "tab" or "space".
    encoding : str, optional
        The text's encoding, such as "cp1250".
    header : int, optional
        The line that holds the names, counted from 1, or 0 if none does.
    missing : str, number or list, optional
        More marks for a missing value, such as -999. An empty list, or an empty mark, says that
        there are no others: -999, and NA among codes, are then data.
    missing_as_level : bool
        In a column of words, make levels of a blank and of NA.
    as_text : str or list, optional
        Columns to read as categories, whatever they hold.
    as_number : str or list, optional
        Columns that name groups, in which 7 and 007, or 0.5 and 0.50, are one number.
    keep_totals : bool
        Keep the rows that total or summarise the others.
    table : int, optional
        Which of several tables in one file or sheet, from 1.
    times : {"h:mm", "m:ss"}, optional
        The meaning of a time such as 59:30.
    percent : {"fraction", "number"}, optional
        Whether 5% is 0.05 or 5.
    first_year : int, optional
        The first of the hundred years that two-digit years lie in.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then read the files.

    Returns
    -------
    Table

    Examples
    --------
    >>> import io, goodfit as gf
    >>> gf.read(io.StringIO("x;y\\n1;2,5\\n2;?")).columns[1]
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
        as_number=_texts(as_number),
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
