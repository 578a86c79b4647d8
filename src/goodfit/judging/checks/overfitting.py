"""Does the model predict rows that it has not seen nearly as well as those that it has?"""

from __future__ import annotations

import math

from goodfit.fitting.inference import r_squared
from goodfit.judging.checks.case import Look
from goodfit.judging.checks.criterion import Criterion
from goodfit.judging.leave_one_out import Press
from goodfit.numerics.digits import significant
from goodfit.results.adequacy import Check, CheckStatus

_GAP_THAT_MATTERS = 0.3
# In a small model, or with plenty of rows, a gap comes from one far row and not from the terms.
_FEWEST_TERMS, _ROWS_FOR_EACH = 3, 6


class Overfitting(Criterion[float]):
    name = "overfitting"

    def gather(self, look: Look) -> float:
        return Press().step(look.block)

    def join(self, left: float, right: float) -> float:
        return Press().merge(left, right)

    def judge(self, state: float) -> Check:
        sums, r2 = self.sums, self.case.measures.r2
        predicted, terms = r_squared(state, sums.ss_tot), sums.rank - 1
        if math.isnan(r2):
            return self.not_applicable("R² is undefined, and so is predicted R².")
        honest = predicted
        said = f"Predicted R², with each row left out in turn, is {_beside(predicted, r2)}"
        if math.isnan(predicted):
            honest = self.case.measures.adj_r2
            said = (
                "Predicted R² is undefined, because the other rows cannot predict a row of "
                f"leverage 1. Adjusted R² is {_beside(honest, r2)}"
            )
        gap = r2 - honest >= _GAP_THAT_MATTERS
        crowded = terms >= _FEWEST_TERMS and sums.n < _ROWS_FOR_EACH * terms
        status: CheckStatus = "not_applicable" if math.isnan(predicted) else "pass"
        advice = ""
        if gap and crowded and honest < r2 / 2:
            status = "fail" if honest < 0 and sums.df_resid <= terms else "warn"
            said += f": with {sums.rank:,} coefficients for {sums.n:,} rows, the model fits noise"
            advice = "Try fewer terms, or more rows."
        elif gap:
            said += ": expect new rows to be predicted less well than R² suggests"
        said = f"{said}."
        return Check(self.name, status, predicted, math.nan, said, advice, details={"press": state})


def _beside(honest: float, r2: float) -> str:
    digits = 3 + (min(int(-math.log10(1 - r2)), 12) if 0.99 < r2 < 1 else 0)
    return f"{significant(honest, digits)} beside an R² of {significant(r2, digits)}"
