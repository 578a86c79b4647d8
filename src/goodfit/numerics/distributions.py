"""Tails and quantiles of t and F. Each is NaN without degrees of freedom."""

from __future__ import annotations

from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from goodfit.errors import GoodfitError


def t_two_sided(t: Any, df: float) -> Any:
    from scipy.special import stdtr

    return 2 * stdtr(df, -np.abs(t))


def f_upper(f: Any, df_above: Any, df_below: Any) -> Any:
    from scipy.special import fdtrc

    return fdtrc(df_above, df_below, f)


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise GoodfitError(f"level is {level!r}. Give a number between 0 and 1, such as 0.95.")
    return float(level)


@lru_cache(maxsize=64)
def t_multiplier(level: float, df: float) -> float:
    """How many standard errors a two-sided interval reaches each way."""
    from scipy.special import stdtrit

    return float(-stdtrit(df, (1 - level) / 2))


def chi2_upper(statistic: float, df: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic))


def binomial_upper(count: int, trials: int, chance: float) -> float:
    """The probability of `count` or more."""
    from scipy.special import betainc

    return float(betainc(count, trials - count + 1, chance)) if count else 1.0


def beta_quantile(probability: float, a: float, b: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, probability))
