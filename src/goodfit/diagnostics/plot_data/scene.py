"""What the pictures of a fit show: the rows, the curve, and the distances between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Kind
from goodfit.diagnostics.plot_data.axes import (
    Abscissa,
    Trace,
    abscissa_of,
    straightened,
    trace_at,
    traces_of,
)
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Name, bare, deparse, names_in
from goodfit.model.linear_predictor import design_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.reducers.scatter import Cloud, PointColumns, scatter_of, thin

_ALL_DISTANCES, _SAMPLED_DISTANCES = 600, 40
_DOSE_RATIO, _DOSE_SKEW = 100, 5  # the greatest dose over the least, and over the median
_YES_NO = ("binomial", "quasibinomial")


class PlotAxis(NamedTuple):
    """With `levels`, the values 0, 1, ... stand for those. A `label` is shown for the name."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    label: str | None = None


class Scene(NamedTuple):
    """`measured` holds `x`, `y` and `fitted` of the rows whose distances are drawn.

    `groups` names a factor whose levels each have a trace. Where `against_fitted`, x is the
    fitted value and the one trace is the diagonal. `sampled` is `cloud` with a sample of the rows
    in place of any density. With `error_bars`, a row's weight is 1/σ². `spans_decades` says that x
    is best drawn on a log axis.
    """

    x: PlotAxis
    y: PlotAxis
    groups: PlotAxis | None
    against_fitted: bool
    cloud: Cloud
    traces: tuple[Trace, ...]
    measured: PointColumns
    sampled: Cloud
    error_bars: bool
    spans_decades: bool


def scene_of(fitted: FittedModel, straighten: bool = True) -> Scene:
    solution = fitted.solution
    abscissa, count = abscissa_of(solution), solution.sums.n
    if abscissa.along == "fitted" and solution.estimator.distribution in _YES_NO:
        abscissa = Abscissa("link")  # two rows of points say little about a diagonal
    if straighten:
        abscissa = straightened(abscissa, solution)
    scatter = scatter_of(fitted.fold, abscissa, count, [("x", "y")], ["residual"])
    sample, extremes = scatter.sample, scatter.extremes
    seen = {name: np.append(sample[name], extremes[name]) for name in sample}
    cloud = scatter.cloud("x", "y")
    return Scene(
        x_axis(solution, abscissa),
        response_axis(solution),
        group_axis(abscissa),
        abscissa.along == "fitted",
        cloud,
        traces_of(solution, abscissa, seen),
        sample if count <= _ALL_DISTANCES else thin(sample, _SAMPLED_DISTANCES),
        cloud if cloud.density is None else Cloud(seen["x"], seen["y"], seen),
        solution.row_filter.sigma is not None,
        cloud.density is None and _spans_decades(solution, abscissa, cloud.x),
    )


def _spans_decades(solution: Solution, abscissa: Abscissa, x: Floats) -> bool:
    """Doses in a geometric series, under a model that is curved in them."""
    design = design_of(solution)
    is_polynomial = design and all(isinstance(bare(b.expression), Name) for b in design.bases)
    if is_polynomial or abscissa.along != "column" or abscissa.term is not None or x.min() < 0:
        return False
    doses = np.unique(x[x > 0])
    if solution.predictors[abscissa.column].kind != "number" or not len(doses):
        return False
    return bool(doses[-1] >= max(_DOSE_RATIO * doses[0], _DOSE_SKEW * np.median(doses)))


def scene_of_rivals(rivals: Sequence[FittedModel]) -> Scene:
    """Fits of one y on one x, with a trace for each."""
    scene = scene_of(rivals[0], straighten=False)
    (first,) = scene.traces
    others = (trace_at(each.solution, first.x, {scene.x.name: first.x}) for each in rivals[1:])
    return scene._replace(traces=(first, *others))


def response_axis(solution: Solution) -> PlotAxis:
    node = solution.response.expression
    return PlotAxis(
        node.name if isinstance(node, Name) else solution.response.label.replace("`", "")
    )


def x_axis(solution: Solution, abscissa: Abscissa) -> PlotAxis:
    match abscissa.along:
        case "column" if abscissa.term is not None:
            return PlotAxis(deparse(bare(parse_expression(abscissa.term.label))).replace("`", ""))
        case "column":
            return PlotAxis(abscissa.column, solution.predictors[abscissa.column].kind)
        case "levels":
            return _factor_axis(abscissa)
        case "link":
            return PlotAxis(f"linear predictor ({solution.estimator.link_name} scale)")
        case "fitted":
            return PlotAxis(f"predicted {response_axis(solution).name}")
    return PlotAxis("row")


def group_axis(abscissa: Abscissa) -> PlotAxis | None:
    """The factor whose levels each have a curve, if there is one."""
    is_grouped = abscissa.along == "column" and abscissa.factor is not None
    return _factor_axis(abscissa) if is_grouped else None


def _factor_axis(abscissa: Abscissa) -> PlotAxis:
    assert abscissa.factor is not None
    return PlotAxis(names_in(abscissa.factor.expression)[0], "text", abscissa.levels)
