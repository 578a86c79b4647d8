"""The options that choose or weight rows, read and checked against a table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from goodfit.data.alignment import index_of, shared_index
from goodfit.data.columns import column_of
from goodfit.data.source import Source
from goodfit.design.schema import Schema
from goodfit.design.weights import (
    mentions_fitted,
)
from goodfit.errors import GoodfitError, Note, Option
from goodfit.formula.parser import parse_expression, pointing_into
from goodfit.formula.syntax import (
    Binary,
    Expr,
    Name,
    Number,
    SpotError,
    bare,
    children,
    names_in,
    quoted,
    walk,
)
from goodfit.numerics.arrays import Floats, Integers


def option_expression(
    text: str, source: Source, condition: bool = False, free: tuple[str, ...] = ()
) -> Expr:
    column = source.find(text)
    node = parse_expression(text) if column is None else Name(column)
    schema = replace(Schema.of(source, names_in(node)), sees_missing=True)
    with pointing_into(text):
        checked = schema.number(schema.resolve(node, free))
        if condition and schema.checked(checked)[1] != "boolean":
            raise SpotError(Note(Option("where"), " needs a condition, such as x > 0."), node.span)
    for name, numbers in _equality_tests(checked):
        if name in schema.types:
            source.check_equal(name, numbers)
    return checked


def _equality_tests(node: Expr) -> Iterator[tuple[str, list[float]]]:
    """Each column that is tested for being among some numbers."""
    for test in walk(node):
        if isinstance(test, Binary) and test.operator in ("==", "!=", "%in%"):
            right = children(test.right) if test.operator == "%in%" else (test.right,)
            sides = [bare(side) for side in (test.left, *right)]
            if numbers := [side.whole or side.value for side in sides if isinstance(side, Number)]:
                yield from ((side.name, numbers) for side in sides if isinstance(side, Name))


def row_values(option: str, weights: object, source: Source) -> Expr | Floats:
    if isinstance(weights, str):
        if mentions_fitted(weights, source):
            raise GoodfitError(
                "Only the ",
                Option("weights"),
                " of a single least-squares fit can use 'fitted'. Here, use the table's columns.",
            )
        return option_expression(weights, source)
    if (index := index_of(weights)) is not None:
        shared_index({"data": source.pandas_index(), option: index})
    column = column_of(option, weights)
    if column.type.kind not in ("number", "boolean"):
        raise GoodfitError(
            Option(option), " is a column's name, an expression, or one number for each row."
        )
    return np.array(np.asarray(column.values[:]).real, dtype=np.float64)


def excluded_rows(exclude: object) -> Integers:
    rows = np.array(list(exclude) if isinstance(exclude, Iterable) else [exclude])
    if rows.size and (rows.dtype.kind not in "iu" or rows.ndim > 1 or rows.min() < 1):
        raise GoodfitError(
            Option("exclude"), " lists rows by their numbers, counted from 1, such as [7, 12]."
        )
    return np.unique(rows).astype(np.int64)


def fill_or_leave_out(column: str) -> Note:
    """The remedy for a gap in a column that every row needs."""
    where = Option("where", f"!is.na({quoted(column)})")
    return Note("Fill it in, or leave such rows out with ", where, ".")


def where_complete(columns: Iterable[str], where: str | None, source: Source) -> str:
    """The user's `where`, narrowed to the rows that have a value in each of `columns`."""
    needed = [f"!is.na({quoted(name)})" for name in columns]
    if where is not None:
        needed.append(quoted(where) if source.find(where) else f"({where})")
    return " & ".join(needed)
