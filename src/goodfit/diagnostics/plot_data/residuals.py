"""The residuals against the one predictor, or else against the fitted values."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from goodfit.diagnostics.plot_data.axes import Abscissa, abscissa_of, straightened
from goodfit.diagnostics.plot_data.scene import PlotAxis, group_axis, x_axis
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.reducers.scatter import Cloud, PointColumns, scatter_of


class ResidualPlot(NamedTuple):
    """`is_raw` says that y is observed less fitted. Otherwise it is as in the diagnostics."""

    x: PlotAxis
    groups: PlotAxis | None
    cloud: Cloud
    is_raw: bool


def residual_plot_of(fitted: FittedModel) -> ResidualPlot:
    solution = fitted.solution
    abscissa = straightened(abscissa_of(solution), solution)
    # The raw residuals of counts and of yes/no outcomes show a pattern under any model.
    is_raw = solution.estimator.distribution in ("normal", "gaussian", "heavy_tailed")
    measure = partial(_coordinates, abscissa, is_raw)
    cloud = scatter_of(fitted.fold, measure, solution.sums.n, [("x", "y")]).cloud("x", "y")
    return ResidualPlot(x_axis(solution, abscissa), group_axis(abscissa), cloud, is_raw)


def _coordinates(abscissa: Abscissa, is_raw: bool, block: Residuals) -> PointColumns:
    estimator = block.solution.estimator
    y = block.residual if is_raw else estimator.plotted_residuals(block).residual
    return abscissa(block) | {"y": y}
