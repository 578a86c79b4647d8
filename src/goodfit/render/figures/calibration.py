"""Observed shares against predicted probabilities."""

from __future__ import annotations

from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.calibration import Calibration
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.lettering import heading, legend_below
from goodfit.results.summary import Estimates

SIZE = (6.0, 6.0)


def draw_calibration(
    shown: Calibration, fit: Estimates, response: PlotAxis, ax: TargetAxes = None
) -> Figure:
    figure, (ax,), _ = canvas_for(ax, SIZE)
    marks.frame(ax, PlotAxis("predicted probability"), PlotAxis("observed share"))
    ends = marks.padded(shown.predicted, shown.low, shown.high)
    (diagonal,) = ax.plot(ends, ends, color=marks.GREY, linewidth=1, linestyle=(0, (4, 3)))
    ax.vlines(shown.predicted, shown.low, shown.high, marks.BLUE, linewidth=1.2, gid="limits")
    points = ax.scatter(shown.predicted, shown.observed, 40, marks.BLUE, zorder=3, gid="points")
    ax.set(xlim=ends, ylim=ends)
    subtitle = f"Look for bars that cross the dashed line.  AUC = {fit.auc:.3f}  ·  n = {fit.n:,}"
    heading(ax, f"Calibration of {response.name}", subtitle)
    legend_below(ax, [(points, "groups of rows, with 95% limits"), (diagonal, "perfect")])
    return figure
