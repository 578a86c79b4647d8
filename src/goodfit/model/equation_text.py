"""An equation's numbers, with as many digits as it takes to reproduce the fit."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats

FEWEST_DIGITS, TEXTBOOK_DIGITS, ALL_DIGITS = 6, 14, 17
_SHARE_OF_SPREAD = 1e-4


def tolerance(sums: Sums) -> float:
    """How far the printed curve may be from the fitted one, as a weighted norm over the rows."""
    return _SHARE_OF_SPREAD * math.sqrt(sums.ss_tot or 1e-2 * sums.weight * sums.mean**2)


def to_digits(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])


def digits_needed(values: Floats, error: Callable[[Floats], float], allowed: float) -> int:
    """The fewest significant figures for which `error(rounded values)` is allowed."""
    counts = range(FEWEST_DIGITS, ALL_DIGITS)
    return next((d for d in counts if error(to_digits(values, d)) <= allowed), ALL_DIGITS)


def signed_sum(terms: Iterable[tuple[float, str]], digits: int) -> str:
    """`2 - 3*x` from (2, "") and (-3, "x"). Terms with a coefficient of 0 are left out."""
    text = ""
    for value, factor in terms:
        if value:
            sign = (" - " if value < 0 else " + ") if text else "-" * (value < 0)
            text += f"{sign}{abs(value):.{digits}g}" + (factor and f"*{factor}")
    return text or "0"


def about(label: str, origin: float) -> str:
    """`(x - 2021)`, or `x` for an origin of 0."""
    return f"({label} {'-' if origin > 0 else '+'} {abs(origin):.15g})" if origin else label


def origin_note(label: str, origin: float) -> str:
    return (
        f"The equation is written about x0 = {origin:.15g}, because {label} is too far from "
        "zero for its usual form to reproduce the fit."
    )
