"""The statistics that follow from a Solution alone, with no further look at the rows."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from goodfit.design.contrasts import INTERCEPT
from goodfit.model.linear_predictor import as_linear
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import Solution
from goodfit.model.sums import Sums
from goodfit.model.trend import single_term, trend_of
from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.distributions import chi2_upper, f_upper, t_two_sided
from goodfit.results.measures import Measures
from goodfit.results.summary import Coefficient, Estimates, Ratio

NAN = math.nan

Amount = TypeVar("Amount", float, Floats)
NO_RESIDUAL_DF = (
    "There are no residual degrees of freedom: with as many coefficients as rows, the model "
    "passes through every point. Standard errors and tests are undefined."
)
_LOG_RATIOS = {"binomial": "risk ratio", "poisson": "rate ratio", "negative_binomial": "rate ratio"}


class CoefficientTests(NamedTuple):
    """One entry for each coefficient."""

    estimate: Floats
    std_error: Floats
    t: Floats
    p: Floats
    ci_low: Floats
    ci_high: Floats


def r_squared(ss_res: Amount, ss_tot: Amount) -> Amount:
    """1 − SSres/SStot, of numbers or of arrays."""
    return 1 - _ratio(ss_res, ss_tot)


def share_explained(ss_reg: Amount, ss_tot: Amount) -> Amount:
    """R² where SSreg + SSres = SStot. The quotient keeps the digits of a tiny one."""
    return _ratio(ss_reg, ss_tot)


def r2_of(sums: Sums) -> float:
    if sums.additive:
        return share_explained(sums.ss_reg, sums.ss_tot)
    return r_squared(sums.ss_res, sums.ss_tot)


def adjust_r2(r2: Amount, df_total: int | Integers, df_resid: int | Integers) -> Amount:
    return 1 - _ratio((1 - r2) * df_total, df_resid)  # type: ignore[type-var, return-value]


def _ratio(above: Amount, below: Amount) -> Amount:
    """NaN unless `below` is above 0."""
    if isinstance(below, np.ndarray):
        return above / np.where(below > 0, below, NAN)
    return above / below if below > 0 else NAN


def measures_of(solution: Solution) -> Measures:
    sums = solution.sums
    n, k, df = sums.n, sums.n_coefficients, sums.df_resid
    ss_res, ss_tot = sums.ss_res, sums.ss_tot
    r2 = r2_of(sums)
    r = math.sqrt(r2) * (-1 if _slope(solution) < 0 else 1) if sums.additive else NAN
    f = _ratio(sums.ss_model, sums.df_model * solution.dispersion)
    f = f if solution.covariance.root is None else solution.covariance.f
    tested, df_f = sums.df_model, solution.covariance.denominator_df(sums.df_model)
    deviance = -2 * solution.estimator.log_likelihood(sums)
    n_parameters = solution.estimator.n_parameters(sums)
    aic = deviance + 2 * n_parameters
    uncentered = r_squared(ss_res, sums.raw_squares) if sums.through_origin else NAN
    measures = Measures(
        n=n,
        n_dropped=sums.n_dropped,
        df_model=sums.df_model,
        df_resid=df,
        r2=r2,
        adj_r2=adjust_r2(r2, n - 1, df),
        r=r,
        rse=math.sqrt(sums.variance),
        rmse=math.sqrt(ss_res / sums.weight),
        ss_res=ss_res,
        ss_reg=sums.ss_reg,
        ss_tot=ss_tot,
        f=f,
        f_p=chi2_upper(f * tested, tested) if math.isinf(df_f) else float(f_upper(f, tested, df_f)),
        aic=aic,
        aicc=aic + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else NAN,
        bic=deviance + math.log(n) * n_parameters,
        r2_uncentered=uncentered,
        adj_r2_uncentered=adjust_r2(uncentered, n, df),
    )
    return replace(measures, **_nest(solution.own_measures)) if solution.own_measures else measures


def _slope(solution: Solution) -> float:
    """The logarithmic curve is a line too, in ln x."""
    linear = as_linear(solution)
    if solution.kind == "curve" and linear and single_term(solution):
        return float(linear.coefficients[-1])
    return solution.slope


def _nest(measures: dict[str, float]) -> dict[str, Any]:
    """A name such as `pseudo_r2.tjur` is an entry of a measure that is a dict."""
    nested: dict[str, Any] = {}
    for name, value in measures.items():
        group, _, entry = name.partition(".")
        nested[group] = nested.get(group, {}) | {entry: value} if entry else value
    return nested


def tests_of(solution: Solution, level: float = 0.95) -> CoefficientTests:
    estimates, df = solution.estimates, solution.covariance.df
    errors = np.sqrt(solution.covariance.variances(np.ascontiguousarray(solution.root)))
    effects = estimates
    if solution.null_values:
        effects = estimates - [solution.null_values.get(name, 0.0) for name in solution.names]
    t = effects / (np.where(errors > 0, errors, NAN) if 0 in errors.tolist() else errors)
    low, high = solution.estimator.coefficient_limits(estimates, solution.quantile(level) * errors)
    return CoefficientTests(estimates, errors, t, t_two_sided(t, df), low, high)


def undefined_notes(solution: Solution, aicc: bool = True) -> list[str]:
    sums, notes = solution.sums, []
    if not sums.ss_tot:
        notes.append(
            f"R² is undefined: {solution.response.label} is constant, so there is no variation "
            "to explain."
        )
    if not sums.ss_res and solution.dispersion > 0:
        return notes  # a variance that is known needs no residuals
    if not sums.df_resid and not sums.ss_res:
        notes.append(NO_RESIDUAL_DF)
    elif not sums.ss_res:
        notes.append("The fit is exact: the residual standard error is 0, and tests are undefined.")
    elif aicc and sums.df_resid == 1:
        notes.append("AICc is undefined: it needs at least two more rows than coefficients.")
    return notes


def _ratio_name(solution: Solution) -> str:
    """What exp() of a coefficient is called, where it has a meaning."""
    estimator = solution.estimator
    if solution.kind != "formula" or estimator.link_name not in ("log", "logit"):
        return ""
    if estimator.link_name == "logit":
        return "odds ratio"
    return _LOG_RATIOS.get(estimator.distribution.removeprefix("quasi"), "ratio of means")


@np.errstate(over="ignore")
def _ratios(coefficients: tuple[Coefficient, ...]) -> tuple[Ratio, ...]:
    return tuple(
        Ratio(row.term, *np.exp([row.estimate, row.ci_low, row.ci_high]).tolist())
        for row in coefficients
        if row.term != INTERCEPT and not math.isnan(row.std_error)
    )


def estimates_of(solution: Solution) -> Estimates:
    equation = solution.equation
    columns = (column.tolist() for column in tests_of(solution))
    coefficients = tuple(map(Coefficient, solution.names, *columns))
    ratio_name = _ratio_name(solution)
    return Estimates(
        model=solution.text,
        kind=solution.kind,
        response=solution.response.label,
        equation=equation.text,
        x0=equation.x0,
        mean_response=solution.sums.mean,
        weighted=solution.row_filter.weights is not None,
        estimator=solution.estimator.name,
        errors=solution.covariance.name,
        df_errors=solution.covariance.df,
        df_f=solution.covariance.denominator_df(solution.sums.df_model),
        distribution=solution.estimator.distribution,
        link=solution.estimator.link_name,
        ratio_name=ratio_name,
        ratios=_ratios(coefficients) if ratio_name else (),
        coefficients=coefficients,
        notes=(
            *solution.notes,
            *solution.covariance.notes,
            *equation.notes,
            *undefined_notes(solution),
        ),
        converged=solution.converged,
        is_nonlinear=as_nonlinear(solution) is not None,
        is_line=not math.isnan(solution.slope),
        n_predictors=len(solution.predictors),
        trend=trend_of(solution, equation.text),
        **vars(measures_of(solution)),
    )
