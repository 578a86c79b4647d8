"""The one signature that every check has."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic

from goodfit.diagnostics.checks.context import CheckBlock, CheckContext
from goodfit.reducers.fold import State
from goodfit.registry import Registry
from goodfit.results.adequacy import Check, CheckStatus


class Criterion(ABC, Generic[State]):
    """A check gathers a state from each block, joins these in row order, and judges the whole.

    One that needs no rows has `reads_rows` false, and judges None. A subclass in this package
    adds itself to CHECKS. Of several faults, the one of least `precedence` is taken for the cause.
    It is `called` so when it `explains` another check's fault. A test that finds nothing on a
    handful of rows has shown nothing.
    """

    name: ClassVar[str]
    reads_rows: ClassVar[bool] = True
    is_test: ClassVar[bool] = True
    precedence: ClassVar[float] = math.inf
    called: ClassVar[str] = ""
    explains: ClassVar[tuple[str, ...]] = ()

    def __init__(self, case: CheckContext) -> None:
        self.case = case
        self.sums = case.solution.sums

    def obstacle(self) -> str:
        """Why it does not apply to this fit; empty if it does."""
        return ""

    def gather(self, look: CheckBlock) -> State | None:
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
        """`fault` starts in lower case. It and `advice` are kept only if the check is flagged."""
        if status not in ("warn", "fail"):
            fault = advice = ""
        return Check(self.name, status, statistic, p, said, fault, advice, tuple(rows), details)

    def not_applicable(self, reason: str) -> Check:
        return Check(self.name, "not_applicable", math.nan, math.nan, reason)


CHECKS = Registry[type[Criterion[Any]]]("goodfit.diagnostics.checks", "check", "checks")
