"""Picks from a fit what a graphing calculator shows."""

from __future__ import annotations

import math

from goodfit.errors import kind_of
from goodfit.estimators.curves.menu import CURVES
from goodfit.model.linear_predictor import as_linear
from goodfit.model.residuals import FittedModel
from goodfit.results.calculator import CalculatorScreen
from goodfit.results.summary import Estimates


def screen_of(fitted: FittedModel, fit: Estimates) -> CalculatorScreen:
    solution, row_filter = fitted.solution, fitted.solution.row_filter
    statistics: dict[str, float] = {}
    if fit.estimator == "log":
        statistics = {"r²": fit.r2_log, "r": fit.r}
    elif as_linear(solution):
        statistics = {"r²": fit.r2, "r": fit.r} if len(fit.coefficients) == 2 else {"R²": fit.r2}
    shifts = solution.equation.notes
    notes = [
        *(() if solution.converged else solution.notes[:1]),
        *fitted.source.notes(row_filter.reads, row_filter.exclude),
        *(note for note in solution.notes if kind_of(note) == "rows_left_out"),
        *shifts,
    ]
    if any(map(math.isnan, statistics.values())):
        notes.append(f"{fit.response} is constant, so there is no variation to explain.")
    # A calculator calls the slope of m*x + b "a".
    form = CURVES.require(fitted.spec.curve).form.replace("m*x", "a*x")
    return CalculatorScreen(
        fit.equation if shifts else f"y = {form}",
        {"a" if row.term == "m" else row.term: row.estimate for row in fit.coefficients},
        statistics,
        tuple(dict.fromkeys(notes)),
    )
