"""Markdown, with pipe tables and `$$` maths as GitHub and Jupyter read them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from goodfit.render import document as doc
from goodfit.render.formats.characters import visible

# An underscore inside a word is no emphasis, so `room_num` stays readable.
_MARKUP = re.compile(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=\s|\2|$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render(document: doc.Document) -> str:
    return "\n\n".join(map(_block, document))


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text).translate(_ENTITIES))


def table_lines(parts: Iterable[doc.DocumentTable]) -> Iterator[str]:
    rest = iter(parts)
    first = next(rest)
    if first.caption:
        yield from [_line(first.caption), ""]
    yield _row(escape(f"{column.header} {column.subheader}".strip()) for column in first.shown)
    yield _row({"left": ":--", "center": ":-:"}.get(column.align, "--:") for column in first.shown)
    for part in chain([first], rest):
        rows = part.shown_rows
        for index, row in enumerate(rows):
            mark = "**" if index >= len(rows) - part.totals else ""
            yield _row(cell and mark + escape(cell) + mark for cell in row)
    for line in first.footer:
        yield from ["", _line(line)]


def _block(block: doc.Element) -> str:
    match block:
        case doc.Heading(text, level):
            return f"{'#' * (level + 1)} {escape(text)}"
        case doc.Paragraph(text):
            return _line(text)
        case doc.Lines(lines):
            return "  \n".join(_line(" ".join(line.split())) for line in lines)
        case doc.Verbatim(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return "\n".join([fence, visible(text, keep="\n\t"), fence])
        case doc.Maths(text, latex, label, meaning):
            formula = f"$$\n{latex}\n$$" if latex else _line(text)
            return "\n\n".join(filter(None, [_bold(label), formula, _line(meaning)]))
        case doc.Notes(items, title):
            listing = "\n".join(f"- {_line(item)}" for item in items)
            return f"{_bold(title)}\n\n{listing}".lstrip()
        case doc.Findings(findings):
            return "\n".join(map(_finding, findings))
        case doc.DocumentTable():
            return "\n".join(table_lines([block]))


def _finding(finding: doc.Finding) -> str:
    said = ": ".join(filter(None, [finding.label, finding.text]))
    return f"- {_bold(doc.STATUS_WORDS[finding.status])} {escape(said)}"


def _line(text: str) -> str:
    """Text that starts a line, where it could also open a list or underline a heading."""
    return _BLOCK_START.sub(r"\1\\\2", escape(text).strip())


def _bold(text: str) -> str:
    return text and f"**{escape(text)}**"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
