"""Is the response a yes or a no? Least squares then assumes what cannot be so."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.errors import counted
from goodfit.results.adequacy import Check


class Outcomes(NamedTuple):
    """Counts of rows: whose response is neither 0 nor 1, and whose fitted value is not between."""

    between: int
    outside: int


class BinaryResponse(Criterion[Outcomes]):
    name = "response"
    precedence = -1
    called = "A yes-or-no response"
    explains = ("linearity", "constant_variance", "normality", "influence", "scaled_residuals")
    is_test = False

    @classmethod
    def concerns(cls, context: CheckContext) -> bool:
        """The mean and variance of a column of zeros and ones are m and m(1 − m)."""
        sums = context.solution.sums
        is_close = math.isclose(sums.ss_tot, sums.weight * sums.mean * (1 - sums.mean))
        return context.is_normal and is_close and sums.ss_tot > 0

    def gather(self, shared: CheckBlock) -> Outcomes:
        y, fitted = shared.block.observed, shared.block.fitted
        outside = (fitted < -1e-9) | (fitted > 1 + 1e-9)
        return Outcomes(int(np.count_nonzero(y * (1 - y))), int(outside.sum()))

    def judge(self, state: Outcomes) -> Check:
        response = self.context.response
        if state.between:
            return self.not_applicable(f"{response} takes more than two values.")
        said = f"Every {response} is 0 or 1, so its errors are neither normal nor of one spread."
        if state.outside:
            said += f" The fit is below 0 or above 1 in {counted(state.outside, 'row')}."
        fault, details = "the response is a yes or a no", {"outside": state.outside}
        return self.found("fail", state.outside, math.nan, said, fault, "", details)


CHECKS.add(BinaryResponse.name, BinaryResponse, place=1)
