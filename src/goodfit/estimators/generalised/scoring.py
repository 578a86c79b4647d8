"""Each row's part in a step of Fisher scoring, or of Newton's method."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goodfit.estimators.families.family import Family, total
from goodfit.model.links import LINKS
from goodfit.numerics.arrays import Floats

_LEAST_INFORMATION = 0.01  # a row's observed information, as a share of its expected
_SURE = 1e-10  # a probability this near 0 or 1 has lost digits, and may have been clipped
_HUGE = 1e140


class WorkingValues(NamedTuple):
    """The working weights and residuals, whose product is the score.

    `means` are the least and greatest μ. `lost_deviance` is what μ is too coarse to show.
    """

    weights: Floats
    residuals: Floats
    means: tuple[float, float]
    lost_deviance: float


def scoring_at(
    family: Family,
    link_name: str,
    y: Floats,
    eta: Floats,
    mu: Floats,
    prior: Floats | None,
    newton: bool,
) -> WorkingValues:
    """With `newton`, the weights are the observed information, and not the expected."""
    link = LINKS[link_name]
    weights = slope = link.derivative(eta, mu)
    residuals = (y - mu) / slope
    if link_name != family.canonical_link:
        per_variance = slope / family.variance(mu)
        weights = per_variance * slope
        if newton:
            bend = link.curvature(eta, mu) - per_variance * family.variance_slope(mu)
            share = np.maximum(1 - residuals * bend, _LEAST_INFORMATION)
            weights, residuals = weights * share, residuals / share
    means, lost = (float(mu.min()), float(mu.max())), 0.0
    if link.tail and min(means[0], 1 - means[1]) < _SURE:
        # A far row with the other outcome keeps pulling, however sure of it the model is.
        against, left = np.where(eta < 0, y, 1 - y), np.minimum(mu, 1 - mu)
        at = np.flatnonzero((left < _SURE) & (against > 0))
        logs, score, bend = against[at] * link.tail(eta[at])
        if newton:
            weights[at] = np.maximum(-bend, left[at])
        residuals[at] = score / weights[at]
        gaps = against[at] * np.log(left[at]) - logs
        lost = 2 * total(gaps, None if prior is None else prior[at])
    elif link_name == "log" and means[1] > _HUGE:
        # A mean this large may have been clipped, and from there the deviance is straight in η.
        lost = -2 * total(weights * residuals * (eta - np.log(mu)) * (mu > _HUGE), prior)
    return WorkingValues(weights if prior is None else weights * prior, residuals, means, lost)
