"""Tails and quantiles of the usual distributions. Each is NaN without degrees of freedom."""

from __future__ import annotations

from functools import cache, lru_cache
from importlib import import_module
from numbers import Real
from typing import Any

import numpy as np

from goodfit.errors import GoodfitError, Option


@cache
def _special() -> Any:
    """Imported when first needed: it takes longer than all the rest of a small command."""
    return import_module("scipy.special")


def t_two_sided(t: Any, df: Any) -> Any:
    return 2 * _special().stdtr(df, -np.abs(t))


def f_upper(f: Any, df_numerator: Any, df_denominator: Any) -> Any:
    return _special().fdtrc(df_numerator, df_denominator, f)


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise GoodfitError(
            Option("level"), f" is {level!r}. Give a number between 0 and 1, such as 0.95."
        )
    return float(level)


@lru_cache(maxsize=64)
def t_multiplier(level: float, df: float) -> float:
    """The critical value of t for a two-sided interval."""
    return float(-_special().stdtrit(df, (1 - level) / 2))


def chi2_upper(statistic: float, df: float) -> float:
    return float(_special().chdtrc(df, statistic))


def binomial_upper(count: int, trials: int, p: float) -> float:
    """The probability of `count` or more."""
    return float(_special().betainc(count, trials - count + 1, p)) if count else 1.0


def beta_quantile(probability: float, a: float, b: float) -> float:
    return float(_special().betaincinv(a, b, probability))
