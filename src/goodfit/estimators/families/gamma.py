"""Positive amounts whose standard deviation is in proportion to their mean."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from goodfit.errors import Note, Option
from goodfit.estimators.families.family import FAMILIES, Family, total
from goodfit.numerics.arrays import Flags, Floats


@dataclass(frozen=True)
class Gamma(Family):
    name = "gamma"
    links = ("inverse", "log", "identity")
    has_dispersion = True
    extra_parameters = 1

    def variance(self, mu: Floats) -> Floats:
        return mu * mu

    def variance_slope(self, mu: Floats) -> Floats | float:
        return 2 * mu

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        ratio = y / mu
        return 2 * (ratio - 1 - np.log(ratio))

    def start(self, y: Floats, weights: Floats | None) -> Floats:
        """A mean far below y would make the first step overshoot."""
        return y + 0.1 * (float(y.mean()) or 1.0)

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        return y <= 0

    def remedy(self, value: float) -> str:
        need = "A gamma response is above 0. Correct it, or leave the row out"
        if value:
            return f"{need}."
        return Note(
            need, "; for amounts that may be 0, use ", Option("family", "quasipoisson"), "."
        )

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None) -> float:
        return -total(np.log(y), weights)

    def log_likelihood(self, saturated: float, deviance: float, n: int, weight: float) -> float:
        """At R's estimate of the shape, the reciprocal of the mean deviance."""
        if deviance <= 0:
            return math.nan
        shape = weight / deviance
        return saturated + weight * (shape * (math.log(shape) - 1) - math.lgamma(shape) - 0.5)

    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        from scipy.special import gammaincinv

        return np.asarray(mu * dispersion * gammaincinv(np.divide(1, dispersion), p))


FAMILIES.add(Gamma.name, Gamma, place=5)
