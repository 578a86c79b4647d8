"""A solution's predictions for new rows, with their intervals."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.files.numbers import is_missing_mark
from goodfit.data.number_labels import LabelMatcher, number_of
from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType, Kind, Source
from goodfit.data.views import blank_rows
from goodfit.design.evaluation import as_numbers, is_missing
from goodfit.design.factors import UnseenLevel, labels_of, non_number_error
from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.design.weights import FITTED, exchange, uses_fitted, weights_of
from goodfit.errors import GoodfitError, GoodfitWarning, Note, Option, RowError, listed
from goodfit.formula.syntax import Expr, Name, names_in
from goodfit.inference.smearing import BackTransform, back_transform_of
from goodfit.model.hypothesis import variances_of
from goodfit.model.residuals import whitened_runs
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import checked_level
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.long_integers import with_digits
from goodfit.reducers.matrix import Matrix

SCALES = ("model", "response")
UNSEEN = ("error", "missing")
INTERVALS = ("confidence", "prediction")
_KINDS = {"number": "numbers", "boolean": "numbers", "text": "text", "date": "dates"}


Gaps = Counter[str]  # how many rows have no prediction, for each reason


class Predicted(NamedTuple):
    """One entry for each row of the block; NaN where there is no prediction."""

    predicted: Floats
    low: Floats | None
    high: Floats | None
    extrapolated: Flags


@dataclass(frozen=True, eq=False)
class Predictor:
    """`columns` gives the new table's name for each column that the row_filter reads.

    `unseen` is None where the user has no such option. `matchers` are for the columns whose levels
    were numbers, and are now text.
    """

    solution: Solution
    row_filter: RowFilter
    columns: dict[str, str]
    interval: str | None = None
    level: float = 0.95
    back: BackTransform | None = None
    unseen: str | None = None
    matchers: dict[str, LabelMatcher] = field(default_factory=dict)
    is_text_file: bool = False
    weight: float = 1.0  # of a row that has none

    def __call__(self, block: Block) -> list[tuple[Predicted, Gaps]]:
        parts = map(self._with_known_levels, self.row_filter.pieces(block))
        return [(self._on_own_scale(part), gaps) for part, gaps in parts]

    def on(self, block: Block) -> Predicted:
        return self._on_own_scale(self._with_known_levels(block)[0])

    def _on_own_scale(self, part: Predicted) -> Predicted:
        if self.back is None:
            return part
        part = part._replace(predicted=self.back.mean(part.predicted))
        if part.low is None or part.high is None:
            return part
        # An observation's quantiles go through the inverse; the mean's limits go as the mean does.
        undo = self.back.transform.inverse if self.interval == "prediction" else self.back.mean
        ends = undo(part.low), undo(part.high)
        return part._replace(low=np.minimum(*ends), high=np.maximum(*ends))

    def _with_known_levels(self, block: Block) -> tuple[Predicted, Gaps]:
        gaps = Gaps()
        given, is_unseen = block, np.zeros(block.size, dtype=bool)
        while True:
            try:
                part = self._on_model_scale(block)
                break
            except UnseenLevel as error:
                if self.unseen is None:
                    raise
                if self.unseen == "error":
                    advice = " To leave such rows without a prediction, use "
                    remedy = Note(error.remedy, advice, Option("unseen", "missing"), ".")
                    raise RowError(self._as_written(error, block), error.row, remedy) from None
                gaps[f"'{error.label}' has a new level"] += len(error.rows)
                is_unseen |= np.isin(block.row_numbers(), error.rows)
                block = blank_rows(given, is_unseen)
        if not (is_gap := np.isnan(part.predicted)).any():
            return part, gaps
        is_gap &= ~is_unseen
        for name in self.columns.values():
            is_blank = is_gap & is_missing(given.columns[name])
            gaps[f"'{name}' is missing"] += int(is_blank.sum())
            is_gap &= ~is_blank
        gaps["the model gives no value"] += int(is_gap.sum())
        return part, +gaps

    def _as_written(self, error: UnseenLevel, block: Block) -> str:
        """The error's problem, with the level 007 where the model saw 7."""
        if error.column not in self.matchers:
            return error.problem
        labels = block.columns[self.columns[error.column]][block.row_numbers() == error.row]
        assert isinstance(labels, Labels)
        return f"'{error.label}' is '{labels.present()[0]}'"

    def _on_model_scale(self, block: Block) -> Predicted:
        solution = self.solution
        columns = {name: self._values(name, block) for name in self.columns}
        rows = self.row_filter.rows(replace(block, columns=columns))
        above_baseline, derive = solution.function.at(rows)
        linear_predictor = above_baseline + solution.function.baseline
        if self.interval or np.isnan(solution.estimates).any():
            jacobian = derive()
            if (unknown := solution.function.undetermined(jacobian)) is not None:
                linear_predictor[unknown] = np.nan
        predicted = solution.estimator.inverse_link(linear_predictor)
        outside = np.zeros(rows.size, dtype=bool)
        for name, (lowest, highest) in self.row_filter.ranges(rows.tally).items():
            least, greatest = solution.ranges[name]
            if lowest < least or highest > greatest:
                column = as_numbers(rows.columns[name])
                outside |= (column < least) | (column > greatest)

        def placed(values: Any, otherwise: float = np.nan) -> Any:
            if rows.kept is None:
                return values
            whole = np.full(block.size, otherwise, dtype=values.dtype)
            whole[rows.kept] = values
            return whole

        if not self.interval:
            return Predicted(placed(predicted), None, None, placed(outside, False))
        weights = self.weight if rows.weights is None else rows.weights
        if isinstance(given := self.row_filter.weights, Expr) and uses_fitted(given):
            weights = weights_of(given, rows, predicted)
            weights = np.where(weights > 0, weights, np.nan)
        ends = interval_ends(
            solution,
            linear_predictor,
            mean_variances(solution, jacobian) + _absorbed_variances(solution, rows),
            weights if self.interval == "prediction" else None,
            self.level,
        )
        low, high = map(placed, ends)
        return Predicted(placed(predicted), low, high, placed(outside, False))

    def _values(self, name: str, block: Block) -> Values:
        values = block.columns[self.columns[name]]
        if name in self.matchers and isinstance(values, Labels):
            return self._numbers_of(name, values, block)
        if name not in self.row_filter.texts or isinstance(values, Labels):
            return values
        # Levels such as 1 and 2 are read as numbers from a table that holds no others.
        missing = np.isnan(values)
        kind: Kind = "boolean" if values.dtype == bool else "number"
        labels = labels_of(np.where(missing, 0, values), kind)
        return Labels(np.where(missing, -1, labels.codes), labels.levels)

    def _numbers_of(self, name: str, labels: Labels, block: Block) -> Values:
        """1.10 is not the level 1.1, though it is that number."""
        numbers = self.matchers[name].numbers(labels.levels)
        others = [at for at, number in enumerate(numbers) if number is None]
        others = [at for at in others if not is_missing_mark(labels.levels[at])]
        if (is_other := np.isin(labels.codes, others)).any():
            level = labels.levels[labels.codes[is_other.argmax()]]
            remedy = Note("No row of the fit has that label.")
            if self.is_text_file and not math.isnan(number := number_of(level)):
                option = Option("as_number", [self.columns[name]], "gf.read")
                remedy = Note(remedy, f" If it is the number {number:.15g}, use ", option, ".")
            raise UnseenLevel(name, level, block.row_numbers()[is_other], remedy, name)
        lookup = with_digits(np.array([*numbers, None], dtype=np.float64), [*numbers, None])
        return lookup.take(labels.codes)


def mean_variances(solution: Solution, jacobian: Matrix) -> Floats:
    """The variance of each row's fitted value."""
    variances = np.empty(jacobian.dense.shape[1])
    for part, whitened in whitened_runs(solution, jacobian):
        variances[part] = variances_of(solution, whitened.T)
    return variances


def _absorbed_variances(solution: Solution, rows: Rows) -> Floats | float:
    variances = solution.function.absorbed_variances(rows)
    if variances is None:
        return 0.0
    if not solution.covariance.is_classical:
        raise GoodfitError(
            "An interval needs the variance of the absorbed effects, and these errors cover only "
            "the other terms. Leave out the interval, or use ",
            Option("errors", "classical"),
            ".",
            kind="unsupported",
        )
    if np.isnan(variances).any():
        raise GoodfitError(
            "An interval needs the variance of the absorbed effects. With several factors that is "
            "unknown in a saved model, and where both have many levels. Leave out the interval.",
            kind="unsupported",
        )
    return variances * solution.dispersion


def interval_ends(
    solution: Solution,
    linear_predictor: Floats,
    variances: Floats,
    weights: Floats | float | None,
    level: float,
) -> tuple[Floats, Floats]:
    """Limits for one new observation of each weight; with no `weights`, for the mean."""
    estimator = solution.estimator
    if weights is None:
        return estimator.mean_limits(
            linear_predictor, solution.quantile(level) * np.sqrt(variances)
        )
    return estimator.observation_limits(solution, linear_predictor, variances, weights, level)


def checked_interval(interval: str) -> str:
    if interval not in INTERVALS:
        raise GoodfitError(
            Option("interval"), f" is {interval!r}. The choices are {listed(INTERVALS)}."
        )
    return interval


def read_like_fitted(solution: Solution, new: Source) -> Source:
    """In a file of new rows, the levels 3.1 and 3.10 stay apart, and 1.250 is what it was."""
    by_type = {
        name: Reading(column.kind, needs_offset=column.zone is not None)
        for name, column in solution.predictors.items()
        if column.kind in ("text", "date", "datetime")
    }
    return new.read_as(by_type | solution.readings)


def predictor_for(
    solution: Solution,
    source: Source,
    interval: str | None,
    level: float,
    scale: str = "model",
    unseen: str | None = None,
) -> Predictor:
    if unseen not in (None, *UNSEEN):
        raise GoodfitError(Option("unseen"), f" is {unseen!r}. The choices are {listed(UNSEEN)}.")
    if scale not in SCALES:
        raise GoodfitError(Option("scale"), f" is {scale!r}. The choices are {listed(SCALES)}.")
    back = back_transform_of(solution) if scale == "response" else None
    interval = None if interval is None else checked_interval(interval)
    row_filter = _filter_for(tuple(solution.predictors.items()), len(solution.whitener))
    weight = 1.0
    if interval == "prediction" and solution.row_filter.weights is not None:
        row_filter = replace(row_filter, weights=_new_weights(solution, source))
        weight = unknown_weight(solution) if row_filter.weights is None else weight
    columns = {name: source.require(name) for name in row_filter.reads}
    matchers = {}
    for name, fitted in solution.predictors.items():
        given, reading = source.column_type(columns[name]), solution.readings.get(name)
        if given.kind == "text" and reading and reading.labels is not None:
            matchers[name] = LabelMatcher(reading.labels)
            continue
        _check_kind(source, columns[name], fitted.kind)
        if fitted.zone and given.kind == "datetime" and not given.is_aware:
            raise GoodfitError(
                f"Column '{columns[name]}' was in {fitted.zone.name} when the model was fitted, "
                "and has no time zone now. Give it one, as with tz_localize in pandas or "
                "replace_time_zone in Polars.",
                kind="time_zone",
            )
    is_text_file = bool(matchers and source.readings([*columns.values()]))
    level = checked_level(level)
    return Predictor(
        solution, row_filter, columns, interval, level, back, unseen, matchers, is_text_file, weight
    )


@lru_cache(maxsize=64)
def _filter_for(predictors: tuple[tuple[str, ColumnType], ...], width: int) -> RowFilter:
    return replace(RowFilter.of(dict(predictors)), width=width)


def predictions(
    predictor: Predictor, source: Source, gaps: Gaps | None = None
) -> Iterator[Predicted]:
    """At least one part, so that a table with no rows still has its columns. `gaps` is added to."""
    columns = tuple(dict.fromkeys(predictor.columns.values()))
    parts = chain.from_iterable(source.map(predictor, columns))
    first = next(parts, None) or (predictor.on(source.sample(columns, 1)), Gaps())
    for part, own in chain([first], parts):
        if gaps is not None:
            gaps.update(own)
        yield part if predictor.back is None else _without_infinite_means(part)


def _without_infinite_means(part: Predicted) -> Predicted:
    if (infinite := np.isinf(part.predicted)).any():
        part.predicted[infinite] = np.nan
        warnings.warn(
            "Some rows have no finite mean on the response's own scale: with a residual added, "
            "the prediction is beyond what the transform can give.",
            GoodfitWarning,
            stacklevel=2,
        )
    return part


def _check_kind(source: Source, column: str, fitted: Kind) -> None:
    given = source.column_type(column).kind
    was, now = (_KINDS.get(kind, "dates with times") for kind in (fitted, given))
    if was == now or (now == "numbers" and given != "other"):
        return
    if (
        was == "numbers"
        and given == "text"
        and (error := non_number_error(source, column, "Correct it."))
    ):
        raise error
    raise GoodfitError(
        f"Column '{column}' held {was} when the model was fitted, and holds "
        f"{'something else' if given == 'other' else now} now. Convert it to {was}."
    )


def weights_for_new_rows(solution: Solution) -> Expr | None:
    """The fit's weights, if they are an expression. The prediction stands for the unseen y."""
    weights, response = solution.row_filter.weights, solution.response.expression
    if not isinstance(weights, Expr):
        return None
    return exchange(weights, response, FITTED) if isinstance(response, Name) else weights


def _new_weights(solution: Solution, source: Source) -> Expr | None:
    weights = weights_for_new_rows(solution)
    if weights is not None and all(map(source.find, names_in(weights))):
        return weights
    return None


def unknown_weight(solution: Solution) -> float:
    """For new rows that lack one. A weight of 1 is R's rule, but a sigma of 1 depends on units."""
    is_sigma = getattr(solution.estimator, "known_variance", False)
    if not is_sigma:
        said = Note(
            "The fit is weighted and the new rows have no weights, so the prediction interval is "
            "for an observation of weight 1."
        )
    else:
        weights = solution.row_filter.weights
        columns = f" in {listed(names_in(weights))}" if isinstance(weights, Expr) else ""
        said = Note(
            f"The limits need each new reading's own error, as the fit had{columns}. Give it in "
            "the table of new rows, or use ",
            Option("interval", "confidence"),
            " for the curve's error alone.",
        )
    warnings.warn(GoodfitWarning(said), stacklevel=5)
    return math.nan if is_sigma else 1.0
