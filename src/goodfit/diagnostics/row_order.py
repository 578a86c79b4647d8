"""Rows that were sorted have related neighbours, whatever the model. This looks for the sorting."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from goodfit.errors import GoodfitError, Note, Option
from goodfit.model.residuals import FittedModel
from goodfit.numerics.arrays import Integers
from goodfit.reducers.replicates import keys_of
from goodfit.results.adequacy import Check

_ROWS, _MOST_COLUMNS = 20_000, 40
_FEWEST_CHANGES = 6


def with_sorting(check: Check, fitted: FittedModel) -> Check:
    """The check of independence in row order, made unclear if sorting can explain it."""
    column = _grouping_column(fitted)
    if column is None:
        return check
    return replace(
        check,
        status="unclear",
        fault=f"neighbouring residuals are related, perhaps only from sorting by {column}",
        message=f"{check.message} The rows are sorted or grouped by {column}, which can do that.",
        advice=Note(
            "If they follow in time, give ",
            Option("order"),
            "; if they share a subject or a site, give ",
            Option("cluster"),
            ".",
        ),
    )


def _grouping_column(fitted: FittedModel) -> str | None:
    """One whose equal values are next to each other. The model's own columns are tried first."""
    own, source = fitted.solution.row_filter.reads, fitted.source
    names = list(dict.fromkeys([*own, *source.data_columns()]))[:_MOST_COLUMNS]
    usable = []
    for name in names:
        with suppress(GoodfitError):
            usable += [name] * (source.column_type(name).kind != "other")
    for tried in (own, usable):
        # A column that the model does not use may be unreadable, and that must not stop a check.
        with suppress(GoodfitError):
            rows = fitted.sample(_ROWS, tried).rows
            for name in tried:
                if _is_grouped(keys_of([rows.of(rows.block.columns[name])], rows.size)):
                    return name
    return None


def _is_grouped(keys: Integers) -> bool:
    n, counts = len(keys), np.unique(keys, return_counts=True)[1]
    changes = np.count_nonzero(keys[1:] != keys[:-1])
    if_shuffled = n - float(counts @ counts) / n
    return bool(if_shuffled >= _FEWEST_CHANGES and changes < 0.6 * if_shuffled)
