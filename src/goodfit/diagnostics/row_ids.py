"""The `id` of some of a fit's rows."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np

from goodfit.data.source import ColumnType
from goodfit.design.evaluation import is_missing
from goodfit.design.factors import labels_of
from goodfit.model.residuals import FittedModel, Residuals


def ids_of(fitted: FittedModel, rows: Iterable[int]) -> dict[int, str]:
    """By row number. A row whose id is missing is left out, as are all if the fit has no `id`."""
    column, wanted = fitted.spec.id, list(rows)
    if not (column and wanted):
        return {}
    pick = partial(_pick, column, fitted.source.column_type(column), wanted)
    ids = {row: name for part in fitted.map(pick, [column]) for row, name in part}
    return ids | fitted.table.written_at(column, list(ids))


def _pick(
    column: str, held: ColumnType, wanted: list[int], block: Residuals
) -> list[tuple[int, str]]:
    numbers, values = block.rows.numbers(), block.rows.of(block.rows.block.columns[column])
    found = np.isin(numbers, wanted) & ~is_missing(values)
    labels = labels_of(values[found], held.kind, held.zone)
    return list(zip(numbers[found].tolist(), (labels.levels[c] for c in labels.codes), strict=True))
