"""The numbers of a fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from goodfit.results.record import Record

ModelKind = Literal["formula", "curve", "equation"]


@dataclass(frozen=True, slots=True)
class Coefficient:
    """One row of the coefficient table. A redundant column has NaN throughout."""

    term: str
    estimate: float
    std_error: float
    t: float
    p: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True, repr=False)
class Estimates(Record):
    """All that a fit knows without another look at its rows. What is undefined is NaN.

    `r2_uncentered` is set for a fit through the origin, `r2_log` for a log fit, and `x0` where
    the equation is written about an origin. `r` has the slope's sign for a line, and is the
    multiple correlation otherwise. F is on `df_model` and `df_resid` degrees of freedom.
    """

    model: str
    kind: ModelKind
    response: str
    equation: str
    n: int
    n_dropped: int
    df_model: int
    df_resid: int
    r2: float
    adj_r2: float
    r: float
    rse: float
    rmse: float
    ss_res: float
    ss_reg: float
    ss_tot: float
    f: float
    f_p: float
    aic: float
    aicc: float
    bic: float
    r2_uncentered: float
    adj_r2_uncentered: float
    r2_log: float
    x0: float
    mean_response: float
    weighted: bool
    errors: str  # "classical", or "HC0" to "HC3"
    coefficients: tuple[Coefficient, ...]
    notes: tuple[str, ...]
    converged: bool = True


@dataclass(frozen=True, repr=False)
class Summary(Record):
    """R's `summary(lm())`. Residuals are weighted, as there.

    `residual_quantiles` is the minimum, the quartiles and the maximum. With five residual degrees
    of freedom or fewer R lists every residual, and `residuals` holds them by row number.
    """

    estimates: Estimates
    residual_quantiles: tuple[float, ...]
    residuals: dict[int, float]

    def to_dict(self) -> dict[str, Any]:
        whole = super().to_dict()
        return whole.pop("estimates") | whole  # type: ignore[no-any-return]
