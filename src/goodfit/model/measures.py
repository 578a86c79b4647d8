"""The statistics that follow from a Solution alone, with no further look at the rows."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.model.solution import Solution, Sums
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import f_upper, t_multiplier, t_two_sided
from goodfit.results.summary import Coefficient, Estimates

NAN = math.nan


class Measures(NamedTuple):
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


class CoefficientTests(NamedTuple):
    """One entry for each coefficient."""

    estimate: Floats
    std_error: Floats
    t: Floats
    p: Floats
    ci_low: Floats
    ci_high: Floats


def r_squared(ss_res: float, ss_tot: float) -> float:
    return 1 - ss_res / ss_tot if ss_tot else NAN


def r2_of(sums: Sums) -> float:
    # The quotient keeps the digits of a tiny R², which 1 − SSres/SStot would lose.
    if sums.additive and sums.ss_tot:
        return sums.ss_reg / sums.ss_tot
    return r_squared(sums.ss_res, sums.ss_tot)


def adjust_r2(r2: float, df_total: int, df_resid: int) -> float:
    return 1 - (1 - r2) * df_total / df_resid if df_resid > 0 else NAN


def measures_of(solution: Solution) -> Measures:
    sums = solution.sums
    n, k, df, ss_res, ss_tot = sums.n, sums.rank, sums.df_resid, sums.ss_res, sums.ss_tot
    r2 = r2_of(sums)
    r = math.sqrt(r2) * (-1 if solution.slope < 0 else 1) if sums.additive else NAN
    f = sums.ss_model / sums.df_model / sums.variance if sums.df_model and ss_res else NAN
    f = f if solution.robust is None else solution.robust.f
    deviance = n * (math.log(2 * math.pi * ss_res / n) + 1) - sums.log_weights if ss_res else NAN
    aic = deviance + 2 * (k + 1)
    uncentered = r_squared(ss_res, sums.raw_squares) if sums.through_origin else NAN
    return Measures(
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
        f_p=float(f_upper(f, sums.df_model, df)),
        aic=aic,
        aicc=aic + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else NAN,
        bic=deviance + math.log(n) * (k + 1),
        r2_uncentered=uncentered,
        adj_r2_uncentered=adjust_r2(uncentered, n, df),
        r2_log=solution.r2_log,
    )


def tests_of(solution: Solution, level: float = 0.95) -> CoefficientTests:
    estimates, df = solution.estimates, solution.sums.df_resid
    errors = np.sqrt(solution.variances(np.ascontiguousarray(solution.root)))
    t = estimates / (np.where(errors > 0, errors, NAN) if 0 in errors.tolist() else errors)
    reach = t_multiplier(level, df) * errors
    low, high = estimates - reach, estimates + reach
    if solution.log_scale is not None:
        at = np.array(solution.log_scale.exponentiated)
        with np.errstate(over="ignore"):
            factor = np.exp(reach[at] / estimates[at])
            low[at], high[at] = estimates[at] / factor, estimates[at] * factor
    return CoefficientTests(estimates, errors, t, t_two_sided(t, df), low, high)


def undefined_notes(solution: Solution, aicc: bool = True) -> list[str]:
    sums, notes = solution.sums, []
    if not sums.ss_tot:
        notes.append(
            f"R² is undefined: {solution.response.label} is constant, so there is no variation "
            "to explain."
        )
    if not sums.df_resid and not sums.ss_res:
        notes.append(
            "There are no residual degrees of freedom: with as many coefficients as rows, the "
            "model passes through every point. Standard errors and tests are undefined."
        )
    elif not sums.ss_res:
        notes.append("The fit is exact: the residual standard error is 0, and tests are undefined.")
    elif aicc and sums.df_resid == 1:
        notes.append("AICc is undefined: it needs at least two more rows than coefficients.")
    return notes


def estimates_of(solution: Solution) -> Estimates:
    equation = solution.form.equation(solution)
    columns = (column.tolist() for column in tests_of(solution))
    return Estimates(
        model=solution.text,
        kind=solution.kind,
        response=solution.response.label,
        equation=equation.text,
        x0=equation.x0,
        mean_response=solution.sums.mean,
        weighted=solution.row_filter.weights is not None,
        errors=solution.robust.name if solution.robust else "classical",
        coefficients=tuple(map(Coefficient, solution.names, *columns)),
        notes=(*solution.notes, *equation.notes, *undefined_notes(solution)),
        converged=solution.converged,
        **measures_of(solution)._asdict(),
    )
