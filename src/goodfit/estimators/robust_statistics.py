"""The last pass of a robust fit: its sums of squares, covariance and R², and the rejected rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.solvers.mm import M_TUNING, S_TUNING
from goodfit.estimators.solvers.mm_steps import SEstimate
from goodfit.estimators.solvers.reweighting import prior_roots, root_weights_at, scale_residuals
from goodfit.model.residuals import whitened_runs
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats

LOW_WEIGHT = 0.01
NAMED_ROWS = 8
# E[w(r)] / E[rψ(r)] under normal errors, which makes the robust R² consistent.
_R2_CORRECTION = 1.207617


class RobustTotals(NamedTuple):
    """With z a row of the whitened Jacobian, u the M-estimate's residual in scales, and v the S's.

    `weighted` is Σw, Σwd, Σwd² and Σwr², for robustness weights w and d = y less a centre.
    `bread` is Σψ′(u)zzᵀ and `meat` is Σψ(u)²zzᵀ. `cross` is Σψ′(u)u·z and Σψ(u)ρ(v)·z.
    `chi` is Σρ′(v)v and Σρ(v)².
    `rejected` is the first few of the `n_rejected` row numbers.
    """

    ss_res: float
    ss_reg: float
    weighted: Floats
    bread: Floats
    meat: Floats
    cross: Floats
    chi: Floats
    n_rejected: int
    rejected: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class RobustFold:
    """`solution` is the last weighted step, and `mean` is y's by the user's weights alone."""

    solution: Solution
    start: SEstimate
    mean: float

    def empty(self) -> RobustTotals:
        rank = self.solution.sums.rank
        tables = (np.zeros(shape) for shape in (4, (rank, rank), (rank, rank), (2, rank), 2))
        weighted, bread, meat, cross, chi = tables
        return RobustTotals(0.0, 0.0, weighted, bread, meat, cross, chi, 0, ())

    def merge(self, left: RobustTotals, right: RobustTotals) -> RobustTotals:
        total = RobustTotals(*(a + b for a, b in zip(left, right, strict=True)))  # type: ignore[operator]
        return total._replace(rejected=total.rejected[:NAMED_ROWS])

    def step(self, rows: Rows) -> RobustTotals:
        function, (trial, scale) = self.solution.function, self.start
        observed, (above_baseline, jacobian) = rows.values(trial.response), function.at(rows)
        residuals, priors = function.residuals(rows, observed, above_baseline), prior_roots(rows)
        scaled = scale_residuals(residuals, priors, trial.rounding)
        roots = root_weights_at(scaled, M_TUNING * scale)
        weights, about_centre = roots * roots, observed - self.solution.sums.mean
        moments = weights * about_centre
        rejected = np.flatnonzero(weights < LOW_WEIGHT)

        def squares(values: Floats) -> float:
            return float(values @ (values if rows.weights is None else values * rows.weights))

        totals = self.empty()._replace(
            ss_res=squares(residuals),
            ss_reg=squares(above_baseline + (function.baseline - self.mean)),
            weighted=np.array(
                [weights.sum(), moments.sum(), moments @ about_centre, weights @ residuals**2]
            ),
            n_rejected=len(rejected),
            rejected=tuple(rows.numbers()[rejected[:NAMED_ROWS]].tolist()),
        )
        if not scale:
            return totals
        u = np.where(roots > 0, scaled, 0.0) / scale
        psi, slopes = u * weights, 5 * weights - 4 * roots
        s_roots = root_weights_at(trial.scaled_residuals(rows), S_TUNING * scale)
        s_weights = s_roots * s_roots
        rho = 1 - s_weights * s_roots
        totals.chi[:] = 6 * s_weights @ (1 - s_roots), rho @ rho
        factors = np.array([slopes * u, psi * rho])
        for part, z in whitened_runs(self.solution, jacobian()):
            if priors is not None:
                z *= priors[part]
            totals.bread[:] += (z * slopes[part]) @ z.T
            totals.cross[:] += factors[:, part] @ z.T
            z *= psi[part]
            totals.meat[:] += z @ z.T
        return totals


def covariance_root(totals: RobustTotals, scale: float, n: int) -> Floats:
    """Of the whitened coefficients, as `lmrob`'s default.

    It is a sandwich that allows for the estimation of the scale, so it holds for skewed errors and
    unequal variances too.
    """
    if not scale:
        return np.zeros_like(totals.bread)
    slope, squares = totals.chi / n
    through_scale, with_rho = totals.cross[0] / slope / n, totals.cross[1]
    shared = np.outer(through_scale, with_rho)
    meat = totals.meat - shared - shared.T
    meat += n * (squares - 0.25) * np.outer(through_scale, through_scale)
    inverse = np.linalg.pinv(totals.bread, hermitian=True) * scale
    values, axes = np.linalg.eigh(inverse @ meat @ inverse)
    return np.asarray(axes * np.sqrt(np.maximum(values, 0)))


def robust_r2(totals: RobustTotals, centre: float, about_mean: bool) -> float:
    """Renaud and Victoria-Feser's, as `summary.lmrob` gives it. `centre` is that of the totals."""
    weight, first, second, residual = totals.weighted.tolist()
    if about_mean:
        total = second - first * first / weight
    else:
        total = second + centre * (2 * first + centre * weight)
    below = total + residual * (_R2_CORRECTION - 1)
    return (total - residual) / below if below > 0 else math.nan
