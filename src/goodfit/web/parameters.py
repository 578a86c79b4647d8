"""A curve's parameters and derived values, as the rows of a small table."""

from __future__ import annotations

import math

from goodfit.api.fit_result import Fit
from goodfit.estimators.curves.curve import STANDARD
from goodfit.estimators.curves.menu import CURVES
from goodfit.numerics.digits import interval_texts

_DIGITS = 4


def parameter_rows(fit: Fit, with_limits: bool = False) -> list[list[str]]:
    """Each name, estimate and 95% limits. Profile limits take too long to follow a drag."""
    curve = fit._fitted.spec.curve
    is_named = curve is not None and CURVES[curve].menu != STANDARD
    if fit.screen or not (fit.estimates.is_nonlinear or is_named):
        return []
    rows = [(c.term, c.estimate, c.ci_low, c.ci_high) for c in fit.estimates.coefficients]
    if with_limits and (profile := fit.summary().profile_limits):
        rows = [(*row[:2], *ends) for row, ends in zip(rows, profile, strict=True)]
    if fit._with_derived.derived:
        derived = fit.derive().select("term", "estimate", "ci_low", "ci_high")
        rows += derived.fill_null(math.nan).rows()
    return [_texts(*row)[: 3 if with_limits else 2] for row in rows]


def _texts(name: str, estimate: float, low: float, high: float) -> list[str]:
    if math.isnan(estimate):
        return [name, "undefined", "none"]
    ends = () if math.isnan(low) or math.isnan(high) else (low, high)
    value, *limits = (
        text.replace("-", "−").replace("inf", "∞")
        for text in interval_texts(estimate, *ends, digits=_DIGITS)
    )
    return [name, value, " to ".join(limits) or "none"]
