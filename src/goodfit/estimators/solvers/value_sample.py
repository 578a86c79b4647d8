"""A bounded sample of a fit's rows that depends on their values, and not on their order."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.columns import Column
from goodfit.data.memory import MemorySource
from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows
from goodfit.model.linear_predictor import as_linear
from goodfit.model.residuals import leverage_of, whitened_runs
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Labels, Values
from goodfit.reducers.hashing import GOLDEN_GAMMA, splitmix64

# About this many rows are drawn for each coefficient by leverage, so that no rare level is missed.
_BY_LEVERAGE = 15


class ValueSample(NamedTuple):
    """`rows` is all of `source` under `row_filter`. A `whole` sample is every row of the fit."""

    source: MemorySource
    row_filter: RowFilter
    rows: Rows
    whole: bool


class _Distinct(NamedTuple):
    """Distinct rows, with how often each occurs. Text is held as strings."""

    hashes: Any
    priorities: Floats
    counts: Integers
    weights: Floats
    columns: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class _LowestPriorities:
    solution: Solution
    names: tuple[str, ...]
    size: int

    def empty(self) -> _Distinct | None:
        return None

    def step(self, rows: Rows) -> _Distinct | None:
        hashes = _hashes(rows, self.solution.row_filter.texts)
        priorities: Floats = (hashes >> 11) / self._preferences(rows)
        at = np.arange(rows.size)
        if rows.size > (most := self.size + self.size // 8):
            low = np.flatnonzero(priorities <= np.partition(priorities, most)[most])
            at = low if np.count_nonzero(np.diff(np.sort(hashes[low]))) > self.size else at
        first, counts = self._choose(hashes[at], priorities[at], None)
        at = at[first]
        in_block = at if rows.kept is None else rows.kept[at]
        columns = tuple(_plain(rows.block.columns[name][in_block]) for name in self.names)
        weights = np.ones(len(at)) if rows.weights is None else rows.weights[at]
        return _Distinct(hashes[at], priorities[at], counts, weights, columns)

    def merge(self, left: _Distinct | None, right: _Distinct | None) -> _Distinct | None:
        if left is None or right is None:
            return left or right
        joined: list[Any] = [*map(np.concatenate, zip(left[:-1], right[:-1], strict=True))]
        hashes, priorities, counts, weights = joined
        at, counts = self._choose(hashes, priorities, counts)
        pairs = zip(left.columns, right.columns, strict=True)
        columns = tuple(np.concatenate(pair)[at] for pair in pairs)
        return _Distinct(hashes[at], priorities[at], counts, weights[at], columns)

    def _choose(self, hashes: Any, priorities: Floats, counts: Any) -> tuple[Integers, Integers]:
        """One row for each of the best distinct hashes, in order of hash, and their counts."""
        order = np.argsort(hashes)
        ordered = hashes[order]
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        totals = np.add.reduceat(np.ones_like(order) if counts is None else counts[order], starts)
        first = order[starts]
        if len(first) <= self.size:
            return first, totals
        best = np.sort(np.argpartition(priorities[first], self.size)[: self.size])
        return first[best], totals[best]

    def _preferences(self, rows: Rows) -> Floats:
        solution, leverage = self.solution, np.zeros(rows.size)
        if solution.sums.n > self.size and as_linear(solution):
            for part, whitened in whitened_runs(solution, solution.function.at(rows)[1]()):
                leverage[part] = leverage_of(whitened)
        if rows.weights is not None:
            leverage *= rows.weights
        return 1 + leverage * (_BY_LEVERAGE * solution.sums.n / self.size)


def sample_by_value(solution: Solution, source: Source, size: int) -> ValueSample:
    """About `size` of the rows to which a least-squares `solution` was fitted."""
    used = solution.row_filter
    names = (*used.numbers, *used.texts)
    found = fold_rows(source, used, _LowestPriorities(solution, names, size))[1]
    assert found is not None
    counts, whole = found.counts, solution.sums.n <= size
    if not whole:
        if len(counts) == size:  # a common row that is drawn by chance must not fill the sample
            counts = np.minimum(counts, np.sort(counts)[-size // 100])
        counts = np.maximum(np.rint(counts * (size / counts.sum())), 1).astype(np.intp)
    columns = {
        name: Column(source.column_type(name), _as_values(np.repeat(column, counts)))
        for name, column in zip(names, found.columns, strict=True)
    }
    held = MemorySource(names, int(counts.sum()), columns.__getitem__)
    weights = None if used.weights is None else np.repeat(found.weights, counts)
    row_filter = RowFilter(used.numbers, used.texts, weights)
    return ValueSample(held, row_filter, row_filter.rows(held.block(names, 0, held.size)), whole)


def _hashes(rows: Rows, texts: tuple[str, ...]) -> Any:
    parts = [*rows.table[1:], *([] if rows.weights is None else [rows.weights])]
    for name in texts:
        labels = rows.columns[name]
        assert isinstance(labels, Labels)
        checksums = [zlib.crc32(level.encode(errors="replace")) for level in labels.levels]
        parts.append(np.array(checksums, np.float64)[labels.codes])
    hashes = np.zeros(rows.size, np.uint64)
    for part in parts:
        hashes += (part + 0.0).view(np.uint64)  # the sum makes −0 into 0
        hashes ^= hashes >> 32
        hashes *= GOLDEN_GAMMA
    return splitmix64(hashes)


def _plain(values: Values) -> Any:
    return np.array(values.levels, object)[values.codes] if isinstance(values, Labels) else values


def _as_values(column: Any) -> Values:
    if column.dtype != object:
        return np.asarray(column)
    levels, codes = np.unique(column, return_inverse=True)
    return Labels(codes, tuple(levels))
