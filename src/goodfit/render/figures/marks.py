"""The colours, the frame and the points that every figure shares."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.numerics.arrays import Floats
from goodfit.reducers.scatter import Cloud, Density
from goodfit.render.figures import ticks
from goodfit.render.figures.lettering import BODY, SMALL, set_text

# Okabe and Ito's colours, which stay apart under the common colour blindnesses.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALETTE = (BLUE, VERMILION, GREEN, "#CC79A7", ORANGE, "#56B4E9", "#555555")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
_Line = Literal["-", "--", ":"]
_LINES: tuple[_Line, ...] = ("-", "--", ":")
GREY = "#8A9199"
_FEW_CELLS = 600
_MOST_VECTOR_POINTS = 1_000
_PER_DAY = {"date": 1, "datetime": 86_400}


def ink(ax: Axes) -> str:
    """The colour of the data, which stands out from the axes' own."""
    *colour, opacity = to_rgba(ax.get_facecolor())
    return "#DDE1E5" if opacity and sum(colour) < 1.2 else "#39434D"


def group_colour(group: int) -> str:
    return PALETTE[group % len(PALETTE)]


def group_marker(group: int) -> str:
    """Groups that share a colour differ in marker, and in line."""
    return MARKERS[(group + group // len(PALETTE)) % len(MARKERS)]


def group_line(group: int) -> _Line:
    return _LINES[group // len(PALETTE)]


def frame(ax: Axes, x: PlotAxis, y: PlotAxis) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=SMALL, length=3)
    ax.grid(color=GREY, alpha=0.16, linewidth=0.7)
    ax.set_axisbelow(True)
    set_text(ax.set_xlabel("", size=BODY), x.name if x.label is None else x.label, 70)
    set_text(ax.set_ylabel("", size=BODY), y.name if y.label is None else y.label, 44)
    ticks.number_ticks(ax)
    if x.levels:
        ticks.level_ticks(ax, x.levels)
    elif x.kind in _PER_DAY:
        ticks.date_ticks(ax)


def along(axis: PlotAxis, values: ArrayLike) -> Floats:
    """Values as Matplotlib's coordinates: it counts dates in days from an epoch of its own."""
    numbers: Floats = np.asarray(values, dtype=float)
    if axis.kind not in _PER_DAY:
        return numbers
    return numbers / _PER_DAY[axis.kind] + dates.date2num(np.datetime64(0, "D"))  # type: ignore[no-untyped-call, no-any-return]


def points(
    ax: Axes,
    cloud: Cloud,
    axis: PlotAxis | None = None,
    grouped: bool = False,
    strength: float = 1,
    sized: bool = True,
    size: float = 1,
    top: bool = True,
) -> None:
    """Markers shrink and fade as their number grows. If `sized`, weight adds to their area.

    With `top`, a few are drawn over any curve.
    """
    axis = axis or PlotAxis("")
    count = len(cloud.x)
    # One size for all lets a vector file hold the marker once.
    area: float | Floats = size * float(
        np.interp(np.log10(max(count, 1)), [1, 2, 3, 3.7], [46, 24, 11, 6])
    )
    alpha = float(np.interp(np.log10(max(count, 1)), [1.3, 2, 3.7], [1, 0.75, 0.35]))
    if cloud.density is not None:
        _shade(ax, cloud.density, axis, strength)
        area, alpha = 7, 0.4
    elif sized and (weights := cloud.rows.get("weight", np.empty(0))).any():
        area *= np.clip(np.sqrt(weights / np.median(weights[weights > 0])), 0.4, 3.5)
    groups = cloud.rows["group"] if grouped else np.zeros(count, int)
    for group in np.unique(groups):
        own = groups == group
        ax.scatter(
            along(axis, cloud.x[own]),
            cloud.y[own],
            area[own] if isinstance(area, np.ndarray) else area,
            color=group_colour(group) if grouped else ink(ax),
            marker=group_marker(group),
            alpha=alpha * strength,
            edgecolors=ax.get_facecolor(),
            linewidths=0.6 if count <= 200 and cloud.density is None else 0,
            zorder=4 if top and count <= 200 else 2.5,
            rasterized=count > _MOST_VECTOR_POINTS,
            gid="points",
        )


def error_bars(ax: Axes, cloud: Cloud, axis: PlotAxis, grouped: bool) -> Floats:
    """One σ each way, for rows whose weight is 1/σ². Gives the bars' ends."""
    ends = cloud.y + np.array([[-1], [1]]) / np.sqrt(cloud.rows["weight"])
    colours = [group_colour(group) for group in cloud.rows["group"]] if grouped else [ink(ax)]
    bars = ax.vlines(along(axis, cloud.x), ends[0], ends[1], colours, linewidth=1, zorder=3.5)
    bars.set(gid="error_bars", rasterized=len(cloud.x) > _MOST_VECTOR_POINTS)
    return np.asarray(ends)


def points_key(ax: Axes, cloud: Cloud, has_bars: bool = False) -> tuple[Artist, str]:
    if cloud.density is not None:
        return Patch(color=ink(ax), alpha=0.55, linewidth=0), "rows (darker is more)"
    sized = " (larger weighs more)" if "weight" in cloud.rows else ""
    sized = " ± σ" if has_bars else sized
    return Line2D([], [], color=ink(ax), marker="o", markersize=5.5, linestyle=""), f"data{sized}"


def group_keys(groups: PlotAxis, linestyle: Literal["-", ""] = "-") -> list[tuple[Artist, str]]:
    return [
        (
            Line2D(
                [],
                [],
                color=group_colour(at),
                marker=group_marker(at),
                linewidth=2,
                linestyle=linestyle and group_line(at),
            ),
            f"{groups.name} = {level}",
        )
        for at, level in enumerate(groups.levels)
    ]


def padded(*parts: ArrayLike, margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold every finite value."""
    values = np.concatenate([np.ravel(part) for part in parts])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = margin * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 10 or 1.0
    return low - room, high + room


def extent(cloud: Cloud) -> tuple[ArrayLike, ArrayLike]:
    """Values whose range is that of all the rows, in x and in y."""
    density = cloud.density
    return (cloud.x, cloud.y) if density is None else (density.x_bounds, density.y_bounds)


def middle(cloud: Cloud, tail: float) -> Floats:
    """The range of y that leaves out this share of the rows at each end."""
    shares = [tail, 1 - tail]
    if cloud.density is None:
        return np.quantile(cloud.y, shares) if len(cloud.y) else cloud.y
    below = np.append(0, cloud.density.counts.sum(axis=0).cumsum())
    edges = np.linspace(*cloud.density.y_bounds, len(below))
    return np.asarray(np.interp(np.multiply(shares, below[-1]), below, edges))


def _shade(ax: Axes, density: Density, axis: PlotAxis, strength: float) -> None:
    counts, (left, right) = density.counts, along(axis, density.x_bounds)
    few = np.count_nonzero(counts) <= _FEW_CELLS
    shades = [to_rgba(ink(ax), opacity * strength) for opacity in (0.24, 0.95 if few else 0.62)]
    scale: dict[str, Any] = {
        "cmap": LinearSegmentedColormap.from_list("rows", shades),
        "norm": LogNorm(1, max(int(counts.max()), 2)),
    }
    if few:
        # Counts or ratings fall in a few cells, which would be specks. Each becomes a bubble.
        across, up = np.nonzero(counts)
        x = np.interp(across + 0.5, [0, counts.shape[0]], [left, right])
        y = np.interp(up + 0.5, [0, counts.shape[1]], density.y_bounds)
        areas = 8 + 70 * np.sqrt(counts[across, up] / counts.max(initial=1))
        ax.scatter(x, y, areas, counts[across, up], linewidths=0, zorder=2.4, gid="counts", **scale)
        return
    ax.imshow(
        np.ma.masked_equal(counts.T, 0),
        extent=(left, right, *density.y_bounds),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        zorder=1.5,
        gid="counts",
        **scale,
    )
