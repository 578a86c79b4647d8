"""Counts whose variance is their mean, or a multiple of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.errors import GoodfitError, Note, Option
from goodfit.estimators.families.family import (
    FAMILIES,
    Family,
    log_factorial,
    total_by_value,
    y_log_ratio,
)
from goodfit.numerics.arrays import Flags, Floats


@dataclass(frozen=True)
class QuasiPoisson(Family):
    name = "quasipoisson"
    links = ("log", "identity", "sqrt")
    canonical_link = "log"
    has_dispersion = True

    def variance(self, mu: Floats) -> Floats:
        return mu

    def variance_slope(self, mu: Floats) -> Floats | float:
        return 1.0

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) - (y - mu))

    def start(self, y: Floats, weights: Floats | None) -> Floats:
        return y + 0.1 * min(float(y.mean()) or 1.0, 1.0)

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        return y < 0

    def remedy(self, value: float) -> str:
        return "A count cannot be negative. Correct it, or leave the row out."

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        raise GoodfitError(
            "A quasi-Poisson model has no distribution from which to give a prediction interval. "
            "Use ",
            Option("family", "negative_binomial"),
            ", or ",
            Option("interval", "confidence"),
            " for limits on the mean.",
            kind="unsupported",
        )


@dataclass(frozen=True)
class Poisson(QuasiPoisson):
    name = "poisson"
    has_dispersion = False
    discrete = True

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        return np.not_equal(y, np.abs(np.rint(y)))

    def remedy(self, value: float) -> str:
        if value < 0:
            return super().remedy(value)
        return Note(
            "A count is a whole number. For a rate, fit the count with offset(log(exposure)); for "
            "other amounts, use ",
            Option("family", "quasipoisson"),
            ".",
        )

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None) -> float:
        return total_by_value(self.log_probability_at_mean, y, weights)

    def log_probability_at_mean(self, y: Floats) -> Floats:
        return y_log_ratio(y, np.ones(1)) - y - log_factorial(y)

    def cdf(self, y: Floats, mu: Floats) -> Floats:
        from scipy.special import pdtr

        return np.asarray(pdtr(y, mu))

    def cdf_step(self, y: Floats, mu: Floats, trials: Floats | None) -> tuple[Floats, Floats]:
        return np.where(y > 0, self.cdf(y - 1, mu), 0), self.cdf(y, mu)

    def probability_of_zero(self, mu: Floats) -> Floats:
        return np.exp(-mu)

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        from scipy.stats import poisson

        return np.asarray(poisson.ppf(p, mu))


FAMILIES.add(Poisson.name, Poisson, place=2)
FAMILIES.add(QuasiPoisson.name, QuasiPoisson, place=3)
