"""A table's columns, as the reader understood them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from goodfit.results.record import Record


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """One column of a table.

    Attributes
    ----------
    name : str
        The column's name.
    type : Literal["number", "boolean", "text", "date", "datetime", "other"]
        What its values were read as.
    missing : int | None
        The count of missing values. None for a column that a model cannot use as it stands.

    Examples
    --------
    >>> import io
    >>> import goodfit as gf
    >>> table = gf.read(io.StringIO("x,g\\n1,a\\n,b\\n3,a\\n"))
    >>> table.columns[0]
    ColumnSummary(name='x', type='number', missing=1)
    """

    name: str
    type: Literal["number", "boolean", "text", "date", "datetime", "other"]
    missing: int | None


@dataclass(frozen=True, repr=False)
class Columns(Record):
    """How a table was read, from `Table.summary`.

    Attributes
    ----------
    file : str
        The name of the file or stream.
    n : int
        The number of rows.
    columns : tuple[ColumnSummary, ...]
        In the table's order.
    notes : tuple[str, ...]
        What was assumed or skipped, and what cannot be read.

    Examples
    --------
    >>> import io
    >>> import goodfit as gf
    >>> table = gf.read(io.StringIO("x,g\\n1,a\\n,b\\n3,a\\n"))
    >>> [column.type for column in table.summary().columns]
    ['number', 'text']
    """

    file: str
    n: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]
