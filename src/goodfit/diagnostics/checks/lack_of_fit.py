"""Where the predictors repeat: does the model miss by more than the repeats differ?"""

from __future__ import annotations

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import (
    CHANCE,
    LEVEL,
    SHARE_THAT_FAILS,
    SHARE_THAT_MATTERS,
    TOO_SMALL,
    grade,
    p_text,
)
from goodfit.errors import counted, joined
from goodfit.formula.syntax import Name
from goodfit.numerics.digits import percent, significant
from goodfit.numerics.distributions import f_upper
from goodfit.reducers.replicates import Repeats, keys_of, merged_repeats, repeats_of
from goodfit.results.adequacy import Check

# With fewer, two rounded values that happen to agree would condemn the model.
_FEWEST_REPEATS = 3
_IDENTICAL = 1e-20


class LackOfFit(Criterion[Repeats]):
    name = "lack_of_fit"
    precedence = 1
    called = "The lack of fit"
    explains = (
        "linearity",
        "constant_variance",
        "influence",
        "normality",
        "independence",
        "scaled_residuals",
        "r2",
    )

    def gather(self, look: CheckBlock) -> Repeats:
        rows = look.block.rows
        columns = [rows.exact_values(Name(name)) for name in self.case.solution.predictors]
        keys = keys_of(columns, look.size)
        weights = np.ones(look.size) if rows.weights is None else rows.weights
        residuals = look.errors if rows.weights is None else look.errors / np.sqrt(weights)
        return repeats_of(keys, residuals, weights, look.block.leverage)

    def join(self, left: Repeats, right: Repeats) -> Repeats:
        return merged_repeats(left, right)

    def judge(self, state: Repeats) -> Check:
        names = list(self.case.solution.predictors)
        what = f"value of {names[0]}" if len(names) == 1 else "combination of the predictors"
        groups = len(state.keys)
        df_pure = int(state.rows.sum()) - groups
        # The leverages add up to the rank, or to the part of it that a sample of groups holds.
        df_lack = groups - (self.sums.rank if state.complete else float(state.extra.sum()))
        pure, lack = float(state.within.sum()), float(state.weight @ state.mean**2)
        if df_lack < 1:
            return self.not_applicable(f"The model has a coefficient for each {what}.")
        if not df_pure:
            found = f"No {what} repeats" if state.complete else "Too few rows are repeats"
            return self.not_applicable(f"{found}, so there is no pure error to compare with.")
        if pure <= _IDENTICAL * lack:
            return self.not_applicable(
                f"Rows that share a {what} have the same {self.case.response} too, so they show "
                "no pure error. If they are copies, remove them."
            )
        f = lack / df_lack / (pure / df_pure)
        p = float(f_upper(f, df_lack, df_pure))
        share = max(lack - df_lack * pure / df_pure, 0) / (lack + pure)
        status, advice = grade(p, share, SHARE_THAT_MATTERS, SHARE_THAT_FAILS), ""
        test = f"F = {significant(f, 3)} on {df_lack:,.0f} and {df_pure:,} df, {p_text(p)}"
        test += "" if state.complete else f", in a sample of {groups:,} groups"
        gap = f"The model misses by more than rows with the same {what} differ ({test})"
        gap += f": the excess is {percent(share, 2)} of SSres."
        if df_pure < _FEWEST_REPEATS:
            status = "not_applicable"
            said = f"With only {counted(df_pure, 'repeat')}, pure error is barely known ({test})."
        elif status != "pass":
            said = gap
            idea = f"another shape in {joined(names)}" if len(names) == 1 else "an interaction"
            advice = f"Try {idea}. If the repeats are not independent runs, fit their means."
        elif p < 0.05:
            said = f"{gap} {TOO_SMALL if p < LEVEL else CHANCE}"
        else:
            said = f"The model misses by no more than rows with the same {what} differ ({test})."
        details = {"deciding_p": p, "share": share, "df_lack": df_lack, "df_pure": df_pure}
        fault = "the model misses by more than repeated measurements differ"
        return self.found(status, f, p, said, fault, advice, details)


CHECKS.add(LackOfFit.name, LackOfFit, place=3)
