"""R's four diagnostic panels, each saying what a good one looks like."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from goodfit.diagnostics.plot_data.panels import Diagnostics, Panel
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.reducers.scatter import Cloud
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.lettering import (
    MUTED,
    SMALL,
    TITLE,
    heading,
    headline,
    points_across,
    set_text,
    shorten,
)
from goodfit.render.typesetting import terms_of
from goodfit.results.summary import Estimates

SIZE = (10.0, 8.0)
_COOKS_DISTANCES = (0.5, 1.0)
_GUIDE: dict[str, Any] = {"color": marks.GREY, "linewidth": 1, "linestyle": (0, (4, 3))}
_LABEL_ROOM = np.array([0.09, 0.06])  # as shares of the axes
_LONGEST_ID = 20


def draw_diagnostics(
    shown: Diagnostics, fit: Estimates, response: PlotAxis, ax: TargetAxes = None
) -> Figure:
    canvas = canvas_for(ax, SIZE, 4, 2)
    first, second, third, fourth = canvas.axes
    fitted, standardised = f"fitted {response.name}", "standardised residual"
    residual, against_leverage = residual_name(fit, response), standardised
    if not math.isnan(fit.deviance):
        standardised, against_leverage = residual, "standardised Pearson residual"

    draw_panel(first, shown.residuals, fitted, residual, y_also=[0])
    _title(first, "Residuals against fitted", "a level band about zero, with no curve")
    first.axhline(0, **_GUIDE)

    draw_panel(second, shown.normal._replace(line=None), "normal quantile", standardised)
    _title(second, "Normal Q–Q", "points close to the dashed line")
    if shown.normal.line is not None:
        second.axline(*zip(*shown.normal.line, strict=True), **_GUIDE, gid="normal")

    draw_panel(third, shown.spread, fitted, f"√|{standardised}|", y_also=[0])
    _title(third, "Scale–location", "a level trend: an even spread")

    draw_panel(fourth, shown.influence, "leverage", against_leverage, x_also=[0], y_also=[0])
    _title(fourth, "Residuals against leverage", "Cook’s distances below 0.5")
    if len(shown.influence.cloud.x) or shown.influence.cloud.density:
        fourth.axhline(0, **_GUIDE)
        _cooks_contours(fourth, shown.rank)

    if not fit.ss_res:
        for panel in (second, third, fourth):
            show_message(panel, "The fit is exact, so there are\nno residuals to judge.")
    caption = "Labels name the most notable rows."
    if shown.residuals.cloud.density is not None:
        caption += f" Shading counts all {fit.n:,} rows, darker for more; the trends use a sample."
    model = fit.equation if fit.kind == "curve" else fit.model
    headline(canvas, f"Diagnostics of {' '.join(terms_of(model))}", caption if fit.ss_res else "")
    return canvas.figure


def residual_name(fit: Estimates, response: PlotAxis) -> str:
    """What the first panel plots."""
    if not math.isnan(fit.deviance):
        return "quantile residual" if "mcfadden" in fit.pseudo_r2 else "deviance residual"
    name = "weighted residual" if fit.weighted else "residual"
    return name if math.isnan(fit.r2_log) else f"{name} of ln {response.name}"


def _title(ax: Axes, title: str, good: str) -> None:
    heading(ax, title, f"Look for {good}.", TITLE - 1)


def draw_panel(
    ax: Axes, panel: Panel, x: str, y: str, x_also: ArrayLike = (), y_also: ArrayLike = ()
) -> None:
    marks.frame(ax, PlotAxis(x), PlotAxis(y))
    marks.points(ax, panel.cloud)
    across, up = marks.extent(panel.cloud)
    if panel.line is not None:
        ax.plot(*panel.line, color=marks.BLUE, linewidth=1.8, zorder=3, gid="trend")
    ax.set_xlim(marks.padded(across, x_also))
    ax.set_ylim(marks.padded(up, y_also, margin=0.09))
    _label_rows(ax, panel.notable, panel.ids)


def _label_rows(ax: Axes, notable: Cloud, ids: Mapping[int, str]) -> None:
    """Places each row's name towards the centre of the axes, avoiding earlier labels."""
    if not len(notable.x):
        return
    ax.scatter(notable.x, notable.y, 40, color=marks.VERMILION, linewidths=0, zorder=5)
    spots = ax.transLimits.transform(np.column_stack([notable.x, notable.y]))
    taken = list(spots)
    backing = {"facecolor": ax.get_facecolor(), "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    for row, x, y, spot in zip(notable.rows["row"], notable.x, notable.y, spots, strict=True):
        name = shorten(ids.get(row, str(row)), _LONGEST_ID)
        room = _LABEL_ROOM * [(len(name) + 1) * 70 / points_across(ax), 1]
        inwards, middle = np.where(spot < 0.5, 1, -1)
        places = [(inwards, 0), (-inwards, 0), (inwards, middle), (inwards, 2 * middle)]
        if not room[0] < spot[0] < 1 - room[0]:
            del places[1]
        centres = [spot + room * place * [0.7, 1] for place in places]
        free = [not any((abs(c - other) < 0.69 * room).all() for other in taken) for c in centres]
        choice = int(np.argmax(free))
        taken.append(centres[choice])
        side, step = places[choice]
        label = ax.annotate("", (x, y), (6 * side, 11 * step), textcoords="offset points")
        label.set(ha="left" if side > 0 else "right", va="center", size=SMALL, zorder=6, gid="row")
        set_text(label, name).set(color=marks.VERMILION, in_layout=False, bbox=backing)


def _cooks_contours(ax: Axes, rank: int) -> None:
    right, (low, high) = min(ax.get_xlim()[1], 0.999), ax.get_ylim()
    margin = (high - low) / 40
    leverage = np.linspace(right / 500, right, 300)
    for distance in _COOKS_DISTANCES:
        reach = np.sqrt(distance * rank * (1 - leverage) / leverage)
        for contour in (reach, -reach):
            inside = np.flatnonzero((low + margin < contour) & (contour < high - margin))
            if rank and len(inside):
                ax.plot(leverage, contour, **_GUIDE, gid="cook")[0].set_color(marks.ORANGE)
                at = inside[len(inside) // 3]
                label = ax.text(leverage[at], contour[at], "", size=SMALL - 1, clip_on=True)
                label.set(ha="center", va="center", backgroundcolor=ax.get_facecolor(), zorder=2.2)
                set_text(label, f"{distance:g}").set_alpha(MUTED)


def show_message(ax: Axes, why: str) -> None:
    ax.set(xticks=[], yticks=[])
    ax.text(0.5, 0.5, why, transform=ax.transAxes, ha="center", va="center", alpha=MUTED)
