"""A table's columns, with their types and missing values."""

from __future__ import annotations

from goodfit.errors import counted
from goodfit.render.document import Document, DocumentTable, Notes, TableColumn
from goodfit.render.numbers import text_column
from goodfit.results.columns import Columns


def present_columns(table: Columns) -> Document:
    missing = [column.missing for column in table.columns]
    counts = ["unreadable" if count is None else f"{count:,}" for count in missing]
    columns = [
        text_column("Column", (column.name for column in table.columns), key="name"),
        text_column("Type", (column.type for column in table.columns), key="type"),
        TableColumn("Missing", counts, missing, key="missing"),
    ]
    size = f"{counted(table.n, 'row')}, {counted(len(table.columns), 'column')}"
    return [DocumentTable(columns, f"{table.file}: {size}"), Notes(table.notes)]
