"""Distances to the curve beside distances to the mean, as lines or as squares."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.scene import Scene
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import percent
from goodfit.reducers.scatter import Cloud
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import curves, r2_statement, set_scene
from goodfit.render.figures.lettering import TITLE, heading, headline, legend_below
from goodfit.render.figures.true_squares import TrueSquares
from goodfit.render.typesetting import number, r2_text
from goodfit.results.summary import Estimates

SIZE = (10.0, 5.0)


def draw_distances(scene: Scene, fit: Estimates, ax: TargetAxes, squares: bool) -> Figure:
    canvas = canvas_for(ax, SIZE, 2, 2)
    left, right = canvas.axes
    rows, mean = scene.measured, fit.mean_response
    if squares and left.bbox.height > 1.15 * left.bbox.width:
        for panel in (left, right):
            panel.set_box_aspect(1.15)  # In a taller panel, a square could be wider than it.
    sampled = len(rows["y"]) < fit.n
    for panel in (left, right):
        set_scene(panel, scene, mean, rows["fitted"], strength=0.3 if sampled else 1)
        if sampled:
            marks.points(panel, Cloud(rows["x"], rows["y"], rows), scene.x, bool(scene.groups))
            # Zoom to the sample: at the scale of all the rows its distances are too small.
            if not scene.x.levels:
                panel.set_xlim(*marks.along(scene.x, marks.padded(rows["x"], margin=0.15)))
            panel.set_ylim(marks.padded(rows["y"], rows["fitted"], mean, margin=0.15))
    _link_axes(left, right)
    keys = curves(left, scene)
    to_fit, to_mean = [marks.BLUE] * len(rows["y"]), marks.VERMILION
    if scene.groups is not None:
        to_fit, to_mean = [marks.PALETTE[group] for group in rows["group"]], "#6B737B"
        legend_below(left, keys)
    right.axhline(mean, color=to_mean, linewidth=2, zorder=3, gid="mean")

    for panel, ends, colours in (
        (left, rows["fitted"], to_fit),
        (right, np.full(len(to_fit), mean), [to_mean] * len(to_fit)),
    ):
        _distances(panel, scene, ends, colours, faint=squares)
        if squares:
            _squares(panel, scene, ends, colours)

    what = ("Squared distances" if squares else "Distances") + " to the"
    subtitles = f"{what} fit", f"{what} mean, {number(mean)}"
    if not canvas.own:
        subtitles = f"to the fit: {r2_statement(fit.r2)}", "to the mean"
    heading(left, f"SSres = {number(fit.ss_res)}", subtitles[0], TITLE - 1)
    heading(right, f"SStot = {number(fit.ss_tot)}", subtitles[1], TITLE - 1)
    headline(canvas, _ratio(fit), " ".join(_caption(scene, fit, squares)))
    return canvas.figure


def _link_axes(left: Axes, right: Axes) -> None:
    """Zooming one panel then zooms both, unless the caller's axes are already tied to others."""
    if len(right.get_shared_x_axes().get_siblings(right)) == 1:
        right.sharex(left)
    if len(right.get_shared_y_axes().get_siblings(right)) == 1:
        right.sharey(left)
    right.set_ylabel("")


def _distances(ax: Axes, scene: Scene, ends: Floats, colours: list[str], faint: bool) -> None:
    rows = scene.measured
    lines = ax.vlines(marks.along(scene.x, rows["x"]), ends, rows["y"], colours, gid="distances")
    lines.set(
        linewidth=np.interp(len(ends), [10, 100, 600], [1.8, 1.0, 0.5]),
        alpha=np.interp(len(ends), [10, 100], [1, 0.1 if faint else 0.8]),
        zorder=2.2,
    )


def _squares(ax: Axes, scene: Scene, ends: Floats, colours: list[str]) -> None:
    rows, count = scene.measured, len(ends)
    # Away from a rising curve is to the left above it, and to the right below it.
    rightwards = (rows["y"] < ends) == (_slopes(scene) >= 0)
    squares = TrueSquares(marks.along(scene.x, rows["x"]), (ends, rows["y"]), rightwards)
    opacity = np.full(count, min(0.24, 1.1 / count**0.62))
    if "weight" in rows:
        opacity = np.minimum(opacity * rows["weight"] / rows["weight"].mean(), 0.7)
    outline = float(np.interp(count, [10, 100, 600], [0.9, 0.4, 0.2]))
    squares.set(
        facecolor=to_rgba_array(colours, opacity),
        edgecolor=to_rgba_array(colours, outline),
        linewidth=0.8 if count <= 30 else 0.5,
        zorder=2,
        gid="squares",
    )
    ax.add_collection(squares, autolim=False)
    squares.square_up()


def _slopes(scene: Scene) -> Floats:
    """Numbers with the sign of the first trace's slope at each row."""
    x, y, *_ = scene.traces[0]
    return np.interp(scene.measured["x"], x, np.nan_to_num(np.diff(y, prepend=y[0])))


def _ratio(fit: Estimates) -> str:
    if math.isnan(fit.r2):
        return "R² is undefined, because SStot is 0"
    sums = f"{number(fit.ss_res)} / {number(fit.ss_tot)}"
    return f"R² = 1 − SSres / SStot = 1 − {sums} = {r2_text(fit.r2)}"


def _caption(scene: Scene, fit: Estimates, squares: bool) -> list[str]:
    sentences = []
    if not math.isnan(fit.r2):
        ratio = fit.ss_res / fit.ss_tot
        size = f"{percent(ratio)} of" if ratio <= 1 else f"{number(ratio, 3)} times"
        sentences.append(
            f"The squares on the left have {size} the area of those on the right."
            if squares
            else f"Squared and summed, the distances on the left come to {size} those on the right."
        )
    if fit.r2 < -1e-12:
        sentences.append("The fit is worse than the mean, so R² is negative.")
    if fit.weighted:
        sentences.append(f"Each counts by its weight{', shown by its shade' if squares else ''}.")
    if (shown := len(scene.measured["y"])) < fit.n:
        sentences.append(f"{shown} rows are picked out; the sums are over all {fit.n:,}.")
    return sentences
