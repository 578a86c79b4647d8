"""The plain residual plot: the residuals about a line at zero."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.residuals import ResidualPlot
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.diagnostics import residual_name
from goodfit.render.figures.lettering import heading, legend_below
from goodfit.render.typesetting import terms_of
from goodfit.results.summary import Estimates

SIZE = (7.2, 4.4)
_LONGEST_EQUATION = 75


def draw_residual_plot(
    shown: ResidualPlot,
    fit: Estimates,
    response: PlotAxis,
    ax: TargetAxes = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str | None = None,
) -> Figure:
    figure, (ax,), _ = canvas_for(ax, SIZE)
    name = "residual (observed − predicted)" if shown.is_raw else residual_name(fit, response)
    marks.frame(ax, shown.x._replace(label=xlabel), PlotAxis(name, label=ylabel))
    marks.points(ax, shown.cloud, shown.x, shown.groups is not None)
    ax.axhline(0, color=marks.BLUE, linewidth=1.5, zorder=3, gid="zero")
    across, up = marks.extent(shown.cloud)
    ax.set_xlim(*marks.along(shown.x, marks.padded(across)))
    ax.set_ylim(marks.padded(up, np.negative(up), margin=0.08))
    if title is None:
        model = " ".join(
            terms_of(fit.equation if len(fit.equation) <= _LONGEST_EQUATION else fit.model)
        )
        heading(
            ax,
            f"Residuals of {model}",
            "If the model suits the data, these scatter evenly about zero.",
        )
    elif title:
        heading(ax, title)
    if shown.groups is not None:
        legend_below(ax, marks.group_keys(shown.groups, linestyle=""))
    elif "weight" in shown.cloud.rows:
        legend_below(ax, [marks.points_key(ax, shown.cloud)])
    return figure
