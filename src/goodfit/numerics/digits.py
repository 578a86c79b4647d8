"""Numbers as they are written in a sentence."""

import math
from itertools import pairwise

_GAP_FIGURES = 2
_ROUNDING = 1e-15


def significant(value: float, digits: int = 6) -> str:
    """`0.957438`, `1234570`, `1.5e-07`, or `undefined`."""
    if math.isnan(value):
        return "undefined"
    shown = f"{value + 0.0:.{digits}g}"  # adding zero drops the sign of -0.0
    return f"{float(shown):.0f}" if "e+" in shown and abs(value) < 1e9 else shown


def interval_digits(*values: float) -> int:
    """The significant figures that show the gaps between an estimate and its limits to two."""
    digits = _GAP_FIGURES
    for low, high in pairwise(sorted(filter(math.isfinite, values))):
        size = max(-low, high)
        if _ROUNDING * size < high - low < math.inf:
            shared = math.floor(math.log10(size)) - math.floor(math.log10(high - low))
            digits = max(digits, shared + _GAP_FIGURES)
    return digits


def interval_texts(*values: float, digits: int = 6) -> list[str]:
    """An estimate and its limits, in the order given, with more `digits` if the gaps need them."""
    digits = max(digits, interval_digits(*values))
    return [significant(value, digits) for value in values]


def share_text(value: float, digits: int = 6) -> str:
    """An r or an R². One of 0.99999987 is not shown as 1, nor mere rounding as other than 0."""
    if 0 < (gap := 1 - abs(value)) < 10.0 ** (1 - digits):
        digits = min(int(-math.log10(gap)) + 2, 16)
    return significant(0.0 if abs(value) < _ROUNDING else value, digits)


def percent(share: float, digits: int = 3) -> str:
    """`95.7%`, with more digits where fewer would claim the whole: `99.98%`."""
    if math.isnan(share):
        return "undefined"
    while share != 1 and digits < 17 and significant(100 * share, digits) == "100":
        digits += 1
    return f"{significant(100 * share, digits)}%"
