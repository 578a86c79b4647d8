"""What a slope and an intercept mean, in the words of the data."""

from __future__ import annotations

import math

from goodfit.numerics.digits import interval_texts, significant
from goodfit.results.summary import Estimates, Trend

_LARGEST_LOG = 700  # exp() overflows beyond it
_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def describe_trend(fit: Estimates) -> str:
    """Up to two sentences, or none where the fit has no slope that one could state."""
    # An expression such as 1/x may never change by as much as 1.
    if fit.trend is None or (math.isnan(fit.trend.x_range[0]) and not fit.trend.log_x):
        return ""
    name = "probability" if fit.distribution in ("binomial", "quasibinomial") else fit.trend.y
    subject = f"the {'typical' if fit.trend.fits_log_y else 'predicted'} {name}"
    return " ".join(filter(None, [_slope(fit.trend, subject), _intercept(fit.trend, subject)]))


def _slope(trend: Trend, subject: str) -> str:
    opening, step = _step(trend)
    change = trend.slope * step
    stated = "the odds are" if trend.link == "logit" else f"{subject} is"
    if not change:
        effect = f"{stated} unchanged"
    elif trend.link == "identity":
        effect = f"{subject} {'rises' if change > 0 else 'falls'} by {significant(abs(change))}"
        effect += " (the slope)" if step == 1 else ""
    elif abs(change) > _LARGEST_LOG:
        return ""
    else:
        # A factor near 1 needs the digits that set it apart from 1.
        factor = significant(math.exp(change), min(max(6, 3 - int(math.log10(abs(change)))), 15))
        effect = f"{stated} multiplied by {factor}"
        if abs(change) < math.log(2):
            way = "a rise" if change > 0 else "a fall"
            effect += f" ({way} of {significant(100 * abs(math.expm1(change)), 3)}%)"
    return f"{opening}, {effect}."


def _step(trend: Trend) -> tuple[str, float]:
    """A change in x that the data span, in words and on the scale of the slope."""
    low, high = trend.x_range
    if trend.log_x:
        if high < 2 * low:
            return f"For each increase of 1% in {trend.x}", math.log(1.01)
        return f"For each doubling of {trend.x}", math.log(2)
    if trend.x_kind in ("date", "datetime"):
        units = _SECONDS if trend.x_kind == "datetime" else {"day": 1}
        unit = next((name for name, size in units.items() if size <= high - low), "second")
        return f"For each {unit} later in {trend.x}", units.get(unit, 1)
    # A line's slope is for 1 unit in every textbook, but a factor for it could be astronomical.
    is_narrow = trend.link != "identity" and 0 < high - low < 1
    step = 10.0 ** math.floor(math.log10(high - low)) if is_narrow else 1
    return f"For each increase of {significant(step)} in {trend.x}", step


def _intercept(trend: Trend, subject: str) -> str:
    """Silent where x has no zero that means anything, or is an expression of unknown range."""
    (low, high), value = trend.x_range, trend.intercept
    if trend.x_kind != "number" or math.isnan(low + value):
        return ""
    if trend.link != "identity":
        if abs(value) > _LARGEST_LOG:
            return ""
        value = math.exp(value) if trend.link == "log" else 1 / (1 + math.exp(-value))
    at = 1 if trend.log_x else 0
    said = f"Where {trend.x} is {at}, {subject} is {significant(value)}"
    said += " (the intercept)" if trend.link == "identity" else ""
    if low <= at <= high:
        return f"{said}."
    ends = " to ".join(interval_texts(low, high))
    return f"{said}, but that is an extrapolation: in the data, {trend.x} runs from {ends}."
