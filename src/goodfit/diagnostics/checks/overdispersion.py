"""Do counts vary more than the Poisson or binomial model allows?

The test is Dean's score test, with each row scaled so that none dominates, referred to the χ²
that has its first three cumulants. Pearson's χ² itself is far from χ² where the means are small.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import SUGGESTIVE, p_text
from goodfit.estimators.glm import Glm
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper
from goodfit.results.adequacy import Check, CheckStatus

_LEVEL = 0.002
# At these dispersions the true standard errors are 1.14 and 1.41 times those reported.
_MATTERS, _SERIOUS = 1.3, 2.0


class Excess(NamedTuple):
    """`score` has mean 0, and `variance` and `third` are its cumulants.

    A dispersion of φ adds (φ − 1)·`unit` to it. `shares` counts the rows with 0 < y < 1.
    """

    score: float
    variance: float
    third: float
    unit: float
    pearson: float
    weight: float
    shares: int


class Overdispersion(Criterion[Excess]):
    name = "overdispersion"
    passed = "None was found", "dispersion"
    precedence = 4.5
    called = "Overdispersion"
    explains = ("excess_zeros", "influence", "linearity")

    @classmethod
    def concerns(cls, context: CheckContext) -> bool:
        return not context.is_normal

    def obstacle(self) -> str:
        solution = self.context.solution
        if solution.estimator.distribution not in ("poisson", "binomial"):
            return "Only Poisson and binomial models fix the variance in advance."
        if solution.estimator.distribution == "binomial" and solution.row_filter.weights is None:
            return _SINGLE_TRIALS
        return "" if self.sums.df_resid else "There are no residual degrees of freedom."

    def gather(self, shared: CheckBlock) -> Excess:
        block, estimator = shared.block, self.context.solution.estimator
        assert isinstance(estimator, Glm)
        y, mu, slack = block.observed, block.fitted, 1 - block.leverage
        weights = np.ones(shared.size) if block.rows.weights is None else block.rows.weights
        if estimator.distribution == "binomial":
            trials = estimator.trials_of(block)
            weights, gap, variance = weights / trials, trials * (y - mu), trials * mu * (1 - mu)
            skew, pairs = 1 - 2 * mu, np.maximum(1 - 1 / trials, 0)
        else:
            gap, variance, skew, pairs = y - mu, mu, np.ones(1), np.ones(1)
        scale, unit = weights / (1 + variance), variance * pairs
        score = gap * gap - skew * gap - variance + unit * (1 - slack)
        second = 2 * unit * variance * slack
        return Excess(
            float(scale @ score),
            float(scale**2 @ second),
            float(scale**3 @ (second * (4 * variance + 2 * skew * skew))),
            float(scale @ (unit * slack)),
            float(weights @ (gap * gap / variance)),
            float(weights.sum()),
            int(np.count_nonzero((y > 0) & (y < 1))),
        )

    def judge(self, state: Excess) -> Check:
        binomial = self.context.solution.estimator.distribution == "binomial"
        if (binomial and not state.shares) or state.variance <= 0:
            return self.not_applicable(_SINGLE_TRIALS if binomial else "No row is left to judge.")
        dispersion = state.pearson / state.weight * self.sums.n / self.sums.df_resid
        df = 8 * state.variance**3 / state.third**2
        p = chi2_upper(max(df + state.score * math.sqrt(2 * df / state.variance), 0), df)
        # One row of tiny mean can inflate Pearson's χ², so the scaled excess must be large too.
        size = min(dispersion, 1 + state.score / state.unit)
        status: CheckStatus = "pass"
        model = "binomial" if binomial else "Poisson"
        said = f"The counts' variance is {significant(dispersion, 4)} times the {model} model's"
        if p < _LEVEL and size >= _MATTERS:
            status = "fail" if size >= _SERIOUS else "warn"
            factor = significant(math.sqrt(dispersion), 2)
            said += f", so the standard errors should be {factor} times as large"
        elif p <= SUGGESTIVE and size >= _SERIOUS:
            status = "unclear"
        elif dispersion >= _MATTERS:
            said += f" ({p_text(p)})" if p >= _LEVEL else ", owing to a few rows"
        fault = f"the counts vary more than a {model} model allows"
        details = {"dispersion": dispersion}
        return self.found(status, dispersion, p, f"{said}.", fault, "", details)


_SINGLE_TRIALS = "A single yes/no outcome has no variance apart from its mean."

CHECKS.add(Overdispersion.name, Overdispersion, place=10)
