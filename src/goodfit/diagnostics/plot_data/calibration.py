"""How often the outcome was yes, among rows with about the same predicted probability."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, Option
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import t_multiplier
from goodfit.reducers.fold import Sum

_SAMPLE_ROWS = 20_000
_FEWEST_GROUPS, _MOST_GROUPS, _TRIALS_PER_GROUP = 3, 10, 15


class Calibration(NamedTuple):
    """One entry for each group. `low` and `high` are Wilson's 95% limits for `observed`."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    trials: Floats


def is_yes_no(solution: Solution) -> bool:
    return "pseudo_r2.tjur" in solution.own_measures


def calibration_of(fitted: FittedModel) -> Calibration:
    if not is_yes_no(fitted.solution):
        raise GoodfitError(
            "A calibration plot is for a yes/no outcome. Fit one with ",
            Option("family", "binomial"),
            ".",
            kind="unsupported",
        )
    groups = int(fitted.solution.sums.weight) // _TRIALS_PER_GROUP
    groups = min(max(groups, _FEWEST_GROUPS), _MOST_GROUPS)
    sample = fitted.sample(_SAMPLE_ROWS).fitted
    shares = np.arange(1, groups) / groups
    # The margin keeps rows of equal probability together, however each was rounded.
    edges = np.quantile(sample, shares) * (1 + 1e-12) if len(sample) else shares
    sums = fitted.fold(Sum(partial(_by_group, edges), np.zeros((3, groups))))
    trials, predicted, yes = sums[:, sums[0] > 0]
    z = t_multiplier(0.95, math.inf)
    centre = (yes + z * z / 2) / (trials + z * z)
    reach = z * np.sqrt(np.maximum(yes * (1 - yes / trials), 0) + z * z / 4) / (trials + z * z)
    return Calibration(predicted / trials, yes / trials, centre - reach, centre + reach, trials)


def _by_group(edges: Floats, block: Residuals) -> Floats:
    mu, weights = block.fitted, block.rows.weights
    weights = np.ones(len(mu)) if weights is None else weights
    codes, parts = edges.searchsorted(mu), (weights, weights * mu, weights * block.observed)
    return np.array([np.bincount(codes, part, len(edges) + 1) for part in parts])
