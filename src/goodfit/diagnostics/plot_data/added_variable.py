"""Added-variable plots: y against one column of the model, both adjusted for all the others."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.plot_data import terms as chosen
from goodfit.diagnostics.plot_data.panels import Panel, notable_rows, with_ids
from goodfit.errors import GoodfitError, Option
from goodfit.model.linear_predictor import design_of
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.numerics.arrays import Floats
from goodfit.reducers.scatter import PointColumns, scatter_of


class AddedVariables(NamedTuple):
    """A panel for each of `coefficients`, which are indexes. `notable` rows move it most.

    A GLM's coordinates are `standardised`: its working residuals and columns, times the roots of
    the working weights. `out_of` counts what could have been shown.
    """

    coefficients: list[int]
    panels: list[Panel]
    out_of: int
    standardised: bool


def added_variables_of(fitted: FittedModel, terms: chosen.Terms) -> AddedVariables:
    solution = fitted.solution
    if design_of(solution) is None:
        raise GoodfitError(
            "An added-variable plot is for a formula, such as 'y ~ x + z'. For a curve or an "
            "equation, use ",
            Option("kind", "effects"),
            ".",
            kind="unsupported",
        )
    if terms is None:
        every, t = chosen.slopes_of(solution), chosen.t_sizes(solution)
        shown = chosen.largest({index: t[index] for index in every}, chosen.MOST_PANELS)
    else:
        known = ~np.isnan(solution.estimates)
        named = chosen.coefficients_by_name(solution)
        named = {
            name: own for name, found in named.items() if (own := [*filter(known.item, found)])
        }
        every = shown = chosen.choose(terms, named, chosen.MOST_PANELS)
    if not shown:
        raise GoodfitError("The model has no slopes to draw. Add a predictor.")
    # Column j, less its regression on the others, is X(XᵀWX)⁻¹ over that inverse's diagonal.
    roots, slopes = solution.root[shown], solution.estimates[shown]
    directions = solution.whitener @ roots.T / np.square(roots).sum(axis=1)
    standardised = solution.estimator.distribution not in ("normal", "heavy_tailed")
    pairs = [(f"x{at}", f"y{at}") for at in range(len(shown))]
    pulls = [f"pull{at}" for at in range(len(shown))]
    measure = partial(_coordinates, directions, slopes, standardised)
    scatter = scatter_of(fitted.fold, measure, solution.sums.n, pairs, pulls)
    panels = []
    for (x, y), pull, slope in zip(pairs, pulls, slopes, strict=True):
        ends = np.array([scatter.extremes[x].min(), scatter.extremes[x].max()])
        notable = notable_rows(scatter.extremes, x, y, pull)
        panels.append(Panel(scatter.cloud(x, y), notable, (ends, slope * ends)))
    return AddedVariables(shown, with_ids(fitted, panels), len(every), standardised)


def _coordinates(
    directions: Floats, slopes: Floats, standardised: bool, block: Residuals
) -> PointColumns:
    across, residual = block.jacobian.times(directions), block.working.residual
    # Times x, this is in proportion to the change in the slope when the row is left out.
    pull = block.weighted(block.weighted_working)
    if block.solution.supports("leverage"):
        pull = pull / slack(block.leverage)
    columns: PointColumns = {"row": block.rows.numbers()}
    if block.root_weights is not None and not standardised:
        columns["weight"] = block.root_weights**2
    for at, (x, slope) in enumerate(zip(across, slopes, strict=True)):
        pair = x, slope * x + residual
        columns[f"x{at}"], columns[f"y{at}"] = map(block.weighted, pair) if standardised else pair
        columns[f"pull{at}"] = x * pull
    return columns
