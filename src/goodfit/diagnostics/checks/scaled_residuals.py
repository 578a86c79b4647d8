"""The textbook's rule: about 95% of the residuals, divided by the RSE, lie within ±2."""

from __future__ import annotations

import math

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import grade
from goodfit.numerics.digits import percent
from goodfit.numerics.distributions import binomial_upper
from goodfit.results.adequacy import Check

_EXPECTED_OUTSIDE = math.erfc(math.sqrt(2))
_OUTSIDE_THAT_MATTERS = 0.08


class ScaledResiduals(Criterion[int]):
    name = "scaled_residuals"
    passed = "Most are within ±2", "share"
    needs_normal = True
    precedence = 8
    is_test = False

    def gather(self, shared: CheckBlock) -> int:
        return int(np.count_nonzero(np.abs(shared.errors) > 2))

    def join(self, left: int, right: int) -> int:
        return left + right

    def judge(self, state: int) -> Check:
        n, df = self.sums.n, self.sums.df_resid
        share, p = 1 - state / n, binomial_upper(state, n, _EXPECTED_OUTSIDE)
        said = (
            f"{n - state:,} of {n:,} scaled residuals (residual/RSE) are within ±2: "
            f"{percent(share)}, where about 95% are expected."
        )
        status, advice = grade(p, state / n, _OUTSIDE_THAT_MATTERS, math.inf), ""
        # Their squares add up to df, so fewer than df/4 of them can exceed 2.
        most = (df - 1) // 4
        if status != "pass":
            advice = "Look at the rows with large residuals for something that they share."
        elif not most:
            status = "not_applicable"
            said += " With so few points none can lie outside, so this check cannot fail."
        elif grade(binomial_upper(most, n, _EXPECTED_OUTSIDE), most / n, 0, math.inf) == "pass":
            said += f" With so few points left over it cannot fail: at most {most} can lie outside."
        fault = "too many residuals are large"
        return self.found(status, share, p, said, fault, advice, {"within": n - state})


CHECKS.add(ScaledResiduals.name, ScaledResiduals, place=1)
