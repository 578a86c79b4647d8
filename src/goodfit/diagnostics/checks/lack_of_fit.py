"""Where the predictors repeat: does the model miss by more than the repeats differ?"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import (
    CHANCE,
    LEVEL,
    SHARE_THAT_FAILS,
    SHARE_THAT_MATTERS,
    SUGGESTIVE,
    TOO_SMALL,
    grade,
    p_text,
)
from goodfit.errors import counted
from goodfit.formula.syntax import Name
from goodfit.numerics.digits import percent, significant
from goodfit.numerics.distributions import f_upper
from goodfit.reducers.replicates import MOST_GROUPS, Repeats, keys_of, merged_repeats, repeats_of
from goodfit.results.adequacy import Check

# With fewer, two rounded values that happen to agree would condemn the model.
_FEWEST_REPEATS = 3
_IDENTICAL = 1e-20


class Replicates(NamedTuple):
    """Rows pooled by their predictors, and in a small table by whole records too."""

    groups: Repeats
    records: Repeats | None
    fractions: bool


class LackOfFit(Criterion[Replicates]):
    name = "lack_of_fit"
    passed = "None beyond pure error", "F"
    needs_normal = True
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

    def obstacle(self) -> str:
        if self.sums.absorbed:
            return "With absorbed factors, rows that agree are not repeats."
        return super().obstacle()

    def gather(self, shared: CheckBlock) -> Replicates:
        rows = shared.block.rows
        columns = [rows.exact_values(Name(name)) for name in self.context.solution.predictors]
        keys = keys_of(columns, shared.size)
        weights = np.ones(shared.size) if rows.weights is None else rows.weights
        residuals = shared.errors if rows.weights is None else shared.errors / np.sqrt(weights)
        groups = repeats_of(keys, residuals, weights, shared.block.leverage)
        if self.sums.n > MOST_GROUPS:
            return Replicates(groups, None, False)
        y = shared.block.observed
        records = repeats_of(keys ^ keys_of([y], len(y)) >> 1, residuals, weights, weights)
        return Replicates(groups, records, bool((y % 1).any()))

    def join(self, left: Replicates, right: Replicates) -> Replicates:
        records = left.records and right.records and merged_repeats(left.records, right.records)
        groups = merged_repeats(left.groups, right.groups)
        return Replicates(groups, records, left.fractions or right.fractions)

    def judge(self, replicates: Replicates) -> Check:
        state, records, fractions = replicates
        names = list(self.context.solution.predictors)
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
                f"Rows that share a {what} have the same {self.context.response} too, so they show "
                "no pure error. If they are copies, remove them."
            )
        f = lack / df_lack / (pure / df_pure)
        p = float(f_upper(f, df_lack, df_pure))
        share = max(lack - df_lack * pure / df_pure, 0) / (lack + pure)
        # A copy of a record is no repeat. Where whole numbers do differ, their ties are natural.
        distinct = len(records.keys) - groups if records else df_pure
        distinct = distinct if fractions or distinct < groups else df_pure
        deciding = p
        if 0 < distinct < df_pure:
            deciding = max(p, float(f_upper(f * distinct / df_pure, df_lack, distinct)))
        status = grade(deciding, share, SHARE_THAT_MATTERS, SHARE_THAT_FAILS)
        test = f"F = {significant(f, 3)} on {df_lack:,.0f} and {df_pure:,} df, {p_text(p)}"
        test += "" if state.complete else f", in a sample of {groups:,} groups"
        gap = f"The model misses by more than rows with the same {what} differ ({test})"
        gap += f": the excess is {percent(share, 2)} of SSres."
        if distinct < _FEWEST_REPEATS or (p < LEVEL <= deciding and status == "pass"):
            status, copies = "not_applicable", df_pure - distinct
            aside = f", apart from {counted(copies, 'copied record')}" * bool(copies)
            said = f"With only {counted(distinct, 'repeat')}{aside}, pure error is barely known"
            said += f" ({test})."
        elif status != "pass":
            said = gap
            said += " Repeats that are not independent runs can do that too."
        elif p < SUGGESTIVE:
            said = f"{gap} {TOO_SMALL if p < LEVEL else CHANCE}"
        else:
            said = f"The model misses by no more than rows with the same {what} differ ({test})."
        details = {"deciding_p": deciding, "share": share, "df_lack": df_lack, "df_pure": df_pure}
        fault = "the model misses by more than repeated measurements differ"
        return self.found(status, f, p, said, fault, "", details)


CHECKS.add(LackOfFit.name, LackOfFit, place=3)
