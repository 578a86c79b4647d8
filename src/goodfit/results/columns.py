"""A table's columns, as the reader understood them."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """`missing` is None for a column that a model cannot use as it stands."""

    name: str
    type: str
    missing: int | None


@dataclass(frozen=True, repr=False)
class Columns(Record):
    file: str
    n: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]
