"""k-fold cross-validation, with the errors pooled over the folds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from goodfit.data.views import only_rows
from goodfit.design.basis import is_basis_call
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, counted
from goodfit.estimators.dispatch import ERROR_OPTIONS, solve
from goodfit.formula.syntax import deparse, names_in, walk
from goodfit.metrics.pairs import Pairs, PairSource
from goodfit.metrics.score import Scoring, SumPairs
from goodfit.model.linear_predictor import as_linear, design_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.kfold import Folds, OutsideFold, folds_for
from goodfit.model_selection.linear_cv import downdate_folds
from goodfit.numerics.arrays import Floats
from goodfit.results.scores import Score

_USUAL_FOLDS = 10


def cross_validate(fitted: FittedModel, k: Any, seed: Any) -> Score:
    """Linear least squares needs no refitting."""
    solution = fitted.solution
    folds = folds_for(fitted, min(_USUAL_FOLDS, solution.sums.n) if k is None else k, seed)
    notes: list[str] = []
    pairing: Callable[[Rows], Pairs]
    if solution.supports("least_squares") and as_linear(solution):
        pairing = downdate_folds(fitted, folds)
    else:
        pairing = _refit_folds(fitted, folds, notes)
    pairs = PairSource(fitted.source, solution.row_filter, pairing)
    scoring = Scoring(solution.response.label, "held-out", solution.row_filter.weights is not None)
    score = next(scoring.scores(pairs.fold(SumPairs())))
    if not score.n:
        raise GoodfitError(
            f"With {counted(solution.sums.n, 'row')} in {folds.count} folds, too few are left each "
            "time to fit the model. Use more folds, or fewer terms."
        )
    if lost := solution.sums.n - score.n:
        cause = "the model that is fitted to the other folds has no value there"
        if as_linear(solution):
            cause = "the other folds determine no prediction, as when one holds all of a level"
        notes.append(f"{counted(lost, 'row')} could not be scored: {cause}.")
    return replace(
        score,
        n_dropped=solution.sums.n_dropped + lost,
        notes=(*notes, *score.notes),
        folds=folds.count,
        pairs=pairs,
    )


@dataclass(frozen=True, eq=False)
class _Refitted:
    """Predicts each row by the solution that was fitted without its fold."""

    folds: Folds
    solutions: tuple[Solution, ...]

    def __call__(self, rows: Rows) -> Pairs:
        folds, predicted = self.folds.of(rows.numbers()), np.empty(rows.size)
        for fold in np.unique(folds).tolist():
            held = np.flatnonzero(folds == fold)
            predicted[held] = _predict(self.solutions[fold], replace(rows.take(held), strict=False))
        observed = rows.values(self.solutions[0].response.expression)
        pairs = Pairs(observed, predicted, predicted - observed, rows.weights)
        return pairs.only(np.isfinite(predicted))


def _predict(solution: Solution, rows: Rows) -> Floats:
    """NaN for a level, or a combination of levels, that the solution has not seen."""
    design, known = design_of(solution), np.ones(rows.size, dtype=bool)
    for factor in design.factors if design else ():
        labels = factor.labels(rows)
        known &= np.isin(labels.levels, factor.levels)[labels.codes]
    predicted = np.full(rows.size, np.nan)
    if known.any():
        rows = rows.take(np.flatnonzero(known))
        means = solution.mean_at(rows)
        if np.isnan(solution.estimates).any():
            unknown = solution.function.undetermined(solution.function.at(rows)[1]())
            means = means if unknown is None else np.where(unknown, np.nan, means)
        predicted[known] = means
    return predicted


def _fold_spec(fitted: FittedModel) -> ModelSpec:
    """A left side such as scale(y) keeps its constants, so that the folds share one scale."""
    spec = fitted.spec.with_changes(dict.fromkeys(ERROR_OPTIONS))
    left = spec.parsed.left
    if not any(map(is_basis_call, walk(left))):
        return spec
    before, after = spec.model[: left.span[0]], spec.model[left.span[1] :]
    return replace(spec, model=before + deparse(fitted.solution.response.expression) + after)


def _refit_folds(fitted: FittedModel, folds: Folds, notes: list[str]) -> _Refitted:
    """Only the response is hidden, so that knots and breaks stay those of the whole model."""
    spec, solutions = _fold_spec(fitted), []
    response = names_in(fitted.solution.response.expression)
    for fold in range(folds.count):
        try:
            others = only_rows(fitted.source, OutsideFold(folds, fold), hidden=response)
            solutions.append(solve(spec, others).solution)
        except GoodfitError as error:
            raise GoodfitError(
                f"The model cannot be fitted without fold {fold + 1} of {folds.count}; more folds "
                "would leave it more rows. ",
                error.note,
            ) from None
    if astray := sum(not solution.converged for solution in solutions):
        notes.append(f"The fit did not converge in {astray} of the {folds.count} folds.")
    return _Refitted(folds, tuple(solutions))
