"""Runs every check in one scan, finds the root cause, and gives the verdict."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from goodfit.data.source import Source
from goodfit.diagnostics.causes import by_cause
from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.explained import LOW, SCALES
from goodfit.diagnostics.checks.grading import sentence
from goodfit.errors import GoodfitError, counted, suggestion
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.results.adequacy import Adequacy, Check, Verdict

FEWEST_ROWS, _FEWEST_DF = 8, 2

States = tuple[Any, ...]


@dataclass(frozen=True)
class _Scan:
    case: CheckContext
    criteria: tuple[Criterion[Any], ...]

    def empty(self) -> States:
        return ()

    def step(self, block: Residuals) -> States:
        look = CheckBlock(self.case, block)
        return tuple(criterion.gather(look) for criterion in self.criteria)

    def merge(self, left: States, right: States) -> States:
        if not (left and right):
            return left or right
        return tuple(
            each.join(*pair) for each, *pair in zip(self.criteria, left, right, strict=True)
        )


def adequacy_of(fitted: FittedModel, field: str, order: str | None) -> Adequacy:
    if not isinstance(field, str) or field not in SCALES:
        raise GoodfitError(
            f"There is no field '{field}'. {suggestion(str(field), SCALES, 'fields')}"
        )
    order = None if order is None else _time_column(fitted.source, order)
    fitted.solution.estimator.require("checks")
    judged, scale_note = fitted.solution.estimator.for_checks(fitted)
    case, sums = CheckContext.of(fitted, judged, field, order), fitted.solution.sums
    checks = _run_checks(judged, case)
    too_few = sums.n < FEWEST_ROWS or sums.df_resid < _FEWEST_DF
    if too_few:
        checks = [_inconclusive(check) for check in checks]
    # A low R² means noisy data, not a wrong model. One of 1, or below 0, is another matter.
    faults = by_cause([check for check in checks if check.flagged and check.fault != LOW], case)
    names = {check.name for check in faults}
    others = (check for check in checks if check.name not in names)
    checks = [*faults, *others]
    verdict, summary = _too_few(case) if too_few else _weigh_faults(faults, checks, case)
    if not case.solution.converged:
        verdict = "doubtful" if verdict == "adequate" else verdict
        summary = f"The fit did not converge, so try a simpler model or other starts. {summary}"
    return Adequacy(
        model=_title(fitted.solution),
        n=sums.n,
        verdict=verdict,
        summary=summary,
        cause=faults[0].name if faults and not too_few else None,
        field=field,
        order=case.order,
        checks=tuple(
            replace(check, message=f"{check.message} {check.advice}") if check.advice else check
            for check in checks
        ),
        notes=_notes(case, scale_note),
    )


def _title(solution: Solution) -> str:
    """A curve's text is only `y ~ x`, which does not say which curve it is."""
    return solution.function.equation(solution).text if solution.kind == "curve" else solution.text


def _notes(case: CheckContext, scale_note: str) -> tuple[str, ...]:
    notes = list(case.solution.notes)
    if scale_note:
        notes.append(scale_note)
    elif case.design is None and case.solution.sums.rank:
        notes.append("The model is not linear, so the checks' p values are approximate.")
    return tuple(notes)


def _time_column(source: Source, order: object) -> str:
    if not isinstance(order, str):
        raise GoodfitError("order is the name of a column of times, such as order='date'.")
    name = source.require(order)
    if source.column_type(name).kind not in ("number", "date", "datetime"):
        raise GoodfitError(f"order needs a column of numbers or dates, and '{name}' is neither.")
    return name


def _run_checks(fitted: FittedModel, case: CheckContext) -> list[Check]:
    criteria = [kind(case) for kind in CHECKS.values()]
    reading = tuple(
        criterion for criterion in criteria if criterion.reads_rows and not criterion.obstacle()
    )
    obstacle = ""
    if case.solution.sums.df_resid < _FEWEST_DF:
        obstacle = "Too few rows are left over for this check."
    elif case.is_exact:
        obstacle = "The fit is exact, so there are no residuals to check."
    states = {}
    if not obstacle:
        gathered = fitted.fold(_Scan(case, reading), [case.order] if case.order else [])
        states = dict(zip(reading, gathered, strict=True))
    return [
        each.not_applicable(reason)
        if (reason := each.obstacle() or (obstacle if each.reads_rows else ""))
        else each.judge(states.get(each))
        for each in criteria
    ]


def _inconclusive(check: Check) -> Check:
    """On a handful of rows, a test that finds nothing has shown nothing."""
    if check.status != "pass":
        return check
    if check.name == "overfitting":  # its figure is still worth reading
        return replace(check, status="not_applicable")
    if not CHECKS[check.name].is_test:
        return check
    return replace(check, status="not_applicable", message="There are too few points to tell.")


def _too_few(case: CheckContext) -> tuple[Verdict, str]:
    sums = case.solution.sums
    needed = max(FEWEST_ROWS, sums.rank + _FEWEST_DF)
    return "too_few_points", (
        f"{counted(sums.n, 'row')} cannot show whether a model with "
        f"{counted(sums.rank, 'coefficient')} is right. That takes at least {needed:,}. Look at "
        "the plot, and get more points if you can."
    )


def _weigh_faults(
    faults: list[Check], checks: list[Check], case: CheckContext
) -> tuple[Verdict, str]:
    r2 = case.measures.r2
    if not faults and math.isnan(r2):
        return "doubtful", f"There is nothing to explain: {case.response} is constant."
    if not faults:
        said = "No check found a fault that matters."
        if any(check.flagged for check in checks):
            said += " R² is low, but that alone does not make a model wrong."
        return "adequate", said
    failed = any(check.status == "fail" for check in faults)
    said = sentence(
        f"{'R² is high, but ' * (failed and r2 >= 0.9)}{faults[0].fault}. {faults[0].advice}"
    )
    return "inadequate" if failed else "doubtful", said
