"""Tukey's resistant line, through the medians of three groups of x."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from goodfit.errors import GoodfitError
from goodfit.estimators.curves.axis import UnitAxis, express_curve, line_letters, sums_at
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.curves.menu import add_curves
from goodfit.estimators.curves.order_statistics import Among, X, Y, order_statistics, runs_of
from goodfit.estimators.expression_text import fitted_at
from goodfit.estimators.median_median import MedianMedian
from goodfit.estimators.nls_solution import ParameterErrors, solution_of
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.formula.derivatives import program_of
from goodfit.formula.parser import parse_expression
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Solution

_LINE = "p + k*u"


def _groups(data: CurveData) -> list[Among]:
    n = data.gathered.tally.used
    outer = (n + 1) // 3
    options: list[list[tuple[int, float]]] = [[], []]
    if n >= 3:
        # Each cut may go below or above the run of equal x that holds the outer group's last row.
        inner = order_statistics(data, [(Among(X, n), outer - 1), (Among(X, n), n - outer)])
        options = [
            [(below, float(np.nextafter(value, -np.inf))), (upto, value)]
            for value, (below, upto) in zip(inner, runs_of(data, inner), strict=True)
        ]
    cuts = [(a, b) for a in options[0] for b in options[1] if 0 < a[0] < b[0] < n]
    if not cuts:
        raise GoodfitError(
            f"The median_median line needs three groups of {data.label}, and there are too few "
            "different values to make them.",
            " Add data, or use the linear curve.",
        )
    first, second = min(
        cuts,
        key=lambda cut: (
            abs(cut[0][0] - outer) + abs(n - cut[1][0] - outer),
            cut[1][0] - cut[0][0],
        ),
    )
    edges = [(0, -np.inf), first, second, (n, np.inf)]
    return [
        Among(X, stop - start, float(np.nextafter(low, np.inf)), high)
        for (start, low), (stop, high) in pairwise(edges)
    ]


@dataclass(frozen=True, kw_only=True)
class _MedianMedianLine(Curve):
    @np.errstate(all="ignore")
    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        if data.setting.row_filter.weights is not None or hints.bounds:
            raise GoodfitError(
                "The median_median line is made of medians, so it takes no "
                f"{'bounds' if hints.bounds else 'weights or known errors'}. "
                "Leave them out, or use the linear curve."
            )
        groups, gathered, axis = _groups(data), data.gathered, UnitAxis.of(data)
        wanted = [
            (among._replace(column=column), rank)
            for column in (X, Y)
            for among in groups
            for rank in ((among.size - 1) // 2, among.size // 2)
        ]
        x, y = np.reshape(order_statistics(data, wanted), (2, 3, 2)).mean(axis=2)
        u = (x - axis.low) / axis.span
        slope = (y[2] - y[0]) / (u[2] - u[0])
        values = np.array([np.mean(y - slope * u), slope])

        program = program_of(parse_expression(_LINE), ("p", "k"))
        expression, names, sums = sums_at(_LINE, values, data, axis)
        lettering, fitted = partial(line_letters, values), partial(fitted_at, program, values)
        letters, equation, _ = express_curve(self, data, axis, lettering, fitted, sums)
        sizes = ", ".join(f"{among.size:,}" for among in groups)
        medians = ", ".join(f"({a:.12g}, {b:.12g})" for a, b in zip(x, y, strict=True))
        note = (
            f"The groups hold {sizes} rows, with medians {medians}. This line is not least "
            "squares, so it has no standard errors, intervals or leverage."
        )
        form = NonlinearFunction(expression, names, values, equation)
        errors = ParameterErrors(np.full((2, 2), np.nan), np.full((2, 2), np.nan))
        solution = solution_of(data.setting, gathered, form, letters, errors, sums, (note,))
        return replace(solution, estimator=MedianMedian())


add_curves(
    _MedianMedianLine(name="median_median", label="Median-median", form="m*x + b", place=60),
)
