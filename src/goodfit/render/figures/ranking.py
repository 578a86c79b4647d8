"""The best curves of a ranking, over the points."""

from __future__ import annotations

import math

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.scene import Scene
from goodfit.errors import counted
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import SIZE, broken, r2_statement, set_scene
from goodfit.render.figures.lettering import heading, legend_below
from goodfit.results.ranking import CurveRanking, RankedCurve

# Close rivals lie on top of each other, so each has its own dashes as well as its own colour.
_DASHES = ((), (5, 2), (1.2, 1.6), (6, 2, 1.2, 2), (2.5, 2.5), (9, 3), (4, 1.5, 1, 1.5, 1, 1.5))
MOST_RANKED_CURVES = len(_DASHES)


def draw_curve_ranking(scene: Scene, ranking: CurveRanking, ax: TargetAxes) -> Figure:
    """`scene` has a trace for each of the first rows of `ranking`."""
    rows = ranking.rows[: len(scene.traces)]
    figure, (ax,), _ = canvas_for(ax, (SIZE[0], SIZE[1] + 0.2 * len(rows)))
    set_scene(ax, scene)
    entries: list[tuple[Artist, str]] = []
    for place, (row, trace) in enumerate(zip(rows, scene.traces, strict=True)):
        (line,) = ax.plot(*broken(ax, marks.along(scene.x, trace.x), trace.y), gid="curve")
        line.set(color=marks.PALETTE[place], linewidth=1.7 if place else 2.6, zorder=3 + place / 10)
        line.set_dashes(_DASHES[place])
        entries.append((line, f"{place + 1}. {_legend_label(row, place)}"))
    title = f"Best curve: {rows[0].model}"
    if len(ranking.tied) > 1:
        title = f"Too close to call: {', '.join(ranking.tied)}"
    fitted = counted(len(ranking.rows), "curve")
    heading(ax, title, f"The first {len(rows)} of {fitted}, by AICc  ·  n = {ranking.n:,}")
    legend_below(ax, entries, longest=60, handle=3.2)
    return figure


def _legend_label(row: RankedCurve, place: int) -> str:
    label = f"{row.model}: {r2_statement(row.r2)}"
    if place and math.isfinite(row.delta_aicc):
        label += f", AICc +{row.delta_aicc:,.1f}"
    return label
