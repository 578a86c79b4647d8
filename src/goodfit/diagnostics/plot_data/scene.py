"""What the pictures of a fit show: the rows, the curve, and the distances between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Kind
from goodfit.diagnostics.plot_data.axes import Abscissa, Trace, abscissa_of, trace_at, traces_of
from goodfit.formula.syntax import Name, names_in
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.reducers.scatter import Cloud, PointColumns, scatter_of, thin

_ALL_DISTANCES, _SAMPLED_DISTANCES = 600, 40
_YES_NO = ("binomial", "quasibinomial")


class PlotAxis(NamedTuple):
    """With `levels`, the values 0, 1, ... stand for those."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()


class Scene(NamedTuple):
    """`measured` holds `x`, `y` and `fitted` of the rows whose distances are drawn.

    `groups` names a factor whose levels each have a trace. Where `against_fitted`, x is the
    fitted value and the one trace is the diagonal.
    """

    x: PlotAxis
    y: PlotAxis
    groups: PlotAxis | None
    against_fitted: bool
    cloud: Cloud
    traces: tuple[Trace, ...]
    measured: PointColumns


def scene_of(fitted: FittedModel) -> Scene:
    solution = fitted.solution
    abscissa, count = abscissa_of(solution), solution.sums.n
    if abscissa.along == "fitted" and solution.estimator.distribution in _YES_NO:
        abscissa = Abscissa("link")  # two rows of points say little about a diagonal
    scatter = scatter_of(fitted.fold, abscissa, count, [("x", "y")], ["residual"])
    sample, extremes = scatter.sample, scatter.extremes
    seen = {name: np.append(sample[name], extremes[name]) for name in sample}
    grouped = abscissa.along == "column" and abscissa.factor is not None
    return Scene(
        _x_axis(solution, abscissa),
        response_axis(solution),
        _factor_axis(abscissa) if grouped else None,
        abscissa.along == "fitted",
        scatter.cloud("x", "y"),
        traces_of(solution, abscissa, seen),
        sample if count <= _ALL_DISTANCES else thin(sample, _SAMPLED_DISTANCES),
    )


def scene_of_rivals(rivals: Sequence[FittedModel]) -> Scene:
    """Fits of one y on one x, with a trace for each."""
    scene = scene_of(rivals[0])
    (first,) = scene.traces
    others = (trace_at(each.solution, first.x, {scene.x.name: first.x}) for each in rivals[1:])
    return scene._replace(traces=(first, *others))


def response_axis(solution: Solution) -> PlotAxis:
    node = solution.response.expression
    return PlotAxis(
        node.name if isinstance(node, Name) else solution.response.label.replace("`", "")
    )


def _x_axis(solution: Solution, abscissa: Abscissa) -> PlotAxis:
    match abscissa.along:
        case "column":
            return PlotAxis(abscissa.column, solution.predictors[abscissa.column].kind)
        case "levels":
            return _factor_axis(abscissa)
        case "link":
            return PlotAxis(f"linear predictor ({solution.estimator.link_name} scale)")
        case "fitted":
            return PlotAxis(f"predicted {response_axis(solution).name}")
    return PlotAxis("row")


def _factor_axis(abscissa: Abscissa) -> PlotAxis:
    assert abscissa.factor is not None
    return PlotAxis(names_in(abscissa.factor.expression)[0], "text", abscissa.levels)
