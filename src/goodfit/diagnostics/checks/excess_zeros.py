"""Are there more zeros than the count model expects?"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.estimators.families.poisson import Poisson
from goodfit.estimators.glm import Glm
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import binomial_upper, chi2_upper
from goodfit.results.adequacy import Check, CheckStatus

_LEVEL = 0.002
_MATTERS, _SERIOUS = 0.03, 0.1  # the surplus, as a share of the rows
_FEW = 10


class Zeros(NamedTuple):
    """`with_model` is the covariance of the number of zeros with the whitened coefficients."""

    observed: float
    expected: float
    variance: float
    with_model: Floats


class ExcessZeros(Criterion[Zeros]):
    name = "excess_zeros"
    passed = "None were found", "share"
    precedence = 4.6
    called = "The surplus of zeros"

    @classmethod
    def concerns(cls, context: CheckContext) -> bool:
        return not context.is_normal

    def obstacle(self) -> str:
        if self.context.solution.estimator.distribution not in ("poisson", "negative_binomial"):
            return "Only Poisson and negative binomial models say how many zeros to expect."
        return ""

    def gather(self, shared: CheckBlock) -> Zeros:
        block, estimator = shared.block, self.context.solution.estimator
        assert isinstance(estimator, Glm) and isinstance(estimator.family, Poisson)
        mu, zero = block.fitted, block.observed == 0
        chance, spread = estimator.family.probability_of_zero(mu), estimator.family.variance(mu)
        if (weights := block.rows.weights) is None:
            # Fitting the mean takes up part of the number's variance.
            with_model = shared.along_model(block.weighted(chance * mu / np.sqrt(spread))[None])[0]
            weights = np.ones(shared.size)
        else:
            with_model, weights = np.zeros(1), weights * (self.sums.n / self.sums.weight)
        variance = float(weights**2 @ (chance * (1 - chance)))
        return Zeros(float(weights @ zero), float(weights @ chance), variance, with_model)

    def judge(self, state: Zeros) -> Check:
        observed, expected, n = state.observed, state.expected, self.sums.n
        spread = math.sqrt(max(state.variance - state.with_model.dot(state.with_model), 1e-300))
        z = (observed - expected - 0.5) / spread
        p = chi2_upper(min(z * z, 1e300), 1) / 2
        p = p if z > 0 else 1 - p
        if expected < _FEW:  # too few for the normal tail
            p = max(p, binomial_upper(min(round(observed), n), n, expected / n))
        surplus = (observed - expected) / n
        status: CheckStatus = "pass"
        if p < _LEVEL and surplus >= _MATTERS:
            status = "fail" if surplus >= _SERIOUS else "warn"
        said = (
            f"{self.context.response} is 0 in {observed:,.0f} of {n:,} rows, where the model "
            f"expects {f'{expected:,.0f}' if expected >= 100 else significant(expected, 3)}."
        )
        advice = (
            "If some rows can only be 0, fit whether the count is above 0 as a yes/no outcome, and "
            "the rest apart."
        )
        details = {"observed": observed, "expected": expected}
        fault = "there are more zeros than the model expects"
        return self.found(status, surplus, p, said, fault, advice, details)


CHECKS.add(ExcessZeros.name, ExcessZeros, place=11)
