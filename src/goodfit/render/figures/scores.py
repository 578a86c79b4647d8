"""Observed against predicted, about the line on which they would be equal."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.reducers.scatter import Cloud
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for, grid_for
from goodfit.render.figures.fit import r2_statement
from goodfit.render.figures.lettering import TITLE, heading, legend_below
from goodfit.render.typesetting import number
from goodfit.results.scores import Score

MOST_PANELS = 12


def draw_score(cloud: Cloud, score: Score, ax: TargetAxes = None) -> Figure:
    figure, (ax,), _ = canvas_for(ax, (5.8, 6.0))
    key = _panel(ax, cloud, score)
    title = r2_statement(score.r2)
    if score.baseline is not None:
        title += f" against {score.baseline}"
    if score.folds is not None:
        title += f" in {score.folds}-fold cross-validation"
    errors = {"RMSE": score.rmse, "MAE": score.mae, "bias": score.bias}
    figures = [f"{name} = {number(value, 4)}" for name, value in errors.items()]
    heading(ax, title, "  ·  ".join([*figures, f"n = {score.n:,}"]))
    legend_below(ax, [key, (Line2D([], [], color=marks.BLUE, lw=2), "observed = predicted")])
    return figure


def draw_scores(panels: Sequence[tuple[Cloud, Score]], ax: TargetAxes = None) -> Figure:
    canvas = grid_for(ax, (3.6, 3.7), len(panels))
    for panel, (cloud, score) in zip(canvas.axes, panels, strict=True):
        _panel(panel, cloud, score)
        group = ", ".join(f"{key} = {value}" for key, value in score.group.items())
        figures = f"{r2_statement(score.r2)}  ·  RMSE = {number(score.rmse, 4)}"
        heading(panel, group or score.predicted, figures, TITLE - 1)
    return canvas.figure


def _panel(ax: Axes, cloud: Cloud, score: Score) -> tuple[Artist, str]:
    """Equal limits make the line the diagonal. Returns the points' legend entry."""
    predicted = score.predicted if score.folds is None else f"predicted {score.observed}, held out"
    marks.frame(
        ax,
        PlotAxis(_axis_label(predicted, "predicted")),
        PlotAxis(_axis_label(score.observed, "observed")),
    )
    marks.points(ax, cloud)
    limits = marks.padded(*marks.extent(cloud))
    ax.plot(limits, limits, color=marks.BLUE, linewidth=2, zorder=3, gid="curve")
    ax.set(xlim=limits, ylim=limits)
    return marks.points_key(ax, cloud)


def _axis_label(column: str, role: str) -> str:
    return column if role in column.casefold() else f"{column} ({role})"
