"""PRESS and predicted R²: each row predicted by the model fitted without it."""

from __future__ import annotations

import math

from goodfit.model.measures import r_squared
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.numerics.arrays import Floats
from goodfit.reducers.fold import Sum


def misses(block: Residuals) -> Floats:
    """Each row's weighted residual from the fit without it: e/(1 − h), and NaN at leverage 1."""
    if block.solution.supports("least_squares"):
        return block.scaled / slack(block.leverage)
    shift = block.working.residual * block.leverage / slack(block.leverage)
    miss = block.observed - block.solution.estimator.inverse_link(block.linear_predictor - shift)
    return miss if block.prior_roots is None else miss * block.prior_roots


def _press(block: Residuals) -> float:
    missed = misses(block)
    return float(missed @ missed)


def predicted_r2_of(fitted: FittedModel) -> float:
    if not fitted.solution.supports("leverage"):
        return math.nan
    return r_squared(fitted.fold(Sum(_press, 0.0)), fitted.solution.sums.ss_tot)
