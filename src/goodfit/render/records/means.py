"""Marginal means and their pairs, each as a table with the reasons for its gaps below."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from goodfit.errors import joined
from goodfit.numerics.digits import percent
from goodfit.render import r_numbers as r
from goodfit.render.document import Document, DocumentTable, Heading, Notes, TableColumn
from goodfit.render.meaning import plain_name
from goodfit.render.numbers import text_column
from goodfit.results.means import ADJUSTMENTS, Contrasts, Means

_DIGITS = 4
_HEADERS = {
    "mean": "Mean",
    "estimate": "Estimate",
    "std_error": "Std. Error",
    "ci_low": "Lower",
    "ci_high": "Upper",
}


def present_means(means: Means) -> Document:
    df = "z" if math.isinf(means.df) else f"t on {means.df:,.0f} degrees of freedom"
    caption = f"{percent(means.level, 6)} limits, from {means.errors} standard errors and {df}:"
    labels = [" ".join(row.levels.values()) for row in means.rows]
    return [
        Heading(f"Marginal means of {plain_name(means.response)}"),
        DocumentTable(_table_columns(means._columns, means), caption),
        Notes([*means.notes, *_gaps(labels, [row.reason for row in means.rows])]),
    ]


def present_pairs(means: Means, pairs: Contrasts) -> Document:
    within = f" within each {joined(means.by)}" if means.by else ""
    caption = f"{percent(means.level, 6)} limits and p, with {ADJUSTMENTS[pairs.adjust]}{within}:"
    labels = list(map(", ".join, zip(pairs.names, *pairs.groups.values(), strict=True)))
    return [
        Heading(f"Pairs: {pairs.compared}", 2),
        DocumentTable(_table_columns(pairs.columns, means), caption),
        Notes(list(_gaps(labels, pairs.reasons))),
    ]


def _table_columns(columns: Mapping[str, Sequence[Any]], means: Means) -> list[TableColumn]:
    # One number of decimals serves a whole table, and shows the least error to `_DIGITS` digits.
    numbers = {key: [None if v != v else v for v in each] for key, each in columns.items()}
    together = [key for key in _HEADERS if key in columns]
    cells = iter(r.format_estimates([v for key in together for v in numbers[key]], _DIGITS))
    shown = {key: [next(cells).strip() for _ in columns[key]] for key in together}
    table = []
    for key, values in columns.items():
        if isinstance(values[0], str | None):
            is_reason = key == "reason" and key == next(reversed(list(columns)))
            table.append(text_column(key, values)._replace(only="data" if is_reason else None))
        elif key == "p":
            table.append(TableColumn("p", r.format_p(numbers[key], _DIGITS - 1), values))
        elif key == "t":
            header = "z" if math.isinf(means.df) else "t"
            table.append(
                TableColumn(header, r.format_statistics(numbers[key], _DIGITS), values, key=key)
            )
        else:
            table.append(TableColumn(_HEADERS[key], shown[key], values, key=key))
    return table


def _gaps(labels: Sequence[str], reasons: Sequence[str | None]) -> Iterator[str]:
    for reason in dict.fromkeys(filter(None, reasons)):
        named = [f"'{label}'" for label, own in zip(labels, reasons, strict=True) if own == reason]
        which = "every row" if len(named) == len(labels) else joined(named, 4)
        yield f"NA for {which}. {reason}"
