"""The numbers in R² worked by hand."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.results.record import Record
from goodfit.results.summary import ModelKind


@dataclass(frozen=True, slots=True)
class WorkedRow:
    """One line of the table. `x` has a value for each predictor; the squares are weighted."""

    row: int
    x: tuple[float | str, ...]
    weight: float
    observed: float
    fitted: float
    residual: float
    ss_res: float
    ss_tot: float
    ss_reg: float


@dataclass(frozen=True, slots=True)
class Totals:
    """Weighted sums over every row, shown or not."""

    weight: float
    observed: float
    fitted: float
    residual: float


@dataclass(frozen=True, repr=False)
class Explanation(Record):
    """`rows` leaves out `n_hidden` rows from its middle. What is undefined is NaN.

    `explained` is SSreg/SStot. It equals `r2` when `cross`, which is 2Σ(y − ŷ)(ŷ − ȳ) or
    SStot − SSreg − SSres, is 0; otherwise `why_unequal` gives the reason.
    """

    model: str
    kind: ModelKind
    response: str
    predictors: tuple[str, ...]
    equation: str
    weighted: bool
    is_line: bool
    rows: tuple[WorkedRow, ...]
    n_hidden: int
    totals: Totals
    n: int
    n_coefficients: int
    df_total: int
    df_resid: int
    mean: float
    ss_res: float
    ss_tot: float
    ss_reg: float
    cross: float
    unexplained: float
    explained: float
    why_unequal: str
    r2: float
    r: float
    rse: float
    adj_r2: float
    r2_uncentered: float
    r2_log: float
    notes: tuple[str, ...]
