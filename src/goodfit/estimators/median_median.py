"""The estimator of Tukey's resistant line, which is made of medians and has no standard errors."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from goodfit.data.source import Source
from goodfit.estimators.least_squares import LeastSquares
from goodfit.model.estimator import ESTIMATORS, Estimator
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products
from goodfit.reducers.fold import Sum


@dataclass(frozen=True, eq=False)
class MedianMedian(Estimator):
    name = "median_median"
    title = "a median-median line, which is not least squares"
    supports = frozenset({"anova", "checks", "explain", "invert"})

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        return LeastSquares.solve(replace(spec, curve=cls.name), source)

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        """Its residuals have no tests."""
        return least_squares_line(fitted)


def least_squares_line(fitted: FittedModel) -> tuple[FittedModel, str]:
    """From any other line by one Gauss–Newton step, with a note for the checks."""
    solution, products = fitted.solution, fitted.fold(Sum(_gram, np.zeros((3, 3))))
    function = as_nonlinear(solution)
    assert function is not None
    whitener = np.linalg.inv(np.linalg.cholesky(products[:2, :2])).T.astype(np.float64)
    effects = products[2, :2] @ whitener
    line = replace(
        solution,
        estimator=LeastSquares(),
        function=replace(function, values=function.values + whitener @ effects),
        whitener=whitener,
        sums=solution.sums._replace(ss_res=max(float(products[2, 2] - effects @ effects), 0.0)),
    )
    note = "The residuals judged here are those of the least-squares line."
    return replace(fitted, solution=line), note


def _gram(block: Residuals) -> Floats:
    return cross_products(np.vstack([block.jacobian.dense, block.residual]))


ESTIMATORS.add(MedianMedian.name, MedianMedian, place=2)
