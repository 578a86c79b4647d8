"""Observed against predicted, about the line on which they would be equal."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from goodfit.diagnostics.plot_data.pairs import cloud_of
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.errors import GoodfitError
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import canvas_for, grid_for
from goodfit.render.figures.fit import r2_statement
from goodfit.render.figures.lettering import TITLE, heading, legend_below
from goodfit.render.typesetting import number
from goodfit.results.scores import Score, Scores

MOST_PANELS = 12


def draw_score(score: Score, ax: Any = None) -> Figure:
    figure, (ax,), _ = canvas_for(ax, (5.8, 6.0))
    key = _panel(ax, score)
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


def draw_scores(scores: Scores, ax: Any = None) -> Figure:
    rows = [score for score in scores.rows if score.n] or list(scores.rows[:1])
    if len(rows) > MOST_PANELS:
        raise GoodfitError(
            f"There are {len(rows):,} scores, and a figure holds {MOST_PANELS}. "
            "Pick one to draw, as in scores[0].plot()."
        )
    canvas = grid_for(ax, (3.6, 3.7), len(rows))
    for panel, score in zip(canvas.axes, rows, strict=True):
        _panel(panel, score)
        group = ", ".join(f"{key} = {value}" for key, value in score.group.items())
        figures = f"{r2_statement(score.r2)}  ·  RMSE = {number(score.rmse, 4)}"
        heading(panel, group or score.predicted, figures, TITLE - 1)
    return canvas.figure


def _panel(ax: Axes, score: Score) -> Any:
    """Both axes have the same limits, so that the line is the diagonal. Gives the points' key."""
    cloud = cloud_of(score)
    predicted = score.predicted if score.folds is None else f"predicted {score.observed}, held out"
    marks.frame(
        ax, PlotAxis(_named(predicted, "predicted")), PlotAxis(_named(score.observed, "observed"))
    )
    marks.points(ax, cloud)
    limits = marks.padded(*marks.extent(cloud))
    ax.plot(limits, limits, color=marks.BLUE, linewidth=2, zorder=3, gid="curve")
    ax.set(xlim=limits, ylim=limits)
    return marks.points_key(ax, cloud)


def _named(column: str, role: str) -> str:
    return column if role in column.casefold() else f"{column} ({role})"
