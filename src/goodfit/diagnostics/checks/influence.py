"""Outliers, and rows that decide the fit alone.

Cook's distance is reported but never decides: in small sound samples it often exceeds 1.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import (
    BEYOND_DOUBT,
    SHARE_THAT_FAILS,
    SHARE_THAT_MATTERS,
    SUGGESTIVE,
    TOO_SMALL,
    p_text,
    sentence,
)
from goodfit.errors import rows_text
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.digits import percent, significant
from goodfit.numerics.distributions import t_two_sided
from goodfit.results.adequacy import Check, CheckStatus

_NAMED = 5
_COOK_THAT_MATTERS, _COOK_THAT_FAILS, _SHARE_THAT_FAILS = 0.5, 1.0, 0.25
_DECIDES_A_LINE = 0.995


class Ranked(NamedTuple):
    """The size comes first, and of equal sizes the earlier row ranks higher."""

    size: float
    row: int
    residual: float


class Extremes(NamedTuple):
    """The rows that rank highest in four ways, and the totals over the outliers and the lone."""

    residuals: list[Ranked]
    distances: list[Ranked]
    leverages: list[Ranked]
    deciding: list[Ranked]
    outliers: int
    outlier_squares: float
    lone: int


class Influence(Criterion[Extremes]):
    name = "influence"
    passed = "No outlier was found", "largest t"
    precedence = 3
    called = "An outlier"
    explains = ("linearity", "lack_of_fit", "constant_variance", "normality")

    def gather(self, shared: CheckBlock) -> Extremes:
        block, leverage = shared.block, shared.block.leverage
        numbers, outlying = block.rows.numbers(), shared.errors[shared.outlying]

        def highest(sizes: Floats, count: int) -> list[Ranked]:
            sizes = np.fmax(sizes, 0)
            found: list[Ranked] = []
            while len(found) < count and sizes[at := int(sizes.argmax())] > 0:
                found.append(Ranked(float(sizes[at]), int(numbers[at]), float(block.residual[at])))
                sizes[at] = 0
            return found

        # Skewed data often give one row nearly all the say in a third coefficient, but not in two.
        decisive = leverage >= (_DECIDES_A_LINE if self.sums.rank <= 2 else 1)
        deciding, lone = [], 0
        if decisive.any():
            alone = decisive & self._alone_in_level(shared, decisive)
            deciding, lone = highest(leverage * (decisive & ~alone), _NAMED), int(alone.sum())
        return Extremes(
            highest(np.abs(shared.standardised), min(max(len(outlying), 1), _NAMED)),
            highest(block.cooks_distance(shared.standardised), 1),
            highest(leverage, 1),
            deciding,
            len(outlying),
            float(outlying @ outlying),
            lone,
        )

    def _alone_in_level(self, shared: CheckBlock, chosen: Flags) -> Flags:
        """Which of the chosen rows move only coefficients that belong to levels of a factor."""
        solution, design = self.context.solution, self.context.design
        if design is None or not design.factors:
            return np.zeros(shared.size, dtype=bool)
        slopes = [c for s in design.column_groups if s.powers and not s.factors for c in s.columns]
        root = solution.whitener[slopes]
        whitened = shared.block.jacobian[chosen].times(solution.whitener)
        sizes = np.outer(np.linalg.norm(root, axis=1), np.linalg.norm(whitened, axis=0))
        alone = chosen.copy()
        alone[chosen] = (np.abs(root @ whitened) <= 1e-7 * sizes).all(axis=0)
        return alone

    def join(self, left: Extremes, right: Extremes) -> Extremes:
        both = super().join(left, right)
        ranked = (sorted(each, key=lambda r: (-r.size, r.row))[:_NAMED] for each in both[:4])
        return Extremes._make([*ranked, *both[4:]])

    def judge(self, state: Extremes) -> Check:
        if not state.residuals:
            return self.not_applicable("Only rows of leverage 1 have a residual.")
        n, df = self.sums.n, self.sums.df_resid
        # With no coefficient to move, no row has leverage or a distance.
        worst, cook, lever = (next(iter(each), Ranked(0, 0, 0)) for each in state[:3])
        t, t_df, rest = worst.size, math.inf, df - worst.size**2
        if self.context.is_normal:
            t, t_df = t * math.sqrt((df - 1) / rest) if rest > 1e-13 * df else math.inf, df - 1
        p = min(float(t_two_sided(t, t_df)) * (n - state.lone), 1.0)
        outliers = [each.row for each in state.residuals[: state.outliers]]
        share = state.outlier_squares / df
        pull = cook.size if cook.row in outliers else 0.0
        status: CheckStatus = "pass"
        said, fault, advice, rows = [], "", "", []
        size = (
            f"studentised residual {significant(t, 3)}" if t < math.inf else "the rest fit exactly"
        )
        test = f"{size}, Bonferroni {p_text(p)}"

        if outliers:
            said.append(self._outliers(state, outliers, test, share))
            if share >= SHARE_THAT_MATTERS / 2 or pull >= _COOK_THAT_MATTERS:
                large = share >= _SHARE_THAT_FAILS or pull >= _COOK_THAT_FAILS
                status, rows = "fail" if large and p < BEYOND_DOUBT else "warn", outliers
                verb = "is an outlier" if state.outliers == 1 else "are outliers"
                fault = f"{rows_text(rows, state.outliers)} {verb}"
            else:
                said.append(TOO_SMALL)
        elif p < SUGGESTIVE and not state.deciding:
            said.append(f"Row {worst.row} may be an outlier ({test}).")
            if worst.size**2 / df >= SHARE_THAT_FAILS:
                status, rows, fault = "unclear", [worst.row], f"row {worst.row} may be an outlier"
        elif not state.deciding:
            said.append(f"There is no outlier: row {worst.row} is the furthest ({test}).")
        if state.deciding:
            rows = [*rows, *(each.row for each in state.deciding if each.row not in rows)]
            said.insert(0, self._deciders(state.deciding))
            whole = self.sums.rank <= 2 and state.deciding[0].size == 1
            status = "fail" if whole or status == "fail" else "warn"
            fault = f"the fit rests on {rows_text([each.row for each in state.deciding])}"
            advice = f"Check {rows_text(rows)} for a mistake, and get more data nearby."
        elif cook.row:
            said.append(
                f"Row {cook.row} moves the fit most (Cook's distance {significant(cook.size, 2)})."
            )
        if state.lone:
            lone = f"{state.lone:,} rows are each" if state.lone > 1 else "One row is"
            said.append(f"{lone} fitted exactly by a rare level, and cannot be checked.")
        details = {
            "deciding_p": 0.0 if state.deciding else p,
            "outliers": state.outliers,
            "share": share,
            "furthest_row": worst.row,
            "max_cooks_d": cook.size,
            "max_cooks_d_row": cook.row,
            "max_leverage": lever.size,
            "max_leverage_row": lever.row,
        }
        return self.found(status, t, p, " ".join(said), fault, advice, details, rows)

    def _outliers(self, state: Extremes, rows: list[int], test: str, share: float) -> str:
        worst, named = state.residuals[0], sentence(rows_text(rows, state.outliers))
        side = "above" if worst.residual > 0 else "below"
        miss = f"{self.context.response} is {significant(abs(worst.residual), 3)} {side} the fit"
        held = f"{percent(share, 2)} of SSres"
        if state.outliers == 1:
            return f"{named} is an outlier: its {miss} ({test}). It holds {held}."
        return f"{named} are outliers, and hold {held}. In row {worst.row}, {miss} ({test})."

    def _deciders(self, deciding: list[Ranked]) -> str:
        named = sentence(rows_text([each.row for each in deciding]))
        what = "part of the fit"
        if self.sums.rank <= 2:
            what = "the fit" if math.isnan(self.context.solution.slope) else "the line"
        verb = "alone decides" if len(deciding) == 1 else "each decide"
        return (
            f"{named} {verb} {what} (leverage {significant(deciding[0].size, 4)}): the model "
            f"follows it whatever its {self.context.response} is, and no other row can confirm it."
        )


CHECKS.add(Influence.name, Influence, place=7)
