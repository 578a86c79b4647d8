"""R² rising and adjusted R² turning, as terms are added."""

from __future__ import annotations

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.errors import counted
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import SIZE
from goodfit.render.figures.lettering import heading, legend_below
from goodfit.results.subsets import CRITERION_NAMES, BestSubsets

_MOST_MARKERS = 40


def draw_subsets(subsets: BestSubsets, ax: TargetAxes = None) -> Figure:
    rows, criterion = subsets.rows, CRITERION_NAMES[subsets.criterion]
    sizes = [row.n_terms for row in rows]
    best, peak = rows[sizes.index(subsets.best_n_terms)], max(rows, key=lambda row: row.adj_r2)
    figure, (ax,), _ = canvas_for(ax, SIZE)
    marks.frame(ax, PlotAxis("number of terms"), PlotAxis("R² of the best model of that size"))
    size = 5 if len(rows) <= _MOST_MARKERS else 0
    (plain,) = ax.plot(sizes, [row.r2 for row in rows], "o-", color=marks.BLUE, gid="r2")
    (adjusted,) = ax.plot(sizes, [row.adj_r2 for row in rows], "s--", gid="adj_r2")
    plain.set(markersize=size, linewidth=2)
    adjusted.set(markersize=size, linewidth=2, color=marks.VERMILION)
    (ring,) = ax.plot(peak.n_terms, peak.adj_r2, "o", color=marks.VERMILION, gid="peak")
    ring.set(markersize=13, fillstyle="none", markeredgewidth=1.4)
    rule = ax.axvline(best.n_terms, color=marks.GREY, linestyle=":", zorder=1, gid="best")
    ax.set_xlim(marks.padded([0.7, sizes[-1] + 0.3], margin=0.02))
    ax.xaxis.set_major_locator(MaxNLocator(15, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    title = f"Best by {criterion}: {counted(best.n_terms, 'term')}"
    heading(ax, title, f"{best.model}  ·  n = {subsets.n:,}  ·  {subsets.search} search")
    entries: list[tuple[Artist, str]] = [
        (plain, "R²"),
        (adjusted, "adjusted R²"),
        (ring, f"its peak, at {peak.n_terms:,}"),
        (rule, f"best by {criterion}"),
    ]
    legend_below(ax, entries, handle=2.6)
    return figure
