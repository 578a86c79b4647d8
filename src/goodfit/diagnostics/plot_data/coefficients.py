"""The coefficients and their limits, in sets that can share an axis."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.plot_data import terms as chosen
from goodfit.errors import GoodfitError
from goodfit.model.hypothesis import diverging_of
from goodfit.model.linear_predictor import design_of
from goodfit.model.solution import Solution
from goodfit.results.summary import Coefficient, Estimates

_USUAL_ROWS, _MOST_ROWS = 30, 100
_WIDEST_RATIO = 15  # of the farthest limits from zero, on one axis


class CoefficientPlot(NamedTuple):
    """Each of `scales` has an axis of its own. `out_of` counts what could have been shown."""

    scales: list[list[Coefficient]]
    out_of: int
    link: str
    is_separated: bool = False


def coefficient_plot_of(solution: Solution, fit: Estimates, terms: chosen.Terms) -> CoefficientPlot:
    if terms is None:
        every, t = chosen.slopes_of(solution), chosen.t_sizes(solution)
        every = every or list(range(len(solution.names)))
        shown = chosen.largest({index: t[index] for index in every}, _USUAL_ROWS)
    else:
        every = shown = chosen.choose(terms, chosen.coefficients_by_name(solution), _MOST_ROWS)
    if not shown:
        raise GoodfitError("The model has no coefficients to draw. Add a term.")
    # Where the search stopped is no estimate, and would set the scale.
    is_separated = diverging_of(solution) is not None
    coefficients = [
        replace(each, estimate=np.nan) if is_separated and np.isnan(row).any() else each
        for each, row in zip(fit.coefficients, solution.root, strict=True)
    ]
    table = np.abs([(c.estimate, c.ci_low, c.ci_high) for c in coefficients])
    sizes = np.where(np.isfinite(table), table, 0).max(axis=1)
    design = design_of(solution)
    for group in design.column_groups if design else ():  # a factor's levels belong together
        if own := list(set(group.columns).intersection(shown)):
            sizes[own] = sizes[own].max()
    scales: list[list[int]] = []
    for index in sorted(shown, key=lambda index: -sizes[index]):
        if not scales or 0 < _WIDEST_RATIO * sizes[index] < sizes[scales[-1][0]]:
            scales.append([])
        scales[-1].append(index)
    rows = [[coefficients[index] for index in shown if index in scale] for scale in scales]
    link = solution.estimator.link_name if design else "identity"
    return CoefficientPlot(rows, len(every), link, is_separated)
