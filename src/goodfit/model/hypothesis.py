"""The linear hypothesis: a Wald test of the whitened coefficients, under the fit's covariance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodfit.model.covariance import CLASSICAL, Covariance
from goodfit.model.linear_predictor import as_linear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import chi2_upper, f_upper
from goodfit.numerics.triangular import is_well_conditioned

_SINGULAR = 1e-12
_MOST_SPREAD = 1e5
_SOLVED = 1e3  # the condition number up to which a covariance is solved for directly
_TRACE = 0.1  # a search that stops short of infinity leaves a trace in every direction


class WaldTest(NamedTuple):
    """F on `df` and `df_denominator` degrees of freedom. Where that is infinite, χ² is `f`·`df`.

    `f` and `p` are NaN if the covariance of what is tested has no inverse.
    """

    f: float
    df: int
    df_denominator: float
    p: float


def wald_test(solution: Solution, directions: Floats, values: Floats) -> WaldTest:
    """Test that some combinations of the whitened coefficients are 0.

    `directions`, of shape (combinations, rank), has independent rows, and `values` are their
    estimates.
    """
    return wald_tests(solution, [(directions, values)])[0]


def wald_tests(solution: Solution, hypotheses: Sequence[tuple[Floats, Floats]]) -> list[WaldTest]:
    """`wald_test` for each pair of directions and values, with one product for them all."""
    return _orthonormal_tests(solution, [_orthonormalise(*each) for each in hypotheses])


def _orthonormalise(directions: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The same hypothesis, in orthonormal directions."""
    basis, triangle = np.linalg.qr(directions.T)
    return np.asarray(basis.T), np.asarray(np.linalg.solve(triangle.T, values))


def _orthonormal_tests(
    solution: Solution, hypotheses: Sequence[tuple[Floats, Floats]]
) -> list[WaldTest]:
    covariance, diverging = solution.covariance, diverging_of(solution)
    bases = [np.empty((0, solution.sums.rank)), *(basis for basis, _ in hypotheses)]
    factors = covariance.factor(np.concatenate(bases)) * math.sqrt(covariance.scale)
    tests = []
    for basis, values in hypotheses:
        df, f = len(values), math.nan
        factor, factors = factors[:df], factors[df:]
        is_finite = diverging is None or np.linalg.norm(basis @ diverging) <= _TRACE
        if 0 < df <= covariance.df and solution.sums.ss_res and is_finite:
            f = _quadratic_form(solution, factor, values) / df
            if covariance.hotelling:
                f *= covariance.denominator_df(df) / covariance.df
        tests.append(f_test(covariance, f, df))
    return tests


def is_unbounded(diverging: Floats | None, directions: Floats) -> Flags:
    """Which combinations of the whitened coefficients have no finite estimate."""
    if diverging is None:
        return np.zeros(len(directions), dtype=bool)
    along = np.linalg.norm(directions @ diverging, axis=1)
    return np.asarray(along > _TRACE * np.linalg.norm(directions, axis=1))


def diverging_of(solution: Solution) -> Floats | None:
    """`Solution.diverging`. An older file says only which coefficients have an error."""
    if solution.converged or solution.diverging is not None:
        return solution.diverging
    has_error = np.isfinite(solution.root).all(axis=1)
    if (has_error | np.isnan(solution.estimates)).all():
        return None
    return np.asarray(np.linalg.qr(solution.root[has_error].T, "complete")[0][:, has_error.sum() :])


def variances_of(solution: Solution, directions: Floats) -> Floats:
    """Of combinations of the whitened coefficients; NaN for one that has no finite estimate.

    Its variance would say only where the search stopped: huge, or tiny from a sandwich.
    """
    variances = solution.covariance.variances(directions)
    variances[is_unbounded(diverging_of(solution), directions)] = np.nan
    return variances


def f_test(covariance: Covariance, f: float, df: int) -> WaldTest:
    denominator = covariance.denominator_df(df)
    p = chi2_upper(f * df, df) if math.isinf(denominator) else float(f_upper(f, df, denominator))
    return WaldTest(f, df, denominator, p)


def _quadratic_form(solution: Solution, factor: Floats, values: Floats) -> float:
    """valuesᵀ·V⁻¹·values, for the covariance V of orthonormal directions, with this `factor`."""
    covariance, sums = solution.covariance, solution.sums
    if not np.isfinite(factor).all() or factor.shape[1] < len(values):
        return math.nan
    if not covariance.negative and is_well_conditioned(matrix := factor @ factor.T, _SOLVED):
        return float(values @ np.linalg.solve(matrix, values))
    vectors, spreads, across = np.linalg.svd(factor, full_matrices=False)
    # A direction that only rows without residuals decide has their rounding for its spread.
    rounding = _SINGULAR * math.sqrt(solution.dispersion * sums.n * (1 + sums.ss_tot / sums.ss_res))
    if spreads[-1] <= min(rounding, spreads[0] / _MOST_SPREAD):
        return math.nan
    standardised = values @ vectors / spreads
    if covariance.negative:
        taken = across[:, -covariance.negative :]
        shares, axes = np.linalg.eigh(np.eye(len(values)) - 2 * taken @ taken.T)
        if shares[0] <= _SINGULAR:
            return math.nan
        standardised = standardised @ axes / np.sqrt(shares)
    return float(standardised @ standardised)


class _Coordinates:
    """Qᵀ times the constant, and times the working response less its mean."""

    def empty(self) -> Floats:
        return np.zeros((2, 1))

    def step(self, block: Residuals) -> Floats:
        estimator, mean = block.solution.estimator, block.solution.sums.mean
        if estimator.link_name == "identity":
            about_mean = block.observed - mean
        else:
            about_mean = block.linear_predictor + block.working.residual
            about_mean -= estimator.link(np.array([mean]))
        both = block.weighted(np.array([np.ones(block.rows.size), about_mean]))
        return sum((both[:, part] @ run.T for part, run in block.whitened()), self.empty())

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


def model_test(fitted: FittedModel) -> WaldTest:
    """That the model does no better than a constant, or than zero. A curve is linearised."""
    solution = fitted.solution
    form, sums = as_linear(solution), solution.sums
    directions = np.eye(sums.rank)
    if form and (form.design.intercept or sums.df_model == sums.rank or sums.absorbed):
        directions, effects = directions[form.design.intercept :], form.effects
    elif sums.df_model == sums.rank:
        constant, about_mean = fitted.fold(_Coordinates())
        effects = about_mean + sums.mean * constant
    else:
        # The constant is a combination of the columns, such as all the levels of a factor.
        constant, effects = fitted.fold(_Coordinates())
        directions = np.linalg.svd(constant[None])[2][1:]
        effects = form.effects if form else effects
    return _orthonormal_tests(solution, [(directions, directions @ effects)])[0]


def needs_wald(solution: Solution) -> bool:
    """Whether sums of squares would give other tests than the fit's own standard errors do."""
    is_known = math.isinf(solution.covariance.df)
    return is_known or solution.errors is not None or solution.estimator.distribution != "normal"


def wald_note(solution: Solution) -> str:
    covariance = solution.covariance
    errors = "the fit's own" if covariance.title == CLASSICAL else covariance.title
    if math.isinf(covariance.df):
        return f"Each χ² is a Wald test with {errors} standard errors."
    note = f"Each F is a Wald test with {errors} standard errors"
    if covariance.hotelling:
        return f"{note}, on Df and {covariance.df + 1:,.0f} − Df degrees of freedom."
    if covariance.df != solution.sums.df_resid:
        return f"{note}, on Df and {covariance.df:,.0f} degrees of freedom."
    return f"{note}."
