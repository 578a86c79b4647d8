"""Finds the separator of a text table, and splits lines into cells.

csv.Sniffer, CleverCSV and DuckDB are not used: each cuts some tables at their decimal commas.
"""

from __future__ import annotations

import io
import re
from collections import Counter
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from typing import Any

from goodfit import limits
from goodfit.data.files.dates import parse_time
from goodfit.data.files.numbers import parse_number
from goodfit.data.files.shapes import VALUE, shape_of
from goodfit.data.files.table import Row
from goodfit.errors import GoodfitError

SPACES = " "
_CANDIDATES = (",", "\t", ";", "|", SPACES)
_TRIED_LINES, _TRIED_CHARACTERS, _TRIED_CELLS = 150, 30_000, 50
_SPACED_CELL = re.compile(r'"([^"]*)"|([^ \t\n]+)')
_UNSPLIT = re.compile(r"[;\t|]|[0-9] +[-+]?[0-9]+[.,]?$|[0-9]  +[-+.0-9]")
_DECLARED = re.compile(r'"?sep=([!#-~\t])"?\r?\n', re.IGNORECASE)  # Excel's first line
_NO_SEPARATOR = "\x1f"


def _private_csv() -> Any:
    """The csv module's engine, loaded anew: its limit on a cell's size is shared by its users."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


csv = _private_csv()


def split_rows(text: str, separator: str, first_line: int = 1) -> list[Row]:
    lines = list(io.StringIO(text, newline=None))
    if separator == SPACES:
        return [Row(line, _split_at_spaces(cells)) for line, cells in enumerate(lines, first_line)]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, done = [], 0
    for cells in reader:
        if reader.line_num > done + 1 or reader.line_num == len(lines):
            _check_quotes(lines[done : reader.line_num], separator, first_line + done)
        rows.append(Row(first_line + done, cells))
        done = reader.line_num
    return rows


def split_line(line: str, separator: str) -> list[str]:
    """Of one line, which may be only part of a row."""
    if separator == SPACES:
        return _split_at_spaces(line.rstrip())
    with suppress(csv.Error):
        return list(next(csv.reader([line.rstrip("\r\n")], delimiter=separator)))
    return []


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line:
        return list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))
    return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]


def _check_quotes(lines: list[str], separator: str, line: int) -> None:
    """A quote that is never closed would swallow the rows after it without a word."""
    # Only an open quote makes the reader go on to the added line.
    reader = csv.reader([*lines, ""], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader)
    except csv.Error:
        if len(lines) > 1 or reader.line_num > len(lines):
            raise GoodfitError(
                f'Line {line:,} opens a quote (") that is not closed at the end of its cell. '
                "Close it or remove it."
            ) from None


def detect_separator(text: str) -> str:
    """The sign that best cuts the lines into equal numbers of readable values."""
    if declared := _DECLARED.match(text):
        return declared[1]
    lines = io.StringIO(text, newline=None).readlines(_TRIED_CHARACTERS)[:_TRIED_LINES]
    if len(lines) < 5:
        lines = io.StringIO(text[: limits.LINE_BYTES], newline=None).readlines()[:5]
    lines = [line for line in lines if not line.startswith(("# ", "##"))] or lines
    present = [sign for sign in _CANDIDATES if any(sign in line for line in lines)]
    scores = {sign: _separator_score(lines, sign) for sign in present}
    best = max(scores, key=scores.__getitem__, default=_NO_SEPARATOR)
    return best if scores.get(best, 0) > 0 else _NO_SEPARATOR


def _is_one_value(words: list[str]) -> bool:
    """Such as 2024-03-26 12:00, or 500 g."""
    number = parse_number(text := " ".join(words))
    return bool(number.unit if number else parse_time(text))


def _separator_score(lines: list[str], separator: str) -> float:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        split = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows.extend(filter(None, map(_split_at_spaces, lines) if separator == SPACES else split))
    shapes = [shape_of(row[:_TRIED_CELLS]) for row in rows]
    data = [i for i, shape in enumerate(shapes) if VALUE in shape]
    if 2 * len(data) < len(rows) - 2 or not data:
        data = list(range(len(rows)))  # a table of words
    widths = Counter(len(rows[i]) for i in data)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    if width < 2:
        return 0.0
    regular = [i for i in data if len(rows[i]) == width]
    worth = [
        1 if kind == VALUE else -2 if _UNSPLIT.search(cell) else 0
        for i in regular
        for kind, cell in zip(shapes[i], rows[i], strict=False)
    ]
    score = len(regular) / len(data) * (1.01 + sum(worth) / len(worth))
    has_header = any(len(row) == width and VALUE not in shapes[i] for i, row in enumerate(rows))
    if separator == SPACES:
        if not has_header and len(rows[0]) == 1 and all(_is_one_value(rows[i]) for i in regular):
            return 0.0
        # Spaces also occur within cells, so they need a stronger case.
        return score * 0.65 * (1.3 if has_header else 1) if 1 in worth else 0.0
    return score * (1.3 if has_header else 1)
