"""The coordinates of the four panels of R's `plot(lm())`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.row_ids import ids_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.smoothing import lowess
from goodfit.reducers.scatter import (
    EXTREME_ROWS,
    Cloud,
    PointColumns,
    Scatter,
    pick,
    scatter_of,
    thin,
)

_NAMED_ROWS = 3
_FEWEST_FOR_TREND, _MOST_FOR_TREND = 8, 2_500
_QUANTILE_BINS = 2_000
_RESIDUAL, _SPREAD = ("fitted", "residual"), ("fitted", "root")
_INFLUENCE, _RANKED = ("leverage", "pearson"), ("squeezed", "squeezed")


class Panel(NamedTuple):
    """`notable` are the rows to name, worst first, by any `ids`. `line` is a smooth or a fit."""

    cloud: Cloud
    notable: Cloud
    line: tuple[Floats, Floats] | None
    ids: Mapping[int, str] = {}


class Diagnostics(NamedTuple):
    """Residuals are weighted, and for a log fit are of ln y. A GLM's are quantile residuals,
    and Pearson's against leverage.

    A row of leverage 1 is only in the first panel.
    """

    residuals: Panel
    normal: Panel
    spread: Panel
    influence: Panel
    rank: int


def diagnostics_of(fitted: FittedModel) -> Diagnostics:
    sums = fitted.solution.sums
    pairs = [_RESIDUAL, _SPREAD, _INFLUENCE, _RANKED]
    shapes = {_RANKED: (_QUANTILE_BINS, 1)}
    scatter = scatter_of(fitted.fold, _coordinates, sums.n, pairs, ["cooks_d"], shapes)
    panels = (
        _panel(scatter, *_RESIDUAL, "residual"),
        _normal_panel(scatter),
        _panel(scatter, *_SPREAD, "root"),
        _panel(scatter, *_INFLUENCE, "cooks_d"),
    )
    residuals, normal, spread, influence = with_ids(fitted, panels)
    return Diagnostics(residuals, normal, spread, influence, sums.n_coefficients)


def _coordinates(block: Residuals) -> PointColumns:
    residual, standardised, pearson = block.solution.estimator.plotted_residuals(block)
    root = np.sqrt(np.abs(standardised))
    return {
        "row": block.rows.numbers(),
        "fitted": block.fitted,
        "residual": residual,
        "pearson": pearson,
        "standardised": standardised,
        "root": root,
        # In the same order as the residuals, but one wild row leaves the bins of the rest narrow.
        "squeezed": standardised / (1 + np.abs(standardised) / 4),
        "leverage": block.leverage,
        "cooks_d": block.cooks_distance(block.standardised),
    }


def _panel(scatter: Scatter, x: str, y: str, by: str) -> Panel:
    trend = None if by == "cooks_d" else trend_of(scatter.sample, x, y)
    return Panel(scatter.cloud(x, y), notable_rows(scatter.extremes, x, y, by), trend)


def trend_of(
    sample: PointColumns, x: str, y: str, robust: bool = True
) -> tuple[Floats, Floats] | None:
    rows = thin(pick(sample, ~np.isnan(sample[y])), _MOST_FOR_TREND)
    return lowess(rows[x], rows[y], robust) if len(rows[x]) >= _FEWEST_FOR_TREND else None


def with_ids(fitted: FittedModel, panels: Sequence[Panel]) -> list[Panel]:
    ids = ids_of(fitted, {row for panel in panels for row in panel.notable.rows["row"].tolist()})
    return [panel._replace(ids=ids) for panel in panels]


def notable_rows(rows: PointColumns, x: str, y: str, by: str) -> Cloud:
    rows = pick(rows, np.abs(rows[by]) > 0)
    rows = pick(rows, (-np.abs(rows[by])).argsort(kind="stable")[:_NAMED_ROWS])
    return Cloud(rows[x], rows[y], rows)


def _normal_panel(scatter: Scatter) -> Panel:
    from scipy.special import ndtri

    rows = pick(scatter.extremes, ~np.isnan(scatter.extremes["standardised"]))
    rows = pick(rows, rows["standardised"].argsort(kind="stable"))
    count = len(rows["row"])
    ranks, values = np.arange(1, count + 1), rows["standardised"]
    if count and (density := scatter.densities.get(_RANKED)) is not None:
        # The rows at each end have known ranks. Between them, each bin's edge is a quantile.
        count, ends = int(density.counts.sum()), min(EXTREME_ROWS, count // 2)
        rows = pick(rows, np.r_[:ends, -ends:0])
        inner, edges = _binned_quantiles(density.counts[:, 0], density.x_bounds, ends)
        ranks = np.r_[1 : ends + 1, inner, count - ends + 1 : count + 1]
        values = np.insert(rows["standardised"], ends, edges)
        known = np.r_[:ends, -ends:0]
    else:
        known = np.arange(count)
    offset = 3 / 8 if count <= 10 else 1 / 2  # R's ppoints
    expected = ndtri((ranks - offset) / (count + 1 - 2 * offset))
    rows["expected"] = expected[known]
    line = None
    if count > 1:
        quartiles = np.array([0.25, 0.75])
        line = ndtri(quartiles), np.interp(1 + (count - 1) * quartiles, ranks, values)
    notable = notable_rows(rows, "expected", "standardised", "standardised")
    return Panel(Cloud(expected, values, {}), notable, line)


def _binned_quantiles(
    counts: Integers, bounds: tuple[float, float], ends: int
) -> tuple[Integers, Floats]:
    squeezed = np.linspace(*bounds, len(counts) + 1)[1:]
    ranks = counts.cumsum()
    inner = (counts > 0) & (ranks > ends) & (ranks <= ranks[-1] - ends)
    return ranks[inner], squeezed[inner] / (1 - np.abs(squeezed[inner]) / 4)
