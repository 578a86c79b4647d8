"""Counts with variance μ + μ²/θ."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from goodfit.estimators.families.family import (
    FAMILIES,
    total,
    total_by_value,
    y_log_ratio,
)
from goodfit.estimators.families.poisson import Poisson
from goodfit.numerics.arrays import Floats


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Poisson's is the limit as θ grows."""

    name = "negative_binomial"
    canonical_link = ""
    extra_parameters = 1

    theta: float = math.inf

    def variance(self, mu: Floats) -> Floats:
        return mu + mu * mu / self.theta

    def variance_slope(self, mu: Floats) -> Floats | float:
        return 1 + 2 * mu / self.theta

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) - self._log_power(y + self.theta, y, mu))

    def log_probability_at_mean(self, y: Floats) -> Floats:
        if math.isinf(self.theta):
            return super().log_probability_at_mean(y)
        from scipy.special import betaln

        theta = self.theta
        ways = -betaln(theta, y + 1) - np.log(theta + y)
        return np.asarray(ways - theta * np.log1p(y / theta) + y_log_ratio(y, y + theta))

    def cdf(self, y: Floats, mu: Floats) -> Floats:
        if math.isinf(self.theta):
            return super().cdf(y, mu)
        from scipy.special import betainc

        return np.asarray(betainc(self.theta, y + 1, self.theta / (self.theta + mu)))

    def probability_of_zero(self, mu: Floats) -> Floats:
        return np.exp(-self._log_power(self.theta, mu, 0.0))

    def _log_power(self, power: Floats | float, top: Floats, base: Floats | float) -> Floats:
        """power·ln((top + θ)/(base + θ)), which tends to top − base for a power near θ."""
        gap = top - base
        if math.isinf(self.theta):
            return gap
        # Over the smaller of the two, so that the ratio is never a difference from 1.
        return power * np.copysign(
            np.log1p(np.abs(gap) / (np.minimum(top, base) + self.theta)), gap
        )

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        if math.isinf(self.theta):
            return super().quantile(p, mu, dispersion)
        from scipy.stats import nbinom

        return np.asarray(nbinom.ppf(p, self.theta, self.theta / (self.theta + mu)))

    def theta_terms(self, y: Floats, mu: Floats, weights: Floats | None) -> Floats:
        """The score and the observed information for θ, and the saturated log-likelihood."""
        from scipy.special import digamma, zeta

        theta = self.theta
        score = total_by_value(lambda k: digamma(theta + k) - digamma(theta), y, weights)
        score -= total(np.log1p(mu / theta) + (y - mu) / (mu + theta), weights)
        information = total_by_value(lambda k: zeta(2, theta) - zeta(2, theta + k), y, weights)
        information -= total((mu * mu / theta + y) / (mu + theta) ** 2, weights)
        return np.array([score, information, self.saturated(y, weights, None)])


FAMILIES.add(NegativeBinomial.name, NegativeBinomial, place=4)
