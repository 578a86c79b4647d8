"""Scores of predictions."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter

from goodfit.errors import Note, counted, joined
from goodfit.numerics.digits import percent, significant
from goodfit.render.document import Document, DocumentTable, Lines, Notes, Paragraph, TableColumn
from goodfit.render.numbers import number_column, text_column
from goodfit.results.scores import GAPS, MEASURES, Score, Scores

_HEADERS = {"r2": "R²", "adj_r2": "Adjusted R²", "rmse": "RMSE", "mae": "MAE", "bias": "Bias"}
_GAP_HEADERS = ("RMSE gap", "Low", "High")
_DATA_ONLY = ("n_dropped", "ss_res", "ss_tot")
_MOST_NOTES = 12


def present_score(score: Score) -> Document:
    rows = counted(score.n, "weighted row" if score.weighted else "row")
    caption = f"{score.predicted} against {score.observed}, on {rows}:"
    if score.folds:
        scheme = f" holding out each '{score.cluster}' whole," if score.cluster else ""
        scheme = f" forward in order of '{score.order}'," if score.order else scheme
        caption = f"{score.folds}-fold cross-validation,{scheme} on {rows}:"
    columns = [
        column._replace(only="data") if column.key == "n" else column
        for column in _measures((score,))
    ]
    return [
        DocumentTable(columns, caption),
        Paragraph(_meaning(score)),
        *_error_decomposition(score),
        Notes(score.notes),
    ]


def present_scores(scores: Scores) -> Document:
    rows = scores.rows
    keys = [text_column(key, (row.group[key] for row in rows)) for key in rows[0].group]
    names = [
        text_column(role, values)._replace(only=None if len(set(values)) > 1 else "data")
        for role in ("observed", "predicted")
        if (values := [getattr(row, role) for row in rows])
    ]
    outputs, several = (column.only is None for column in names)
    caption = f"{'Predictions' if several else rows[0].predicted} against "
    caption += "each output:" if outputs else f"{rows[0].observed}:"
    closing = []
    if rows[0].baseline is not None:
        closing.append(f"R² is measured against the baseline, {rows[0].baseline}.")
    if outputs and not keys:
        closing.append(f"The mean R² of the outputs is {significant(scores.mean_r2)}.")
    columns, gaps = [*keys, *names, *_measures(rows)], []
    if scores.level:
        # People get a second table, and CSV more columns in the first.
        columns += [column._replace(only="data") for column in _gaps(rows)]
        gaps.append(_gap_table(rows, scores.level))
        closing.append(_tally_of_groups(rows) if keys else _ranking(rows))
    own: list[str] = [Note(_label(row, several), ": ", note) for row in rows for note in row.notes]
    if len(own) > _MOST_NOTES:
        own[_MOST_NOTES:] = [f"{len(own) - _MOST_NOTES:,} more notes are in the JSON or the rows."]
    return [
        DocumentTable(columns, caption),
        *gaps,
        *(Paragraph(text) for text in closing if text),
        Notes([*scores.notes, *own]),
    ]


def _gaps(rows: Sequence[Score]) -> list[TableColumn]:
    return [
        *(
            number_column(header, [getattr(row, name) for row in rows], name, blank="")
            for name, header in zip(GAPS, _GAP_HEADERS, strict=True)
        ),
        text_column("Verdict", (row.verdict or "" for row in rows), key="verdict"),
    ]


def _by_group(rows: Sequence[Score]) -> list[list[Score]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row.group.values())].append(row)
    return list(groups.values())


def _gap_table(rows: Sequence[Score], level: float) -> DocumentTable:
    rows = [row for rivals in _by_group(rows) for row in sorted(rivals, key=attrgetter("rmse"))]
    columns = [text_column(key, (row.group[key] for row in rows)) for key in rows[0].group]
    columns += [text_column("predicted", (row.predicted for row in rows)), *_gaps(rows)]
    caption = f"How far each RMSE is above the best, with paired {percent(level, 6)} limits:"
    return DocumentTable([column._replace(only="display") for column in columns], caption)


def _ranking(rivals: Sequence[Score]) -> str:
    best, tied, worse = (
        [row.predicted for row in rivals if row.verdict == verdict]
        for verdict in ("best", "tie", "worse")
    )
    sentences = []
    if tied:
        sentences.append(f"{joined(best + tied)} are a tie: these rows cannot tell them apart.")
    if worse:
        sentences.append(f"{best[0]} is better than {joined(worse)}, by more than chance.")
    return " ".join(sentences)


def _tally_of_groups(rows: Sequence[Score]) -> str:
    groups = [rivals for rivals in _by_group(rows) if rivals[0].n]
    winners = Counter(
        min(rivals, key=attrgetter("rmse")).predicted
        for rivals in groups
        if all(row.verdict in ("best", "worse") for row in rivals)
    )
    parts = [f"{name} is better than the rest in {wins:,}" for name, wins in winners.most_common()]
    if ties := len(groups) - winners.total():
        parts.append(f"the lead is a tie in {ties:,}")
    return f"Of {counted(len(groups), 'group')}, {joined(parts)}."


def _label(row: Score, several: bool) -> str:
    keys = [f"{key} {'missing' if value is None else value}" for key, value in row.group.items()]
    return ", ".join([*keys, row.predicted] if several or not keys else keys)


def _measures(rows: tuple[Score, ...]) -> list[TableColumn]:
    columns = []
    for name in MEASURES:
        values = [getattr(row, name) for row in rows]
        hidden = name in _DATA_ONLY or (name == "adj_r2" and all(map(math.isnan, values)))
        column = number_column(_HEADERS.get(name, name), values, name, blank="NA")
        columns.append(column._replace(only="data") if hidden else column)
    return columns


def _meaning(score: Score) -> str:
    name = "the observed values" if score.observed == "observed" else score.observed
    subject = "Predictions of held-out rows" if score.folds else "The predictions"
    miss = f"miss by {significant(score.mae, 4)} on average"
    if score.ss_res == 0:
        return f"{subject} are exact."
    if math.isnan(score.r2):
        return f"{subject} {miss}."
    if score.baseline is not None:
        change = f"{percent(score.r2)} less than" if score.r2 >= 0 else "more than"
        return (
            f"{subject} {miss}. Their squared error is {change} that of the baseline, "
            f"{score.baseline}. About the observed mean, R² is {significant(score.r2_about_mean)}."
        )
    if score.r2 < 0:
        return f"{subject} do worse than the mean of {name}, and {miss}."
    return f"{subject} explain {percent(score.r2)} of the variation in {name}, and {miss}."


def _error_decomposition(score: Score) -> Document:
    if math.isnan(score.offset_share):
        return []
    shares = (score.offset_share, score.slope_share, score.scatter_share)
    offset, slope, scatter = (f"{share:.1%}" for share in shares)
    return [
        Lines([f"Of the squared error: offset {offset}, wrong slope {slope}, scatter {scatter}"])
    ]
