"""A panel for each coefficient, in which it is the slope."""

from __future__ import annotations

from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.added_variable import AddedVariables
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.render.figures.canvas import TargetAxes
from goodfit.render.figures.diagnostics import draw_panel
from goodfit.render.figures.fit import plus_minus
from goodfit.render.figures.lettering import heading, headline, shorten
from goodfit.render.figures.several import panels_for, selection
from goodfit.results.summary import Estimates


def draw_added_variables(
    shown: AddedVariables,
    fit: Estimates,
    response: PlotAxis,
    ax: TargetAxes = None,
    title: str | None = None,
) -> Figure:
    count = len(shown.panels)
    canvas = panels_for(ax, count, 0.2)
    y = f"{shorten(response.name, 22)} | others"
    for axes, index, panel in zip(canvas.axes, shown.coefficients, shown.panels, strict=True):
        coefficient = fit.coefficients[index]
        draw_panel(axes, panel, f"{shorten(coefficient.term.replace('`', ''), 28)} | others", y)
        heading(axes, "", f"slope = {plus_minus(coefficient.estimate, coefficient.std_error)}")
    caption = "Each axis is what the other terms leave unexplained"
    caption += ", in weighted working residuals." if shown.standardised else "."
    caption += " Labels name the rows that move each slope most."
    caption += selection(count, shown.out_of, "coefficient")
    if title != "":
        words = title or f"Added-variable plots for {response.name}"
        headline(canvas, words, "" if title else caption)
    return canvas.figure
