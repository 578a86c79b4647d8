"""A fit's sums of squares, on the scale of the model's left side."""

from __future__ import annotations

import math
from typing import NamedTuple

# A spread below this share of the values' own size is their rounding.
EXACT = 1e-15


class Sums(NamedTuple):
    """Sums of squares are weighted. `ss_reg` is Σw(ŷ − ȳ)².

    F tests `ss_model` on `df_model` degrees of freedom; it is NaN where there is no such test.
    `additive` says that SSreg + SSres = SStot by construction. `rounding` bounds the norm of
    the error in residuals that are computed again from the MeanFunction. `rank` counts the whitened
    coefficients, and `absorbed` the effects that were projected out before those were estimated.
    """

    n: int
    n_dropped: int
    rank: int
    weight: float
    log_weights: float
    mean: float
    ss_res: float
    ss_reg: float
    ss_tot: float
    ss_model: float
    df_model: int
    additive: bool
    through_origin: bool
    rounding: float
    absorbed: int = 0

    @property
    def n_coefficients(self) -> int:
        return self.rank + self.absorbed

    @property
    def df_resid(self) -> int:
        return self.n - self.n_coefficients

    @property
    def raw_squares(self) -> float:
        """Σwy²"""
        return self.ss_tot + self.weight * self.mean**2

    @property
    def variance(self) -> float:
        return self.ss_res / self.df_resid if self.df_resid else math.nan


def zero_if_rounding(squares: float, raw_squares: float) -> float:
    """A sum of squares, or 0 if it is only the rounding of values with these raw squares."""
    return squares if squares > EXACT**2 * raw_squares else 0.0
