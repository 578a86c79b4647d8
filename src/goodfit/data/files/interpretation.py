"""The one reading of each column of a table, and the rows that are totals.

A scan converts under the reading that the leading rows suggest, and gathers evidence as it goes.
If the whole column's evidence gives another reading, the scan's values are dropped and it is run
again. So a cell's value never depends on the chunk, file or worker that it falls in.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from goodfit.data.files.column_types import converter_for, initial_reading
from goodfit.data.files.converting import Evidence
from goodfit.data.files.file_set import FileSet, ParsedPiece
from goodfit.data.files.number_columns import NumberEvidence
from goodfit.data.files.numbers import parse_number
from goodfit.data.files.summary_labels import has_total_label
from goodfit.data.files.table import ColumnCells, ColumnReadings, NotesByTopic, labels_from
from goodfit.data.files.totals import TotalRows, find_totals
from goodfit.data.readings import WRITTEN, Reading, clean_cell
from goodfit.data.source import find_column, no_such_column
from goodfit.errors import GoodfitError

_USUAL_DECIMAL = {";": ",", ",": "."}  # by separator


@dataclass(frozen=True)
class ScanFindings:
    """What a scan of some rows learnt."""

    evidence: Mapping[str, Evidence] = field(default_factory=dict)
    notes: NotesByTopic = field(default_factory=dict)
    may_hold_total: bool = False
    separators: frozenset[str] = frozenset()

    @classmethod
    def of(cls, parsed: ParsedPiece) -> ScanFindings:
        evidence = {name: column.evidence for name, column in parsed.columns.items()}
        return cls(evidence, parsed.notes, parsed.may_hold_total, frozenset([parsed.separator]))

    def merge(self, later: ScanFindings) -> ScanFindings:
        evidence = dict(later.evidence)
        for name, own in self.evidence.items():
            evidence[name] = own.merge(evidence[name]) if name in evidence else own
        notes = self.notes | {key: n for key, n in later.notes.items() if key not in self.notes}
        return ScanFindings(
            evidence,
            notes,
            self.may_hold_total or later.may_hold_total,
            self.separators | later.separators,
        )


Gather = Callable[[ColumnReadings], ScanFindings]


def gather_findings(files: FileSet, wanted: ColumnReadings) -> ScanFindings:
    pieces = (ScanFindings.of(parsed) for _, parsed in files.pieces(wanted))
    return reduce(ScanFindings.merge, pieces, ScanFindings())


class Interpretation:
    """`earlier` holds the readings of the data that a model was fitted to, for new data to follow.

    `gather` scans the whole table under some readings; on a cluster, the workers do.
    """

    def __init__(
        self, files: FileSet, gather: Gather, earlier: Mapping[str, Reading] | None = None
    ) -> None:
        self._files, self._gather, self.earlier = files, gather, earlier
        found = ((find_column(name, files.names), how) for name, how in (earlier or {}).items())
        self._earlier = {name: reading for name, reading in found if name is not None}
        self._declared = {_require_column(name, files.names) for name in files.options.as_text}
        self.as_number = {_require_column(name, files.names) for name in files.options.as_number}
        self._given: dict[str, Reading] = {}
        self._readings: dict[str, Reading] = {}
        self._first_evidence: dict[str, Evidence] = {}
        self._settled: set[str] = set()
        self._separators = frozenset([files.first.separator])
        self.totals: TotalRows | None = TotalRows() if files.options.keep_totals else None
        self.notes = files.notes

    def readings(self, columns: Iterable[str]) -> dict[str, Reading]:
        """Final for a settled column, and otherwise the best so far."""
        for name in columns:
            if name not in self._readings:
                self._readings.setdefault(name, self._first_reading(name))
        return {name: self._readings[name] for name in columns}

    def fix(self, readings: ColumnReadings, totals: tuple[int, ...]) -> None:
        """For one of several files, whose readings were settled over them all."""
        self._readings |= readings
        self._settled |= readings.keys()
        self.totals = TotalRows(totals)

    def is_settled(self, columns: Collection[str]) -> bool:
        return self.totals is not None and self._settled.issuperset(columns)

    def settle(self, columns: Collection[str]) -> None:
        while not self.is_settled(columns):
            used = self.readings(columns)
            self.confirms(used, self.total_rows, self._gather(used))

    @property
    def total_rows(self) -> tuple[int, ...]:
        return () if self.totals is None else self.totals.rows

    def confirms(
        self, used: ColumnReadings, totals: tuple[int, ...], findings: ScanFindings
    ) -> bool:
        """Takes in a whole scan's findings, and says whether its readings and totals were right."""
        if not self._revise(used, findings):
            return False
        if self.totals is None:
            is_suspect = findings.may_hold_total or has_total_label(self._leading_cells)
            self.totals = self._find_totals() if is_suspect else TotalRows()
        return totals == self.total_rows

    def _revise(self, used: ColumnReadings, findings: ScanFindings) -> bool:
        self._separators = findings.separators
        decided = {
            name: self._decide(name, self._with_first_scan(name, findings.evidence[name]), True)
            for name in used
            if name in findings.evidence
        }
        self._readings |= decided
        if any(reading != used[name] for name, reading in decided.items()):
            return False
        self._settled |= used.keys()
        self.notes = self.notes | {k: n for k, n in findings.notes.items() if k not in self.notes}
        return True

    def _with_first_scan(self, name: str, evidence: Evidence) -> Evidence:
        """The first scan shows how the cells are spelt. A later one can only revise their range."""
        first = self._first_evidence.setdefault(name, evidence)
        if isinstance(first, NumberEvidence) and isinstance(evidence, NumberEvidence):
            return replace(first, codes=evidence.codes, low=evidence.low, high=evidence.high)
        return first

    def _find_totals(self) -> TotalRows:
        readings = self.readings(self._usable_names)
        numbers = [name for name, reading in readings.items() if reading.form == "number"]
        while not self._settled.issuperset(numbers):
            used = self.readings(numbers)
            self._revise(used, self._gather(used))
        labels = {name: WRITTEN for name, reading in readings.items() if reading.form == "text"}
        return find_totals(self._files.pieces(self.readings(numbers) | labels))

    @property
    def _usable_names(self) -> list[str]:
        return [name for name in self._files.names if name not in self._files.refusals]

    def _initial_reading(self, name: str) -> Reading:
        if name not in self._given:
            earlier = self._earlier.get(name)
            if name in self._declared:
                earlier = replace(earlier or Reading("text"), form="text")
            elif earlier and name in self.as_number:
                earlier = replace(earlier, labels=None)
            cells = (
                [] if earlier and earlier.form == "text" else self._files.first_filled_cells(name)
            )
            self._given[name] = initial_reading(cells, self._files.options, earlier)
        return self._given[name]

    def _first_reading(self, name: str) -> Reading:
        leading = labels_from(self._files.leading_cells(name))
        cells = ColumnCells(None, leading, quotes_text=self._files.first.quotes_text)
        given = self._initial_reading(name)
        evidence = converter_for(name, given).convert(cells).evidence
        # A mark that is fixed is parsed with no look for evidence, which a guess still needs.
        return replace(self._decide(name, evidence, is_whole=False), is_fixed=given.is_fixed)

    def _decide(self, name: str, evidence: Evidence, is_whole: bool) -> Reading:
        given, fallback = self._initial_reading(name), self._earlier.get(name)
        if not isinstance(evidence, NumberEvidence) or self._files.options.decimal:
            return evidence.decide(given, fallback)
        is_open = evidence.is_open and not given.is_fixed
        is_inherited = is_open and fallback is not None and fallback.is_fixed
        if is_open and not is_inherited:
            fallback = self._as_other_columns(evidence, is_whole)
        reading = evidence.decide(given, fallback)
        # Another file's decimal mark does not overrule what this file's separator suggests.
        if is_inherited or len(self._separators) > 1:
            suggested = {_USUAL_DECIMAL.get(separator) for separator in self._separators}
            if suggested & evidence.doubtful - {reading.decimal}:
                return replace(reading, is_ambiguous=True)
        return reading

    def _as_other_columns(self, evidence: NumberEvidence, is_whole: bool) -> Reading:
        """For a column of 1,234 or 1.234 that does not prove its own decimal mark."""
        separator = self._files.first.separator
        # Decimal commas that had to be quoted say nothing about a bare 1.234 in the next column.
        is_plain = separator in (",", "") and "," not in evidence.doubtful
        if is_plain and not evidence.suggests_thousands:
            return Reading("number")
        marks = self._leading_marks or (self._all_marks if is_whole else set())
        if len(marks) == 1 and not (is_plain and marks == {","}):
            return Reading("number", decimal=min(marks), is_fixed=True)
        # Semicolons come with decimal commas.
        return Reading("number", is_ambiguous=separator == ";")

    @property
    def _leading_cells(self) -> Iterator[str]:
        return (cell for name in self._files.names for cell in self._files.leading_cells(name))

    @cached_property
    def _leading_marks(self) -> set[str]:
        """The decimal marks that the leading rows prove."""
        cells = set(self._leading_cells)
        numbers = (parse_number(clean_cell(cell)) for cell in cells if "." in cell or "," in cell)
        return {number.proves for number in numbers if number and number.proves}

    @cached_property
    def _all_marks(self) -> set[str]:
        given = {name: self._initial_reading(name) for name in self._usable_names}
        found = self._gather(
            {n: reading for n, reading in given.items() if reading.form == "number"}
        )
        evidence = (each for each in found.evidence.values() if isinstance(each, NumberEvidence))
        return {mark for each in evidence for mark in each.proven}


def _require_column(name: str, names: tuple[str, ...]) -> str:
    if (found := find_column(name, names)) is None:
        raise GoodfitError(no_such_column(name, names))
    return found
