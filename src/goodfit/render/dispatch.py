"""From a record to its document, and from a document to text in some style.

A new result needs no entry here. The presenter of the class `CurveRanking` in
`results/ranking.py` is the function `present_curve_ranking` in `presenting/records/ranking.py`.
Its figure is `draw_curve_ranking` in `presenting/figures/ranking.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, Protocol, cast

from goodfit.errors import GoodfitError, suggestion
from goodfit.render.document import Document, DocumentTable, Notes
from goodfit.render.spelling import respell

STYLES = ("text", "markdown", "latex", "csv", "html")


class Renderer(Protocol):
    """What each module of `presenting.styles` offers."""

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
    return renderer(style).render(respell(blocks))


def html_fragment(document: Document) -> str:
    """The document as HTML for a page that already has the stylesheet."""
    from goodfit.render.formats import html

    return html.body(respell(document))


def document_of(record: object) -> Document:
    return cast(Document, _function_for(record, "records", "present")(record))


def draw(record: object, ax: Any, *options: Any) -> Any:
    return _function_for(record, "figures", "draw")(record, ax, *options)


def _function_for(record: object, package: str, verb: str) -> Any:
    # A user's subclass is presented as the library's class that it extends.
    kind = next(kind for kind in type(record).__mro__ if kind.__module__.startswith("goodfit."))
    module = import_module(f"goodfit.render.{package}.{kind.__module__.rpartition('.')[2]}")
    return getattr(module, verb + re.sub("(?=[A-Z])", "_", kind.__name__).lower())


def renderer(style: str) -> Renderer:
    if style not in STYLES:
        raise GoodfitError(f"There is no format '{style}'. {suggestion(style, STYLES, 'formats')}")
    return cast(Renderer, import_module(f"goodfit.render.formats.{style}"))
