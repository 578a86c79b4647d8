"""Link functions: η = g(μ) takes the mean to the scale of the linear predictor."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats

# A probability stays this far from 0 and 1, so that its variance is never zero.
_EPSILON = float(np.finfo(float).eps)
_LARGEST_EXPONENT, _SUREST = 340.0, -math.log(_EPSILON)  # a mean's square must fit too


class Link(NamedTuple):
    """`derivative` is dμ/dη, and `curvature` is d²μ/dη² over it; both are given η and μ.

    `written` is the inverse as an equation's text. `tail` is for a probability too near 0 or 1 to
    hold: the logarithm of what is left, and its first two derivatives by η.
    """

    link: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    derivative: Callable[[Floats, Floats], Floats]
    curvature: Callable[[Floats, Floats], Floats | float]
    written: str
    tail: Callable[[Floats], tuple[Floats, Floats, Floats]] | None = None


def _probability(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, _EPSILON), 1 - _EPSILON)


def _density(values: Floats) -> Floats:
    return np.maximum(values, _EPSILON)


def _exp(values: Floats) -> Floats:
    return np.exp(np.minimum(np.maximum(values, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))


def _expit(eta: Floats) -> Floats:
    odds_against: Floats = np.exp(-np.minimum(np.maximum(eta, -_LARGEST_EXPONENT), _SUREST))
    return 1 / (1 + odds_against)


def _probit(mu: Floats) -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri(mu))


def _normal_cdf(eta: Floats) -> Floats:
    from scipy.special import ndtr

    return _probability(ndtr(eta))


def _logistic_tail(eta: Floats) -> tuple[Floats, Floats, Floats]:
    return -np.abs(eta), -np.sign(eta), np.zeros_like(eta)


def _normal_tail(eta: Floats) -> tuple[Floats, Floats, Floats]:
    from scipy.special import erfcx, log_ndtr

    far = np.abs(eta)
    hazard = math.sqrt(2 / math.pi) / erfcx(far / math.sqrt(2))
    return log_ndtr(-far), -np.sign(eta) * hazard, hazard * (far - hazard)


def _gumbel_tail(eta: Floats) -> tuple[Floats, Floats, Floats]:
    is_low, upper = eta < 0, -_exp(eta)
    return np.where(is_low, eta, upper), np.where(is_low, 1, upper), np.where(is_low, 0, upper)


LINKS = {
    "identity": Link(
        link=lambda mu: mu,
        inverse=lambda eta: eta,
        derivative=lambda eta, mu: np.ones_like(eta),
        curvature=lambda eta, mu: 0.0,
        written="{}",
    ),
    "log": Link(
        link=np.log,
        inverse=_exp,
        derivative=lambda eta, mu: mu,
        curvature=lambda eta, mu: 1.0,
        written="exp({})",
    ),
    "inverse": Link(
        link=lambda mu: 1 / mu,
        inverse=lambda eta: 1 / eta,
        derivative=lambda eta, mu: -mu * mu,
        curvature=lambda eta, mu: -2 * mu,
        written="1/({})",
    ),
    "sqrt": Link(
        link=np.sqrt,
        inverse=lambda eta: np.where(eta >= 0, eta * eta, np.nan),
        derivative=lambda eta, mu: 2 * eta,
        curvature=lambda eta, mu: 1 / eta,
        written="({})^2",
    ),
    "logit": Link(
        link=lambda mu: np.log(mu / (1 - mu)),
        inverse=_expit,
        derivative=lambda eta, mu: mu * (1 - mu),
        curvature=lambda eta, mu: 1 - 2 * mu,
        written="1/(1 + exp(-({})))",
        tail=_logistic_tail,
    ),
    "probit": Link(
        link=_probit,
        inverse=_normal_cdf,
        derivative=lambda eta, mu: _density(np.exp(-eta * eta / 2) / math.sqrt(2 * math.pi)),
        curvature=lambda eta, mu: -eta,
        written="(1 + erf(({})/sqrt(2)))/2",
        tail=_normal_tail,
    ),
    "cloglog": Link(
        link=lambda mu: np.log(-np.log1p(-mu)),
        inverse=lambda eta: _probability(-np.expm1(-_exp(eta))),
        derivative=lambda eta, mu: _density(np.exp(eta - _exp(eta))),
        curvature=lambda eta, mu: 1 - np.exp(np.minimum(eta, math.log(_SUREST))),
        written="1 - exp(-exp({}))",
        tail=_gumbel_tail,
    ),
    "cauchit": Link(
        link=lambda mu: np.tan(math.pi * (mu - 0.5)),
        inverse=lambda eta: _probability(np.arctan2(1, -eta) / math.pi),
        derivative=lambda eta, mu: _density(1 / (math.pi * (1 + eta * eta))),
        curvature=lambda eta, mu: -2 * eta / (1 + eta * eta),
        written="0.5 + atan({})/pi",
    ),
}
