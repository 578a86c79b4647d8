"""Gathers a fit's results and figures for its report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath

from goodfit.api.before_after import plot_remedy
from goodfit.api.plotting import Plotter
from goodfit.api.tables import Path
from goodfit.data.identity import FileIdentity
from goodfit.data.writing import atomic_write
from goodfit.diagnostics.explanation import explanation_of
from goodfit.diagnostics.plot_data.calibration import is_yes_no
from goodfit.diagnostics.residual_summary import summary_of
from goodfit.errors import GoodfitError
from goodfit.inference.anova import anova_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.render.dispatch import document_of
from goodfit.render.document import Document, Paragraph
from goodfit.render.figures.canvas import svg_of
from goodfit.render.report import Section, report_of
from goodfit.results.adequacy import Adequacy
from goodfit.results.record import Record
from goodfit.results.summary import Estimates

_EXPLAINED_ROWS = 30
_DPI = 150  # of the dense parts of a figure, which are not drawn as vectors


def report(
    fitted: FittedModel,
    estimates: Estimates,
    path: Path | None,
    inputs: Iterable[FileIdentity],
    title: str | None,
    check: Callable[[], Adequacy],
    axes: Mapping[str, bool | None],
) -> str | None:
    if path is None:
        return _page(fitted, estimates, title, check, axes)
    if (ending := PurePath(path).suffix).lower() not in ("", ".html", ".htm"):
        raise GoodfitError(
            f"A report is HTML, so it cannot be a '{ending}' file. Give a name that ends in .html; "
            "for a PDF, print it from a browser."
        )
    with atomic_write(path, inputs) as file:
        file.write(_page(fitted, estimates, title, check, axes).encode())
    return None


def _page(
    fitted: FittedModel,
    estimates: Estimates,
    title: str | None,
    check: Callable[[], Adequacy],
    axes: Mapping[str, bool | None],
) -> str:
    has_checks = fitted.solution.supports("checks")
    adequacy = check() if has_checks else None
    plotter = Plotter(fitted.solution, estimates, lambda: fitted)
    figures = {"fit": svg_of(plotter.figure("fit", **axes), _DPI)}
    for kind in _other_kinds(fitted.solution):
        with suppress(GoodfitError):  # Not every model has effects to draw, or shares of R².
            figures[kind] = svg_of(plotter.figure(kind), _DPI)
    sections = [
        Section("Summary", document_of(summary_of(fitted, estimates))),
        Section("ANOVA", _or_refusal(lambda: anova_of(fitted.solution, 1, fitted))),
        *([Section("Checks", document_of(adequacy))] if adequacy else []),
        Section(
            "The working", _or_refusal(lambda: explanation_of(fitted, estimates, _EXPLAINED_ROWS))
        ),
    ]
    remedy_figure = None
    if adequacy and adequacy.remedies:
        figure, caption = plot_remedy(fitted, adequacy.remedies[0])
        remedy_figure = svg_of(figure, _DPI), caption
    return report_of(estimates, adequacy, figures, sections, title, remedy_figure)


def _other_kinds(solution: Solution) -> list[str]:
    wanted = {
        "effects": len(solution.predictors) > 1,
        "calibration": is_yes_no(solution),
        "squares": True,
        "diagnostics": solution.supports("checks"),
        "shares": len(solution.predictors) > 1,
    }
    return [kind for kind, is_wanted in wanted.items() if is_wanted]


def _or_refusal(compute: Callable[[], Record]) -> Document:
    try:
        return document_of(compute())
    except GoodfitError as error:
        return [Paragraph(error.note)]
