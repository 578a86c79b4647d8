"""What a presenter makes of a record: blocks that belong to no output style.

Every string is plain text, which the renderers escape, so a presenter never escapes anything. The
one exception is `Maths.latex`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

Align = Literal["left", "right", "decimal", "center"]
FindingStatus = Literal["pass", "unclear", "warn", "fail", "not_applicable"]
STATUS_WORDS = {
    "pass": "pass",
    "unclear": "look",
    "warn": "warn",
    "fail": "FAIL",
    "not_applicable": "n/a",
}


class Heading(NamedTuple):
    text: str
    level: Literal[1, 2] = 1


class Paragraph(NamedTuple):
    """Prose, which the text style wraps."""

    text: str


class Lines(NamedTuple):
    """Short lines that are kept apart and never wrapped."""

    lines: Sequence[str]


class Verbatim(NamedTuple):
    """Code, or anything else whose spacing matters."""

    text: str


class Maths(NamedTuple):
    """A formula, with an optional name above it and its meaning below.

    `latex` is written as it stands, in maths mode: pass each of the user's names through
    `formats.latex.symbol`. Where it is empty, `text` serves every style.
    """

    text: str
    latex: str = ""
    label: str = ""
    meaning: str = ""


class Notes(NamedTuple):
    """A list of sentences. An empty one shows nothing."""

    items: Sequence[str]
    title: str = "Notes"


class Finding(NamedTuple):
    status: FindingStatus
    label: str
    text: str = ""


class Findings(NamedTuple):
    """Statements, each behind its pass, warn or fail marker."""

    items: Sequence[Finding]


class TableColumn(NamedTuple):
    """`cells` are shown under `header`; CSV has `values` under `key`, or else the same.

    `only` keeps a column to the styles that people read ("display") or to CSV ("data"). In a
    centred column the numbers still line up on their points.
    """

    header: str
    cells: Sequence[str]
    values: Sequence[object] | None = None
    align: Align = "right"
    key: str = ""
    only: Literal["display", "data"] | None = None
    subheader: str = ""


class DocumentTable(NamedTuple):
    """The last `totals` rows are set off by a rule, and so is each row whose index is in `rules`.

    In the text style `gap` spaces part the columns, and `fold` continues a wide table underneath,
    with its first `keys` columns again.
    """

    columns: Sequence[TableColumn]
    caption: str = ""
    footer: Sequence[str] = ()
    totals: int = 0
    gap: int = 2
    fold: bool = False
    rules: Sequence[int] = ()
    keys: int = 0

    @property
    def shown(self) -> list[TableColumn]:
        return [column for column in self.columns if column.only != "data"]

    @property
    def shown_rows(self) -> list[tuple[str, ...]]:
        """Without the padding that lines cells up in the text style."""
        return list(zip(*(map(str.strip, column.cells) for column in self.shown), strict=True))


Element = Heading | Paragraph | Lines | Verbatim | Maths | Notes | Findings | DocumentTable
Document = Sequence[Element]
