"""Whether rival predictions differ by more than chance: a paired t interval on squared errors.

Every pair's variance follows from the cross-products of the rivals' squared errors, so the best
need not be known until the pass is over.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from goodfit.metrics.pairs import Pairs
from goodfit.numerics.arrays import Floats
from goodfit.results.scores import Score

# Of the sums that a variance is the difference of. Predictions equal to within it are a tie.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class SquaredErrorProducts:
    """For each group, the cross-products of w·e² for each rival and, last, of the weight w."""

    rivals: int
    groups: int

    def empty(self) -> Floats:
        return np.zeros((self.groups, self.rivals + 1, self.rivals + 1))

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, rivals: Sequence[Pairs]) -> Floats:
        weights, codes = rivals[0].weights, rivals[0].groups
        table = np.ones((self.rivals + 1, len(rivals[0].error)))
        for row, pairs in zip(table, rivals, strict=False):
            np.square(pairs.error, out=row)
        if weights is not None:
            table *= weights
        if codes is None:
            return np.asarray(table @ table.T)[None]
        products = self.empty()
        for i, j in combinations_with_replacement(range(len(table)), 2):
            products[:, i, j] = products[:, j, i] = np.bincount(
                codes, table[i] * table[j], self.groups
            )
        return products

    @np.errstate(over="ignore")
    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


@np.errstate(all="ignore")
def compare_rivals(
    scores: Sequence[Sequence[Score]], weight: Floats, products: Floats, level: float
) -> list[Score]:
    """`scores[rival][group]`, each with its gap to the best of its group. `weight` is each group's.

    The best is chosen by the same rows, so the limits are Bonferroni's over every pair.
    """
    from scipy.special import stdtrit

    rmse = np.array([[score.rmse for score in rival] for rival in scores])
    own, group = np.indices(rmse.shape)
    best = rmse.argmin(axis=0)[group]
    gap, span = rmse - rmse[best, group], rmse + rmse[best, group]
    mean = gap * span  # of the differences d in squared error
    squares = products[group, own, own] + products[group, best, best]
    # Σw²(d − mean)², multiplied out.
    scatter = squares - 2 * products[group, own, best] + mean**2 * products[:, -1, -1]
    scatter -= 2 * mean * (products[group, own, -1] - products[group, best, -1])
    is_same = (gap == 0) & (scatter <= _ROUNDING * squares)
    scatter = np.maximum(scatter, _ROUNDING * squares)
    rows = weight**2 / products[:, -1, -1]  # Kish's effective number
    error = np.sqrt(scatter * rows / (rows - 1)) / weight
    pairs = len(scores) * (len(scores) - 1) / 2
    reach = -stdtrit(rows - 1, (1 - level) / 2 / pairs) * error / span
    reach[~((reach > 0) & (reach < np.inf))] = np.nan
    reach[(span == 0) | (is_same & ~np.isnan(reach))] = 0
    reach[own == best] = np.nan
    is_best = (own == best) & ~np.isnan(gap)
    verdicts = np.select([is_best, gap > reach, gap <= reach], ["best", "worse", "tie"], "")
    columns = (each.ravel().tolist() for each in (gap, gap - reach, gap + reach, verdicts))
    return [
        replace(score, rmse_gap=gap, gap_low=low, gap_high=high, verdict=verdict or None)
        for score, gap, low, high, verdict in zip(
            (score for rival in scores for score in rival), *columns, strict=True
        )
    ]
