"""A fit beside the one that a remedy gives: their curves, their residuals or their limits."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.panels import Panel
from goodfit.diagnostics.plot_data.scene import PlotAxis, Scene
from goodfit.reducers.scatter import Cloud
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import canvas_for
from goodfit.render.figures.diagnostics import residual_name
from goodfit.render.figures.fit import curves, r2_statement, set_scene
from goodfit.render.figures.lettering import TITLE, heading, legend_below, named_ticks
from goodfit.results.summary import Estimates

_SIZE = (10.0, 4.3)
_MOST_COEFFICIENTS = 12

# Each sequence of fits, scenes, panels or responses is a pair: before, and then after.


def draw_curves(scenes: Sequence[Scene], fits: Sequence[Estimates], rows: Sequence[int]) -> Figure:
    """On the same axes, with `rows` ringed."""
    figure, axes = _two_panels(fits, map(_r2_and_rows, fits))
    for ax, scene in zip(axes, scenes, strict=True):
        set_scene(ax, scene)
    x, y = np.array([[ax.get_xlim(), ax.get_ylim()] for ax in axes]).swapaxes(0, 1)
    for ax, scene in zip(axes, scenes, strict=True):
        ax.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))
        entries = curves(ax, scene)
        _ring(ax, scene.cloud, rows, scene.x)
        if scene.groups is not None:
            legend_below(ax, entries)
    return figure


def draw_residuals(
    panels: Sequence[Panel],
    responses: Sequence[PlotAxis],
    fits: Sequence[Estimates],
    rows: Sequence[int],
) -> Figure:
    """Against the fitted values, with `rows` ringed."""
    figure, axes = _two_panels(fits, map(_r2_and_rows, fits))
    for ax, panel, response, fit in zip(axes, panels, responses, fits, strict=True):
        fitted = PlotAxis(f"fitted {response.name}")
        marks.frame(ax, fitted, PlotAxis(residual_name(fit, response)))
        marks.points(ax, panel.cloud)
        ax.axhline(0, color=marks.GREY, linewidth=1, linestyle=(0, (4, 3)))
        if panel.line is not None:
            ax.plot(*panel.line, color=marks.BLUE, linewidth=1.8, zorder=3, gid="trend")
        across, up = marks.extent(panel.cloud)
        ax.set(xlim=marks.padded(across), ylim=marks.padded(up, [0], margin=0.09))
        _ring(ax, panel.cloud, rows, fitted)
    return figure


def draw_limits(fits: Sequence[Estimates]) -> Figure:
    """For one model under two kinds of standard error. Each coefficient's unit is its first."""
    figure, axes = _two_panels(fits, (f"{fit.errors} standard errors" for fit in fits))
    first = fits[0].coefficients
    shown = [at for at, each in enumerate(first) if 0 < each.std_error < math.inf]
    shown = shown[:_MOST_COEFFICIENTS]
    units, places = np.array([first[at].std_error for at in shown]), range(len(shown))
    for ax, fit in zip(axes, fits, strict=True):
        chosen = [fit.coefficients[at] for at in shown]
        reach = np.array([each.ci_high - each.estimate for each in chosen]) / units
        marks.frame(ax, PlotAxis("95% limits, in the first fit’s standard errors"), PlotAxis(""))
        ax.hlines(places, -reach, reach, color=marks.BLUE, linewidth=5, gid="limits")
        ax.plot(np.zeros(len(shown)), places, "o", color=marks.ink(ax), markersize=8)
        named_ticks(ax.yaxis, places, [each.term for each in chosen], 18)
        ax.set_ylim(len(shown) - 0.4, -0.6)
    widest = marks.padded(*(ax.get_xlim() for ax in axes), margin=0)
    for ax in axes:
        ax.set_xlim(widest)
    return figure


def _r2_and_rows(fit: Estimates) -> str:
    return f"{r2_statement(fit.r2)}, n = {fit.n:,}"


def _two_panels(fits: Sequence[Estimates], facts: Iterable[str]) -> tuple[Figure, list[Axes]]:
    figure, axes, _ = canvas_for(None, _SIZE, 2, 2)
    for ax, when, fit, fact in zip(axes, ("Before", "After"), fits, facts, strict=True):
        model = fit.equation if fit.kind == "curve" else fit.model
        heading(ax, f"{when}: {fact}", model, TITLE - 1)
    return figure, axes


def _ring(ax: Axes, cloud: Cloud, rows: Sequence[int], axis: PlotAxis) -> None:
    chosen = np.isin(cloud.rows["row"], rows)
    x, y = marks.along(axis, cloud.x[chosen]), cloud.y[chosen]
    ax.scatter(x, y, 130, "none", edgecolors=marks.VERMILION, linewidths=1.5, zorder=5, gid="rows")
