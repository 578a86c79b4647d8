"""The one signature that every check has."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.diagnostics.checks.grading import SUGGESTIVE, p_text
from goodfit.numerics.digits import significant
from goodfit.reducers.fold import State
from goodfit.registry import Registry
from goodfit.results.adequacy import Check, CheckStatus


class Criterion(ABC, Generic[State]):
    """A check gathers a state from each block, joins these in row order, and judges the whole.

    One that needs no rows has `reads_rows` false, and judges None. A subclass in this package
    adds itself to CHECKS. Of several faults, the one of least `precedence` is taken for the cause.
    It is `called` so when it `explains` another check's fault. A test that finds nothing on a
    handful of rows has shown nothing. `passed` is a pass in a few words, and its statistic's name.
    """

    name: ClassVar[str]
    reads_rows: ClassVar[bool] = True
    needs_normal: ClassVar[bool] = False
    is_test: ClassVar[bool] = True
    precedence: ClassVar[float] = math.inf
    passed: ClassVar[tuple[str, str]] = ("", "")
    called: ClassVar[str] = ""
    explains: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: CheckContext) -> None:
        self.context = context
        self.sums = context.solution.sums

    @classmethod
    def concerns(cls, context: CheckContext) -> bool:
        """Whether it is listed at all for this kind of fit."""
        return True

    def obstacle(self) -> str:
        """Why it does not apply to this fit; empty if it does."""
        if self.needs_normal and not self.context.is_normal:
            return "This assumes normal errors, which a family does not."
        return ""

    def gather(self, shared: CheckBlock) -> State | None:
        return None

    def join(self, left: Any, right: Any) -> Any:
        """Unless a check says otherwise, its state is a named tuple of sums."""
        return left._make(a + b for a, b in zip(left, right, strict=True))

    @abstractmethod
    def judge(self, state: State) -> Check:
        """The message is the finding alone: the verdict decides whether the advice follows it."""

    def found(
        self,
        status: CheckStatus,
        statistic: float,
        p: float,
        said: str,
        fault: str,
        advice: str,
        details: dict[str, Any],
        rows: Sequence[int] = (),
    ) -> Check:
        """`fault` starts in lower case. `advice` is only for what no trial can test."""
        brief = ""
        if status in ("pass", "not_applicable"):
            fault = advice = ""
            brief = self._brief(statistic, p, details) if status == "pass" else ""
        elif status == "unclear":
            said += " The evidence is weak."
        return Check(
            self.name, status, statistic, p, said, fault, advice, tuple(rows), details, brief
        )

    def _brief(self, statistic: float, p: float, details: dict[str, Any]) -> str:
        """A pass must not deny what its own p suggests."""
        words, symbol = self.passed
        if self.is_test and p < SUGGESTIVE:
            words = "Only a slight departure"
        numbers = f"{symbol} = {significant(statistic, 3)}".format_map(details)
        numbers += f", {p_text(p)}" if self.is_test and not math.isnan(p) else ""
        return f"{words.format_map(details)} ({numbers})." if words else ""

    def not_applicable(self, reason: str) -> Check:
        return Check(self.name, "not_applicable", math.nan, math.nan, reason)


def allowed_for(check: Check, errors: str) -> Check:
    """A fault that the fit's standard errors have remedied."""
    brief = f"The {errors} standard errors allow for this: {check.fault}."
    said = (
        f"{check.message} The {errors} standard errors allow for that; prediction intervals do not."
    )
    return replace(check, status="pass", message=said, fault="", advice="", brief=brief)


CHECKS = Registry[type[Criterion[Any]]]("goodfit.diagnostics.checks", "check", "checks")
