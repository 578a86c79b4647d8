"""Standard errors for residuals that are related in time, and may differ in variance."""

from __future__ import annotations

import math
from numbers import Integral

import numpy as np

from goodfit.errors import GoodfitError, Option, counted
from goodfit.inference.covariance.sandwich import Sandwich, df_correction, root_of_products
from goodfit.inference.covariance.score_sums import has_variance, score_sums
from goodfit.model.covariance import COVARIANCES, Covariance
from goodfit.model.residuals import FittedModel
from goodfit.model.spec import column_names
from goodfit.numerics.arrays import Floats

NAME = "HAC"
_FEWEST_TIMES = 3


class Autocorrelated(Sandwich):
    """Rows that share a time have their scores summed first, which is Driscoll–Kraay."""

    options = frozenset({"order", "lags"})

    def meat(self, fitted: FittedModel) -> Covariance:
        solution, lags = fitted.solution, fitted.spec.lags
        order = _checked_order(fitted)
        cells = score_sums(fitted, order, "order")
        times, along = cells.size, f"in order of '{order[0]}'" if order else "in row order"
        if times < _FEWEST_TIMES or not has_variance(fitted, cells):
            raise GoodfitError(
                f"HAC errors need variation over time, and {along} the model leaves none among "
                f"{counted(times, 'time')}. Give another column as ",
                Option("order"),
                ", or use ",
                Option("errors", "HC3"),
                ".",
            )
        df = solution.estimator.covariance(solution.sums).df
        if times < solution.sums.n:
            df, along = min(df, times - 1), f"{along}, summed within each of {times:,} times"
        if lags is None:
            columns = cosine_projections(cells.sums)
            df = columns.shape[1]
            method = counted(df, "cosine")
        else:
            columns = window_sums(cells.sums, _checked_lags(lags, times))
            method = f"Newey–West with {counted(lags, 'lag')}"
        note = f"Standard errors are HAC ({method}), {along}"
        if df != solution.sums.df_resid and math.isfinite(df):
            note += f"; tests have {counted(int(df), 'degree')} of freedom"
        root = root_of_products(columns)
        return Covariance(
            NAME, df, df_correction(fitted), root, notes=(f"{note}.",), hotelling=lags is None
        )


def window_sums(scores: Floats, lags: int) -> Floats:
    """Columns whose cross-products are Newey and West's meat.

    Two times j apart share lags + 1 − j windows of lags + 1 times, which is Bartlett's weight.
    """
    window = np.full(lags + 1, 1 / math.sqrt(lags + 1))
    return np.array([np.convolve(row, window) for row in scores])


def cosine_projections(scores: Floats) -> Floats:
    """Columns whose cross-products are the equal-weighted cosine estimate of the meat.

    It takes the 0.4·T^⅔ slowest cosines, the rule of Lazarus, Lewis, Stock and Watson (2018).
    """
    from scipy.fft import dct

    times = scores.shape[1]
    count = max(int(0.4 * math.cbrt(times * times)), _FEWEST_TIMES - 1)
    slowest = np.array([dct(row, norm="ortho")[1 : count + 1].copy() for row in scores])
    return np.asarray(slowest * math.sqrt(times / count))


def _checked_order(fitted: FittedModel) -> tuple[str, ...]:
    order = column_names(fitted.spec.order)
    if len(order) > 1:
        raise GoodfitError(Option("order"), " is one column: the time.")
    if order and fitted.source.column_type(order[0]).kind == "text":
        raise GoodfitError(
            f"'{order[0]}' is text, which has no order in time. Give numbers or dates as ",
            Option("order"),
            ", or leave it out to take the rows as they come.",
        )
    return order


def _checked_lags(lags: object, times: int) -> int:
    if not isinstance(lags, Integral) or isinstance(lags, bool) or not 0 <= int(lags) < times:
        raise GoodfitError(
            Option("lags"),
            f" is {lags!r}. With {times:,} times it is a whole number from 0 to {times - 1:,}.",
        )
    return int(lags)


COVARIANCES.add(NAME, Autocorrelated(), place=6)
