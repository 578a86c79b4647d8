"""Link functions: η = g(μ) takes the mean to the scale of the linear predictor."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats

# A probability stays this far from 0 and 1, so that its variance is never zero.
_EPSILON = float(np.finfo(float).eps)
_LARGEST_EXPONENT, _SUREST = 700.0, -math.log(_EPSILON)


class Link(NamedTuple):
    """`derivative` is dμ/dη, from η and μ. `written` is the inverse as an equation's text."""

    link: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    derivative: Callable[[Floats, Floats], Floats]
    written: str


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


LINKS = {
    "identity": Link(lambda mu: mu, lambda eta: eta, lambda eta, mu: np.ones_like(eta), "{}"),
    "log": Link(np.log, _exp, lambda eta, mu: mu, "exp({})"),
    "inverse": Link(lambda mu: 1 / mu, lambda eta: 1 / eta, lambda eta, mu: -mu * mu, "1/({})"),
    "sqrt": Link(
        np.sqrt,
        lambda eta: np.where(eta >= 0, eta * eta, np.nan),
        lambda eta, mu: 2 * eta,
        "({})^2",
    ),
    "logit": Link(
        lambda mu: np.log(mu / (1 - mu)),
        _expit,
        lambda eta, mu: mu * (1 - mu),
        "1/(1 + exp(-({})))",
    ),
    "probit": Link(
        _probit,
        _normal_cdf,
        lambda eta, mu: _density(np.exp(-eta * eta / 2) / math.sqrt(2 * math.pi)),
        "(1 + erf(({})/sqrt(2)))/2",
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _probability(-np.expm1(-_exp(eta))),
        lambda eta, mu: _density(np.exp(eta - _exp(eta))),
        "1 - exp(-exp({}))",
    ),
    "cauchit": Link(
        lambda mu: np.tan(math.pi * (mu - 0.5)),
        lambda eta: _probability(np.arctan2(1, -eta) / math.pi),
        lambda eta, mu: _density(1 / (math.pi * (1 + eta * eta))),
        "0.5 + atan({})/pi",
    ),
}
