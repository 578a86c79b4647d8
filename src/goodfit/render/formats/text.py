"""Plain text for a terminal. No line ends in a space."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from goodfit.render import document as doc
from goodfit.render.formats.cells import at_point
from goodfit.render.formats.characters import visible, width

WIDTH = 80
_LONGEST_FORMULA = 100  # One that just overruns is easier to read and to copy whole.
_TERM = re.compile(r""".(?:`[^`]*`|"[^"]*"|(?! [-+−] ).)*""")
_BRACKET = re.compile(r"""`[^`]*`|"[^"]*"|[][()]""")
_TIE = "\0"  # a space at which no line ends; `visible` leaves none in the text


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
        has_subheaders = any(column.subheader for column in part.shown)
        columns = [_pad(*pair) for pair in zip(part.shown, widths, strict=True)]
        widths = [width(column[0]) for column in columns]
        for run in _fold_columns(columns, part.gap, part.keys) if part.fold else [columns]:
            header, subheader, *lines = ((" " * part.gap).join(r) for r in zip(*run, strict=True))
            ruled = {*part.rules, *([len(lines) - part.totals] if part.totals else [])}
            if has_subheaders:
                ruled |= {0, len(lines)}
            for at in sorted(ruled, reverse=True):
                lines.insert(at, "-" * width(header))
            if part is first and any(column.header for column in part.shown):
                lines[:0] = [header, subheader] if has_subheaders else [header]
            yield from map(str.rstrip, lines)
    if first.footer and not first.rules:
        yield "---"
    for note in first.footer:
        yield from _wrap(note)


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
    lines = textwrap.wrap(
        _tie_brackets(visible(text), WIDTH - len(lead), in_prose=True),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_TIE, " ") for line in lines]


def _wrap_formula(formula: str, indent: str) -> list[str]:
    """A formula too long for most terminals, broken before a + or a - that no name holds."""
    if width(formula) <= _LONGEST_FORMULA:
        return [formula]
    first, *terms = _TERM.findall(_tie_brackets(formula, _LONGEST_FORMULA - len(indent) - 2))
    lines = [first]
    for term in terms:
        if width(lines[-1] + term) > WIDTH:
            lines.append(indent + term.lstrip())
        else:
            lines[-1] += term
    return [line.replace(_TIE, " ") for line in lines]


def _tie_brackets(text: str, room: int, in_prose: bool = False) -> str:
    """With no break inside a bracket, unless it and what adjoins it are longer than `room`.

    In prose, a bracket that adjoins nothing is an aside, and breaks as any words do.
    """
    opened: list[int] = []
    for found in _BRACKET.finditer(text):
        if found[0] in "([":
            opened.append(found.start())
        elif found[0] in ")]" and opened:
            start, stop = opened.pop(), found.end()
            before = text[text.rfind(" ", 0, start) + 1 : start]
            after = text[stop : stop + room].partition(" ")[0]
            is_aside = in_prose and not before and not after.startswith(("*", "/", "^"))
            if not is_aside and len(before) + stop - start + len(after) <= room:
                text = text[:start] + text[start:stop].replace(" ", _TIE) + text[stop:]
    return text


def _pad(column: doc.TableColumn, least: int) -> list[str]:
    """The header, the subheader and the cells, all of one width."""
    cells = [visible(cell) for cell in column.cells]
    if column.align in ("decimal", "center"):
        cells = _align_points(cells, column.align == "center")
    cells[:0] = visible(column.header), visible(column.subheader)
    full = max(least, *map(width, cells))
    if column.align == "left":
        return [cell + " " * (full - width(cell)) for cell in cells]
    if column.align == "center":
        cells = [cell + " " * ((full - width(cell) + 1) // 2) for cell in cells]
    return [" " * (full - width(cell)) + cell for cell in cells]


def _align_points(cells: Sequence[str], centred: bool) -> list[str]:
    """Numbers padded to one width, so that their decimal points line up."""
    halves = [at_point(cell.lstrip()) for cell in cells]
    before, after = (max((len(h[at]) for h in halves if h), default=0) for at in (0, 1))
    return [
        half[0].rjust(before) + half[1].ljust(after) if half else cell + " " * after * (not centred)
        for cell, half in zip(cells, halves, strict=True)
    ]


def _fold_columns(columns: list[list[str]], gap: int, keys: int) -> Iterator[list[list[str]]]:
    run: list[list[str]] = []
    for column in columns:
        if len(run) > keys and sum(width(cells[0]) + gap for cells in [*run, column]) > WIDTH:
            yield run
            run = columns[:keys]
        run.append(column)
    yield run
