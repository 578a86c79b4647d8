"""From a record to its document, and from a document to text in some format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Protocol, cast

from goodfit.errors import GoodfitError, suggestion
from goodfit.render.document import Document, DocumentTable, Notes
from goodfit.render.numbers import with_interval_digits
from goodfit.render.spelling import respell
from goodfit.results.views import PRESENTERS, find_view

STYLES = ("text", "markdown", "latex", "csv", "html")


class Renderer(Protocol):
    """What each module of `render.formats` offers."""

    def render(self, document: Document) -> str:
        """The whole document, with no line end after it."""

    def table_lines(self, parts: Iterable[DocumentTable]) -> Iterator[str]:
        """The lines of one table, whose rows come in one or more parts."""


def render(record: object, style: str) -> str:
    return render_document(document_of(record), style)


def render_document(document: Document, style: str) -> str:
    blocks = [block for block in document if not isinstance(block, Notes) or block.items]
    if style != "csv":
        blocks = [block for block in blocks if not isinstance(block, DocumentTable) or block.shown]
    return renderer(style).render(_prepare(blocks))


def html_fragment(document: Document) -> str:
    """The document as HTML for a page that already has the stylesheet."""
    from goodfit.render.formats import html

    return html.body(_prepare(document))


def _prepare(document: Document) -> Document:
    """With digits for narrow intervals, and options in the interface's words."""
    return respell(
        [with_interval_digits(b) if isinstance(b, DocumentTable) else b for b in document]
    )


def document_of(record: object) -> Document:
    return cast(Document, find_view(PRESENTERS, record)(record))


def renderer(style: str) -> Renderer:
    if style not in STYLES:
        raise GoodfitError(f"There is no format '{style}'. {suggestion(style, STYLES, 'formats')}")
    return cast(Renderer, import_module(f"goodfit.render.formats.{style}"))
