"""Runs every check in one scan of the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.picked_rows import Picked, PickRows
from goodfit.diagnostics.row_order import with_sorting
from goodfit.errors import counted
from goodfit.estimators.dispatch import ERROR_OPTIONS, refit
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.reducers.fold import Together
from goodfit.results.adequacy import Check

FEWEST_ROWS, FEWEST_DF = 8, 2
# A robust fit's weight for a residual of 3.9 scales.
_SET_ASIDE = 0.1

_States = tuple[Any, ...]


@dataclass(frozen=True)
class _Scan:
    context: CheckContext
    criteria: tuple[Criterion[Any], ...]

    def empty(self) -> _States:
        return ()

    def step(self, block: Residuals) -> _States:
        shared = CheckBlock(self.context, block)
        return tuple(criterion.gather(shared) for criterion in self.criteria)

    def merge(self, left: _States, right: _States) -> _States:
        if not (left and right):
            return left or right
        return tuple(
            each.join(*pair) for each, *pair in zip(self.criteria, left, right, strict=True)
        )


def has_too_few(solution: Solution) -> bool:
    return solution.sums.n < FEWEST_ROWS or solution.sums.df_resid < FEWEST_DF


def fit_to_judge(fitted: FittedModel) -> tuple[FittedModel, str]:
    """The fit whose residuals the checks read, and a note if they are not the user's own."""
    estimator = fitted.solution.estimator
    estimator.require("checks")
    if estimator.distribution != "heavy_tailed":
        return estimator.for_checks(fitted)
    aside = rows_set_aside(fitted)
    changes = dict.fromkeys(("method", *ERROR_OPTIONS))
    judged = refit(fitted, changes | {"exclude": [*(fitted.spec.exclude or ()), *aside] or None})
    left = f", without the {counted(len(aside), 'row')} that the robust fit sets aside"
    return judged, f"These checks judge the least-squares fit{left * bool(aside)}."


def rows_set_aside(fitted: FittedModel) -> list[int]:
    """Those to which a robust fit gives next to no weight."""
    return [row for part in fitted.map(_set_aside) for row in part]


def _set_aside(block: Residuals) -> list[int]:
    weights = block.solution.estimator.row_columns(block)["weight"]
    rows: list[int] = block.rows.numbers()[weights < _SET_ASIDE].tolist()
    return rows


def run_checks(
    fitted: FittedModel, context: CheckContext, pick: PickRows
) -> tuple[dict[str, Check], Picked]:
    """The checks by name, and the rows on which to try remedies."""
    criteria = [kind(context) for kind in CHECKS.values() if kind.concerns(context)]
    reading = tuple(each for each in criteria if each.reads_rows and not each.obstacle())
    obstacle = ""
    if context.solution.sums.df_resid < FEWEST_DF:
        obstacle = "Too few rows are left over for this check."
    elif context.is_exact:
        obstacle = "The fit is exact, so there are no residuals to check."
    states = {}
    picked: Picked = ()
    if not obstacle:
        gathered, picked = fitted.fold(Together((_Scan(context, reading), pick)), context.columns)
        states = dict(zip(reading, gathered, strict=True))
    checks = {
        each.name: each.not_applicable(reason)
        if (reason := each.obstacle() or (obstacle if each.reads_rows else ""))
        else each.judge(states.get(each))
        for each in criteria
    }
    if checks["independence"].flagged and not context.columns:
        checks["independence"] = with_sorting(checks["independence"], fitted)
    if has_too_few(context.solution):
        checks = {name: _inconclusive(check) for name, check in checks.items()}
    return checks, picked


def _inconclusive(check: Check) -> Check:
    """On a handful of rows, a test that finds nothing has shown nothing."""
    if check.status != "pass":
        return check
    if check.name == "overfitting":  # its figure is still worth reading
        return replace(check, status="not_applicable", brief="")
    if not CHECKS[check.name].is_test:
        return check
    said = "There are too few points to tell."
    return replace(check, status="not_applicable", message=said, brief="")
