"""Each term's share of R², as bars."""

from __future__ import annotations

import math
from collections.abc import Mapping

from matplotlib.figure import Figure

from goodfit.diagnostics.plot_data.scene import PlotAxis
from goodfit.errors import counted
from goodfit.render.figures import marks
from goodfit.render.figures.canvas import TargetAxes, canvas_for
from goodfit.render.figures.fit import r2_statement
from goodfit.render.figures.lettering import SMALL, heading, named_ticks
from goodfit.render.typesetting import terms_of

MOST_BARS = 20


def draw_shares(
    shares: Mapping[str, float], r2: float, response: PlotAxis, ax: TargetAxes = None
) -> Figure:
    ranked = sorted(shares.items(), key=lambda pair: -pair[1])
    bars = [(_name(term), share) for term, share in ranked]
    if len(bars) > MOST_BARS:
        rest = [share for _, share in bars[MOST_BARS - 1 :]]
        bars[MOST_BARS - 1 :] = [(counted(len(rest), "other term"), math.fsum(rest))]
    bars.append(("unexplained", 1 - r2))
    names, values = zip(*bars, strict=True)
    places = [*range(len(bars) - 1), len(bars) - 0.7]

    figure, (ax,), _ = canvas_for(ax, (7.2, 1.5 + 0.36 * len(bars)))
    marks.frame(ax, PlotAxis(f"share of the variation in {response.name}"), PlotAxis(""))
    drawn = ax.barh(places, values, 0.68, color=[marks.BLUE] * (len(bars) - 1) + ["#C3C8CD"])
    ax.bar_label(
        drawn, [_percentage(value) for value in values], padding=4, size=SMALL, usetex=False
    )
    named_ticks(ax.yaxis, places, names, 32)
    ax.tick_params(axis="y", length=0)
    ax.yaxis.grid(False)
    ax.xaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%".replace("-", "−"))
    ax.set(xlim=(1.2 * min(0, *values), 1.14 * max(values)), ylim=(places[-1] + 0.6, -0.6))
    heading(ax, f"Shares of {r2_statement(r2)}", "What each term adds, averaged over every order")
    return figure


def _name(term: str) -> str:
    """`I(x^2)` as x², and a column without its backticks."""
    inner = term[2:-1] if term.startswith("I(") and term.endswith(")") and ":" not in term else term
    return " ".join(terms_of(inner))


def _percentage(share: float) -> str:
    return f"{share:.1%}".replace("-", "−")
