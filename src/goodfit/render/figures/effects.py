"""A panel for each predictor: its effect, the band about it, and the partial residuals."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.effects import Effect, Effects
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.diagnostics.plot_data.terms import MOST_PANELS
from goodfit.errors import joined
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes
from goodfit.render.figures.diagnostics import show_message
from goodfit.render.figures.fit import broken
from goodfit.render.figures.lettering import (
    SMALL,
    heading,
    headline,
    legend_below,
    set_text,
    shorten,
)
from goodfit.render.figures.several import on_link, panels_for, selection
from goodfit.results.summary import Estimates

_TAIL = 0.025  # the most of a GLM's partial residuals to lie beyond either end of the axis


def draw_effects(
    shown: Effects,
    fit: Estimates,
    ax: TargetAxes = None,
    ylabel: str | None = None,
    title: str | None = None,
) -> Figure:
    count = len(shown.panels)
    canvas = panels_for(ax, count, 0.4 if any(panel.groups for panel in shown.panels) else 0)
    y = PlotAxis(_y_label(shown, fit), label=ylabel)
    low, high = _limits(shown)
    for panel, effect in zip(canvas.axes, shown.panels, strict=True):
        marks.frame(panel, effect.x, y)
        panel.set_ylim(low, high)
        _draw(panel, effect)
        place = panel.get_subplotspec()
        if canvas.own and place and not place.is_first_col():
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
    if title != "":
        caption = _caption(shown, fit, low, high)
        headline(canvas, title or f"Effects on {shown.response}", "" if title else caption)
    return canvas.figure


def _y_label(shown: Effects, fit: Estimates) -> str:
    if shown.panels[0].cloud is not None:
        return on_link(shown.response, shown.link)
    return f"{'mean' if math.isnan(fit.auc) else 'probability of'} {shown.response}"


def _limits(shown: Effects) -> tuple[float, float]:
    """The same in every panel, so that the effects can be compared."""
    traces = [trace for panel in shown.panels for trace in panel.traces]
    parts = [trace.y for trace in traces]
    for cloud in (panel.cloud for panel in shown.panels if panel.cloud is not None):
        ends = marks.middle(cloud, 0)
        if shown.link != "identity":  # a working residual is huge where the fit was sure, and wrong
            ends = ends.clip(*marks.padded(marks.middle(cloud, _TAIL), margin=0.3))
        parts.append(ends)
    low, high = marks.padded(*parts, margin=0)
    reach = (high - low) / (3 if shown.panels[0].cloud else 1)
    edges = (edge.clip(low - reach, high + reach) for t in traces for edge in t.confidence or ())
    return marks.padded(low, high, *edges, margin=0.05)


def _draw(ax: Axes, effect: Effect) -> None:
    is_grouped, is_factor = effect.groups is not None, bool(effect.x.levels)
    if effect.cloud is not None:
        marks.points(ax, effect.cloud, effect.x, is_grouped, strength=0.55, size=0.6, top=False)
    for trace in effect.traces:
        assert trace.confidence is not None
        x, (low, high) = marks.along(effect.x, trace.x), trace.confidence
        colour = marks.PALETTE[trace.group]
        if is_factor:
            ax.vlines(x, low, high, colour, linewidth=1.6, zorder=4, gid="confidence")
            (means,) = ax.plot(x, trace.y, color=colour, marker=marks.MARKERS[trace.group])
            means.set(linewidth=1 if is_grouped else 0, zorder=5, gid="curve", markersize=5.5)
        else:
            band = ax.fill_between(x, low, high, color=colour, linewidth=0, zorder=2.6)
            band.set(alpha=0.15 if is_grouped else 0.24, gid="confidence")
            ax.plot(*broken(ax, x, trace.y), color=colour, linewidth=2, zorder=4, gid="curve")
    if effect.trend is not None:
        (trend,) = ax.plot(marks.along(effect.x, effect.trend[0]), effect.trend[1], gid="trend")
        trend.set(color=marks.VERMILION, linewidth=1.3, linestyle=(0, (4, 2)), zorder=3)
    across = marks.padded(*(trace.x for trace in effect.traces))
    ax.set_xlim(
        *marks.along(effect.x, (-0.55, len(effect.x.levels) - 0.45) if is_factor else across)
    )
    if all(np.isnan(trace.y).all() for trace in effect.traces):
        show_message(ax, "The data cannot tell its effect\nfrom those of the other terms.")
    elif effect.groups is not None:
        keys = zip(marks.group_keys(effect.groups), effect.groups.levels, strict=True)
        legend_below(ax, [(key, level) for (key, _), level in keys], 22, handle=0.7)
        if legend := ax.get_legend():
            legend.set_title("-")
            set_text(legend.get_title(), f"{shorten(effect.groups.name, 30)}:").set(size=SMALL)
    if effect.held:
        heading(ax, "", f"at {joined(effect.held, 4)}")


def _caption(shown: Effects, fit: Estimates, low: float, high: float) -> str:
    errors = "" if fit.errors == "classical" else f" from {fit.errors} standard errors"
    words = f"With 95% confidence limits{errors}, and the other terms averaged."
    if shown.is_separated:
        words += " Separation: what has no limits has no finite estimate."
    clouds = [panel.cloud for panel in shown.panels if panel.cloud is not None]
    if clouds:
        words += f" {'Shading counts' if clouds[0].density else 'Points are'} partial residuals"
        if any(((cloud.y < low) | (cloud.y > high)).any() for cloud in clouds):
            words += ", but for a few beyond the axes"
        words += "; dashes smooth them." if any(panel.trend for panel in shown.panels) else "."
    if len(shown.panels) < min(MOST_PANELS, shown.out_of):
        return f"{words} Factors with many levels are left out."
    return words + selection(len(shown.panels), shown.out_of, "predictor")
