"""Yes/no outcomes, and shares of a number of trials."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.errors import GoodfitError, Note, Option
from goodfit.estimators.families.family import (
    FAMILIES,
    Family,
    log_factorial,
    total,
    y_log_ratio,
)
from goodfit.estimators.solvers.normal_equations import sum_of_logs
from goodfit.numerics.arrays import Flags, Floats


@dataclass(frozen=True)
class QuasiBinomial(Family):
    name = "quasibinomial"
    links = ("logit", "probit", "cloglog", "cauchit", "log", "identity")
    canonical_link = "logit"
    mean_range = (0.0, 1.0)
    has_dispersion = True

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def variance_slope(self, mu: Floats) -> Floats | float:
        return 1 - 2 * mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) + y_log_ratio(1 - y, 1 - mu))

    def deviance(self, y: Floats, mu: Floats, weights: Floats | None) -> float:
        if weights is None and not _is_share(y).any():
            return -2 * sum_of_logs(np.abs(1 - y - mu))
        return super().deviance(y, mu, weights)

    def start(self, y: Floats, weights: Floats | None) -> Floats:
        return (y + 0.5) / 2 if weights is None else (weights * y + 0.5) / (weights + 1)

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        return (y < 0) | (y > 1)

    def remedy(self, value: float) -> str:
        return (
            "A binomial response is 0 or 1, true or false, one of two words, or counts written as "
            "cbind(yes, no). For other codes write a condition, as in 'y == 2 ~ x'."
        )

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        raise GoodfitError(
            "A new yes/no outcome is 0 or 1, so it has no prediction interval. Give ",
            Option("interval", "confidence"),
            " for limits on its probability.",
            kind="unsupported",
        )


@dataclass(frozen=True)
class Binomial(QuasiBinomial):
    """The weights are the numbers of trials."""

    name = "binomial"
    has_dispersion = False
    discrete = True

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        return (y != 0) & (y != 1) if weights is None else super().outside(y, weights)

    def remedy(self, value: float) -> str:
        if not 0 < value < 1:
            return super().remedy(value)
        return Note(
            "A share needs its number of trials: give them as ",
            Option("weights"),
            ", or write cbind(yes, no). If there are none, use ",
            Option("family", "quasibinomial"),
            ".",
        )

    def cdf_step(self, y: Floats, mu: Floats, trials: Floats | None) -> tuple[Floats, Floats]:
        from scipy.special import betainc

        assert trials is not None
        yes, no = y * trials, (1 - y) * trials
        below = np.where(yes > 0, betainc(no + 1, yes, 1 - mu), 0)
        return below, np.where(no > 0, betainc(no, yes + 1, 1 - mu), 1)

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None) -> float:
        if weights is None or not (shares := _is_share(y)).any():
            return 0.0
        y, weights = y[shares], weights[shares]
        m = weights if trials is None else trials[shares]
        ways = log_factorial(m) - log_factorial(m * y) - log_factorial(m - m * y)
        return total(ways / m + y * np.log(y) + (1 - y) * np.log1p(-y), weights)


def _is_share(y: Floats) -> Flags:
    return (y > 0) & (y < 1)


FAMILIES.add(Binomial.name, Binomial, place=1)
FAMILIES.add(QuasiBinomial.name, QuasiBinomial)
