"""Plain text for a terminal. No line ends in a space."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from goodfit.render import document as doc
from goodfit.render.formats.characters import visible, width

WIDTH = 80
_LONGEST_FORMULA = 100  # One that just overruns is easier to read and to copy whole.
_TERM = re.compile(r""".(?:`[^`]*`|"[^"]*"|(?! [-+−] ).)*""")


def render(document: doc.Document) -> str:
    return "\n\n".join("\n".join(map(str.rstrip, _lines(block))) for block in document)


def table_lines(parts: Iterable[doc.DocumentTable]) -> Iterator[str]:
    """The first part sets the widths, which later parts can only increase."""
    rest = iter(parts)
    first = next(rest)
    if first.caption:
        yield visible(first.caption)
    widths = [0] * len(first.shown)
    for part in chain([first], rest):
        columns = [_pad(*pair) for pair in zip(part.shown, widths, strict=True)]
        widths = [width(column[0]) for column in columns]
        for run in _fold_columns(columns, part.gap) if part.fold else [columns]:
            lines = [(" " * part.gap).join(row) for row in zip(*run, strict=True)]
            if part.totals:
                lines.insert(-part.totals, "-" * width(lines[0]))
            headed = part is first and any(column.header for column in part.shown)
            yield from map(str.rstrip, lines if headed else lines[1:])
    if first.footer:
        yield "---"
        yield from map(visible, first.footer)


def _lines(block: doc.Element) -> Iterator[str]:
    match block:
        case doc.Heading(text) | doc.Paragraph(text):
            yield from _wrap(text)
        case doc.Lines(lines):
            yield from (visible(line, keep="\t") for line in lines)
        case doc.Verbatim(text):
            yield visible(text, keep="\n\t")
        case doc.Maths(text, _, label, meaning):
            indent = "  " if label else ""
            yield from _wrap(label)
            yield from _wrap_formula(indent + visible(text), indent + "    ")
            yield from _wrap(meaning, indent)
        case doc.Notes(items, title):
            yield from _wrap(title and f"{title}:")
            for item in items:
                yield from _wrap(item, "- ")
        case doc.Findings(findings):
            for status, label, text in findings:
                marker = f"[{doc.STATUS_WORDS[status]}]".ljust(7)
                yield from _wrap(": ".join(filter(None, [label, text])), marker)
        case doc.DocumentTable():
            yield from table_lines([block])


def _wrap(text: str, lead: str = "") -> list[str]:
    return textwrap.wrap(
        visible(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _wrap_formula(formula: str, indent: str) -> list[str]:
    """A formula too long for most terminals, broken before a + or a - that no name holds."""
    if width(formula) <= _LONGEST_FORMULA:
        return [formula]
    first, *terms = _TERM.findall(formula)
    lines = [first]
    for term in terms:
        if width(lines[-1] + term) > WIDTH:
            lines.append(indent + term.lstrip())
        else:
            lines[-1] += term
    return lines


def _pad(column: doc.TableColumn, least: int) -> list[str]:
    """The header and the cells, all of one width."""
    cells = [visible(cell) for cell in column.cells]
    if column.align == "decimal":
        cells = _align_decimals(cells)
    cells.insert(0, visible(column.header))
    full = max(least, *map(width, cells))
    if column.align == "left":
        return [cell + " " * (full - width(cell)) for cell in cells]
    return [" " * (full - width(cell)) + cell for cell in cells]


def _align_decimals(cells: Sequence[str]) -> list[str]:
    """Numbers padded on the right, so that their decimal points line up."""
    tails = [len(cell.lstrip("<-−+ 0123456789,")) if cell[-1:].isdigit() else 0 for cell in cells]
    longest = max(tails, default=0)
    return [cell + " " * (longest - tail) for cell, tail in zip(cells, tails, strict=True)]


def _fold_columns(columns: list[list[str]], gap: int) -> Iterator[list[list[str]]]:
    run: list[list[str]] = []
    for column in columns:
        if run and sum(width(cells[0]) + gap for cells in [*run, column]) > WIDTH:
            yield run
            run = []
        run.append(column)
    yield run
