"""Models side by side."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from goodfit.results.record import Record, table_of

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ComparedModel:
    """`against` numbers, from 1, the nearest earlier model that contains this one or is in it.

    `delta_r2` is this model's R² less that one's, and F is on `df` degrees of freedom and the
    larger model's `df_resid`. `delta_aicc` is above the least AICc.
    """

    model: str
    n: int
    n_coefficients: int
    df_resid: int
    r2: float
    adj_r2: float
    predicted_r2: float
    rse: float
    ss_res: float
    aic: float
    aicc: float
    coef: dict[str, float]
    delta_aicc: float = math.nan
    against: int | None = None
    delta_r2: float = math.nan
    df: int | None = None
    f: float = math.nan
    p: float = math.nan
    kind: str = "formula"
    equation: str = ""


@dataclass(frozen=True, repr=False)
class Comparison(Record):
    """`rows` is in the order given. `f` and `p` are the last test's.

    Unless `comparable` (the same rows, response and weights), nothing is tested or ranked.
    """

    rows: tuple[ComparedModel, ...]
    comparable: bool
    f: float
    p: float
    conclusions: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pl.DataFrame:
        """`rows`, without the coefficients."""
        return table_of(self.rows, without=("coef",))
