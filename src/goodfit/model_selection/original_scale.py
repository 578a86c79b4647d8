"""Measures on y's own scale, by which models of different functions of y can be compared."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from goodfit.inference.smearing import BackTransform, back_transform_of, can_smear, with_smearing
from goodfit.inference.transforms import transform_of
from goodfit.metrics.press import misses, predicted_r2_of
from goodfit.model.measures import measures_of, r_squared
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats
from goodfit.reducers.fold import Sum


def bic_of_y(fitted: FittedModel) -> float:
    """NaN, or infinite at a root of zero, where it cannot say."""
    transform = transform_of(fitted.solution)
    jacobian = transform.total_log_jacobian(fitted) if transform and transform.steps else 0
    return measures_of(fitted.solution).bic - 2 * jacobian


def predicted_r2_of_y(fitted: FittedModel) -> float:
    """Each row is predicted without itself, and brought back as a mean, by smearing."""
    solution = fitted.solution
    back = back_transform_of(with_smearing(fitted)) if can_smear(solution) else None
    if back is None or not solution.supports("leverage"):
        return predicted_r2_of(fitted) if back is None else math.nan
    centre = float(back.transform.inverse(np.array([solution.sums.mean]))[0])
    press, total, squares = fitted.fold(Sum(partial(_sums, back, centre), np.zeros(3))).tolist()
    return r_squared(float(press), float(squares - total**2 / solution.sums.weight))


def _sums(back: BackTransform, centre: float, block: Residuals) -> Floats:
    weights = np.ones(block.rows.size) if block.rows.weights is None else block.rows.weights
    predicted = block.observed - misses(block) / np.sqrt(weights)
    with np.errstate(all="ignore"):
        y, mean = back.transform.observed(block), back.mean(predicted)
        # A reciprocal near zero has no mean, so its median stands in.
        missed = y - np.where(np.isfinite(mean), mean, back.transform.inverse(predicted))
        sums: Floats = np.array([missed**2, y - centre, (y - centre) ** 2]) @ weights
    return sums
