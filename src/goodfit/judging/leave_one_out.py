"""PRESS and predicted R²: each row predicted by the model fitted without it."""

from __future__ import annotations

import math

import numpy as np

from goodfit.fitting.inference import r_squared
from goodfit.fitting.scanning import Fitted, Residuals, slack
from goodfit.fitting.solution import Solution


class Press:
    """Σ(e / (1 − h))². It is NaN if a row has leverage 1, since nothing else predicts that row."""

    def empty(self) -> float:
        return 0.0

    def step(self, block: Residuals) -> float:
        missed = block.scaled / slack(block.leverage)
        return float(missed @ missed)

    def merge(self, left: float, right: float) -> float:
        return left + right


def has_leverage(solution: Solution) -> bool:
    return bool(np.isfinite(solution.whitener).all())


def predicted_r2_of(fitted: Fitted) -> float:
    if not has_leverage(fitted.solution):
        return math.nan
    return r_squared(fitted.fold(Press()), fitted.solution.sums.ss_tot)
