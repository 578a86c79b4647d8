"""A document's tables as CSV, with every digit, and with text that a spreadsheet will not run."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator

from goodfit.render import document as doc
from goodfit.render.formats import text
from goodfit.render.formats.characters import visible

# Polars applies the same three rules to whole columns, so the patterns suit its engine too.
FORMULA_START = r"^\s*[-=+@]|^[\t\n]"
PLAIN_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
KEPT_CONTROLS = "\n\t"


def render(document: doc.Document) -> str:
    """Tables are parted by an empty line. Prose is left out, unless there is nothing else."""
    tables = [
        block for block in document if isinstance(block, doc.DocumentTable) and _exported(block)
    ]
    if not tables:
        lines = [line for line in text.render(document).splitlines() if line]
        tables = [doc.DocumentTable([doc.TableColumn("text", lines)])]
    return "\n\n".join("\n".join(table_lines([table])) for table in tables)


def escape(cell: str) -> str:
    """An apostrophe makes a spreadsheet take a cell as text."""
    cell = visible(cell, keep=KEPT_CONTROLS)
    is_formula = re.search(FORMULA_START, cell) and not re.fullmatch(PLAIN_NUMBER, cell)
    return f"'{cell}" if is_formula else cell


def table_lines(parts: Iterable[doc.DocumentTable]) -> Iterator[str]:
    for index, part in enumerate(parts):
        columns = _exported(part)
        if index == 0:
            yield line(column.key or column.header.strip() for column in columns)
        values = (map(str.strip, c.cells) if c.values is None else c.values for c in columns)
        yield from map(line, zip(*values, strict=True))


def line(values: Iterable[object], separator: str = ",") -> str:
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerow(map(_field, values))
    return written.getvalue().removesuffix("\r\n")


def _exported(table: doc.DocumentTable) -> list[doc.TableColumn]:
    return [column for column in table.columns if column.only != "display"]


def _field(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    return escape(str(value))
