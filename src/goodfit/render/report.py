"""One HTML file that needs nothing else: no script, no link and no font."""

from __future__ import annotations

import base64
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from goodfit.render.dispatch import document_of, html_fragment
from goodfit.render.document import Document, Heading, Maths, Notes, Paragraph
from goodfit.render.formats import html
from goodfit.render.formats.characters import visible
from goodfit.render.meaning import meaning
from goodfit.render.typesetting import number, r2_text, terms_of
from goodfit.results.adequacy import Adequacy
from goodfit.results.summary import Estimates

_LONGEST_TITLE = 45
_VERDICTS = {
    "adequate": "The model is adequate",
    "doubtful": "The model is doubtful",
    "inadequate": "The model is inadequate",
    "too_few_points": "Too few points to judge",
}
_CAPTIONS = {
    "fit": "The data and the fit.",
    "effects": "The effect of each predictor.",
    "calibration": "How often the outcome was yes, against how often the model expected it.",
    "squares": "R² as a ratio of areas.",
    "diagnostics": "The residuals, seen four ways.",
    "shares": "How R² divides among the terms.",
}


class Section(NamedTuple):
    title: str
    document: Document


def report_of(
    fit: Estimates,
    adequacy: Adequacy | None,
    figures: dict[str, bytes],
    sections: Sequence[Section],
    title: str | None,
    remedy_figure: tuple[bytes, str] | None,
) -> str:
    """`figures` has the SVG of each kind, and `remedy_figure` an SVG with its caption."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["visible"] = visible
    terms = terms_of(fit.equation, lambda exponent: f"<sup>{exponent}</sup>", html.escape)
    # The cause and the remedy lie between the verdict's heading and that of the checks.
    blocks = document_of(replace(adequacy, remedies=adequacy.remedies[:1]))[1:] if adequacy else []
    opening = list(takewhile(lambda block: not isinstance(block, Heading), blocks))
    header: Document = [Maths(fit.equation), Paragraph(meaning(fit)), *opening]
    if not title:
        title = fit.model if len(fit.model) <= _LONGEST_TITLE else f"A model of {fit.response}"
    return environment.get_template("report.html").render(
        title=title,
        model="" if title == fit.model else fit.model,
        stylesheet=Markup(html.STYLESHEET),
        verdict=adequacy and adequacy.verdict,
        verdict_words=adequacy and _VERDICTS[adequacy.verdict],
        opening=Markup(html_fragment(opening)),
        remedy_figure=remedy_figure and (_encode(remedy_figure[0]), remedy_figure[1]),
        meaning=meaning(fit),
        measures=_measures(fit),
        terms=list(map(Markup, terms)),
        notes=Markup(html_fragment([Notes(fit.notes)])) if fit.notes else "",
        # As images, so that their names cannot clash and nothing in them can run.
        figures=[(_CAPTIONS[kind], _encode(svg), kind) for kind, svg in figures.items()],
        sections=[(each.title, _body(each.document, header, fit.notes)) for each in sections],
    )


def _encode(svg: bytes) -> str:
    return base64.b64encode(svg).decode()


def _measures(fit: Estimates) -> list[tuple[str, str]]:
    optional = {"uncentred R²": fit.r2_uncentered, "R² of the log fit": fit.r2_log}
    return [
        ("R²", r2_text(fit.r2)),
        ("adjusted R²", r2_text(fit.adj_r2)),
        *((name, r2_text(value)) for name, value in optional.items() if not math.isnan(value)),
        ("residual standard error", number(fit.rse, 4)),
        (f"rows, {fit.n_dropped:,} more dropped" if fit.n_dropped else "rows", f"{fit.n:,}"),
    ]


def _body(document: Document, header: Document, notes: Sequence[str]) -> Markup:
    """Without its own title, or what the top of the report has said."""
    blocks = list(document[1:] if document and isinstance(document[0], Heading) else document)
    for index, block in enumerate(blocks):
        if isinstance(block, Notes):
            blocks[index] = block._replace(items=[n for n in block.items if n not in notes])
    return Markup(html_fragment([block for block in blocks if block not in header]))
