"""What the sandwich covariances share. In whitened coordinates the bread is the identity."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from goodfit.model.covariance import Covariance, CovarianceKind
from goodfit.model.hypothesis import model_test
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products
from goodfit.numerics.triangular import is_well_conditioned

_MOST_SPREAD = 1e5  # between the variances that one product sums together


class Sandwich(CovarianceKind):
    @abstractmethod
    def meat(self, fitted: FittedModel) -> Covariance:
        """The covariance, but for its overall F."""

    def estimate(self, fitted: FittedModel) -> Covariance:
        solution = fitted.solution
        solution.estimator.require("sandwich")
        covariance = self.meat(fitted)
        if not solution.sums.df_resid:
            return replace(covariance, scale=np.nan, notes=())
        if not solution.sums.df_model:
            return covariance
        f = model_test(replace(fitted, solution=replace(solution, errors=covariance))).f
        if math.isnan(solution.sums.ss_model):
            return replace(covariance, linearised_f=f)
        return replace(covariance, f=f)


def scores(block: Residuals, leverage_power: float = 0.0) -> Iterator[Floats]:
    """Runs of the whitened scores, of shape (rank, rows), over 1 − leverage to a power."""
    residuals = block.weighted_working
    for part, whitened in block.whitened():
        scale = residuals[part]
        if leverage_power:
            scale = scale / slack(block.leverage_in(part, whitened)) ** leverage_power
        whitened *= scale
        yield whitened


def df_correction(fitted: FittedModel) -> float:
    """n/(n − k)"""
    sums = fitted.solution.sums
    return sums.n / (sums.df_resid or np.nan)


def root_of(meat_along: Callable[[Floats | None], Floats]) -> Floats:
    """A root of the meat, which is given along the columns of an orthogonal matrix, if any."""
    meat = meat_along(None)
    if np.isnan(meat).any():
        return meat * np.nan
    if is_well_conditioned(meat, _MOST_SPREAD):
        return np.asarray(np.linalg.cholesky(meat))
    values, axes = np.linalg.eigh(meat)
    if not (values * _MOST_SPREAD < values.max(initial=0)).any():
        return np.asarray(axes * np.sqrt(values))
    # The large variances have rounded the small ones away. Along the axes they do not mix.
    axes = axes[:, ::-1]
    return np.asarray(axes @ _graded_root(meat_along(axes)))


def root_of_products(columns: Floats) -> Floats:
    """A root of columns·columnsᵀ."""
    return root_of(lambda axes: cross_products(columns if axes is None else axes.T @ columns))


def _graded_root(products: Floats) -> Floats:
    """A lower triangular root, for rows in falling order of size. Singular matrices have one too.

    Each column then has a scale of its own, so that a small one keeps its digits.
    """
    sizes = np.sqrt(products.diagonal())
    divisors = np.where(sizes > 0, sizes, 1)
    values, vectors = np.linalg.eigh(products / divisors / divisors[:, None])
    triangle = np.asarray(np.linalg.qr((vectors * np.sqrt(np.maximum(values, 0))).T, mode="r"))
    return np.asarray((triangle * sizes).T)
