"""The least-squares line that stands in for a median-median line, whose residuals have no tests."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products


class _Products:
    def empty(self) -> Floats:
        return np.zeros((3, 3))

    def step(self, block: Residuals) -> Floats:
        return cross_products(np.vstack([block.jacobian.dense, block.residual]))

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


def least_squares_line(fitted: FittedModel) -> FittedModel:
    """The form is linear in its two parameters, so one Gauss–Newton step gets there."""
    solution, products = fitted.solution, fitted.fold(_Products())
    assert isinstance(solution.form, NonlinearFunction)
    whitener = np.linalg.inv(np.linalg.cholesky(products[:2, :2])).T.astype(np.float64)
    effects = products[2, :2] @ whitener
    form = replace(solution.form, values=solution.form.values + whitener @ effects)
    sums = solution.sums._replace(ss_res=max(float(products[2, 2] - effects @ effects), 0.0))
    return FittedModel(replace(solution, form=form, whitener=whitener, sums=sums), fitted.source)
