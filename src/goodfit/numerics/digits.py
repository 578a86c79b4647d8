"""Numbers as they are written in a sentence."""

import math


def significant(value: float, digits: int = 6) -> str:
    """`0.957438`, `1234570`, `1.5e-07`, or `undefined`."""
    if math.isnan(value):
        return "undefined"
    shown = f"{value + 0.0:.{digits}g}"  # adding zero drops the sign of -0.0
    return f"{float(shown):.0f}" if "e+" in shown and abs(value) < 1e9 else shown


def percent(share: float, digits: int = 3) -> str:
    """`95.7%`, with more digits where fewer would claim the whole: `99.98%`."""
    if math.isnan(share):
        return "undefined"
    while share != 1 and digits < 17 and significant(100 * share, digits) == "100":
        digits += 1
    return f"{significant(100 * share, digits)}%"
