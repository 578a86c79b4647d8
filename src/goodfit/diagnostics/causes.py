"""One fault sets off several checks. This finds the one to mend first."""

from __future__ import annotations

from dataclasses import replace

from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS
from goodfit.results.adequacy import Check

_STILL_RELATED = 1.4
_ENOUGH_FOR_A_SHAPE = 30


def by_cause(faults: list[Check], case: CheckContext) -> list[Check]:
    """The root cause first. What it could have set off is told to wait for it."""
    if len(faults) < 2:
        return faults
    faults = sorted(faults, key=lambda check: CHECKS[check.name].precedence)
    root = _root({check.name: check for check in faults}, case)
    called, effects = CHECKS[root.name].called, CHECKS[root.name].explains
    if root.name == "influence" and not root.details["outliers"]:
        effects = ()
    wait = f"{called} can cause this too, so deal with that first."
    others = (check for check in faults if check is not root)
    return [root, *(replace(c, advice=wait) if c.name in effects else c for c in others)]


def _root(faults: dict[str, Check], case: CheckContext) -> Check:
    shape, lack = faults.get("linearity"), faults.get("lack_of_fit")
    # A bend is the more useful thing to hear of, unless most of the lack of fit would survive it.
    if lack and not (shape and shape.details["share"] >= lack.details["share"] / 2):
        shape = lack
    # These three mimic one another, and the real one leaves the strongest evidence.
    rivals = [c for c in (shape, faults.get("constant_variance"), faults.get("influence")) if c]
    root = min(rivals, key=lambda c: c.details["deciding_p"], default=next(iter(faults.values())))
    normality, drift = faults.get("normality"), faults.get("independence")
    # A long tail makes outliers: it is the cause if it is still there without them.
    if normality and root.details.get("outliers") and case.measures.n >= _ENOUGH_FOR_A_SHAPE:
        root = root if normality.details["only_outliers"] else normality
    if drift and case.order and drift.details["deciding_p"] < root.details.get("deciding_p", 1):
        # Removing a smooth curve shrinks SSres, and leaves the steps between neighbours alone.
        left = 1 - shape.details["share"] if shape else 1
        root = drift if drift.statistic < _STILL_RELATED * left else root
    return root
