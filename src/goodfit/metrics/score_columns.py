"""Scores the columns of a table: one against one, rivals, several outputs, or by group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from goodfit.data.source import Source
from goodfit.design.evaluation import is_missing
from goodfit.design.factors import non_number_error
from goodfit.design.grouping import GroupSizes, grouping_of, key_names
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.row_options import option_expression
from goodfit.design.rows import Rows, Tally
from goodfit.errors import GoodfitError, counted
from goodfit.estimators.solvers.wls import check_magnitudes
from goodfit.formula.syntax import Expr, Number, names_in
from goodfit.metrics.pairs import FromColumns, Pairs, PairSource
from goodfit.metrics.rivals import SquaredErrorProducts, compare_rivals
from goodfit.metrics.score import Scoring, SumPairs
from goodfit.numerics.arrays import Integers
from goodfit.reducers.fold import Adapted, Fold, Together
from goodfit.results.scores import Score, Scores


@dataclass(frozen=True)
class ScoreRequest:
    """`observed` has one entry, or one for each of `predicted`: a column or an expression."""

    observed: Sequence[str]
    predicted: Sequence[str]
    weights: Any = None
    n_predictors: int | None = None
    baseline: str | float | None = None
    by: Any = None
    where: str | None = None
    exclude: Any = None
    level: float = 0.95


def score_columns(request: ScoreRequest, source: Source) -> Score | Scores:
    texts = [*request.observed, *request.predicted]
    baseline = request.baseline
    nodes = {text: _expression(text, source) for text in texts}
    beaten = _expression(baseline, source) if isinstance(baseline, str) else None
    if isinstance(baseline, float):
        beaten, baseline = Number(baseline), f"{baseline:.15g}"
    options = RowFilter(()).restrict(source, request.weights, request.where, request.exclude)
    keys = () if request.by is None else key_names(request.by, source)

    def row_filter_for(needed: Sequence[str]) -> RowFilter:
        names = names_in(*(nodes[text] for text in needed), *([] if beaten is None else [beaten]))
        typed = RowFilter.of({name: source.column_type(name) for name in names})
        return replace(options, numbers=typed.numbers, texts=typed.texts, carried=keys)

    shared = row_filter_for(texts)
    source = shared.view_of(source).keep(shared.reads)
    grouping = grouping_of(source, keys, shared) if keys else None
    # Rivals share their rows and one pass. Each of several outputs has its own.
    batches = [(request.observed[0], request.predicted)]
    if len(request.observed) > 1:
        batches = [(o, [p]) for o, p in zip(request.observed, request.predicted, strict=True)]
    rows: list[Score] = []
    notes: list[str] = []
    for observed, rivals in batches:
        row_filter = row_filter_for([observed, *rivals])
        pairings = [FromColumns(nodes[observed], nodes[each], beaten, grouping) for each in rivals]
        tally, sums = fold_rows(source, row_filter, _sum_rivals(pairings))
        scores = []
        for predicted, pairing, own in zip(rivals, pairings, sums, strict=False):
            check_magnitudes(np.diag(own.totals.max(axis=1)), tally, row_filter)
            weighted = request.weights is not None
            scoring = Scoring(observed, predicted, weighted, request.n_predictors, baseline)
            pairs = PairSource(source, row_filter, pairing)
            scores.append(_with_rows(scoring.scores(own), pairs, pairing, tally))
            notes += _dropped_notes(tally, nodes[predicted], predicted)
        if len(rivals) == 1:
            rows += scores[0]
            continue
        rows += compare_rivals(scores, sums[0].weight, sums[-1], request.level)
        if tally.missing:
            notes.append(
                f"The rivals are all scored on the {counted(tally.used, 'row')} they share."
            )
    notes = list(dict.fromkeys([*source.notes(shared.reads, shared.exclude), *notes]))
    if len(rows) == 1 and not grouping:
        return replace(rows[0], notes=(*notes, *rows[0].notes))
    are_rivals = len(request.observed) < len(request.predicted)
    return replace(Scores.of(rows, notes), level=request.level if are_rivals else None)


def _sum_rivals(pairings: Sequence[FromColumns]) -> Fold[Rows, tuple[Any, ...]]:
    """Each rival's sums, and then, if there are several, what compares them."""
    count, groups = len(pairings), pairings[0].grouping.size if pairings[0].grouping else 1
    folds: list[Fold[Any, Any]] = [Adapted(itemgetter(at), SumPairs(groups)) for at in range(count)]
    if count > 1:
        folds.append(SquaredErrorProducts(count, groups))
    return Adapted(partial(_pair_each, pairings), Together(tuple(folds)))


def _pair_each(pairings: Sequence[FromColumns], rows: Rows) -> list[Pairs]:
    """The rows' groups are found once."""
    first = pairings[0](rows)
    others = (replace(pairing, grouping=None)(rows) for pairing in pairings[1:])
    return [first, *(pairs._replace(groups=first.groups) for pairs in others)]


def missing_predictions(scores: Sequence[Score]) -> list[int]:
    """For each score, how many rows it would have used but for a gap in its own predictions."""
    counts: dict[tuple[Expr, Expr], Integers] = {}
    found = []
    for score in scores:
        pairs, pairing = score.pairs, score.pairs.pairing
        key = pairing.observed, pairing.predicted
        if score.n_dropped and key not in counts:
            counts[key] = _count_missing_predictions(pairs.source, pairs.row_filter, pairing)
        found.append(int(counts[key][pairing.group or 0]) if score.n_dropped else 0)
    return found


def _count_missing_predictions(
    source: Source, row_filter: RowFilter, pairing: FromColumns
) -> Integers:
    observed = RowFilter.of({name: source.column_type(name) for name in names_in(pairing.observed)})
    wanted = replace(
        row_filter, numbers=observed.numbers, texts=observed.texts, carried=row_filter.reads
    )
    return fold_rows(source, wanted, _MissingPredictions(pairing))[1]


@dataclass(frozen=True)
class _MissingPredictions:
    """Counts them by group."""

    pairing: FromColumns

    def empty(self) -> Integers:
        return np.zeros(self.pairing.grouping.size if self.pairing.grouping else 1, np.intp)

    def step(self, rows: Rows) -> Integers:
        missing = np.zeros(rows.size, dtype=bool)
        for name in names_in(self.pairing.predicted):
            missing |= is_missing(rows.of(rows.block.columns[name]))
        if (grouping := self.pairing.grouping) is None:
            return np.array([np.count_nonzero(missing)])
        return np.bincount(grouping.codes(rows.block, rows.kept)[missing], minlength=grouping.size)

    def merge(self, left: Integers, right: Integers) -> Integers:
        return left + right


def _expression(text: str, source: Source) -> Expr:
    column = source.find(text)
    if column is not None and source.column_type(column).kind == "text":
        remedy = "R² scores numbers. Correct the value, or choose another column."
        problem = f"Column '{column}' holds text. Convert it to numbers."
        raise non_number_error(source, column, remedy) or GoodfitError(problem)
    return option_expression(text, source)


def _dropped_notes(tally: Tally, predicted: Expr, label: str) -> list[str]:
    notes = tally.notes()
    if any(name in names_in(predicted) for name, _ in tally.missing_in):
        notes.append(
            f"Some predictions in '{label}' are missing. If those rows were the hard ones, the "
            "score flatters it."
        )
    return notes


def _with_rows(
    scores: Iterator[Score], pairs: PairSource, pairing: FromColumns, tally: Tally
) -> list[Score]:
    """Each score with its group, its count of dropped rows, and the way back to its rows."""
    if (grouping := pairing.grouping) is None:
        return [replace(next(scores), n_dropped=tally.missing, pairs=pairs)]
    sizes = None
    if tally.missing or tally.weightless:
        sizes = pairs.source.fold(GroupSizes(grouping), grouping.reads)[1].tolist()
    labels = zip(*grouping.labels().values(), strict=True)
    return [
        replace(
            score,
            n_dropped=sizes[code] - score.n if sizes else 0,
            group=dict(zip(grouping.names, label, strict=True)),
            pairs=replace(pairs, pairing=replace(pairing, group=code)),
        )
        for code, (score, label) in enumerate(zip(scores, labels, strict=True))
    ]
