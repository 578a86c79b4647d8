"""Least squares with an effect for each level of some factors, which is projected out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from goodfit.data.source import Source
from goodfit.data.threads import single_threaded_blas
from goodfit.estimators.fixed_effects.clusters import is_nested
from goodfit.estimators.fixed_effects.frame import absorbed_names, within_frame
from goodfit.estimators.fixed_effects.levels import find_levels
from goodfit.estimators.fixed_effects.solution import within_solution
from goodfit.estimators.fixed_effects.solver import solve_within
from goodfit.estimators.fixed_effects.within import WithinPredictor
from goodfit.estimators.ols import with_origins
from goodfit.estimators.solvers.heavy_rows import confirm_weights
from goodfit.model.estimator import ESTIMATORS, Estimator
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums

_MOST_WEIGHT_RATIO = 1e22  # a row's squared residual is rounded to 1e-32 of its weight


@dataclass(frozen=True, eq=False)
class Absorb(Estimator):
    """It does not declare "least_squares", which takes the whitened columns for the whole model."""

    name = "absorb"
    title = "a fit with absorbed factors"
    instead = "Add the factors as terms instead, as in + factor(firm)."
    supports = frozenset({"leverage", "sandwich", "anova", "checks", "explain"})
    options = frozenset({"absorb"})
    chosen_by = frozenset({"absorb"})
    cluster_df = "min"

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        absorbed = absorbed_names(spec, source)
        frame = within_frame(spec, source, absorbed)
        # The first factor is eliminated exactly, so it should be the largest.
        factors = sorted(find_levels(frame.source, absorbed), key=lambda factor: -factor.size)
        with single_threaded_blas:
            fit = with_origins(frame, partial(solve_within, frame, factors))
            estimator = Absorb() if fit.projection.has_variances else AbsorbWithoutLeverage()
            solution = within_solution(frame, fit, estimator)
        confirm_weights(solution, frame.source, _MOST_WEIGHT_RATIO)
        return solution, frame.source

    def n_parameters(self, sums: Sums) -> int:
        return sums.n_coefficients + 1

    def parameters_within(self, fitted: FittedModel, clusters: tuple[str, ...]) -> int:
        """As fixest: a factor that is nested in a cluster column counts only as the intercept."""
        function, absorbed = fitted.solution.function, fitted.solution.sums.absorbed
        assert isinstance(function, WithinPredictor)
        crossed = (
            factor
            for factor in function.demeaning.factors
            if factor.name not in clusters
            and not any(is_nested(factor, cluster, fitted) for cluster in clusters)
        )
        return max(absorbed - 1 - sum(factor.size - 1 for factor in crossed), 0)


@dataclass(frozen=True, eq=False)
class AbsorbWithoutLeverage(Absorb):
    """The rows' leverage would need the inverse of too large a matrix."""

    title = "a fit that absorbs several factors of many levels"
    instead = "Absorb one factor, or factors of fewer levels."
    supports = Absorb.supports - {"leverage", "checks"}


ESTIMATORS.add(Absorb.name, Absorb)
