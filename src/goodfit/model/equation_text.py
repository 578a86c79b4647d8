"""An equation's numbers, with as many digits as it takes to reproduce the fit."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from goodfit.formula.writing import ALL_DIGITS
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats

FEWEST_DIGITS, TEXTBOOK_DIGITS = 6, 14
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


def origin_note(label: str, origin: float) -> str:
    return (
        f"The equation is written about x0 = {origin:.15g}, because {label} is too far from "
        "zero for its usual form to reproduce the fit."
    )
