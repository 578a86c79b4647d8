"""A confidence interval for the true R²."""

from __future__ import annotations

import math
import warnings

from goodfit.errors import GoodfitError, GoodfitWarning, Option
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.measures import undefined_notes
from goodfit.model.solution import Solution
from goodfit.numerics.distributions import checked_level
from goodfit.numerics.r2_distribution import DISTRIBUTIONS, population_r2


def linear_with_constant(solution: Solution, what: str) -> LinearPredictor:
    """The form of a model whose R² is a squared multiple correlation, as `what` requires."""
    form = as_linear(solution)
    if form is None:
        remedy = "Cross-validation and predicted R² work for any model."
        raise GoodfitError(f"{what} needs a formula or a polynomial, and this is neither. {remedy}")
    solution.estimator.require("least_squares")
    if not solution.sums.additive:
        remedy = "Add the intercept." if form.design.offset is None else "Subtract the offset."
        raise GoodfitError(f"{what} needs a model with an intercept and no offset. {remedy}")
    return form


def r2_interval(solution: Solution, level: float, predictors: str) -> tuple[float, float]:
    tail = (1 - checked_level(level)) / 2
    if not isinstance(predictors, str) or predictors not in DISTRIBUTIONS:
        raise GoodfitError(Option("predictors"), f" is 'observed' or 'normal', not {predictors!r}.")
    linear_with_constant(solution, "An interval for R²")
    sums = solution.sums
    if not sums.ss_tot or not sums.df_resid:
        reason = undefined_notes(solution)[0]
        warnings.warn(f"R² has no interval. {reason}", GoodfitWarning, stacklevel=3)
        return math.nan, math.nan
    if not sums.df_model or not sums.ss_res:
        return (1.0, 1.0) if sums.df_model else (0.0, 0.0)
    sample = sums.ss_res / sums.ss_tot
    low, high = (
        population_r2(sample, each, sums.n, sums.df_model, predictors) for each in (tail, 1 - tail)
    )
    return low, high
