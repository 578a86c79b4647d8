"""k-fold cross-validation, with the errors pooled over the folds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from goodfit.data.views import only_rows
from goodfit.design.basis import is_basis_call
from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, Option, counted, kind_of
from goodfit.estimators.dispatch import ERROR_OPTIONS, solve
from goodfit.formula.syntax import Expr, deparse, names_in, walk
from goodfit.inference.covariance import hac
from goodfit.metrics.pairs import Pairs, PairSource
from goodfit.metrics.score import Scoring, SumPairs
from goodfit.model.linear_predictor import as_linear, design_of
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec, column_names
from goodfit.model_selection.kfold import (
    ROW_ORDER,
    Splitter,
    cluster_folds,
    folds_for,
    forward_folds,
)
from goodfit.model_selection.linear_cv import downdate_folds
from goodfit.numerics.arrays import Floats
from goodfit.reducers.fold import Sum
from goodfit.results.scores import Score

_NO_PREDICTIONS = "no_predictions"  # the kind of the error when no held-out row has one


def cross_validate(fitted: FittedModel, k: Any, seed: Any, cluster: Any, order: Any) -> Score:
    """With neither `cluster` nor `order`, the folds follow the dependence that the errors allow."""
    if cluster is not None and order is not None:
        raise GoodfitError(
            Option("cluster"),
            " tests the model on new units, and ",
            Option("order"),
            " on later times. Give one at a time.",
        )
    if cluster is not None or order is not None:
        columns = _one_column(fitted, "cluster", cluster), _one_column(fitted, "order", order)
        return _validate(fitted, k, seed, *columns)
    cluster, order = next(iter(column_names(fitted.spec.cluster)), None), fitted.spec.order
    if order is None and fitted.solution.covariance.name == hac.NAME:
        order = ROW_ORDER
    try:
        return _validate(fitted, k, seed, cluster, order)
    except GoodfitError as error:
        if kind_of(error.note) != _NO_PREDICTIONS or not (cluster or order):
            raise
    # A model with an effect for each unit or time is only ever used on those that it has seen.
    score = _validate(fitted, k, seed, None, None)
    note = f"The folds are of single rows: the model cannot predict a new '{cluster or order}'."
    return replace(score, notes=(note, *score.notes))


def _one_column(fitted: FittedModel, option: str, given: Any) -> str | None:
    if given is None:
        return None
    if len(names := column_names(given)) != 1:
        raise GoodfitError("For cross-validation, ", Option(option), " is one column.")
    return fitted.source.require(names[0])


def _validate(
    fitted: FittedModel, k: Any, seed: Any, cluster: str | None, order: str | None
) -> Score:
    """Linear least squares needs no refitting."""
    solution = fitted.solution
    folds: Splitter
    if order is not None:
        folds = forward_folds(fitted, k, order)
    elif cluster is not None:
        folds = cluster_folds(fitted, k, seed, cluster)
    else:
        folds = folds_for(fitted, k, seed)
    notes: list[str] = []
    pairing: Callable[[Rows], Pairs] | None = None
    if solution.supports("least_squares") and as_linear(solution):
        pairing = downdate_folds(fitted, folds)
    row_filter = replace(solution.row_filter, carried=(*solution.row_filter.carried, *folds.reads))
    pairs = PairSource(fitted.source, row_filter, pairing or _refit_folds(fitted, folds, notes))
    scoring = Scoring(solution.response.label, "held-out", row_filter.weights is not None)
    score = next(scoring.scores(pairs.fold(SumPairs())))
    if not score.n:
        raise _no_predictions(solution, folds, cluster or order)
    earliest = 0
    if folds.forward:
        in_first = Sum(partial(_count_in_first, folds), 0.0)
        earliest = int(fold_rows(fitted.source, row_filter, in_first)[1])
        notes.append(f"The model starts from the earliest {counted(earliest, 'row')}, unscored.")
    if lost := solution.sums.n - earliest - score.n:
        others = "earlier" if folds.forward else "other"
        cause = f"the model that is fitted to the {others} folds has no value there"
        if as_linear(solution):
            cause = f"the {others} folds determine no prediction, as when one holds all of a level"
        notes.append(f"{counted(lost, 'row')} could not be scored: {cause}.")
    return replace(
        score,
        n_dropped=solution.sums.n_dropped + lost,
        notes=(*notes, *score.notes),
        folds=len(folds.held_out),
        cluster=cluster,
        order=order,
        pairs=pairs,
    )


def _count_in_first(folds: Splitter, rows: Rows) -> float:
    return float(np.count_nonzero(folds.in_rows(rows) == 0))


def _no_predictions(solution: Solution, folds: Splitter, column: str | None) -> GoodfitError:
    size = f"{counted(solution.sums.n, 'row')} in {counted(len(folds.held_out), 'fold')}"
    problem = f"With {size}, too few are left each time to fit the model."
    remedy = "Use more folds, or fewer terms."
    if column is not None:
        problem = f"The model cannot predict a new '{column}' from the rows that are left."
        remedy = f"Leave out any term or absorbed effect with a value for each '{column}'."
    return GoodfitError(f"{problem} {remedy}", kind=_NO_PREDICTIONS)


@dataclass(frozen=True, eq=False)
class _Refitted:
    """Predicts each row by the solution that was fitted without its fold."""

    folds: Splitter
    response: Expr
    solutions: dict[int, Solution]

    def __call__(self, rows: Rows) -> Pairs:
        folds, predicted = self.folds.in_rows(rows), np.full(rows.size, np.nan)
        for fold in self.solutions.keys() & np.unique(folds).tolist():
            held = np.flatnonzero(folds == fold)
            predicted[held] = _predict(self.solutions[fold], replace(rows.take(held), strict=False))
        observed = rows.values(self.response)
        pairs = Pairs(observed, predicted, predicted - observed, rows.weights)
        return pairs.only(np.isfinite(predicted))


def _predict(solution: Solution, rows: Rows) -> Floats:
    """NaN for a level, or a combination of levels, that the solution has not seen."""
    function, known = solution.function, np.ones(rows.size, dtype=bool)
    model = function if isinstance(function, NonlinearFunction) else design_of(solution)
    for factor in model.factors if model else ():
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


def _refit_folds(fitted: FittedModel, folds: Splitter, notes: list[str]) -> _Refitted:
    """Only the response is hidden, so that knots and breaks stay those of the whole model."""
    spec, response = _fold_spec(fitted), fitted.solution.response.expression
    solutions, count = {}, len(folds.held_out)
    for number, fold in enumerate(folds.held_out, 1):
        trains = partial(folds.trains, fold)
        try:
            others = only_rows(fitted.source, trains, folds.reads, hidden=names_in(response))
            solutions[fold] = solve(spec, others).solution
        except GoodfitError as error:
            place, change = ("before", "fewer") if folds.forward else ("without", "more")
            raise GoodfitError(
                f"The model cannot be fitted {place} fold {number} of {count}; {change} folds "
                "would leave it more rows. ",
                error.note,
            ) from None
    separated = sum("separation" in map(kind_of, each.notes) for each in solutions.values())
    if separated:
        notes.append(
            f"Separation in {separated} of the {count} folds: the rows left to fit are predicted "
            "perfectly, so held-out rows get the ends of the range. Use fewer terms."
        )
    if astray := sum(not each.converged for each in solutions.values()) - separated:
        notes.append(f"The fit did not converge in {astray} of the {count} folds.")
    return _Refitted(folds, response, solutions)
