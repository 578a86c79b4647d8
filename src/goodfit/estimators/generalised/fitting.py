"""From a model frame and a family to a Solution."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from goodfit.design.contrasts import INTERCEPT
from goodfit.design.design_matrix import ColumnGroup, Design
from goodfit.design.model_frame import ModelFrame
from goodfit.design.rows import Rows
from goodfit.errors import Note, Option, RowError
from goodfit.estimators.families.binomial import QuasiBinomial
from goodfit.estimators.families.family import Family, total
from goodfit.estimators.families.negative_binomial import NegativeBinomial
from goodfit.estimators.generalised.separation import (
    diverging_directions,
    separation_note,
    unbounded,
)
from goodfit.estimators.generalised.totals import GlmTotals
from goodfit.estimators.ols import (
    back_transform,
    first_fault,
    linear_solution,
    origins_mislead,
    sample_frame,
    with_origins,
)
from goodfit.estimators.solvers.irls import Fitted, Irls
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.estimators.solvers.wls import shifts_for
from goodfit.estimators.solvers.working import WorkingGram, WorkingPass
from goodfit.formula.syntax import Expr
from goodfit.model.estimator import Estimator
from goodfit.model.linear_predictor import as_linear
from goodfit.model.solution import Solution
from goodfit.model.sums import EXACT, Sums, zero_if_rounding
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double
from goodfit.reducers.fold import Sum

# Makes the estimator from the family, the dispersion and the log-likelihood.
Describe = Callable[[Family, float, float], Estimator]


def solve_glm(
    frame: ModelFrame, family: Family, link: str, trials: Expr | None, describe: Describe
) -> Solution:
    return with_origins(frame, partial(_solve, frame, family, link, trials, describe))


def _solve(
    frame: ModelFrame,
    family: Family,
    link: str,
    trials: Expr | None,
    describe: Describe,
    centring: bool,
) -> Solution | None:
    columns, block, sample, whole = sample_frame(frame, centring)
    try:
        shifts = shifts_for(columns, columns.of(sample)[0])
    except RowError as error:
        raise first_fault(frame, block, error) from None
    shifts[columns.dense_target :] = 0
    irls = Irls(frame.row_filter, frame.source, sample if whole else None, trials)
    label = frame.response.label
    fitted = irls.fit(WorkingGram(columns, shifts, family=family, link=link, label=label))
    if isinstance(family, NegativeBinomial):
        fitted = _with_theta(irls, fitted)
    if origins_mislead(frame, fitted.found):
        return None
    return _solution(frame, irls, fitted, describe)


def _with_theta(irls: Irls, poisson: Fitted) -> Fitted:
    """θ and the coefficients together, from Poisson's fit and a moment estimate."""
    moments = poisson.moments
    _, sums = irls.run(Sum(partial(_excess_variance, moments), np.zeros(2)))
    excess, squares = sums.tolist()
    if excess <= 0:  # the score for 1/θ at 0, so the likelihood is greatest there
        return poisson
    return irls.fit(replace(moments, family=NegativeBinomial(squares / excess)), fits_theta=True)


def _excess_variance(moments: WorkingGram, rows: Rows) -> Floats:
    *_, y, _, mu = moments.working(rows)
    return np.array([total((y - mu) ** 2 - y, rows.weights), total(mu * mu, rows.weights)])


def _solution(frame: ModelFrame, irls: Irls, fitted: Fitted, describe: Describe) -> Solution:
    moments, found, family = fitted.moments, fitted.found, fitted.moments.family
    assert moments.coefficients is not None and fitted.sums.measured is not None
    pearson = float(to_double(found.products)[(moments.columns.fitted.stop - 1,) * 2])
    # The target becomes the linear predictor, whose least-squares fit is the coefficients.
    triangle: Any = found.factors.triangle
    last_step = fitted.step if fitted.converged and fitted.diverging is None else 0.0
    triangle[:-1, -1] = triangle[:-1, :-1] @ (moments.coefficients + last_step)
    working, reported = back_transform(found)
    totals = fitted.sums.measured.totals
    sums = _sums(fitted, totals, to_double(working)[:, -1] - moments.coefficients)
    deviance = max(fitted.sums.deviance, 0.0) if sums.ss_res else 0.0
    dispersion = 1.0
    if family.has_dispersion:
        dispersion = (pearson if sums.ss_res else 0.0) / (sums.df_resid or math.nan)
    log_likelihood = family.log_likelihood(totals.saturated, deviance, sums.n, sums.weight)
    null, has_intercept = _null_deviance(irls, fitted, totals), frame.design.intercept
    # Without an intercept R's null model has none either, but an R² is always against the mean.
    at_zero = WorkingPass(replace(moments, coefficients=0 * moments.coefficients))
    measures = {
        "deviance": deviance,
        "null_deviance": null if has_intercept else irls.run(at_zero)[1].deviance,
        "df_null": sums.n - has_intercept,
        "pearson_chi2": pearson,
        "dispersion": dispersion,
        "auc": fitted.sums.measured.auc,
    }
    for name, value in _pseudo_r2(family, sums, totals, deviance, null, log_likelihood).items():
        measures[f"pseudo_r2.{name}"] = value
    remarks: list[str] = []
    if isinstance(family, NegativeBinomial):
        information = float(fitted.sums.theta[1])
        measures["theta"] = family.theta
        measures["theta_std_error"] = information**-0.5 if information > 0 else math.nan
        if math.isinf(family.theta):
            remarks.append(
                "θ is infinite: the counts vary no more than Poisson's, whose fit this is."
            )
    noise = 100 * EXACT * math.sqrt(dispersion) * np.linalg.norm(reported[:, :-1], axis=1)
    reported[np.abs(reported[:, -1]) <= noise, -1] = 0
    faults = []
    if fitted.diverging is not None:
        flags = unbounded(fitted)
        faults.append(separation_note(fitted, irls, flags))
        reported[flags, :-1] = np.nan
    elif not fitted.converged:
        faults.append(_boundary_note(moments))
    estimator = describe(family, dispersion, log_likelihood)
    solution = linear_solution(frame, estimator, found, to_double(working), reported, sums, remarks)
    if fitted.diverging is not None and (form := as_linear(solution)):
        solution = replace(solution, diverging=diverging_directions(fitted, form.triangle))
    return replace(
        solution,
        notes=(*faults, *solution.notes),
        slope=math.nan,
        own_measures=measures,
        converged=not faults,
    )


def _sums(fitted: Fitted, totals: GlmTotals, last_step: Floats) -> Sums:
    found, weight = fitted.found, fitted.sums.weight
    mean, rank = fitted.sums.response / weight, int(np.count_nonzero(found.factors.kept[:-1]))
    raw_squares = totals.ss_tot + weight * mean**2
    # The sums were taken before the last step. It moves each mean by √variance times its share.
    length = np.linalg.norm(to_double(found.factors.triangle)[:-1, :-1] @ last_step)
    variance = fitted.moments.family.variance(np.linspace(*fitted.sums.means)).max()
    rounding = 2 * float(length) * math.sqrt(variance) + 1000 * EXACT * math.sqrt(raw_squares)
    is_settled = fitted.converged and fitted.diverging is None
    is_exact = found.tally.used == rank and is_settled
    return Sums(
        n=found.tally.used,
        n_dropped=found.tally.missing,
        rank=rank,
        weight=weight,
        log_weights=0.0,
        mean=mean,
        ss_res=0.0 if is_exact else zero_if_rounding(totals.ss_res, 1e4 * raw_squares),
        ss_reg=totals.ss_reg,
        ss_tot=zero_if_rounding(totals.ss_tot, raw_squares),
        ss_model=math.nan,
        df_model=rank - found.spans_constant,
        additive=False,
        through_origin=False,
        rounding=rounding + (math.sqrt(totals.ss_res) if is_exact else 0.0),
    )


def _null_deviance(irls: Irls, fitted: Fitted, totals: GlmTotals) -> float:
    """Of the constant and any offset."""
    moments, offset = fitted.moments, fitted.moments.columns.design.offset
    if offset is None:
        return max(totals.null_deviance, 0.0)
    design = Design((INTERCEPT,), (), (ColumnGroup((), (), (0,)),), (), (), True, offset)
    columns = GramColumns(design, moments.columns.response)
    shifts = np.zeros(len(columns.dense_places))
    null = irls.fit(replace(moments, columns=columns, shifts=shifts, coefficients=None))
    return null.sums.deviance if null.converged else math.nan


def _pseudo_r2(
    family: Family,
    sums: Sums,
    totals: GlmTotals,
    deviance: float,
    null: float,
    log_likelihood: float,
) -> dict[str, float]:
    null = null if sums.ss_tot or null > 1e-9 else math.nan
    found = {"deviance": 1 - deviance / (null or math.nan)}
    if family.discrete:
        null_likelihood = log_likelihood - (null - deviance) / 2 or math.nan
        found["mcfadden"] = 1 - log_likelihood / null_likelihood
        cox_snell = -np.expm1((deviance - null) / sums.weight)
        found["nagelkerke"] = float(cox_snell / -math.expm1(2 * null_likelihood / sums.weight))
    if isinstance(family, QuasiBinomial):
        yes = sums.mean * sums.weight
        among_no = (totals.fitted - totals.agreement) / (sums.weight - yes)
        found["tjur"] = totals.agreement / yes - among_no
    return found


def _boundary_note(moments: WorkingGram) -> Note:
    return Note(
        f"The fit did not converge, so its estimates and errors cannot be trusted. With the "
        f"{moments.link} link the best fit may put a mean on the edge of its range. Try another ",
        Option("link"),
        ".",
        kind="not_converged",
    )
