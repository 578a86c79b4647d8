"""Scores predictions in one pass, for all the rows or for every group at once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.errors import Note, counted
from goodfit.metrics.pairs import Pairs
from goodfit.model.measures import NAN, adjust_r2, r_squared
from goodfit.model.sums import EXACT, zero_if_rounding
from goodfit.results.scores import Score

# An offset or a wrong slope is remarked on from this share of SSres, if chance is unlikely.
_NOTABLE_SHARE, _UNLIKELY = 0.1, 0.02
_PRODUCTS = ([0, 1, 2, 0, 1], [0, 1, 2, 1, 2])

R2_UNDEFINED = "r2_undefined"  # the kind of the note that says why


class PairSums(NamedTuple):
    """The last axis of each is the group. Of observed (o), predicted (p) and error (e):

    `shifts` is one row's o, p and e, and `means` are about it. `products` is the centred oo, pp,
    ee, op and pe. `totals` is the sums of |e|, e² and (o − baseline)².

    With weights, `peaks` is the greatest o, −o, p, −p, |e| and |o − baseline|. One heavy row's
    rounding can outweigh all the other rows, so a sum counts as rounding only if these agree.
    """

    n: Any
    weight: Any
    shifts: Any
    means: Any
    products: Any
    totals: Any
    peaks: Any


@dataclass(frozen=True)
class SumPairs:
    groups: int = 1

    def empty(self) -> PairSums:
        count = self.groups
        tables = [*(np.zeros((rows, count)) for rows in (3, 3, 5, 3)), self._no_peaks()]
        return PairSums(np.zeros(count, np.intp), np.zeros(count), *tables)

    def _no_peaks(self) -> Any:
        return np.full((6, self.groups), -np.inf)

    def _peaks(self, pairs: Pairs) -> Any:
        peaks, (observed, predicted, error) = self._no_peaks(), pairs[:3]
        if pairs.weights is None:
            return peaks
        columns = [observed, -observed, predicted, -predicted, abs(error)]
        if pairs.baseline is not None:
            columns.append(abs(observed - pairs.baseline))
        for peak, column in zip(peaks, columns, strict=False):
            if pairs.groups is None:
                peak[0] = column.max()
            else:
                np.maximum.at(peak, pairs.groups, column)
        return peaks

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, pairs: Pairs) -> PairSums:
        codes, weights, size = pairs.groups, pairs.weights, len(pairs.error)

        def total(values: Any) -> Any:
            values = values if weights is None else values * weights
            if codes is None:
                return values.sum(keepdims=True)
            return np.bincount(codes, values, self.groups)

        def product(left: Any, right: Any) -> Any:
            return [left.dot(right)] if codes is None and weights is None else total(left * right)

        def by_row(table: Any) -> Any:
            return table if codes is None else table.take(codes, axis=1)

        n, chosen = np.array([size]), np.zeros(self.groups, np.intp)
        if codes is not None:
            n = np.bincount(codes, minlength=self.groups)
            chosen[codes] = np.arange(size)
        weight = n * 1.0 if weights is None else total(1.0)
        values = np.stack(pairs[:3])
        shifts = values[:, chosen]
        values -= by_row(shifts)
        means = np.array([total(row) for row in values]) / np.where(n, weight, 1)
        values -= by_row(means)
        products = np.array(
            [product(values[i], values[j]) for i, j in zip(*_PRODUCTS, strict=True)]
        )
        beaten = 0 * weight
        if pairs.baseline is not None:
            beaten = total((pairs.observed - pairs.baseline) ** 2)
        totals = np.array([total(abs(pairs.error)), product(pairs.error, pairs.error), beaten])
        return PairSums(n, weight, shifts, means, products, totals, self._peaks(pairs))

    @np.errstate(over="ignore", invalid="ignore")
    def merge(self, left: PairSums, right: PairSums) -> PairSums:
        weight = left.weight + right.weight
        share = right.weight / np.where(weight, weight, 1)
        shifts = np.where(left.n, left.shifts, right.shifts)
        gaps = (right.shifts - shifts) + (right.means - left.means)
        between = left.weight * share * gaps[_PRODUCTS[0]] * gaps[_PRODUCTS[1]]
        return PairSums(
            left.n + right.n,
            weight,
            shifts,
            left.means + share * gaps,
            left.products + right.products + between,
            left.totals + right.totals,
            np.maximum(left.peaks, right.peaks),
        )


@dataclass(frozen=True)
class Scoring:
    """What is scored, in the user's words."""

    observed: str
    predicted: str
    weighted: bool
    n_predictors: int | None = None
    baseline: str | None = None

    def scores(self, sums: PairSums) -> Iterator[Score]:
        """One for each group. The caller adds what it knows of dropped rows."""
        tables = (sums.shifts + sums.means, sums.products, sums.totals, sums.peaks)
        columns = (sums.n.tolist(), sums.weight.tolist(), *(table.T.tolist() for table in tables))
        return map(self._score, *columns)

    def _score(
        self,
        n: int,
        weight: float,
        means: list[float],
        products: list[float],
        totals: list[float],
        peaks: list[float],
    ) -> Score:
        weight = weight or NAN
        (mean, mean_predicted, bias), (oo, pp, ee, op, pe) = means, products
        absolute, ss_res, beaten = totals
        o_high, o_low, p_high, p_low, worst, worst_baseline = peaks
        oo = _beyond_rounding(oo, o_high + o_low, weight, mean)
        pp = _beyond_rounding(pp, p_high + p_low, weight, mean_predicted)
        ss_tot = oo
        if self.baseline is not None:
            ss_tot = _beyond_rounding(beaten, worst_baseline, weight, mean)
        r2 = r_squared(ss_res, ss_tot)
        tilt = min(pe / pp * pe, ee) if pp else 0.0
        offset_share, slope_share, scatter_share = (
            part / (ss_res or NAN) for part in (weight * bias * bias, tilt, ee - tilt)
        )
        slope = op / pp if pp else NAN
        df = NAN if self.n_predictors is None else n - self.n_predictors - 1

        notes = self._undefined(n, ss_tot, oo, pp, df)
        if r2 < 0:
            rival = "the mean of the observed values" if self.baseline is None else "the baseline"
            notes.append(f"R² is negative: the predictions are further off than {rival}.")
        if n > 2 and _beyond_rounding(ss_res, worst, weight, mean):
            # A t test's p is below (scatter / (scatter + share))^(df/2).
            chance = max(_NOTABLE_SHARE, scatter_share * (_UNLIKELY ** (-2 / (n - 2)) - 1))
            if offset_share > chance:
                side = "high" if bias > 0 else "low"
                notes.append(f"The predictions are offset: on average {abs(bias):.6g} too {side}.")
            if slope_share > chance:
                notes.append(
                    f"The predictions have the wrong slope: when they rise by 1, the observed "
                    f"values {'fall' if slope < 0 else 'rise'} by {abs(slope):.4g}."
                )
        return Score(
            observed=self.observed,
            predicted=self.predicted,
            n=n,
            n_dropped=0,
            r2=r2,
            adj_r2=adjust_r2(r2, n - 1, int(df)) if df > 0 else NAN,
            r=max(-1.0, min(op / pp * math.sqrt(pp / oo), 1.0)) if oo and pp else NAN,
            rmse=math.sqrt(ss_res / weight),
            mae=absolute / weight,
            bias=bias if n else NAN,
            ss_res=ss_res if n else NAN,
            ss_tot=ss_tot if n else NAN,
            r2_about_mean=r_squared(ss_res, oo),
            slope=slope,
            offset_share=offset_share,
            slope_share=slope_share,
            scatter_share=scatter_share,
            weighted=self.weighted,
            notes=tuple(notes),
            baseline=self.baseline,
        )

    def _undefined(self, n: int, ss_tot: float, oo: float, pp: float, df: float) -> list[str]:
        if not n:
            return ["No row has both an observed value and a prediction."]
        notes: list[str] = []
        constant = "there is only one row" if n == 1 else "the observed values are constant"
        if not ss_tot and self.baseline is not None:
            notes.append(Note("R² is undefined: the baseline is already exact.", kind=R2_UNDEFINED))
        elif not ss_tot:
            notes.append(
                Note(
                    f"R² and r are undefined: {constant}, so there is nothing to explain.",
                    kind=R2_UNDEFINED,
                )
            )
        if ss_tot and not (oo and pp):
            notes.append(f"r is undefined: {'the predictions are constant' if oo else constant}.")
        if df <= 0:
            needed = counted(int(n - df + 1), "row")
            notes.append(f"Adjusted R² is undefined: with these predictors it needs {needed}.")
        return notes


def _beyond_rounding(squares: float, peak: float, weight: float, mean: float) -> float:
    """A sum of squares, or 0 if it and its largest unweighted term are the rounding of `mean`."""
    if peak > 10 * EXACT * abs(mean):
        return squares
    return zero_if_rounding(squares, weight * mean * mean)
