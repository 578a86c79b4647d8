"""One fault sets off several checks. This finds the one to mend first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from goodfit.diagnostics.checks.context import CheckContext
from goodfit.diagnostics.checks.criterion import CHECKS
from goodfit.diagnostics.checks.grading import (
    BEYOND_DOUBT,
    SHARE_THAT_FAILS,
    SHARE_THAT_MATTERS,
    p_text,
)
from goodfit.diagnostics.picked_rows import SAMPLE_ROWS
from goodfit.diagnostics.remedies.candidate import TRIAL_LEVEL, Candidate
from goodfit.model.covariance import CLASSICAL
from goodfit.numerics.digits import significant
from goodfit.results.adequacy import Check, CheckStatus

_STILL_RELATED = 1.4
_ENOUGH_FOR_A_SHAPE = 30
_EVENTS_EACH = 5


def reconcile(
    checks: dict[str, Check], candidates: Sequence[Candidate], context: CheckContext
) -> dict[str, Check]:
    """The checks in the light of the trials, and of what the fit already allows for."""
    checks = dict(checks)
    supported = {name for candidate in candidates for name in candidate.mends}
    for name, reason in _allowed_for(checks, context).items():
        if name in checks and checks[name].flagged and name not in supported:
            said = f"{checks[name].message} {reason}"
            checks[name] = replace(checks[name], status="unclear", message=said, advice="")
    explained: set[str] = set()
    for candidate in candidates:
        mended = [c for c in map(checks.get, candidate.mends) if c and c.status != "not_applicable"]
        if mended and not any(check.flagged for check in mended) and not explained:
            check = min(mended, key=lambda each: each.details.get("deciding_p", 1))
            # The rows that are the best remedy for another check's fault are as much at fault.
            mimics = CHECKS[check.name].explains if candidate.kind == "rows" else ()
            is_behind = candidate is candidates[0] and any(
                n in checks and checks[n].flagged for n in mimics
            )
            checks[check.name] = _shown_by(candidate, check, context, is_behind)
        explained.update(check.name for check in mended if checks[check.name].flagged)
    return checks


def _allowed_for(checks: dict[str, Check], context: CheckContext) -> dict[str, str]:
    """The checks whose findings this kind of fit puts in doubt, each with the reason."""
    reasons = {}
    if context.errors != CLASSICAL:
        causes = ["constant_variance", *["independence"] * (context.errors in ("HAC", "cluster"))]
        reason = f"What the {context.errors} standard errors allow for can cause this."
        reasons = {name: reason for cause in causes for name in CHECKS[cause].explains}
        # No spline was tried on a curve, and row order alone is no reason to call a bend a drift.
        if context.solution.kind != "formula" and not context.columns:
            reasons.pop("linearity", None)
        # Tests of shape assume an even spread too, and overstate a slight departure without it.
        slight = (name for name in ("linearity", "lack_of_fit") if name in checks)
        reasons |= {name: reason for name in slight if checks[name].status == "warn"}
    sums = context.solution.sums
    events = min(sums.mean, 1 - sums.mean) * sums.weight
    if context.solution.estimator.distribution == "binomial" and events < _EVENTS_EACH * sums.rank:
        weak = (
            name
            for name in ("linearity", "influence", "collinearity")
            if checks[name].status == "warn"
        )
        reasons |= dict.fromkeys(
            weak, "With so few of the rarer outcome, that is not to be trusted."
        )
    if context.is_robust:
        reason = "The robust fit allows for that."
        reasons |= dict.fromkeys(("influence", "normality", "scaled_residuals"), reason)
        if not context.columns:
            reasons["independence"] = "That matters only if the rows are in order of time."
    return reasons


def _shown_by(candidate: Candidate, check: Check, context: CheckContext, is_behind: bool) -> Check:
    """A trial can find what a check's own test did not."""
    size = candidate.gain / min(context.measures.n, SAMPLE_ROWS)
    status: CheckStatus = "unclear"
    # Most real responses suit some other scale a little better, so that must be worth much.
    is_slight = size < (
        SHARE_THAT_FAILS if "constant_variance" in candidate.mends else SHARE_THAT_MATTERS
    )
    if is_behind or (candidate.p < TRIAL_LEVEL and not is_slight):
        is_plain = candidate.p < BEYOND_DOUBT**1.5 and size >= SHARE_THAT_FAILS
        status = "fail" if is_plain else "warn"
    elif check.status == "unclear":
        return check
    evidence = f"BIC falls by {significant(candidate.gain, 2)} when that is mended"
    evidence += f", {p_text(candidate.p)}" * (candidate.p < 1)
    return replace(
        check,
        status=status,
        fault=candidate.fault,
        message=f"A trial {'suggests' if status == 'unclear' else 'shows'} that {candidate.fault} "
        f"({evidence}).",
        brief="",
        rows=candidate.rows,
        details={"outliers": 0, "share": 0.0, **check.details, "deciding_p": candidate.p},
    )


def by_cause(faults: list[Check], context: CheckContext, mended: Sequence[str]) -> list[Check]:
    """The root cause first. What it could have set off is told to wait for it.

    It is among those `mended` by the best remedy, if there is one.
    """
    if len(faults) < 2:
        return faults
    faults = sorted(faults, key=lambda check: CHECKS[check.name].precedence)
    named = {check.name: check for check in faults}
    suspects = {name: check for name, check in named.items() if name in mended}
    is_first = mended and mended[0] in named and mended[0] != "linearity"
    root = named[mended[0]] if is_first else _root(suspects or named, context)
    called, effects = CHECKS[root.name].called, CHECKS[root.name].explains
    if root.name == "influence" and not root.details["outliers"]:
        effects = ()
    wait = f"{called} can cause this too, so deal with that first."
    others = (check for check in faults if check is not root)
    return [root, *(replace(c, advice=wait) if c.name in effects else c for c in others)]


def _root(faults: dict[str, Check], context: CheckContext) -> Check:
    shape, lack = faults.get("linearity"), faults.get("lack_of_fit")
    # A bend is the more useful thing to hear of, unless most of the lack of fit would survive it.
    if lack and not (shape and shape.details["share"] >= lack.details["share"] / 2):
        shape = lack
    # These three mimic one another, and the real one leaves the strongest evidence.
    rivals = [c for c in (shape, faults.get("constant_variance"), faults.get("influence")) if c]
    root = min(rivals, key=lambda c: c.details["deciding_p"], default=next(iter(faults.values())))
    normality, drift = faults.get("normality"), faults.get("independence")
    # A long tail makes outliers: it is the cause if it is still there without them.
    if normality and root.details.get("outliers") and context.measures.n >= _ENOUGH_FOR_A_SHAPE:
        root = root if normality.details["only_outliers"] else normality
    if drift and context.order and drift.details["deciding_p"] < root.details.get("deciding_p", 1):
        # Removing a smooth curve shrinks SSres, and leaves the steps between neighbours alone.
        left = 1 - shape.details["share"] if shape else 1
        root = drift if drift.statistic < _STILL_RELATED * left else root
    return root
