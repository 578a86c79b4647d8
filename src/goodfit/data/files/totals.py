"""Finds the rows that summarise the others, which would dominate any fit.

Rows near a file's ends raise the suspicion, and a scan of every column then settles it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np

from goodfit.data.files.file_set import ParsedPiece
from goodfit.data.files.options import reader_option
from goodfit.data.files.summary_labels import LARGEST_SHARE, MINOR_LABEL, statistics_of
from goodfit.errors import Note, joined
from goodfit.numerics.arrays import Flags, Floats, Numbers
from goodfit.reducers.block import Labels

_MOST_LABELLED = 2_000  # in one file; a label that more rows have is a level
_AGREEING = 0.9  # the share of the rows with one label that must bear it out
_FEWEST_PARTS = 3  # of a total that has no label
_ROUNDING = 1e-3


class TotalRows(NamedTuple):
    """`rows` are left out. The `doubtful` ones have a total's label, but not its values."""

    rows: tuple[int, ...] = ()
    doubtful: tuple[int, ...] = ()

    def notes(self, excluded: Iterable[int]) -> Iterator[str]:
        excluded = set(excluded)
        if rows := [row for row in self.rows if row not in excluded]:
            verb = "holds" if len(rows) == 1 else "hold"
            yield Note(
                f"{_name_rows(rows)} {verb} a total or summary of other rows. "
                "To keep such rows as data, use ",
                reader_option("keep_totals", True),
                ".",
                kind="totals",
            )
        if rows := [row for row in self.doubtful if row not in excluded]:
            yield Note(
                f"{_name_rows(rows[:1])} is labelled like a total, but its values are not those of "
                "one, so it counts as data unless you exclude it.",
                kind="totals",
            )


def _name_rows(rows: Sequence[int]) -> str:
    return f"{'Row' if len(rows) == 1 else 'Rows'} {joined(f'{row:,}' for row in rows)}"


class _Match(IntEnum):
    """How well a row's values bear out its label. A WEAK match could be chance."""

    NONE, WEAK, STRONG = range(3)


@dataclass(frozen=True)
class _Moments:
    """Of each column of some rows, without the missing values."""

    count: Floats
    total: Floats
    squares: Floats  # about the mean
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> _Moments:
        count, total = np.sum(~np.isnan(values), axis=0), np.nansum(values, axis=0)
        return cls(
            count.astype(float),
            total,
            np.nansum((values - total / count) ** 2, axis=0),
            np.fmin.reduce(values, axis=0, initial=np.inf),
            np.fmax.reduce(values, axis=0, initial=-np.inf),
        )

    def merge(self, other: _Moments) -> _Moments:
        count = self.count + other.count
        gap = self.total / self.count - other.total / other.count
        between = np.nan_to_num(gap**2 * self.count * other.count / count)
        return _Moments(
            count,
            self.total + other.total,
            self.squares + other.squares + between,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
        )

    def match(self, row: Floats, statistic: str) -> _Match:
        """Whether the row is this statistic of these rows, to the digits that it shows."""
        half_unit = np.array([_last_digit(value) / 2 for value in row.tolist()]) * (1 + 1e-9)
        # Each part may have been rounded too, unless they add up to a whole number.
        slack = half_unit * np.where(self.total % 1 == 0, 1, 1 + np.sqrt(self.count))
        is_sum = abs(row - self.total) <= np.maximum(slack, _ROUNDING * abs(row))
        variance, mean = self.squares / (self.count - 1), self.total / self.count
        deviations = [variance, self.squares / self.count, variance / self.count]
        candidates = {
            "whole": [mean],
            "mean": [mean],
            "spread": [variance, *map(np.sqrt, deviations)],
            "min": [self.low],
            "max": [self.high],
            "count": [self.count],
        }
        # A column such as the year, which the row only repeats, is no evidence either way.
        telling = np.where((self.low == self.high) & (row == self.low), np.nan, row)
        is_usable = ~np.isnan(telling) & (self.count > 1)
        is_sum &= is_usable
        if statistic == "sum":  # nor is a rate, whose overall value lies among the others
            is_rate = ~is_sum & (self.low <= row) & (row <= self.high)
            if (is_sum & (abs(row) > np.maximum(abs(self.low), abs(self.high)))).any():
                telling = np.where(is_rate, np.nan, telling)
        if statistic in ("sum", "whole") and _is_most(is_sum, telling):
            return _Match.STRONG
        matches = (abs(row - value) <= half_unit for value in candidates.get(statistic, ()))
        agreeing = max((int(np.sum(match & is_usable)) for match in matches), default=0)
        filled = int(np.sum(~np.isnan(telling)))
        if statistic in ("mean", "whole"):  # some of the means may be weighted
            is_proven = agreeing >= max(min(filled, 2), filled / 2, 1)
            return _Match.STRONG if is_proven else _Match.NONE
        return _Match(min(agreeing, 2)) if agreeing == filled else _Match.NONE

    def summed_by(self, row: Floats) -> bool:
        """The stricter test for a row with no label."""
        is_sum = abs(row - self.total) <= _ROUNDING * abs(row)
        is_spread = np.maximum(abs(self.low), abs(self.high)) < LARGEST_SHARE * abs(row)
        has_parts = np.count_nonzero(is_sum & is_spread & (self.count >= _FEWEST_PARTS)) > 1
        return bool(has_parts) and _is_most(is_sum, row)


def _last_digit(value: float) -> float:
    exponent = Decimal(repr(value)).normalize().as_tuple().exponent
    return 10.0 ** min(exponent, 0) if isinstance(exponent, int) else np.nan


def _is_most(matches: Flags, row: Floats) -> bool:
    """The other columns may hold rates, which do not add up."""
    filled = ~np.isnan(row)
    return bool(2 * np.count_nonzero(matches & filled) >= max(int(filled.sum()), 1))


class _RowRun(NamedTuple):
    """Consecutive rows of data, or one row that may summarise others."""

    moments: _Moments
    row: int = 0
    statistic: str = ""
    has_words: bool = False

    @property
    def values(self) -> Floats:
        return np.where(self.moments.count > 0, self.moments.total, np.nan)


def find_totals(pieces: Iterable[tuple[int, ParsedPiece]]) -> TotalRows:
    """The pieces hold every column of numbers, and every column of text as it is written."""
    rows: list[int] = []
    doubtful: list[int] = []
    with np.errstate(all="ignore"):
        files = [_file_runs(own) for _, own in groupby(pieces, key=lambda piece: piece[1].file)]
        data = [run for runs in files for run in runs if not run.statistic]
        grand = _pool_runs(data) if data else None
        for runs in files:
            found = _labelled_totals(runs, grand) | _unlabelled_totals(runs)
            rows += sorted(found)
            labelled = [run for run in runs if run.statistic]
            if len(labelled) == 1 and labelled[0].statistic == "sum":
                doubtful += {labelled[0].row} - found
    return TotalRows(tuple(rows), tuple(doubtful))


def _file_runs(pieces: Iterable[tuple[int, ParsedPiece]]) -> list[_RowRun]:
    runs, labelled = [], 0
    for run in (run for start, parsed in pieces for run in _runs(start, parsed)):
        runs.append(run)
        if (labelled := labelled + bool(run.statistic)) > _MOST_LABELLED:
            return []
    return runs


def _runs(start: int, parsed: ParsedPiece) -> Iterator[_RowRun]:
    """A piece's first, last and labelled rows each stand alone."""
    columns = [column.values for column in parsed.columns.values()]
    numbers = [column.real for column in columns if not isinstance(column, Labels)]
    if not numbers or not parsed.size:
        return
    values = np.array(numbers, dtype=np.float64).T
    statistics = np.full(parsed.size, "", dtype=object)
    for column in columns:
        if isinstance(column, Labels):
            labels = statistics_of(column)
            if parsed.may_hold_total:
                _mark_minor_labels(column, labels)
            statistics = np.where(statistics == "", labels, statistics)
    done = 0
    for index in sorted({0, parsed.size - 1, *np.flatnonzero(statistics != "").tolist()}):
        if index > done:
            yield _RowRun(_Moments.of(values[done:index]))
        has_words = len(numbers) < len(columns) or bool(np.isnan(values[index]).any())
        single = _Moments.of(values[index : index + 1])
        yield _RowRun(single, start + index + 1, statistics[index], has_words)
        done = index + 1


def _mark_minor_labels(column: Labels, labels: Numbers) -> None:
    """Add n, CV and the like to `labels`, where they are in a footer with a Mean or Total."""
    start = len(labels)
    while start and (
        labels[start - 1] or MINOR_LABEL.fullmatch(column.levels[column.codes[start - 1]].strip())
    ):
        start -= 1
    if any(labels[start:]):
        labels[start:] = [label or f"minor {at}" for at, label in enumerate(labels[start:])]


def _labelled_totals(runs: list[_RowRun], grand: _Moments | None) -> set[int]:
    """A labelled row may summarise the group above or below it, its file, or all the files."""
    if not any(run.statistic for run in runs):
        return set()
    groups = [list(own) for _, own in groupby(runs, lambda run: bool(run.statistic))]
    parts = [None if own[0].statistic else _pool_runs(own) for own in groups]
    whole = _pool_runs([run for run in runs if not run.statistic]) if any(parts) else None
    proven: list[_RowRun] = []
    for index, own in enumerate(groups):
        scopes = list(filter(None, (*parts[max(index - 1, 0) : index + 2], whole, grand)))
        matches = [
            (run, match)
            for run in own
            if run.statistic and scopes
            if (match := max(scope.match(run.values, run.statistic) for scope in scopes))
        ]
        proven += (run for run, match in matches if match is _Match.STRONG or len(matches) > 1)
    labelled, agreeing = (Counter(run.statistic for run in each) for each in (runs, proven))
    found = {r.row for r in proven if agreeing[r.statistic] >= _AGREEING * labelled[r.statistic]}
    # A median or a minor label is not checked, so the rows beside it vouch for it.
    if found & {run.row for run in groups[-1]}:
        found |= {run.row for run in groups[-1] if labelled[run.statistic] == 1}
    return found


def _unlabelled_totals(runs: list[_RowRun]) -> set[int]:
    data = [run for run in runs if not run.statistic]
    ends = [run for run in (*runs[:1], *runs[-1:]) if not run.statistic and run.has_words]
    return {
        end.row
        for end in (ends if len(data) > 1 else ())
        if _pool_runs([run for run in data if run is not end]).summed_by(end.values)
    }


def _pool_runs(runs: list[_RowRun]) -> _Moments:
    return reduce(_Moments.merge, (run.moments for run in runs))
