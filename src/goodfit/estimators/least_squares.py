"""The default estimator, for a formula, a curve from the menu or an equation."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from goodfit.data.source import Source
from goodfit.design.model_frame import ModelFrame
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.fitted_weights import reweight
from goodfit.estimators.ols import solve_formula
from goodfit.model.covariance import CLASSICAL, Covariance
from goodfit.model.estimator import ALL_CAPABILITIES, ESTIMATORS, Estimator, NestedTest
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums
from goodfit.numerics.distributions import chi2_upper


@dataclass(frozen=True, eq=False)
class LeastSquares(Estimator):
    """With `known_variance` the weights are 1/σ², so the residuals need not estimate a scale."""

    name = "least_squares"
    title = "a least-squares fit"
    supports = ALL_CAPABILITIES
    options = frozenset({"curve", "start", "bounds", "fixed", "sigma", "vary"})

    known_variance: bool = False

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        estimator = cls(spec.sigma is not None)
        solution, kept = reweight(estimator._solve_weighted, spec, source)
        return _with_chi2(solution) if estimator.known_variance else solution, kept

    def _solve_weighted(self, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        if spec.vary is not None:
            if spec.curve is None:
                raise GoodfitError(
                    Option("vary"),
                    " is for a curve from the menu. In an equation write Vm[state], and in a "
                    "formula an interaction, as in 'y ~ x*state'.",
                )
            from goodfit.estimators.curve_by_group import solve_varying

            return solve_varying(spec, source, self)
        if spec.curve is not None:
            from goodfit.estimators.curves.menu import solve_curve

            return solve_curve(spec, source, self)
        if spec.parsed.is_equation:
            from goodfit.estimators.nls import solve_equation

            return solve_equation(spec, source, self)
        frame = formula_frame(spec, source)
        return solve_formula(frame, self), frame.source

    def dispersion(self, sums: Sums) -> float:
        return 1.0 if self.known_variance else sums.variance

    def covariance(self, sums: Sums) -> Covariance:
        if self.known_variance:
            return Covariance(CLASSICAL, math.inf, method="known σ")
        return super().covariance(sums)

    def log_likelihood(self, sums: Sums) -> float:
        if not self.known_variance:
            return super().log_likelihood(sums)
        return (sums.log_weights - sums.n * math.log(2 * math.pi) - sums.ss_res) / 2

    def n_parameters(self, sums: Sums) -> int:
        return sums.rank if self.known_variance else sums.rank + 1

    def nested_test(self, small: Solution, large: Solution) -> NestedTest | None:
        if not self.known_variance:
            return None
        fall = max(small.sums.ss_res - large.sums.ss_res, 0.0)
        df = small.sums.df_resid - large.sums.df_resid
        return NestedTest("chi2", fall, df, chi2_upper(fall, df))

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        """The residuals' size is for χ² to judge, so the other checks take it as it is."""
        if not self.known_variance:
            return fitted, ""
        return replace(fitted, solution=replace(fitted.solution, estimator=LeastSquares())), ""


def _with_chi2(solution: Solution) -> Solution:
    chi2, df = solution.sums.ss_res, solution.sums.df_resid
    measures = {"chi2": chi2, "chi2_p": chi2_upper(chi2, df) if df else math.nan}
    return replace(solution, own_measures=solution.own_measures | measures)


def formula_frame(spec: ModelSpec, source: Source) -> ModelFrame:
    if spec.start is not None or spec.bounds is not None:
        raise GoodfitError(
            Option("start"),
            " and ",
            Option("bounds"),
            " are for a curve or an equation, and a formula has no parameters to name. Type "
            "it as an equation, such as 'y = a*x + b'.",
        )
    if spec.fixed is not None:
        raise GoodfitError(
            Option("fixed"),
            " is for a curve or an equation. In a formula, hold a slope with an offset, as in "
            "'y ~ z + offset(2*x)'.",
        )
    return spec.model_frame(source)


ESTIMATORS.add(LeastSquares.name, LeastSquares, place=0)
