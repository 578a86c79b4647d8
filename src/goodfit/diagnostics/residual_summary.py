"""The residuals as R's summary shows them: their exact quartiles, or all of a few."""

from __future__ import annotations

import numpy as np

from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.fold import Adapted
from goodfit.reducers.quantiles import exact_quantiles
from goodfit.results.summary import Estimates, Summary

_SAMPLE_ROWS = 32_768
_QUARTILES = (0.25, 0.5, 0.75)
_LISTED_UP_TO_DF = 5


def summary_of(fitted: FittedModel, estimates: Estimates) -> Summary:
    listed: dict[int, float] = {}
    if estimates.n <= _SAMPLE_ROWS:
        rows, residuals = map(np.concatenate, zip(*fitted.map(_by_row), strict=True))
        if estimates.df_resid <= _LISTED_UP_TO_DF:
            listed = dict(zip(rows.tolist(), residuals.tolist(), strict=True))
        ordered = np.sort(residuals)
        places = np.multiply((0, *_QUARTILES, 1), estimates.n - 1)
        quantiles = tuple(np.interp(places, np.arange(estimates.n), ordered).tolist())
    else:
        sample = _shown(fitted.sample(_SAMPLE_ROWS))
        quantiles = exact_quantiles(
            lambda fold: fitted.fold(Adapted(_shown, fold)),
            estimates.n,
            sample,
            _QUARTILES,
        )
    profile = _profile_limits(fitted) if estimates.is_nonlinear else ()
    return Summary(estimates, quantiles, listed, profile)


def _profile_limits(fitted: FittedModel) -> tuple[tuple[float, float], ...]:
    from goodfit.inference.profile import coefficient_limits

    low, high, method = coefficient_limits(fitted.solution, fitted)
    return tuple(zip(low.tolist(), high.tolist(), strict=True)) if method == "profile" else ()


def _by_row(block: Residuals) -> tuple[Integers, Floats]:
    return block.rows.numbers(), _shown(block)


def _shown(block: Residuals) -> Floats:
    estimator = block.solution.estimator
    return estimator.row_columns(block).get("deviance_residual", block.scaled)
