"""The table of `fit_groups`, laid out to be read: its wide rows in parts, and notes below."""

from __future__ import annotations

import math
from collections.abc import Sequence

import polars as pl

from goodfit.errors import listed
from goodfit.numerics.digits import significant
from goodfit.render.document import Document, DocumentTable, Notes
from goodfit.render.tables import frame_table

_MOST_NOTES = 20
_CAPTIONS = ("Standard errors:", "p values:", "Lower {}:", "Upper {}:")
_P = 2  # where a term's p lies, counted from its estimate


def present_groups(
    frame: pl.DataFrame, notes: Sequence[str] = (), limits: str = "", shown: int | None = None
) -> Document:
    """`limits` names the confidence limits, if any. Notes also cover the groups not `shown`."""
    keys = frame.columns[: frame.columns.index("n")]
    width, last = (5, "_ci_high") if limits else (3, "_p")  # of each term's columns
    first = frame.width - 1
    while frame.columns[first - 1].rstrip("_").endswith(last):
        first -= width
    columns = frame_table(frame[:shown, :-1]).columns
    labels = [
        column
        if None not in (column.values or ())
        else column._replace(cells=_key_labels(frame[key][:shown]))
        for key, column in zip(keys, columns, strict=False)
    ]
    dropped = bool(frame["n_dropped"].sum())
    measures = [c for c in columns[len(keys) : first] if dropped or c.header != "n_dropped"]
    estimates = columns[first::width]
    tables = [DocumentTable([*labels, *measures, *estimates], fold=True, keys=len(keys))]
    for offset, caption in enumerate(_CAPTIONS[: width - 1], 1):
        pairs = zip(estimates, columns[first + offset :: width], strict=True)
        named = [column._replace(header=estimate.header) for estimate, column in pairs]
        if offset == _P:
            named = [
                column._replace(cells=list(map(_p_cell, column.values or ()))) for column in named
            ]
        if named:
            tables.append(
                DocumentTable([*labels, *named], caption.format(limits), fold=True, keys=len(keys))
            )
    return [*tables, Notes([*notes, *_notes(frame, keys)])]


def _p_cell(p: object) -> str:
    """Far tails underflow to 0, which would read as certainty."""
    if not isinstance(p, float) or math.isnan(p):
        return ""
    return "<2e-16" if p < 2e-16 else significant(p, 3)


def _key_labels(values: pl.Series) -> list[str]:
    return ["(missing)" if value is None else str(value) for value in values]


def _notes(frame: pl.DataFrame, keys: list[str]) -> list[str]:
    """Each note once, behind the groups that have it."""
    noted = frame.filter(frame["note"].is_not_null())
    groups: dict[str, list[str]] = {}
    for note, *label in zip(noted["note"], *(_key_labels(noted[key]) for key in keys), strict=True):
        groups.setdefault(note, []).append("/".join(label))
    notes = [
        f"{'Every group' if len(labels) == frame.height > 1 else listed(labels)}: {note}"
        for note, labels in groups.items()
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more notes are in the CSV and JSON."]
    return notes
