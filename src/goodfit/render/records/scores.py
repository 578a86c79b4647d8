"""Scores of predictions."""

from __future__ import annotations

import math

from goodfit.errors import Note, counted
from goodfit.numerics.digits import percent, significant
from goodfit.render.document import Document, DocumentTable, Lines, Notes, Paragraph, TableColumn
from goodfit.render.numbers import number_column, text_column
from goodfit.results.scores import MEASURES, Score, Scores

_HEADERS = {"r2": "R²", "adj_r2": "Adjusted R²", "rmse": "RMSE", "mae": "MAE", "bias": "Bias"}
_DATA_ONLY = ("n_dropped", "ss_res", "ss_tot")
_MOST_NOTES = 12


def present_score(score: Score) -> Document:
    rows = counted(score.n, "weighted row" if score.weighted else "row")
    caption = f"{score.predicted} against {score.observed}, on {rows}:"
    if score.folds:
        caption = f"{score.folds}-fold cross-validation, on {rows}:"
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
    elif several and not keys:
        best = min(rows, key=lambda row: row.rmse)
        tied = sum(row.rmse == best.rmse for row in rows) > 1
        closing.append("" if tied else f"{best.predicted} comes closest.")
    own: list[str] = [Note(_label(row, several), ": ", note) for row in rows for note in row.notes]
    if len(own) > _MOST_NOTES:
        own[_MOST_NOTES:] = [f"{len(own) - _MOST_NOTES:,} more notes are in the JSON or the rows."]
    return [
        DocumentTable([*keys, *names, *_measures(rows)], caption),
        *(Paragraph(text) for text in closing if text),
        Notes([*scores.notes, *own]),
    ]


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
