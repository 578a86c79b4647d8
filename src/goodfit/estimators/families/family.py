"""What a generalised linear model needs to know of a distribution."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from goodfit.numerics.arrays import Flags, Floats
from goodfit.registry import Registry

_TINY = 1e-300


@dataclass(frozen=True)
class Family(ABC):
    """`links` lists the default first. The mean lies strictly inside `mean_range`.

    Where `has_dispersion`, the variance is V(μ) times a factor that is estimated, and tests use
    t and F in place of z and χ². A `discrete` family's likelihood is a probability.
    """

    name: ClassVar[str]
    links: ClassVar[tuple[str, ...]]
    canonical_link: ClassVar[str] = ""  # under which dμ/dη is the variance
    mean_range: ClassVar[tuple[float, float]] = (0.0, math.inf)
    has_dispersion: ClassVar[bool] = False
    discrete: ClassVar[bool] = False
    extra_parameters: ClassVar[int] = 0  # that AIC counts beside the coefficients

    @abstractmethod
    def variance(self, mu: Floats) -> Floats: ...

    @abstractmethod
    def variance_slope(self, mu: Floats) -> Floats | float:
        """dV/dμ"""

    @abstractmethod
    def unit_deviance(self, y: Floats, mu: Floats) -> Floats: ...

    def deviance(self, y: Floats, mu: Floats, weights: Floats | None) -> float:
        return total(self.unit_deviance(y, mu), weights)

    def start(self, y: Floats, weights: Floats | None) -> Floats:
        """A first guess at each row's mean."""
        return y

    def outside(self, y: Floats, weights: Floats | None) -> Flags:
        """The values that y cannot take."""
        return np.zeros(len(y), dtype=bool)

    def remedy(self, value: float) -> str:
        """What to do about one of those."""
        return ""

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None) -> float:
        """The part of the log-likelihood that depends on neither the mean nor the dispersion."""
        return math.nan

    def log_likelihood(self, saturated: float, deviance: float, n: int, weight: float) -> float:
        return saturated - deviance / 2

    def cdf_step(self, y: Floats, mu: Floats, trials: Floats | None) -> tuple[Floats, Floats]:
        """For a discrete family, the probabilities of less than y, and of y or less."""
        raise NotImplementedError

    @abstractmethod
    def quantile(self, p: float, mu: Floats, dispersion: Floats | float) -> Floats:
        """Of one observation with mean `mu`."""


FAMILIES = Registry[type[Family]]("goodfit.estimators.families", "family", "families")


def total(values: Floats, weights: Floats | None) -> float:
    return float(np.add.reduce(values) if weights is None else values.dot(weights))


def y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y·ln(y/μ), which is 0 at y = 0."""
    return y * np.log(np.maximum(y / mu, _TINY))


def total_by_value(
    function: Callable[[Floats], Floats], y: Floats, weights: Floats | None
) -> float:
    """Σw·f(y) for y ≥ 0. Counts take few values, so a costly f is worked out once for each."""
    if len(y) > 1000 and y.max() < len(y) / 4 and ((whole := y.astype(np.intp)) == y).all():
        counts = np.bincount(whole, weights)
        values = np.flatnonzero(counts)
        return float(function(values.astype(np.float64)).dot(counts[values]))
    return total(function(y), weights)


def log_factorial(values: Floats) -> Floats:
    from scipy.special import gammaln

    return np.asarray(gammaln(values + 1))
