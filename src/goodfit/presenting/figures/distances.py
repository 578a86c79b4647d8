"""Distances to the curve beside distances to the mean, as lines or as squares."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from goodfit.judging.plot_scene import Scene
from goodfit.numerics.arrays import Floats
from goodfit.presenting.figures import marks
from goodfit.presenting.figures.canvas import canvas_for
from goodfit.presenting.figures.fit import curves, r2_statement, set_scene
from goodfit.presenting.figures.lettering import TITLE, heading, headline
from goodfit.presenting.figures.true_squares import TrueSquares
from goodfit.presenting.numbers import percent
from goodfit.presenting.typesetting import number, r2_text
from goodfit.results.summary import Estimates

SIZE = (10.0, 5.0)


def draw_distances(scene: Scene, fit: Estimates, ax: Any, squares: bool) -> Figure:
    canvas = canvas_for(ax, SIZE, columns=2)
    left, right = canvas.axes
    rows, mean = scene.measured, fit.mean_response
    for panel in (left, right):
        set_scene(panel, scene, mean, rows["fitted"])
    _share(left, right)
    curves(left, scene)
    right.axhline(mean, color=marks.VERMILION, linewidth=2, zorder=3, gid="mean")

    to_fit = marks.BLUE if scene.groups is None else marks.GREY
    for panel, ends, colour, slopes in (
        (left, rows["fitted"], to_fit, _slopes(scene)),
        (right, np.full(len(rows["y"]), mean), marks.VERMILION, _slopes(scene)),
    ):
        _distances(panel, scene, ends, colour)
        if squares:
            # Away from a rising curve is to the left above it, and to the right below it.
            _squares(panel, scene, ends, colour, (rows["y"] < ends) == (slopes >= 0))

    what = ("Squared distances" if squares else "Distances") + " to the"
    said = "" if canvas.own else f", so {r2_statement(fit.r2)}"
    heading(left, f"SSres = {number(fit.ss_res)}", f"{what} fit{said}", TITLE - 1)
    heading(right, f"SStot = {number(fit.ss_tot)}", f"{what} mean, {number(mean)}", TITLE - 1)
    headline(canvas, _ratio(fit), " ".join(_caption(scene, fit, squares)))
    return canvas.figure


def _share(left: Axes, right: Axes) -> None:
    if not left.get_shared_y_axes().get_siblings(right)[1:]:
        right.sharey(left)
    right.set_ylabel("")


def _distances(ax: Axes, scene: Scene, ends: Floats, colour: str) -> None:
    rows = scene.measured
    width = float(np.interp(len(ends), [10, 100, 600], [1.8, 1.0, 0.5]))
    x = marks.along(scene.x, rows["x"])
    ax.vlines(x, ends, rows["y"], color=colour, linewidth=width, zorder=2.8, gid="distances")


def _squares(ax: Axes, scene: Scene, ends: Floats, colour: str, rightwards: Any) -> None:
    rows = scene.measured
    squares = TrueSquares(marks.along(scene.x, rows["x"]), (ends, rows["y"]), rightwards)
    # With each square equally faint in both panels, the amounts of ink are as the sums.
    opacity = np.full(len(ends), min(0.24, 1.1 / len(ends) ** 0.62))
    if "weight" in rows:
        opacity = np.minimum(opacity * rows["weight"] / rows["weight"].mean(), 0.7)
    squares.set(
        facecolor=to_rgba_array(colour, opacity)
        if len(ends) == 1
        else to_rgba_array([colour] * len(ends), opacity),
        edgecolor=to_rgba_array(
            colour, float(np.interp(len(ends), [10, 100, 600], [0.9, 0.4, 0.2]))
        ),
        linewidth=0.8 if len(ends) <= 30 else 0.5,
        zorder=2,
        gid="squares",
    )
    ax.add_collection(squares, autolim=False)
    squares.square_up()


def _slopes(scene: Scene) -> Floats:
    """The sign of the first trace's slope at each row."""
    x, y, *_ = scene.traces[0]
    return np.interp(scene.measured["x"], x[1:], np.nan_to_num(np.diff(y)))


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
        sentences.append(f"Each counts by its weight{', shown by its shade' * squares}.")
    if (shown := len(scene.measured["y"])) < fit.n:
        sentences.append(f"{shown} of the {fit.n:,} are drawn; the sums are over all.")
    return sentences
