"""The numbers of a fit."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from goodfit.results.measures import Measures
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


@dataclass(frozen=True, slots=True)
class Ratio:
    """exp() of a coefficient and of its 95% limits: an odds ratio, or a rate ratio.

    Examples
    --------
    >>> import goodfit as gf
    >>> fit = gf.fit("y ~ g", {"g": list("aabb"), "y": [1, 3, 6, 10]}, family="poisson")
    >>> round(fit.estimates.ratios[0].ratio, 6)
    4.0
    """

    term: str
    ratio: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True, slots=True)
class Trend:
    """A fit of one predictor as the line link(y) = intercept + slope·x, or ·ln x with `log_x`.

    Logarithms are natural, whichever the model has, and `x` and `y` are named without them.
    `fits_log_y` says that ln y was fitted, so that the line gives a typical y and not its mean.
    The intercept is NaN where the model has none, and `x_range` where x is an expression.

    Examples
    --------
    >>> import goodfit as gf
    >>> trend = gf.fit("log2(y) ~ x", {"x": [0, 1, 2], "y": [3, 6, 12]}).estimates.trend
    >>> trend.y, trend.link, round(trend.slope, 6)
    ('y', 'log', 0.693147)
    """

    x: str
    y: str
    slope: float
    intercept: float
    log_x: bool
    link: str
    fits_log_y: bool
    x_kind: str
    x_range: tuple[float, float]


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimates(Record, Measures):
    """All that a fit knows without another look at its rows. What is undefined is NaN.

    `r2_uncentered` is set for a fit through the origin, `r2_log` for a log fit, and `x0` where
    the equation is written about an origin. `r` has the slope's sign for a line, which in a log
    fit is that of ln y, and is the multiple correlation otherwise.
    Tests and limits are on `df_errors` degrees of freedom, which
    is infinite for z, and `f` is on `df_model` and `df_f`. `distribution` is what is assumed of y:
    "normal", "heavy_tailed" or a family.
    Under a log or logit link, `ratios` are the terms' effects, called `ratio_name`.

    Examples
    --------
    >>> import goodfit as gf
    >>> gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).estimates.errors
    'classical'
    """

    model: str
    kind: ModelKind
    response: str
    equation: str
    x0: float
    mean_response: float
    weighted: bool
    estimator: str
    errors: str
    df_errors: float
    df_f: float
    distribution: str
    link: str
    ratio_name: str
    ratios: tuple[Ratio, ...]
    coefficients: tuple[Coefficient, ...]
    notes: tuple[str, ...]
    converged: bool = True
    is_line: bool = field(default=False, metadata={"data": False})
    is_nonlinear: bool = field(default=False, metadata={"data": False})
    n_predictors: int = field(default=0, metadata={"data": False})
    trend: Trend | None = field(default=None, metadata={"data": False})


@dataclass(frozen=True, repr=False)
class Summary(Record):
    """R's `summary(lm())`. Residuals are weighted, as there.

    `residual_quantiles` is the minimum, the quartiles and the maximum. With five residual degrees
    of freedom or fewer R lists every residual, and `residuals` holds them by row number. For a
    nonlinear curve, `profile_limits` has each coefficient's 95% pair; `estimates` has Wald's.

    Examples
    --------
    >>> import goodfit as gf
    >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).summary().residuals[3], 6)
    -1.3
    """

    estimates: Estimates
    residual_quantiles: tuple[float, ...]
    residuals: dict[int, float]
    profile_limits: tuple[tuple[float, float], ...] = ()

    def to_dict(self) -> dict[str, Any]:
        whole = super().to_dict()
        return whole.pop("estimates") | whole  # type: ignore[no-any-return]
