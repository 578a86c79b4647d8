"""The colours, the frame and the points that every figure shares."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from goodfit.judging.plot_scene import Axis
from goodfit.numerics.arrays import Floats
from goodfit.passes.scatter import Cloud, Density
from goodfit.presenting.figures.lettering import BODY, SMALL, named_ticks, written
from goodfit.presenting.typesetting import typeset_number

# Okabe and Ito's colours, which stay apart under the common colour blindnesses.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALETTE = (BLUE, VERMILION, GREEN, "#CC79A7", ORANGE, "#56B4E9", "#555555")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
INK, GREY = "#39434D", "#8A9199"
_SHADES = LinearSegmentedColormap.from_list("rows", [to_rgba(INK, 0.24), to_rgba(INK, 0.62)])
_MOST_VECTOR_POINTS = 1_000
_PER_DAY = {"date": 1, "datetime": 86_400}


class _Numbers(ScalarFormatter):
    """Ticks written out up to the millions; past that, their factor is ×10⁹ and not 1e9."""

    def __init__(self) -> None:
        super().__init__(useMathText=False, usetex=False)
        self.set_powerlimits((-5, 7))

    def get_offset(self) -> str:
        text = re.sub("^1(?=e)", "", super().get_offset().replace("−", "-"))
        return re.sub(r"-?[\d.]*e-?\d+", lambda found: typeset_number(found[0]), text)


def frame(ax: Axes, x: Axis, y: Axis) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=SMALL, length=3)
    ax.grid(color=GREY, alpha=0.16, linewidth=0.7)
    ax.set_axisbelow(True)
    written(ax.set_xlabel("", size=BODY), x.name, 70)
    written(ax.set_ylabel("", size=BODY), y.name, 50)
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "linear":
            axis.set_major_formatter(_Numbers())
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    if x.levels:
        longest = min(max(map(len, x.levels)), 24)
        points = 72 * ax.bbox.width / ax.figure.figure.dpi / len(x.levels)
        named_ticks(ax.xaxis, range(len(x.levels)), x.levels, 24)
        for label in ax.get_xticklabels():
            label.set_fontsize(min(SMALL, max(0.75 * points, 4)))
            if 0.6 * SMALL * longest > points:
                label.set(rotation=40 if points > 18 else 90, ha="right", rotation_mode="anchor")
                label.set_verticalalignment("top" if points > 18 else "center")
        ax.xaxis.grid(False)
    elif x.kind in _PER_DAY:
        locator = dates.AutoDateLocator(minticks=3, maxticks=8, tz="UTC")  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, tz="UTC", usetex=False))  # type: ignore[no-untyped-call]


def along(axis: Axis, values: Any) -> Floats:
    """Values as Matplotlib's coordinates: it counts dates in days from an epoch of its own."""
    values = np.asarray(values, dtype=float)
    if axis.kind not in _PER_DAY:
        return values  # type: ignore[no-any-return]
    return values / _PER_DAY[axis.kind] + dates.date2num(np.datetime64(0, "D"))  # type: ignore[no-untyped-call, no-any-return]


def points(
    ax: Axes, cloud: Cloud, axis: Axis | None = None, grouped: bool = False, strength: float = 1
) -> None:
    """Smaller and fainter as they get more, and larger for more weight."""
    axis = axis or Axis("")
    count = len(cloud.x)
    # One size for all lets a vector file hold the marker once.
    area: Any = float(np.interp(np.log10(max(count, 1)), [1, 2, 3, 3.7], [46, 24, 11, 6]))
    alpha = float(np.interp(np.log10(max(count, 1)), [1.3, 2, 3.7], [1, 0.75, 0.35]))
    if cloud.density is not None:
        _shade(ax, cloud.density, axis, strength)
        area, alpha = 7, 0.4
    elif "weight" in cloud.rows:
        area *= np.clip(np.sqrt(cloud.rows["weight"] / np.median(cloud.rows["weight"])), 0.4, 3.5)
    groups = cloud.rows["group"] if grouped else np.zeros(count, int)
    for group in np.unique(groups):
        own = groups == group
        ax.scatter(
            along(axis, cloud.x[own]),
            cloud.y[own],
            area if np.ndim(area) == 0 else area[own],
            color=PALETTE[group] if grouped else INK,
            marker=MARKERS[group],
            alpha=alpha * strength,
            edgecolors=ax.get_facecolor(),
            linewidths=0.6 if count <= 200 and cloud.density is None else 0,
            zorder=4 if count <= 200 else 2.5,
            rasterized=count > _MOST_VECTOR_POINTS,
            gid="points",
        )


def points_key(cloud: Cloud, label: str = "data") -> tuple[Artist, str]:
    if cloud.density is not None:
        return Patch(color=INK, alpha=0.55, linewidth=0), "rows (darker is more)"
    sized = " (larger weighs more)" if "weight" in cloud.rows else ""
    return Line2D([], [], color=INK, marker="o", markersize=5.5, linestyle=""), label + sized


def padded(*parts: Any, margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold every finite value."""
    values = np.concatenate([np.ravel(part) for part in parts])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = margin * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 10 or 1.0
    return low - room, high + room


def extent(cloud: Cloud) -> tuple[Any, Any]:
    """Values whose range is that of all the rows, across and up."""
    density = cloud.density
    return (cloud.x, cloud.y) if density is None else (density.x_bounds, density.y_bounds)


def _shade(ax: Axes, density: Density, axis: Axis, strength: float) -> None:
    left, right = along(axis, density.x_bounds)
    ax.imshow(
        np.ma.masked_equal(density.counts.T, 0),
        extent=(left, right, *density.y_bounds),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        cmap=_SHADES,
        norm=LogNorm(1, max(int(density.counts.max()), 2)),
        alpha=strength,
        zorder=1.5,
    )
