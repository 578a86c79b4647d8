"""The coefficients as points with their limits, beside the same as numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.coefficients import CoefficientPlot
from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import to_one_place
from goodfit.render.figures.lettering import MUTED, SMALL, headline, named_ticks, set_text
from goodfit.render.figures.several import on_link, selection
from goodfit.render.typesetting import number
from goodfit.results.summary import Coefficient, Estimates

_WIDTH, _ROW, _AXIS, _MARGINS = 7.6, 0.29, 0.5, 1.2  # inches


def draw_coefficients(
    shown: CoefficientPlot,
    fit: Estimates,
    response: PlotAxis,
    ax: TargetAxes = None,
    xlabel: str | None = None,
    title: str | None = None,
) -> Figure:
    counts = [len(scale) for scale in shown.scales]
    height = _MARGINS + _ROW * sum(counts) + _AXIS * len(counts)
    canvas = canvas_for(ax, (_WIDTH, height), len(counts), heights=[n + 0.2 for n in counts])
    words = (
        "estimate"
        if shown.link == "identity"
        else f"change in {on_link(response.name, shown.link)}"
    )
    rows = [c for scale in shown.scales for c in scale]
    # Zero is at the same place in every panel.
    ends = [_reach(scale) for scale in shown.scales]
    left, right = marks.padded(*(np.divide(pair, max(map(abs, pair)) or 1) for pair in ends))
    for panel, scale, pair in zip(canvas.axes, shown.scales, ends, strict=True):
        is_last = panel is canvas.axes[-1]
        marks.frame(panel, PlotAxis(words, label=xlabel) if is_last else PlotAxis(""), PlotAxis(""))
        unit = max(map(abs, pair)) or 1
        panel.set_xlim(left * unit, right * unit)
        _draw(panel, scale)
    errors = "" if fit.errors == "classical" else f" from {fit.errors} standard errors"
    caption = f"Bars are 95% confidence limits{errors}."
    caption += " Separation leaves some with no finite estimate." * shown.is_separated
    caption += " Each panel has its own scale." if len(counts) > 1 else ""
    caption += selection(len(rows), shown.out_of, "coefficient")
    if title != "":
        headline(canvas, title or f"Coefficients for {response.name}", "" if title else caption)
    return canvas.figure


def _reach(rows: Sequence[Coefficient]) -> tuple[float, float]:
    values = [v for c in rows for v in (c.estimate, c.ci_low, c.ci_high) if math.isfinite(v)]
    return min([0.0, *values]), max([0.0, *values])


def _draw(ax: Axes, rows: Sequence[Coefficient]) -> None:
    places = range(len(rows))
    estimates, low, high = np.array([(c.estimate, c.ci_low, c.ci_high) for c in rows]).T
    ax.axvline(0, color=marks.GREY, linewidth=1, linestyle=(0, (4, 3)))
    ax.hlines(places, low, high, color=marks.BLUE, linewidth=2, gid="limits")
    ax.scatter(estimates, places, 38, marks.BLUE, zorder=3, gid="points")
    named_ticks(ax.yaxis, places, [c.term.replace("`", "") for c in rows], 34)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    for place, row in zip(places, rows, strict=True):
        label = ax.annotate("", (1, place), (8, 0), ("axes fraction", "data"), "offset points")
        set_text(label, _numbers(row)).set(va="center", size=SMALL, alpha=MUTED, gid="numbers")


def _numbers(row: Coefficient) -> str:
    if math.isnan(row.estimate):
        return "no estimate"
    if not 0 < (reach := (row.ci_high - row.ci_low) / 2) < math.inf:
        return number(row.estimate, 4)
    (estimate, low, high), power = to_one_place((row.estimate, row.ci_low, row.ci_high), reach)
    return f"{estimate}  [{low}, {high}] {power}".strip()
