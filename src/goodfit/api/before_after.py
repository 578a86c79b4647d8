"""The figure of a fit before and after a remedy, in the view that shows what the remedy changes."""

from __future__ import annotations

from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.axes import abscissa_of
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.diagnostics.plot_data.scene import response_axis, scene_of
from goodfit.model.measures import estimates_of
from goodfit.model.residuals import FittedModel
from goodfit.render.figures.before_after import draw_curves, draw_limits, draw_residuals
from goodfit.results.adequacy import Remedy


def plot_remedy(fitted: FittedModel, remedy: Remedy) -> tuple[Figure, str]:
    """The figure, and its caption."""
    pair = fitted, remedy.fit._fitted
    solutions = [each.solution for each in pair]
    fits = list(map(estimates_of, solutions))
    if remedy.kind == "errors":  # neither the curve nor the residuals move
        return draw_limits(fits), "The coefficients’ limits, before and after the first remedy."
    responses = list(map(response_axis, solutions))
    before, after = map(abscissa_of, solutions)
    same_axes = before.along == after.along == "column" and before.column == after.column
    if same_axes and responses[0] == responses[1] and remedy.kind != "weights":
        view, figure = "fit", draw_curves(list(map(scene_of, pair)), fits, remedy.rows)
    else:
        panels = [diagnostics_of(each).residuals for each in pair]
        view, figure = "residuals", draw_residuals(panels, responses, fits, remedy.rows)
    ringed = " The rows that it names are ringed." if remedy.rows else ""
    return figure, f"The {view}, before and after the first remedy.{ringed}"
