"""The points, the fitted curve and its bands, under the equation and R²."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from goodfit.data.source import TIME_UNITS
from goodfit.diagnostics.plot_data.axes import Trace
from goodfit.diagnostics.plot_data.scene import Scene
from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Floats
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.lettering import (
    SEPARATOR,
    equation_heading,
    heading,
    legend_below,
    statement_lines,
)
from goodfit.render.figures.log_axes import set_log_scale
from goodfit.render.typesetting import number, r2_text, terms_of, typeset_number
from goodfit.results.summary import Estimates

SIZE = (7.2, 5.0)
_CONFIDENCE, _PREDICTION = 0.24, 0.09  # the bands' opacities
_DASHES = (0, (4, 3))
# The most curves that each has room beside, by default.
_MOST_WITH = {"prediction": 2, "confidence": 3, "equations": 3, "parameters": 7}


class FitStyle(NamedTuple):
    """`Fit.plot` describes these. None leaves the choice to the figure."""

    logx: bool | None = None
    logy: bool = False
    xlabel: str | None = None
    ylabel: str | None = None
    title: str | None = None
    bands: bool | None = None


def draw_fit(
    scene: Scene, fits: Sequence[Estimates], symbolic: str, style: FitStyle, ax: TargetAxes = None
) -> Figure:
    """`fits` is the one fit, or each group's own. `symbolic` is the equation in names, or empty."""
    logx = scene.spans_decades if style.logx is None else style.logx
    if logx and (scene.x.levels or scene.x.kind in TIME_UNITS):
        raise GoodfitError(Option("logx"), f" needs numbers along the axis, not '{scene.x.name}'.")
    figure, (ax,), _ = canvas_for(ax, SIZE)
    scene = _styled(scene, style, logx)
    set_scene(ax, scene)
    entries, longest = curves(ax, scene), 40
    if scene.groups is None:
        entries.insert(0, marks.points_key(ax, scene.cloud, scene.error_bars))
    if len(fits) > 1:
        pairs, longest = zip(entries, fits, strict=True), 90
        entries = [(key, name + _findings(fit, symbolic, len(fits))) for (key, name), fit in pairs]
    entries += _bands(ax, scene)
    if logx:
        set_log_scale(ax, "x", scene.cloud.x, np.empty(0))
    if style.logy:
        set_log_scale(ax, "y", scene.cloud.y, np.concatenate([trace.y for trace in scene.traces]))
    lines = []
    if len(fits) == 1:
        lines = statement_lines(ax, _parameters(fits[0]) if symbolic else [])
        lines.append(SEPARATOR.join(_statistics(scene, fits[0])))
    if style.title is None:
        equation_heading(ax, symbolic or (fits[0].equation if lines else fits[0].model), lines)
    elif style.title:
        heading(ax, style.title, lines)
    legend_below(ax, entries, longest, 3.2 if len(fits) > len(marks.PALETTE) else 1.6)
    return figure


def _styled(scene: Scene, style: FitStyle, logx: bool) -> Scene:
    hidden: dict[str, Any] = {
        band: None
        for band in ("confidence", "prediction")
        if (
            len(scene.traces) > _MOST_WITH[band] and scene.groups
            if style.bands is None
            else not style.bands
        )
    }
    return scene._replace(
        traces=tuple(trace._replace(**hidden) for trace in scene.traces),
        x=scene.x if style.xlabel is None else scene.x._replace(label=style.xlabel),
        y=scene.y if style.ylabel is None else scene.y._replace(label=style.ylabel),
        cloud=scene.sampled if logx or style.logy else scene.cloud,  # a density's bins are even
    )


def _parameters(fit: Estimates) -> list[str]:
    return [f"{c.term} = {plus_minus(c.estimate, c.std_error)}" for c in fit.coefficients]


def plus_minus(estimate: float, error: float) -> str:
    """The error to two figures, and the estimate to the same place."""
    if not (math.isfinite(estimate) and 0 < error < math.inf):
        return number(estimate, 4)
    pair, power = to_one_place((estimate, error), error)
    return f"({' ± '.join(pair)}){power}" if power else " ± ".join(pair)


def to_one_place(values: Sequence[float], error: float) -> tuple[list[str], str]:
    """Rounded at the error's second figure. Very large or small values share a factor, as ×10⁹."""
    place = math.floor(math.log10(float(f"{error:.1e}"))) - 1
    power = math.floor(math.log10(max(map(abs, values))))
    power = 0 if -4 <= power < 6 else power
    texts = [
        typeset_number(f"{round(value, -place) / 10.0**power + 0.0:.{max(power - place, 0)}f}")
        for value in values
    ]
    return texts, typeset_number(f"1e{power}")[1:] if power else ""


def _findings(fit: Estimates, symbolic: str, groups: int) -> str:
    """What follows a group's name in the legend."""
    if not fit.converged:
        return ": the fit did not converge"
    if groups > _MOST_WITH["parameters" if symbolic else "equations"]:
        return ""
    return ": " + (", ".join(_parameters(fit)) if symbolic else " ".join(terms_of(fit.equation)))


def set_scene(ax: Axes, scene: Scene, *y_also: ArrayLike, strength: float = 1) -> None:
    """The frame and the points, with limits that hold them, the curves and `y_also`."""
    marks.frame(ax, scene.x, scene.y)
    marks.points(ax, scene.cloud, scene.x, scene.groups is not None, strength, not scene.error_bars)
    x, y = marks.extent(scene.cloud)
    if scene.error_bars and scene.cloud.density is None:
        y = marks.error_bars(ax, scene.cloud, scene.x, scene.groups is not None)
    x_limits = marks.padded(x, *(trace.x for trace in scene.traces))
    ax.set_xlim(*marks.along(scene.x, x_limits))
    ax.set_ylim(marks.padded(y, *y_also, _clip_to_data(scene, [t.y for t in scene.traces], 1.5)))


def curves(ax: Axes, scene: Scene) -> list[tuple[Artist, str]]:
    """Draws the traces, and gives their entries for a legend."""
    for trace in scene.traces:
        x, colour = marks.along(scene.x, trace.x), _colour(scene, trace)
        line = marks.group_line(trace.group)
        ax.plot(*broken(ax, x, trace.y), color=colour, ls=line, linewidth=2, zorder=3, gid="curve")
    if scene.groups is not None:
        return marks.group_keys(scene.groups)
    label = "observed = predicted" if scene.against_fitted else "fit"
    return [(Line2D([], [], color=marks.BLUE, linewidth=2), label)]


def broken(ax: Axes, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """With a gap at each pole, where a line would join the top of the axes to the bottom."""
    low, high = ax.get_ylim()
    poles = np.flatnonzero(np.abs(np.diff((y > high) * 1 - (y < low))) == 2) + 1
    return np.insert(x, poles, np.nan), np.insert(y, poles, np.nan)


def _colour(scene: Scene, trace: Trace) -> str:
    return marks.BLUE if scene.groups is None else marks.group_colour(trace.group)


def _bands(ax: Axes, scene: Scene) -> list[tuple[Artist, str]]:
    entries: dict[str, Artist] = {}
    edges = [e for t in scene.traces for e in (*(t.confidence or ()), *(t.prediction or ()))]
    if edges:
        low, high = ax.get_ylim()
        wanted = marks.padded((low + high) / 2, _clip_to_data(scene, edges, 1), margin=0.03)
        ax.set_ylim(min(low, wanted[0]), max(high, wanted[1]))
    key_colour, opacity = (marks.BLUE, _CONFIDENCE) if scene.groups is None else (marks.GREY, 0.14)
    for trace in scene.traces:
        x, colour = marks.along(scene.x, trace.x), _colour(scene, trace)
        if trace.confidence is not None:
            _fill(ax, x, trace.confidence, colour, opacity).set_gid("confidence")
            entries["95% confidence"] = Patch(color=key_colour, alpha=opacity + 0.08, lw=0)
        if trace.prediction is not None:
            style: dict[str, Any] = {"linestyle": _DASHES, "linewidth": 0.9, "alpha": 0.75}
            if scene.groups is not None:
                style |= {"linestyle": ":", "alpha": 0.55}
            for edge in trace.prediction:
                ax.plot(*broken(ax, x, edge), color=colour, zorder=3, gid="prediction", **style)
            if scene.groups is None:
                _fill(ax, x, trace.prediction, colour, _PREDICTION)
            entries["95% prediction"] = Line2D([], [], color=key_colour, **style)
    return [(artist, label) for label, artist in entries.items()]


def _fill(ax: Axes, x: Floats, band: tuple[Floats, Floats], colour: str, alpha: float) -> Artist:
    return ax.fill_between(x, *band, color=colour, alpha=alpha, linewidth=0, zorder=2)


def _clip_to_data(scene: Scene, lines: list[Floats], spans: float) -> Floats:
    """The lines' heights, clipped at `spans` data ranges beyond the data, to cut off poles."""
    low, high = marks.padded(marks.extent(scene.cloud)[1], scene.measured["fitted"])
    reach = spans * (high - low)
    heights: Floats = np.concatenate([[], *lines])
    return heights.clip(low - reach, high + reach)


def _statistics(scene: Scene, fit: Estimates) -> list[str]:
    parts = [r2_statement(fit.r2)]
    if not math.isnan(fit.r2_uncentered):
        parts.append(f"uncentred R² = {r2_text(fit.r2_uncentered)}")
    if not math.isnan(fit.r2_log):
        parts.append(f"R² of the log fit = {r2_text(fit.r2_log)}")
    if not math.isnan(fit.auc):
        parts.append(f"AUC = {fit.auc:.3f}")
    if not math.isnan(fit.r2_robust):
        parts.append(f"robust R² = {r2_text(fit.r2_robust)}")
    if not math.isnan(fit.deviance):
        parts.append(f"deviance R² = {r2_text(fit.pseudo_r2['deviance'])}")
    elif not math.isnan(fit.chi2):
        parts.append(f"χ² = {number(fit.chi2, 4)} on {fit.df_resid:,} df")
    elif not math.isnan(fit.rse):
        parts.append(f"RSE = {number(fit.rse, 4)}")
    parts.append(f"n = {fit.n:,}" + (", weighted" if fit.weighted and not scene.error_bars else ""))
    if not fit.converged:
        parts.append("the fit did not converge")
    if scene.x.kind in TIME_UNITS:
        parts.append(f"{scene.x.name} counts {TIME_UNITS[scene.x.kind]}")
    return parts


def r2_statement(r2: float) -> str:
    return "R² is undefined" if math.isnan(r2) else f"R² = {r2_text(r2)}"
