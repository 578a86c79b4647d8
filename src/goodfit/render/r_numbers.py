"""Numbers rounded and laid out as R prints them. None stands for R's NA."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence

from goodfit.render.document import TableColumn

NumberList = Sequence[float | None]

STARS_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_SMALLEST_P = sys.float_info.epsilon


def format_together(values: NumberList, digits: int = 7, na: str = "NA") -> list[str]:
    """R's `format`: one notation and width for all, in which each shows `digits` digits.

    Trailing zeros need not be shown, and fixed notation is used unless it is the wider.
    """
    finite = _finite(values)
    shapes = [_figures_and_exponent(value, digits) for value in finite]
    decimals = max([0, *(figures - exponent - 1 for figures, exponent in shapes)])
    mantissa = max([0, *(figures - 1 for figures, _ in shapes)])
    fixed, scientific = f".{decimals}f", f".{mantissa}e"
    pattern = fixed if _widest(finite, fixed) <= _scientific_width(finite, mantissa) else scientific
    cells = [_format(value, pattern, na) for value in values]
    full = max(map(len, cells), default=0)
    return [cell.rjust(full) for cell in cells]


def format_alone(value: float, digits: int = 4) -> str:
    """R's `formatC`, which pads to one more than the digits."""
    return _format(value, f".{digits}g", "NA").rjust(digits + 1)


def format_rounded(value: float, digits: int = 4) -> str:
    """R's `format(signif(value, digits))`."""
    return format_together([float(f"{value:.{digits}g}")])[0]


def format_p(values: NumberList, digits: int, na: str = "NA") -> list[str]:
    """R's `format.pval`: large and small values are formatted apart, and the least as a bound."""
    known = {at: p for at, p in enumerate(values) if p is not None and not math.isnan(p)}
    threshold = 1e-4 if digits > 1 else 1e-3
    shown: dict[int, str] = {}
    for low, high in ((threshold, math.inf), (_SMALLEST_P, threshold)):
        group = {at: p for at, p in known.items() if low <= p < high}
        shown.update(zip(group, format_together(list(group.values()), digits), strict=True))
    bound = _format_p_floor(max(1, digits - 2), max(map(len, shown.values()), default=0))
    return [
        shown.get(at, bound) if at in known else _format(p, "", na) for at, p in enumerate(values)
    ]


def format_estimates(values: NumberList, digits: int) -> list[str]:
    """Estimates and standard errors, rounded where the smallest of them has `digits` digits."""
    least = min((abs(value) for value in _finite(values) if value), default=1.0)
    return format_together(_round(values, max(1, digits - 1 - _exponent(least))), digits)


def format_statistics(values: NumberList, digits: int, na: str = "NA") -> list[str]:
    """t or F values, which keep at most `digits` - 1 decimals."""
    return format_together(_round(values, digits - 1), digits, na)


def zap_small(values: NumberList, digits: int) -> list[float | None]:
    """R's `zapsmall`: rounds at about `digits` digits of the largest value."""
    largest = max(map(abs, _finite(values)), default=0.0)
    decimals = max(0.0, digits - math.log10(largest)) if largest else digits
    return _round(values, math.floor(decimals + 0.5))


def p_columns(header: str, values: NumberList, digits: int, na: str = "NA") -> list[TableColumn]:
    """The p values, and a column of stars if any is under 0.1. Stars need STARS_LEGEND."""
    columns = [TableColumn(header, format_p(values, digits - 1, na), values, key="p")]
    if any(p < 0.1 for p in _finite(values)):
        columns.append(TableColumn("", list(map(_stars, values)), align="left", only="display"))
    return columns


def _stars(p: float | None) -> str:
    return next((stars for level, stars in _STARS if p is not None and p <= level), "")


def _format_p_floor(digits: int, room: int) -> str:
    """`< 2.2e-16`, shortened to suit neighbours that are `room` wide (0 if there are none)."""
    if room and digits > 1 and digits + 6 > room:
        digits = max(1, room - 7)
    space = "" if digits == 1 and room <= 6 else " "
    return f"<{space}{format_together([_SMALLEST_P], digits)[0]}"


def _figures_and_exponent(value: float, digits: int) -> tuple[int, int]:
    """The significant figures that `value` needs, up to `digits`, and its power of ten."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def _scientific_width(values: list[float], mantissa: int) -> int:
    # A sign anywhere takes room in every cell.
    return any(value < 0 for value in values) + _widest(list(map(abs, values)), f".{mantissa}e")


def _widest(values: list[float], pattern: str) -> int:
    return max((len(_format(value, pattern, "")) for value in values), default=0)


def _format(value: float | None, pattern: str, na: str) -> str:
    if value is None:
        return na
    if math.isfinite(value):
        return format(value + 0.0, pattern)
    return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def _exponent(value: float) -> int:
    return math.floor(math.log10(value))


def _round(values: NumberList, decimals: int) -> list[float | None]:
    return [None if value is None else round(float(value), decimals) for value in values]


def _finite(values: NumberList) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]
