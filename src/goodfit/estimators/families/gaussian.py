"""Normal errors of constant variance. With the identity link this is least squares."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from goodfit.estimators.families.family import FAMILIES, Family
from goodfit.estimators.solvers.normal_equations import sum_of_logs
from goodfit.numerics.arrays import Floats


@dataclass(frozen=True)
class Gaussian(Family):
    name = "gaussian"
    links = ("identity", "log", "inverse")
    mean_range = (-math.inf, math.inf)
    has_dispersion = True
    extra_parameters = 1

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def variance_slope(self, mu: Floats) -> Floats | float:
        return 0.0

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        return np.square(y - mu)

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None) -> float:
        return sum_of_logs(weights) / 2

    def log_likelihood(self, saturated: float, deviance: float, n: int, weight: float) -> float:
        if deviance <= 0:
            return math.nan
        return saturated - n * (math.log(2 * math.pi * deviance / n) + 1) / 2

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        from scipy.special import ndtri

        return np.asarray(mu + ndtri(p) * np.sqrt(dispersion))


FAMILIES.add(Gaussian.name, Gaussian, place=0)
