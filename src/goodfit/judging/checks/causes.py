"""One fault sets off several checks. This finds the one to mend first."""

from __future__ import annotations

from dataclasses import replace

from goodfit.judging.checks.case import Case
from goodfit.judging.checks.grading import rows_text
from goodfit.results.adequacy import Check

# In the order of their claim to be the cause: what each is called, and what it can set off.
_SHAPE = ("constant_variance", "influence", "normality", "independence", "scaled_residuals", "r2")
_CAUSES = {
    "linearity": ("The curve", ("lack_of_fit", *_SHAPE)),
    "lack_of_fit": ("The lack of fit", _SHAPE),
    "constant_variance": ("The uneven spread", ("influence", "normality", "scaled_residuals")),
    "influence": ("An outlier", ("linearity", "constant_variance", "normality")),
    "normality": ("The shape of the residuals", ("influence", "scaled_residuals")),
    "independence": ("The drift over time", ("linearity", "lack_of_fit", "constant_variance")),
    "overfitting": ("Having too many terms", ("collinearity",)),
    "collinearity": ("", ()),
    "scaled_residuals": ("", ()),
    "r2": ("", ()),
}
_HEADLINES = {
    "linearity": "the residuals curve",
    "lack_of_fit": "the model misses by more than repeated measurements differ",
    "constant_variance": "the spread of the residuals is uneven",
    "normality": "the residuals are not normal",
    "independence": "neighbouring residuals are related",
    "overfitting": "the model has more terms than the rows can support",
    "collinearity": "the predictors overlap too much to tell their effects apart",
    "scaled_residuals": "too many residuals are large",
}
_STILL_RELATED = 1.4


def by_cause(faults: list[Check], case: Case) -> list[Check]:
    """The root cause first. What it could have set off is told to wait for it."""
    if len(faults) < 2:
        return faults
    faults = sorted(faults, key=lambda check: list(_CAUSES).index(check.name))
    root = _root({check.name: check for check in faults}, case)
    called, effects = _CAUSES[root.name]
    if root.name == "influence" and not root.details["outliers"]:
        effects = ()
    wait = f"{called} can cause this too, so deal with that first."
    others = (check for check in faults if check is not root)
    return [root, *(replace(c, advice=wait) if c.name in effects else c for c in others)]


def _root(faults: dict[str, Check], case: Case) -> Check:
    shape = faults.get("linearity") or faults.get("lack_of_fit")
    # These three mimic one another, and the real one leaves the strongest evidence.
    rivals = [c for c in (shape, faults.get("constant_variance"), faults.get("influence")) if c]
    root = min(rivals, key=lambda c: c.details["deciding_p"], default=next(iter(faults.values())))
    normality, drift = faults.get("normality"), faults.get("independence")
    if root.name == "influence" and normality and not normality.details["only_outliers"]:
        root = normality if root.details["outliers"] > 1 else root
    if drift and case.order and drift.details["deciding_p"] < root.details.get("deciding_p", 1):
        # Removing a smooth curve shrinks SSres, and leaves the steps between neighbours alone.
        left = 1 - shape.details["share"] if shape else 1
        root = drift if drift.statistic < _STILL_RELATED * left else root
    return root


def headline(cause: Check, case: Case) -> str:
    """The fault in a few words, starting in lower case."""
    if cause.name == "r2":
        return "the fit is exact" if case.is_exact else "the model does worse than the mean"
    if cause.name == "linearity" and "intercept" in cause.advice.split()[-1]:
        return "the data do not pass through the origin"
    if cause.name != "influence":
        return _HEADLINES[cause.name]
    outliers = cause.details["outliers"]
    if outliers >= len(cause.rows):
        verb = "is an outlier" if outliers == 1 else "are outliers"
        return f"{rows_text(cause.rows, outliers)} {verb}"
    return f"the fit rests on {rows_text(cause.rows)}"
