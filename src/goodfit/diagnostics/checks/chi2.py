"""Do the points miss the model by about their known errors?"""

from __future__ import annotations

from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import LEVEL, TOO_SMALL, grade, p_text
from goodfit.errors import Note, Option
from goodfit.numerics.digits import significant
from goodfit.results.adequacy import Check

# Reduced χ²: misses that are a tenth, and a half, larger than sigma.
_MATTERS, _FAILS = 1.1**2, 1.5**2


class ChiSquared(Criterion[None]):
    name = "chi2"
    passed = "The misses are within the known errors", "χ²"
    reads_rows = False
    precedence = 4.5

    @classmethod
    def concerns(cls, context: CheckContext) -> bool:
        return "chi2" in context.solution.own_measures

    def obstacle(self) -> str:
        return "" if self.sums.df_resid else "There are no residual degrees of freedom."

    def judge(self, state: None) -> Check:
        chi2, p, df = self.context.measures.chi2, self.context.measures.chi2_p, self.sums.df_resid
        reduced = chi2 / df
        status = grade(p, reduced, _MATTERS, _FAILS)
        said = (
            f"χ² is {significant(chi2, 4)} on {df:,} df ({p_text(p)}): the points miss the model "
            f"by {significant(reduced**0.5, 3)} times their known errors."
        )
        fault = "the points miss the model by more than their known errors"
        advice = Note(
            "Either the model lacks something, or the errors are understated. To estimate their "
            "size from the residuals, give 1/sigma^2 as ",
            Option("weights"),
            ".",
        )
        if 1 - p < LEVEL and reduced < 1 / _FAILS:
            status, fault = "warn", "the points lie closer to the model than their errors allow"
        elif status == "pass" and p < LEVEL:
            said += f" {TOO_SMALL}"
        return self.found(status, chi2, p, said, fault, advice, {"df": df, "reduced": reduced})


CHECKS.add(ChiSquared.name, ChiSquared, place=1)
