"""Marginal means with their limits: the first factor across, and a trace for the others' levels."""

from __future__ import annotations

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.errors import GoodfitError, Option
from goodfit.numerics.digits import percent
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import SIZE
from goodfit.render.figures.lettering import heading, legend_below
from goodfit.render.meaning import plain_name
from goodfit.results.means import Means

_MOST_TRACES = 28
_MOST_LARGE_MARKERS = 60


def draw_means(means: Means, ax: TargetAxes = None) -> Figure:
    across, *others = (*means.factors, *means.by)
    levels = tuple(dict.fromkeys(row.levels[across] for row in means.rows))
    numbers = np.array([(row.mean, row.ci_low, row.ci_high) for row in means.rows])
    traces = numbers.reshape(-1, len(levels), 3)
    if len(traces) > _MOST_TRACES:
        raise GoodfitError(
            f"There are {len(traces):,} groups, and a figure holds {_MOST_TRACES}. Name first the "
            "factor with the most levels, or choose some levels with ",
            Option("at"),
            ".",
        )
    figure, (ax,), _ = canvas_for(ax, SIZE)
    response = plain_name(means.response)
    marks.frame(ax, PlotAxis(across, "text", levels), PlotAxis(f"mean {response}"))
    bottom, top = marks.padded(numbers)
    gap, colours = min(0.1, 0.6 / len(traces)), len(marks.PALETTE)
    entries: list[tuple[Artist, str]] = []
    for index, (trace, row) in enumerate(zip(traces, means.rows[:: len(levels)], strict=True)):
        x = np.arange(len(levels)) + gap * (index - (len(traces) - 1) / 2)
        colour = marks.PALETTE[index % colours]
        # An infinite limit runs to the edge.
        low, high = trace[:, 1:].clip(bottom, top).T
        ax.vlines(x, low, high, [colour], linewidth=1.6, gid="limits")
        (line,) = ax.plot(x, trace[:, 0], color=colour, linewidth=0.9 if others else 0, gid="means")
        line.set_marker(marks.MARKERS[(index + index // colours) % colours])
        line.set_markersize(6.5 if len(numbers) <= _MOST_LARGE_MARKERS else 3)
        entries.append((line, ", ".join(f"{name} = {row.levels[name]}" for name in others)))
    ax.set(xlim=(-0.5, len(levels) - 0.5), ylim=(bottom, top))
    about = [f"{percent(means.level, 6)} limits, each for one mean", f"{means.errors} errors"]
    if missing := int(np.isnan(numbers[:, 0]).sum()):
        about.append(f"{missing:,} cannot be estimated")
    heading(ax, f"Marginal means of {response}", "  ·  ".join(about))
    if others:
        legend_below(ax, entries)
    return figure
