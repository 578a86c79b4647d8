"""MM-estimation of any model that weighted least squares can fit, on any source.

The S-estimate is sought on a sample. Reweighted least squares then carries it to all the rows,
and on to the M-estimate.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.estimators.solvers.mm import M_TUNING, S_TUNING, m_scales
from goodfit.estimators.solvers.reweighting import (
    ResidualMoments,
    ReweightedFilter,
    TrialFit,
    prior_roots,
    root_weights_at,
)
from goodfit.estimators.solvers.value_sample import ValueSample
from goodfit.model.linear_predictor import as_linear
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import MeanFunction, Solution
from goodfit.numerics.arrays import Floats

WeightedSolver = Callable[[RowFilter, Source], Solution]

# How far the fitted values may still move: in scales for S, and in standard errors for M.
_S_IN_MEMORY, _S_BY_PASSES = 1e-3, 1e-2
_M_IN_MEMORY, _M_BY_PASSES = 1e-6, 1e-2
_STEPS, _STEPS_ASTRAY, _NEWTON_STEPS = 500, 10, 6
_LEAST_CURVATURE = 0.3
_ROUNDING, _CLOSE = 32 * np.finfo(float).eps, 1e-9
_TINY = 1e-150


class SEstimate(NamedTuple):
    trial: TrialFit
    scale: float


class MEstimate(NamedTuple):
    """`solution` is the last weighted least-squares step."""

    solution: Solution
    converged: bool


@dataclass(frozen=True, eq=False)
class Reweighting:
    """The steps on the rows of `source`. `least_squares` is the fit without robustness weights.

    `bounded` parameters may only be moved by the solver.
    """

    solve: WeightedSolver
    least_squares: Solution
    row_filter: RowFilter
    source: Source
    sample: ValueSample
    bounded: bool

    def on_sample(self) -> Reweighting:
        sample = self.sample._replace(whole=True)
        return replace(self, row_filter=sample.row_filter, source=sample.source, sample=sample)

    def trial(self, function: MeanFunction) -> TrialFit:
        """Its rounding is that of the largest y that it fits closely, which no outlier can set."""
        trial = TrialFit(function, self.least_squares.response.expression, 0.0)
        sizes = np.abs(self.sample.rows.values(trial.response))
        misses = np.abs(trial.residuals(self.sample.rows))
        close = misses <= np.maximum(_CLOSE * sizes, np.sort(misses)[len(misses) // 2])
        # Rows at 0 give no unit, so the least of the others does.
        largest = sizes[close].max() or np.where(sizes > 0, sizes, sizes.max()).min()
        if (linear := as_linear(self.least_squares)) and linear.design.offset is not None:
            largest += np.abs(self.sample.rows.values(linear.design.offset))[close].max()
        return replace(trial, rounding=float(_ROUNDING * largest) + _TINY)

    def with_scale(self, function: MeanFunction) -> SEstimate:
        trial, sums, rows = self.trial(function), self.least_squares.sums, self.sample.rows
        if self.sample.whole:
            residuals = trial.scaled_residuals(rows)
            if np.count_nonzero(residuals) <= (rows.size - sums.rank) / 2:
                return SEstimate(trial, 0.0)
            if not np.isfinite(residuals).all():
                return SEstimate(trial, math.inf)
            return SEstimate(trial, float(m_scales(residuals[None], sums.rank, 0.0, 12)[0]))
        typical_root = math.exp(sums.log_weights / sums.n / 2)
        fold = ResidualMoments(trial, trial.rounding * typical_root / 1024)
        moments = fold_rows(self.source, self.row_filter, fold)[1]
        return SEstimate(trial, fold.m_scale(moments, sums.df_resid))

    def s_steps(self, start: SEstimate, steps: int = _STEPS) -> SEstimate:
        """Each step lowers the scale."""
        tolerance = _S_IN_MEMORY if self.sample.whole else _S_BY_PASSES
        for count in range(steps):
            if not 0 < start.scale < math.inf:
                break
            solution, function, moved = self._step(start.trial, S_TUNING * start.scale, count)
            start = self.with_scale(function)
            if moved <= tolerance * start.scale or _is_astray(solution, count):
                break
        return start

    def m_steps(self, start: SEstimate) -> MEstimate:
        """The scale is held. At a scale of 0, one step fits the rows that lie on the start."""
        trial, scale = start
        tolerance = _M_IN_MEMORY if self.sample.whole else _M_BY_PASSES
        tolerance *= scale / math.sqrt(self.least_squares.sums.n)
        for count in range(_STEPS):
            solution, function, moved = self._step(trial, M_TUNING * scale, count)
            if moved <= tolerance or not scale or _is_astray(solution, count):
                return MEstimate(solution, True)
            trial = replace(trial, function=function)
        return MEstimate(solution, False)

    def _step(
        self, trial: TrialFit, cutoff: float, count: int
    ) -> tuple[Solution, MeanFunction, float]:
        """The weighted fit, the function to go on from, and how far the fitted values moved."""
        solution = self.solve(ReweightedFilter.over(self.row_filter, trial, cutoff), self.source)
        rows = self.sample.rows
        roots = root_weights_at(trial.scaled_residuals(rows), cutoff)
        at = np.flatnonzero(roots)
        priors = prior_roots(rows)
        factors = roots[at] if priors is None else roots[at] * priors[at]
        after = replace(trial, function=solution.function).residuals(rows)
        moves = trial.residuals(rows)[at] - after[at]
        beyond_rounding = np.maximum(np.abs(moves) - trial.rounding, 0) * factors
        moved = math.sqrt(beyond_rounding @ beyond_rounding / max(len(at), 1))
        if self.sample.whole or self.bounded or count >= _NEWTON_STEPS or not solution.converged:
            return solution, solution.function, moved
        columns = solution.function.at(rows)[1]().times(solution.whitener)[:, at] * factors
        further = _newton_extension(columns, roots[at], moves * factors)
        return solution, _moved_by(solution, further), moved


def _is_astray(solution: Solution, count: int) -> bool:
    """Whether a curve's own search keeps failing, which its notes then say."""
    return not solution.converged and count >= _STEPS_ASTRAY


def _newton_extension(columns: Floats, roots: Floats, moves: Floats) -> Floats:
    """What Newton's method would add to a reweighted step, by the sample's curvature.

    `columns` and `moves` are weighted. Reweighting takes t² for the curvature, which is t(5t − 4).
    """
    values, vectors = np.linalg.eigh(columns @ columns.T)
    seen = values > 1e-10 * values.max(initial=0)
    whitener = vectors[:, seen] / np.sqrt(values[seen])
    basis = whitener.T @ columns
    curvatures, axes = np.linalg.eigh((basis * (5 - 4 / roots)) @ basis.T)
    stretch = 1 / np.maximum(curvatures, _LEAST_CURVATURE) - 1
    return np.asarray(whitener @ axes @ (stretch * (basis @ moves @ axes)))


def _moved_by(solution: Solution, whitened: Floats) -> MeanFunction:
    change = solution.whitener @ whitened
    if linear := as_linear(solution):
        return replace(linear, coefficients=linear.coefficients + change, precise_residuals=None)
    curve = as_nonlinear(solution)
    assert curve is not None
    return replace(curve, values=curve.values + change)
