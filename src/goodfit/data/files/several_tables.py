"""Picks one of several tables that stand one below another in a file or a sheet."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

from goodfit.data.files.body import SecondTable
from goodfit.data.files.table import CellTable
from goodfit.errors import GoodfitError, Option, counted

AnyTable = TypeVar("AnyTable", bound=CellTable)

ALL_LINES = range(1, sys.maxsize)


def pick_table(open_lines: Callable[[range], AnyTable], number: int | None) -> AnyTable:
    """The table with that number, from 1. With none, reading a second table is an error."""
    if number is None:
        return open_lines(ALL_LINES)
    lines = ALL_LINES
    for count in range(1, number + 1):
        try:
            table = open_lines(lines)
            for load, _ in table.pieces({}):
                load()
        except SecondTable as following:
            if count == number:
                return open_lines(range(lines.start, following.start))
            lines = range(following.start, lines.stop)
        else:
            if count < number:
                raise GoodfitError(
                    Option("table"),
                    f" is {number}, but the file has only {counted(count, 'table')}.",
                )
    return table
