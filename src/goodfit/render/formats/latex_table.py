"""A table in plain LaTeX that fits the page of a standard article.

A wide one is set smaller, then its long text is wrapped, and then its further columns continue
underneath. A long one is cut into several, between which a page may end. Each step is decided
here, since scaling and page breaks inside a table would need packages.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from goodfit.render import document as doc
from goodfit.render.formats import cells
from goodfit.render.formats import latex_text as tex

# The line of the article class in ems, and its page in lines, at whichever type size has least.
_LINE, _PAGE = 32.8, 32
_WRAPPED, _WRAPPED_HEADER = 13.0, 6.0
_MOST_KEYS = 3
# The rules of booktabs.
_TOP = r"\noalign{\hrule height .08em \vskip .65ex}"
_MIDDLE = r"\noalign{\vskip .4ex \hrule height .05em \vskip .65ex}"
_BOTTOM = r"\noalign{\vskip .4ex \hrule height .08em}"


class _Size(NamedTuple):
    """`gap` is the ems between columns."""

    command: str
    scale: float
    gap: float


_SIZES = (_Size("", 1, 1.2), _Size(r"\small", 0.93, 1), _Size(r"\footnotesize", 0.86, 0.8))
_SMALLEST = _Size(r"\scriptsize", 0.8, 0.7)  # only to keep a table in one piece


class _Cell(NamedTuple):
    latex: str
    ems: float


class _Row(NamedTuple):
    cells: Sequence[str]
    is_ruled: bool


def table_lines(parts: Iterable[doc.DocumentTable]) -> Iterator[str]:
    rest = iter(parts)
    first = next(rest)
    if first.caption:
        yield rf"\noindent {tex.prose(first.caption)}\par\nopagebreak\smallskip"
    rows = (
        _Row(row, at in part.rules or at == len(part.shown[0].cells) - part.totals)
        for part in chain([first], rest)
        for at, row in enumerate(part.shown_rows)
    )
    pieces = (lines for page in _pages(first, rows) for lines in _tabulars(first, page))
    for at, lines in enumerate(pieces):
        yield from [r"\medskip", *lines] if at else lines
    if first.footer:
        notes = " \\\\\n".join(map(tex.prose, first.footer))
        yield rf"\nopagebreak\smallskip{{\footnotesize\raggedright\noindent {notes}\par}}"
    yield r"\medskip"


def _pages(table: doc.DocumentTable, rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    page: list[_Row] = []
    rooms = [_WRAPPED if column.align == "left" else _WRAPPED_HEADER for column in table.shown]
    heading = max(map(_lines, (f"{c.header} {c.subheader}" for c in table.shown), rooms), default=1)
    used = 0
    for row in rows:
        height = max(map(_lines, row.cells, rooms))
        # A row with no name of its own belongs to the one above.
        if page and used + height > _PAGE + 1 - heading + (not row.cells[0]):
            yield page
            page, used = [], 0
        page.append(row)
        used += height
    yield page


def _lines(text: str, room: float) -> int:
    """About how many it takes when wrapped."""
    if len(text) <= room or cells.is_numeric(text) or (ems := tex.ems(text)) <= room:
        return 1
    return math.ceil(1.2 * ems / room)


def _tabulars(table: doc.DocumentTable, rows: Sequence[_Row]) -> Iterator[list[str]]:
    shown = table.shown
    for wraps in (False, True):
        columns = [
            _column(column, [row.cells[at] for row in rows], wraps)
            for at, column in enumerate(shown)
        ]
        widths = [max(cell.ems for cell in column) for column in columns]
        if size := next((size for size in _SIZES if _fits(widths, size)), None):
            break
    size = size or (_SMALLEST if _fits(widths, _SMALLEST) else _SIZES[-1])
    # Names and whole numbers tell the rows apart, so each panel repeats them.
    is_stub = shown and (shown[0].align == "left" or not any("." in row.cells[0] for row in rows))
    stub = [0] if is_stub else []
    for at in range(1, min(_MOST_KEYS, len(shown) - 1)):
        is_key = len(stub) == at and shown[0].align == shown[at].align == "left"
        if is_key and _fits([*widths[: at + 1], max(widths[at + 1 :])], size):
            stub.append(at)
    panels = _panels(widths, stub, size)
    for panel in panels:
        aligns = "".join({"left": "l", "center": "c"}.get(shown[at].align, "r") for at in panel)
        header, subheader, *body = (
            " & ".join(cell.latex for cell in row) + r" \\"
            for row in zip(*(columns[at] for at in panel), strict=True)
        )
        headers = [header] if any(column.header for column in shown) else []
        headers += [subheader] if any(column.subheader for column in shown) else []
        lines = [
            rf"\noindent{{{size.command}\setlength{{\tabcolsep}}{{{size.gap / 2:g}em}}"
            rf"\begin{{tabular}}[t]{{@{{}}{aligns}@{{}}}}",
            _TOP,
            *([*headers, _MIDDLE] if headers else []),
        ]
        for line, row in zip(body, rows, strict=True):
            if row.is_ruled and lines[-1] not in (_TOP, _MIDDLE):
                lines.append(_MIDDLE)
            if len(panels) == 1 or any(row.cells[at] for at in panel[len(stub) :]):
                lines.append(line)
        yield [*lines, _BOTTOM, r"\end{tabular}}\par"]


def _fits(widths: Sequence[float], size: _Size) -> bool:
    return (sum(widths) + size.gap * (len(widths) - 1)) * size.scale <= _LINE


def _panels(widths: Sequence[float], stub: list[int], size: _Size) -> list[list[int]]:
    """The places of the columns in each: as few panels as fit, and as even as may be."""

    def fill(most: int) -> list[list[int]]:
        panels = [list(stub)]
        for at in range(len(stub), len(widths)):
            own = len(panels[-1]) - len(stub)
            if own == most or (own and not _fits([widths[i] for i in (*panels[-1], at)], size)):
                panels.append(list(stub))
            panels[-1].append(at)
        return panels

    fewest = fill(max(len(widths), 1))
    even = fill(math.ceil((len(widths) - len(stub)) / len(fewest)))
    return [panel for panel in (even if len(even) == len(fewest) else fewest) if panel]


def _column(column: doc.TableColumn, texts: Sequence[str], wraps: bool) -> list[_Cell]:
    """The header, the subheader and the cells. Numbers are padded so that their points line up."""
    is_text = column.align == "left"
    texts = [
        t if is_text or not cells.is_numeric(t) else tex.without_small_powers(t) for t in texts
    ]
    halves = [None if is_text else cells.at_point(text) for text in texts]
    sides = [half and (tex.number_ems(half[0]), tex.number_ems(half[1])) for half in halves]
    before, after = (max((each[at] for each in sides if each), default=0) for at in (0, 1))
    room = _WRAPPED if is_text else max(_WRAPPED_HEADER, before + after)

    def words(text: str, anchor: str) -> _Cell:
        if not wraps or tex.ems(text) <= room:
            return _Cell(tex.escape(text), tex.ems(text))
        flush = {"left": "raggedright", "center": "centering"}.get(column.align, "raggedleft")
        inside = rf"\{flush}\strut {tex.breakable(text)}\strut"
        return _Cell(rf"\parbox[{anchor}]{{{room:.3g}em}}{{{inside}}}", room)

    made = [words(column.header.strip(), "b"), words(column.subheader, "t")]
    for text, own in zip(texts, sides, strict=True):
        if own:
            lead = _kern(before - own[0]) if column.align == "center" else ""
            made.append(_Cell(lead + tex.number(text) + _kern(after - own[1]), before + after))
        elif not is_text and cells.is_numeric(text):
            made.append(_Cell(tex.number(text), tex.number_ems(text)))
        else:
            made.append(words(text, "t"))
    return made


def _kern(ems: float) -> str:
    return rf"\kern{ems:.2f}em" if ems > 0.005 else ""
