"""What a table holds: each column's type and missing values, and how it was read."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from goodfit.data.files.cell_source import CellSource
from goodfit.data.number_labels import has_leading_zero
from goodfit.data.source import TIME_UNITS, Kind, Source, UnusableColumn
from goodfit.errors import GoodfitError, Note, Option
from goodfit.reducers.missing import CountMissing
from goodfit.results.columns import Columns, ColumnSummary


def survey(source: Source, title: str) -> Columns:
    """A column that cannot be read has no count, and a note says why. The others are unharmed."""
    kinds: dict[str, Kind] = {}
    refusals = []
    for name in source.names:
        try:
            kinds[name] = source.column_type(name).kind
        except UnusableColumn as refusal:
            kinds[name] = "other"
            refusals.append(refusal.note)
    usable = [name for name, kind in kinds.items() if kind != "other"]
    if isinstance(source, CellSource):
        gaps, faults = source.fold_readable(CountMissing(), usable)
    else:
        gaps, faults = source.fold(CountMissing(), usable), {}
    unknown = set(faults) | (set(kinds) - set(usable))
    columns = (
        ColumnSummary(name, kind, None if name in unknown else gaps.missing[name])
        for name, kind in kinds.items()
    )
    times = (f"As a number, '{n}' is {TIME_UNITS[k]}." for n, k in kinds.items() if k in TIME_UNITS)
    notes = (*refusals, *(fault.note for fault in faults.values()), *source.notes(usable), *times)
    return Columns(title, gaps.rows, tuple(columns), (*notes, *_notes_on_labels(source, usable)))


def _notes_on_labels(source: Source, names: list[str]) -> Iterator[str]:
    for name in names:
        if not (isinstance(source, CellSource) and source.looks_like_labels(name)):
            continue
        try:
            spellings = source.check_labels(name) or {}
        except GoodfitError as merged:
            yield merged.note
            continue
        for cell in islice(filter(has_leading_zero, spellings.values()), 1):
            yield Note(
                f"In '{name}', {cell} is a number, and keeps its spelling where it names a group. "
                "To read the column as text, use ",
                Option("as_text", [name], "gf.read"),
                ".",
            )
