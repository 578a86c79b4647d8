"""MM-estimation, for a formula, a curve from the menu or an equation."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from goodfit.data.source import Source
from goodfit.data.threads import single_threaded_blas
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.serialization import Data
from goodfit.errors import GoodfitError, Note, Option, kind_of, listed, rows_text
from goodfit.estimators.least_squares import LeastSquares, formula_frame
from goodfit.estimators.ols import solve_formula
from goodfit.estimators.robust_statistics import (
    LOW_WEIGHT,
    RobustFold,
    RobustTotals,
    covariance_root,
    robust_r2,
)
from goodfit.estimators.solvers.mm import M_TUNING
from goodfit.estimators.solvers.mm_steps import MEstimate, Reweighting, SEstimate, WeightedSolver
from goodfit.estimators.solvers.reweighting import root_weights_at, scale_residuals
from goodfit.estimators.solvers.s_search import s_search
from goodfit.estimators.solvers.value_sample import sample_by_value
from goodfit.model.covariance import CLASSICAL, Covariance
from goodfit.model.estimator import ESTIMATORS, Estimator, PlottedResiduals, Working
from goodfit.model.hypothesis import model_test
from goodfit.model.linear_predictor import design_of
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.model.saved_values import array_from, number_from
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats

_SAMPLE_ROWS, _ROWS_PER_COEFFICIENT = 4000, 30
_MOST_COEFFICIENTS = 500


@dataclass(frozen=True, eq=False)
class Robust(Estimator):
    """`scale` is the S-estimate's, and a residual within `rounding` counts as 0.

    `root` and `f` are those of its Covariance.
    """

    name = "robust"
    title = "a robust fit"
    supports = frozenset({"anova", "checks", "explain", "invert", "leverage"})
    options = LeastSquares.options - {"sigma", "vary"}

    scale: float = math.nan
    rounding: float = 0.0
    root: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    f: float = math.nan

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        with single_threaded_blas:
            solve, row_filter, source = _weighted_solver(spec, source)
            plain = solve(row_filter, source)
            _confirm_suitable(plain)
            size = max(_SAMPLE_ROWS, _ROWS_PER_COEFFICIENT * plain.sums.rank)
            sample = sample_by_value(plain, source, size)
            reweighting = Reweighting(
                solve, plain, row_filter, source, sample, bool(spec.bounds or spec.fixed)
            )
            start = s_search(reweighting)
            if not sample.whole:
                if not start.scale:  # most of the sample can be on a fit that most rows are not on
                    start = reweighting.with_scale(start.trial.function)
                start = reweighting.s_steps(start)
            end = reweighting.m_steps(start)
            fold = RobustFold(end.solution, start, plain.sums.mean)
            solution = _solution(plain, start, end, fold_rows(source, row_filter, fold)[1])
            return _with_model_test(FittedModel(solution, source, spec, source)), source

    @property
    def distribution(self) -> str:
        return "heavy_tailed"

    def robustness_roots(self, residual: Floats, prior_roots: Floats | None) -> Floats:
        """The roots of the rows' weights, from 0 to 1, apart from the user's own."""
        scaled = scale_residuals(residual, prior_roots, self.rounding)
        return root_weights_at(scaled, M_TUNING * self.scale)

    def working(
        self, observed: Floats, fitted: Floats, residual: Floats, root_weights: Floats | None
    ) -> Working:
        roots = self.robustness_roots(residual, root_weights)
        return Working(residual, roots if root_weights is None else roots * root_weights)

    def dispersion(self, sums: Sums) -> float:
        return self.scale**2 if sums.df_resid else math.nan

    def covariance(self, sums: Sums) -> Covariance:
        root = self.root if sums.df_resid else self.root * np.nan
        own = Covariance(CLASSICAL, sums.df_resid, root=root, method="MM sandwich")
        return (
            replace(own, linearised_f=self.f)
            if math.isnan(sums.ss_model)
            else replace(own, f=self.f)
        )

    def log_likelihood(self, sums: Sums) -> float:
        return math.nan

    def row_columns(self, block: Residuals) -> dict[str, Floats]:
        """`std_residual` is not weighted down, so that an outlier shows as one."""
        return {
            "std_residual": block.scaled / np.sqrt(slack(block.leverage)) / (self.scale or np.nan),
            "weight": self.robustness_roots(block.residual, block.prior_roots) ** 2,
        }

    def plotted_residuals(self, block: Residuals) -> PlottedResiduals:
        """Without the working weights, which are 0 for a rejected row."""
        standardised = self.row_columns(block)["std_residual"]
        return PlottedResiduals(block.scaled, standardised, standardised)

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        """At a scale of 0, the rows that have weight leave no residuals to judge."""
        sums = fitted.solution.sums
        if self.scale or not sums.ss_res:
            return fitted, ""
        exact = sums._replace(ss_res=0.0, rounding=sums.rounding + math.sqrt(sums.ss_res))
        note = "The checks leave out the rows with no weight. The rest lie exactly on the fit."
        return replace(fitted, solution=replace(fitted.solution, sums=exact)), note

    @classmethod
    def from_data(cls, data: Data) -> Self:
        rank = len(data["root"])
        root = array_from(data["root"], rank, rank)
        return cls(data["scale"], data["rounding"], root, number_from(data["f"]))


ESTIMATORS.add(Robust.name, Robust, place=3)


def _weighted_solver(spec: ModelSpec, source: Source) -> tuple[WeightedSolver, RowFilter, Source]:
    """Least squares for this model on any choice of rows and weights, and the user's own choice."""
    if spec.curve is not None:
        from goodfit.estimators.curves.menu import prepare_curve

        curve, unread, hints = prepare_curve(spec, source, LeastSquares())
        if curve.name in ESTIMATORS:
            raise GoodfitError(
                f"The {curve.name} curve has a method of its own. Leave out ", Option("method"), "."
            )

        def solve_curve(row_filter: RowFilter, source: Source) -> Solution:
            data = copy(unread)
            data.line = replace(data.line, row_filter=row_filter, source=source)
            data.setting = replace(data.setting, row_filter=row_filter, source=source)
            return curve.fit(data, hints)

        return solve_curve, unread.setting.row_filter, unread.setting.source
    if spec.parsed.is_equation:
        from goodfit.estimators.nls import prepare_equation

        equation = prepare_equation(spec, source, LeastSquares())
        return equation.solve, equation.setting.row_filter, equation.setting.source
    frame = formula_frame(spec, source)

    def solve(row_filter: RowFilter, source: Source) -> Solution:
        return solve_formula(replace(frame, row_filter=row_filter, source=source), LeastSquares())

    return solve, frame.row_filter, frame.source


def _confirm_suitable(plain: Solution) -> None:
    if plain.sums.rank > _MOST_COEFFICIENTS:
        raise GoodfitError(
            f"The model has {plain.sums.rank:,} coefficients, and the limit for a robust fit is "
            f"{_MOST_COEFFICIENTS}. Merge levels, or leave out ",
            Option("method"),
            ".",
        )


def _solution(plain: Solution, start: SEstimate, end: MEstimate, totals: RobustTotals) -> Solution:
    """The last step's coefficients, with the sums of all the rows under the user's weights."""
    last, scale = end.solution, start.scale
    if not math.isfinite(totals.ss_res):
        raise GoodfitError(
            "The curve that fits most rows has no finite value on some of the others. Give ",
            Option("bounds"),
            " that keep it defined, or leave those rows out.",
        )
    if last.kind == "formula" and last.sums.rank < plain.sums.rank:
        lost = compress(last.names, np.isnan(last.estimates) > np.isnan(plain.estimates))
        raise GoodfitError(
            f"The robust fit rejects every row that decides {listed(lost)}. Leave that out "
            "of the model, or leave out ",
            Option("method"),
            ".",
        )
    exact = not scale and not totals.n_rejected
    sums = plain.sums._replace(
        rank=last.sums.rank,
        ss_res=0.0 if exact else totals.ss_res,
        ss_reg=totals.ss_reg if plain.sums.ss_tot else 0.0,
        ss_model=last.sums.ss_model,
        df_model=last.sums.df_model,
        additive=False,
        rounding=plain.sums.rounding + last.sums.rounding + exact * math.sqrt(totals.ss_res),
    )
    design = design_of(last)
    about_mean = design.intercept if design else not sums.through_origin
    r2 = 0.0 if design and not sums.df_model else robust_r2(totals, last.sums.mean, about_mean)
    carried = (note for note in last.notes if kind_of(note) != "calculator_fit")
    root = covariance_root(totals, scale, sums.n)
    return replace(
        last,
        ranges=plain.ranges,
        row_filter=plain.row_filter,
        estimator=Robust(scale, start.trial.rounding, root),
        sums=sums,
        notes=(*carried, *_notes(totals, scale, end.converged)),
        own_measures={
            "rse": scale if sums.df_resid else math.nan,
            "r2_robust": r2 if last.sums.ss_tot else math.nan,
        },
        converged=last.converged and end.converged,
    )


def _with_model_test(fitted: FittedModel) -> Solution:
    solution, estimator = fitted.solution, fitted.solution.estimator
    assert isinstance(estimator, Robust)
    if not solution.sums.df_model:
        return solution
    return replace(solution, estimator=replace(estimator, f=model_test(fitted).f))


def _notes(totals: RobustTotals, scale: float, converged: bool) -> list[str]:
    notes: list[str] = []
    if count := totals.n_rejected:
        subject = f"{rows_text(totals.rejected, count).capitalize()} get{'s' * (count == 1)}"
        amount = f"almost no weight (under {LOW_WEIGHT:g})" if scale else "no weight"
        notes.append(Note(f"{subject} {amount} in the robust fit.", kind="low_weight"))
        if not scale:
            notes.append(
                "All the other rows lie exactly on the fit, so the robust scale and the standard "
                "errors are 0, and tests are undefined."
            )
    if not converged:
        notes.append("The robust fit did not converge: its weights were still changing.")
    return notes
