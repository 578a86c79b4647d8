"""Does the model predict rows that it has not seen nearly as well as those that it has?"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.metrics.press import misses
from goodfit.model.measures import r_squared
from goodfit.numerics.digits import significant
from goodfit.results.adequacy import Check, CheckStatus

_GAP_THAT_MATTERS = 0.3
# Residual degrees of freedom for each coefficient: two runs of each cell give 1.
_REPLICATED = 0.7
# In a small model, or with plenty of rows, a gap comes from far rows and not from the terms.
_FEWEST_TERMS, _ROWS_FOR_EACH = 3, 6


class Misses(NamedTuple):
    """PRESS, the row that adds most to it, and the greatest leverage."""

    press: float
    largest: float
    row: int
    leverage: float


class Overfitting(Criterion[Misses]):
    name = "overfitting"
    passed = "No sign of it", "predicted R²"
    precedence = 6
    called = "Having too many terms"
    explains = ("collinearity",)
    is_test = False

    def gather(self, shared: CheckBlock) -> Misses:
        squares = misses(shared.block) ** 2
        at = int(np.argmax(squares))
        row, leverage = int(shared.block.rows.numbers()[at]), float(shared.block.leverage.max())
        return Misses(float(squares.sum()), float(squares[at]), row, leverage)

    def join(self, left: Misses, right: Misses) -> Misses:
        worse = right if right.largest > left.largest else left
        return worse._replace(press=left.press + right.press, leverage=max(left[-1], right[-1]))

    def judge(self, state: Misses) -> Check:
        sums, r2, terms = self.sums, self.context.measures.r2, self.sums.rank - 1
        if math.isnan(r2):
            return self.not_applicable("R² is undefined, and so is predicted R².")
        if self.context.stands_in:
            return self.not_applicable("Predicted R² is defined for least-squares fits only.")
        predicted = r_squared(state.press, sums.ss_tot)
        # One far row is always predicted badly, so the gap must be there without it.
        honest = r_squared(state.press - state.largest, sums.ss_tot)
        status: CheckStatus = "pass"
        said = f"Predicted R², with each row left out in turn, is {_beside(predicted, r2)}"
        if math.isnan(predicted):
            status, honest = "not_applicable", self.context.measures.adj_r2
            said = (
                "Predicted R² is undefined, because the other rows cannot predict a row of "
                f"leverage 1. Adjusted R² is {_beside(honest, r2)}"
            )
        advice, gap = "", r2 - honest >= _GAP_THAT_MATTERS
        is_crowded = terms >= _FEWEST_TERMS and sums.n < _ROWS_FOR_EACH * terms
        if gap and honest < r2 / 2 and is_crowded and not self._is_experiment(state):
            status = "fail" if honest < 0 and sums.df_resid <= terms else "warn"
            said += f": with {sums.rank:,} coefficients for {sums.n:,} rows, the model fits noise"
            advice = "Get more rows, or use fewer terms."
        elif gap:
            said += ": expect new rows to be predicted less well than R² suggests"
        elif r2 - predicted >= _GAP_THAT_MATTERS:
            said += f": much of the gap is row {state.row}, which the others predict badly"
        details = {"press": state.press}
        fault = "the model has more terms than the rows can support"
        check = self.found(status, predicted, math.nan, f"{said}.", fault, advice, details)
        # "No sign of it" beside a poor predicted R² needs the reason, which is in the message.
        return replace(check, brief="") if r2 - predicted >= _GAP_THAT_MATTERS else check

    def _is_experiment(self, state: Misses) -> bool:
        """A replicated design: its terms were chosen beforehand, and its tests are sound."""
        design, sums = self.context.design, self.sums
        is_balanced = math.isclose(state.leverage, sums.rank / sums.n, rel_tol=1e-6)
        is_designed = design is not None and (is_balanced or not design.bases)
        return is_designed and sums.df_resid >= _REPLICATED * sums.rank


def _beside(honest: float, r2: float) -> str:
    digits = 3 + (min(int(-math.log10(1 - r2)), 12) if 0.99 < r2 < 1 else 0)
    return f"{significant(honest, digits)} beside an R² of {significant(r2, digits)}"


CHECKS.add(Overfitting.name, Overfitting, place=9)
