"""`score` and `r2`."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from goodfit.api.inputs import predictor_columns
from goodfit.api.keywords import TableLike
from goodfit.data.alignment import index_of, shared_index
from goodfit.data.columns import column_of
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError, GoodfitWarning, Option, RowError, counted, kind_of
from goodfit.metrics.r2 import quick_r2
from goodfit.metrics.score import R2_UNDEFINED
from goodfit.metrics.score_columns import ScoreRequest, score_columns
from goodfit.model.spec import Weights
from goodfit.numerics.distributions import checked_level
from goodfit.results.scores import Score, Scores


def score(
    observed: ArrayLike | TableLike,
    predicted: ArrayLike | TableLike,
    data: TableLike = None,
    *,
    weights: Weights = None,
    n_predictors: int | None = None,
    baseline: ArrayLike | None = None,
    by: ArrayLike | None = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
    level: float = 0.95,
) -> Score | Scores:
    """Score anyone's predictions: R² (which may be negative), r, RMSE, MAE and bias.

    A row with a gap is dropped, with a note. Rivals each get a `verdict`, from a paired interval
    for how far their RMSE is above the best.

    Parameters
    ----------
    observed, predicted : array, table or str
        Arrays; the table that `Fit.predict` returns; or with `data` its columns or expressions in
        them. Several columns are several outputs, or rival predictions of one.
    data : path, dict or frame, optional
        As in `fit`.
    weights, where, exclude
        As in `fit`.
    n_predictors : int, optional
        The number of predictors, for adjusted R².
    baseline : number, array or str, optional
        What R² measures the predictions against, in place of the observed mean.
    by : array or str, optional
        Score each group apart.
    level : float
        The confidence level at which rivals are told apart.

    Returns
    -------
    Score or Scores
        Scores for several outputs, rival predictions or `by`.

    Examples
    --------
    >>> import goodfit as gf
    >>> gf.score([1, 2, 3], [11, 12, 13]).r2
    -149.0
    """
    if n_predictors is not None and (not isinstance(n_predictors, Integral) or n_predictors < 0):
        raise GoodfitError(
            Option("n_predictors"), f" is {n_predictors!r}. Give a whole number, 0 or more."
        )
    if isinstance(baseline, Real) and not math.isfinite(baseline := float(baseline)):
        raise GoodfitError(
            Option("baseline"), f" is {baseline}. Give a finite number, or a column."
        )
    if data is not None:
        source = open_source(data)
        observed, predicted = _names("observed", observed), _names("predicted", predicted)
        if not isinstance(baseline, str | float | None):
            raise GoodfitError(
                "With data, ", Option("baseline"), " is a number or the name of a column."
            )
    else:
        if any(isinstance(each, str) for each in (observed, predicted, baseline, by)):
            raise GoodfitError("Columns are named, so give their table too: score('y', 'p', data).")
        columns: dict[str, Any] = {}
        observed = _add_columns(columns, "observed", observed)
        predicted = _add_columns(columns, "predicted", predicted)
        if set(predicted) == set(namesakes := [f"{name} (predicted)" for name in observed]):
            predicted = namesakes  # two frames with the same columns, in any order
        if not isinstance(baseline, float | None):
            column_of("baseline", baseline)  # refuses a matrix
            columns[baseline_name := _free("baseline", "baseline", columns)] = baseline
            baseline = baseline_name
        by = None if by is None else _add_columns(columns, "group", by)
        source = open_source(columns)
    if not observed or not predicted or len(observed) not in (1, len(predicted)):
        raise GoodfitError(
            f"There are {counted(len(observed), 'observed column')} and {len(predicted)} "
            "predicted. Give a prediction for each output, or rival predictions of one."
        )
    request = ScoreRequest(
        observed,
        predicted,
        weights,
        n_predictors,
        baseline,
        by,
        where,
        exclude,
        checked_level(level),
    )
    return score_columns(request, source)


def r2(
    observed: ArrayLike, predicted: ArrayLike | TableLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Coefficient of determination, 1 − SSres/SStot, never clipped.

    Parameters
    ----------
    observed, predicted : array
        A missing value is an error.
    sample_weight : array, optional
        One weight for each row.

    Returns
    -------
    float
        For several outputs, the mean of theirs. Where R² is undefined it is NaN, with a warning.

    Examples
    --------
    >>> import goodfit as gf
    >>> gf.r2([1, 2, 3], [1, 2, 4])
    0.5
    """
    if not (type(observed) is type(predicted) is np.ndarray):
        given = {"observed": observed, "predicted": predicted, "sample_weight": sample_weight}
        shared_index({name: index_of(values) for name, values in given.items()})
    actual, guessed = _vector(observed), _vector(predicted)
    if actual is not None and guessed is not None and len(actual) == len(guessed):
        weights = None if sample_weight is None else _vector(sample_weight)
        if sample_weight is None or (weights is not None and len(weights) == len(actual)):
            weights = None if weights is None else weights.astype(np.float64, copy=False)
            if (value := quick_r2(actual, guessed, weights)) is not None:
                return value
    return _r2_with_care(observed, predicted, sample_weight)


def _r2_with_care(observed: Any, predicted: Any, weights: Any) -> float:
    if isinstance(observed, str) or isinstance(predicted, str):
        raise GoodfitError("r2 takes arrays. For columns, use score('y', 'p', data).r2.")
    result = score(observed, predicted, weights=weights)
    rows = (result,) if isinstance(result, Score) else result.rows
    if len({row.observed for row in rows}) < len(rows):
        raise GoodfitError(
            f"There is one observed column and {len(rows)} predicted. Use score to rate rivals."
        )
    for row in rows:
        if row.n_dropped:
            raise _first_gap(row)
        if math.isnan(row.r2):
            reason = next(note for note in row.notes if kind_of(note) == R2_UNDEFINED)
            warnings.warn(reason, GoodfitWarning, stacklevel=3)
    return math.fsum(row.r2 for row in rows) / len(rows)


def _first_gap(row: Score) -> RowError:
    source, weights = row.pairs.source, row.pairs.row_filter.weights
    columns = {name: source.column(name).values[:] for name in (row.predicted, row.observed)}
    gaps = {name: np.isnan(values) for name, values in columns.items()}
    name = next((name for name in gaps if gaps[name].any()), "sample_weight")
    at = int((gaps[name] if name in gaps else np.isnan(weights)).argmax())
    return RowError(f"'{name}' is missing", at + 1, "Use score, which drops such rows and says so.")


def _vector(values: Any) -> Any:
    """A plain array of one number for each row, or None for anything that needs more thought."""
    if type(values) is not np.ndarray:
        if isinstance(values, np.ma.MaskedArray) or not hasattr(values, "__len__"):
            return None
        try:
            values = np.asarray(values)
        except (TypeError, ValueError):
            return None
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    return values if values.ndim == 1 and values.dtype.kind in "fiub" else None


def _names(role: str, given: Any) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise GoodfitError(f"With data, {role} is the name of a column, or a list of names.")
    return names


def _free(name: str, role: str, columns: dict[str, Any]) -> str:
    return f"{name} ({role})" if name in columns else name


def _add_columns(columns: dict[str, Any], role: str, values: Any) -> list[str]:
    """Puts a vector, or each column of a matrix or frame, into `columns`, and gives their names."""
    named = isinstance(values, Mapping) or hasattr(values, "columns")
    found = predictor_columns(values)
    if {"predicted", "extrapolated"} <= found.keys():  # the table that Fit.predict gives
        named, found = False, {role: found["predicted"]}
    names = []
    for at, (label, column) in enumerate(found.items(), 1):
        name = str(label) if named else role if len(found) == 1 else f"{role}{at}"
        names.append(_free(name, role, columns))
        columns[names[-1]] = column
    return names
