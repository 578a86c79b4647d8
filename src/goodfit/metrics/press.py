"""PRESS and predicted R²: each row predicted by the model fitted without it."""

from __future__ import annotations

import math

import numpy as np

from goodfit.model.measures import r_squared
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats


def misses(block: Residuals) -> Floats:
    """Each row's weighted residual from the fit without it: e/(1 − h), and NaN at leverage 1."""
    if block.solution.log_scale is None:
        return block.scaled / slack(block.leverage)
    with np.errstate(over="ignore"):
        ratio = (block.fitted / block.observed) ** (1 / slack(block.leverage))
    return block.weighted(block.observed * (1 - ratio))


class _Press:
    def empty(self) -> float:
        return 0.0

    def step(self, block: Residuals) -> float:
        missed = misses(block)
        return float(missed @ missed)

    def merge(self, left: float, right: float) -> float:
        return left + right


def has_leverage(solution: Solution) -> bool:
    return bool(np.isfinite(solution.whitener).all())


def predicted_r2_of(fitted: FittedModel) -> float:
    if not has_leverage(fitted.solution):
        return math.nan
    return r_squared(fitted.fold(_Press()), fitted.solution.sums.ss_tot)
