"""The sums over the rows from which a generalised linear model's measures follow."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.families.binomial import QuasiBinomial
from goodfit.estimators.families.family import Family, total, total_by_value
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Floats

EXACT_AUC_ROWS = 100_000
_BINS = 4096
_SPREADS = 8  # the bins reach this many standard deviations of η each way


class GlmTotals(NamedTuple):
    """All are weighted. `null_deviance` is that of the mean; `agreement` is Σwyμ."""

    ss_res: float
    ss_reg: float
    ss_tot: float
    null_deviance: float
    saturated: float
    fitted: float
    agreement: float


class Measured(NamedTuple):
    """`ranks` has tables of three rows: scores, and the weights of yes and of no at each."""

    sums: Floats
    ranks: tuple[Floats, ...]
    is_binned: bool

    def merge(self, other: Measured) -> Measured:
        ranks = self.ranks + other.ranks
        if self.is_binned and ranks:
            ranks = (np.add(*ranks),)  # which scales the scores, and keeps their order
        return Measured(self.sums + other.sums, ranks, self.is_binned)

    @property
    def totals(self) -> GlmTotals:
        return GlmTotals(*self.sums.tolist())

    @property
    def auc(self) -> float:
        """The chance that a yes scores above a no, with ties counted as half."""
        if not self.ranks:
            return math.nan
        scores, yes, no = np.hstack(self.ranks)
        _, codes = np.unique(scores, return_inverse=True)
        yes, no = np.bincount(codes, yes), np.bincount(codes, no)
        return float(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))


@dataclass(frozen=True, eq=False)
class Measurer:
    """`mean` is y's. With the centre and `spread` of η, rows are ranked in bins."""

    mean: float
    trials: Expr | None = None
    centre: float = 0.0
    spread: float | None = None

    def __call__(self, family: Family, rows: Rows, y: Floats, eta: Floats, mu: Floats) -> Measured:
        weights, mean = rows.weights, np.array([self.mean])
        trials = None if self.trials is None else rows.values(self.trials)
        is_binomial = isinstance(family, QuasiBinomial)
        if family.discrete and not is_binomial:
            null = total_by_value(lambda k: family.unit_deviance(k, mean), y, weights)
        else:
            null = family.deviance(y, mean, weights)
        yes = y if weights is None else y * weights
        sums = GlmTotals(
            _squares(y - mu, weights),
            _squares(mu - mean, weights),
            _squares(y - mean, weights),
            null,
            family.saturated(y, weights, trials),
            total(mu, weights),
            float(yes.dot(mu)),
        )
        ranks = (self._ranks(eta, yes, weights),) if is_binomial else ()
        return Measured(np.array(sums), ranks, self.spread is not None)

    def _ranks(self, eta: Floats, yes: Floats, weights: Floats | None) -> Floats:
        if self.spread is None:
            # BLAS may round equal rows differently, and they must stay tied.
            scores = (eta - self.centre).astype(np.float32)
            return np.array([scores, yes, (1 if weights is None else weights) - yes])
        places = (eta - self.centre) * (_BINS / (2 * _SPREADS * self.spread))
        places += _BINS / 2 + 0.5
        codes = places.clip(0, _BINS - 1, out=places).astype(np.intp)
        yes = np.bincount(codes, yes, _BINS)  # type: ignore[assignment]
        return np.array([np.arange(_BINS), yes, np.bincount(codes, weights, _BINS) - yes])


def _squares(gaps: Floats, weights: Floats | None) -> float:
    return float(gaps.dot(gaps if weights is None else gaps * weights))
