"""Gathers a fit's results and figures for its report."""

from __future__ import annotations

from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING

from goodfit.api.plotting import Plotter
from goodfit.api.tables import Path
from goodfit.data.writing import atomic_write
from goodfit.errors import GoodfitError
from goodfit.render.dispatch import document_of
from goodfit.render.document import Document, Paragraph
from goodfit.render.report import Section, report_of

if TYPE_CHECKING:
    from goodfit.api.fit_result import Fit

_DPI = 150  # of the dense parts of a figure, which are not drawn as vectors


def report(
    fit: Fit, path: Path | None, title: str | None, field: str, order: str | None
) -> str | None:
    if path is None:
        return _page(fit, title, field, order)
    if (ending := PurePath(path).suffix).lower() not in ("", ".html", ".htm"):
        raise GoodfitError(
            f"A report is HTML, so it cannot be a '{ending}' file. Give a name that ends in .html; "
            "for a PDF, print it from a browser."
        )
    with atomic_write(path, fit._inputs) as file:
        file.write(_page(fit, title, field, order).encode())
    return None


def _page(fit: Fit, title: str | None, field: str, order: str | None) -> str:
    adequacy = fit.check(field=field, order=order)
    plotter = Plotter(fit)
    figures = {kind: plotter.image(kind, "svg", _DPI) for kind in ("fit", "squares", "diagnostics")}
    if len(fit._solution.predictors) > 1:
        with suppress(GoodfitError):  # Not every model's R² can be shared out.
            figures["shares"] = plotter.image("shares", "svg", _DPI)
    sections = [
        Section("Summary", document_of(fit.summary())),
        Section("ANOVA", _anova(fit)),
        Section("Checks", document_of(adequacy)),
        Section("The working", document_of(fit.explain())),
    ]
    return report_of(fit.estimates, adequacy, figures, sections, title)


def _anova(fit: Fit) -> Document:
    try:
        return document_of(fit.anova())
    except GoodfitError as error:
        return [Paragraph(str(error))]
