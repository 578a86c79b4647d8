"""What a table holds: each column's type and missing values, and how it was read."""

from __future__ import annotations

from goodfit.data.files.cell_source import CellSource
from goodfit.data.source import TIME_UNITS, Kind, Source, UnusableColumn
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
    return Columns(title, gaps.rows, tuple(columns), notes)
