"""The cross-products of every group in one pass, each about a row of its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.evaluation import evaluate, is_missing
from goodfit.design.grouping import Grouping
from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.reducers.block import Block


def width_of(columns: GramColumns) -> int:
    return int(columns.fitted.stop) + columns.spares


def _dense_columns(columns: GramColumns, rows: Rows) -> Floats:
    """All the columns, dense. They may be `rows.table` itself."""
    dense, coded = columns.of(rows)
    if not coded:
        return dense  # type: ignore[no-any-return]
    whole = np.empty((width_of(columns), rows.size))
    whole[columns.dense_places] = dense
    for codes, values, places in coded:
        chosen = codes == np.arange(1, len(places) + 1)[:, None]
        whole[places + columns.fitted.start] = chosen if values is None else chosen * values
    return whole


@dataclass(frozen=True)
class _OneRowEach:
    columns: GramColumns
    grouping: Grouping
    row_filter: RowFilter

    def __call__(self, block: Block) -> tuple[Integers, Floats]:
        rows = self.row_filter.rows(block)
        places = np.full(self.grouping.size, -1)
        places[self.grouping.codes(block, rows.kept)] = np.arange(rows.size)
        present = np.flatnonzero(places >= 0)
        return present, _dense_columns(self.columns, rows)[:, places[present]]


def shifts_of(
    columns: GramColumns, grouping: Grouping, row_filter: RowFilter, source: Source
) -> Floats:
    """Shape (columns, groups). The scan stops as soon as it has met every group."""
    shifts = np.zeros((width_of(columns), grouping.size))
    met = np.zeros(grouping.size, dtype=bool)
    for present, values in source.map(_OneRowEach(columns, grouping, row_filter), row_filter.reads):
        shifts[:, present], met[present] = values, True
        if met.all():
            break
    shifts[: 1 if columns.design.intercept else columns.fitted.stop] = 0
    return shifts


class GroupSums(NamedTuple):
    """`upper` has a row for each pair of columns, in the order of `np.triu_indices`."""

    n: Integers
    upper: Floats

    def products(self, width: int) -> Floats:
        whole = np.zeros((width, width, len(self.n)))
        whole[np.triu_indices(width)] = self.upper
        return whole


@dataclass(frozen=True, eq=False)
class GroupMoments:
    """With `mix`, each group's fitted columns are first multiplied by a triangle of its own."""

    columns: GramColumns
    grouping: Grouping
    shifts: Floats
    mix: Floats | None = None

    def empty(self) -> GroupSums:
        width, groups = self.shifts.shape
        return GroupSums(np.zeros(groups, np.intp), np.zeros((width * (width + 1) // 2, groups)))

    def shifted(self, rows: Rows) -> tuple[Integers, Floats]:
        """Each row's group, and the columns less that group's shifts."""
        codes = self.grouping.codes(rows.block, rows.kept)
        values, spare = _dense_columns(self.columns, rows), np.empty(rows.size)
        for column, shifts in zip(values[1:], self.shifts[1:], strict=True):
            column -= shifts.take(codes, out=spare, mode="clip")
        return codes, values

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, rows: Rows) -> GroupSums:
        (codes, values), spare = self.shifted(rows), np.empty(rows.size)
        if self.mix is not None:
            fitted = values[self.columns.fitted]
            for last in range(len(fitted) - 1, 0, -1):
                for earlier in range(last):
                    fitted[last] += fitted[earlier] * self.mix[earlier, last].take(codes)
        groups = self.grouping.size
        sums = GroupSums(np.bincount(codes, minlength=groups), self.empty().upper)
        places = iter(sums.upper)
        for first, column in enumerate(values):
            left = column if rows.weights is None else column * rows.weights
            ones = not first and rows.weights is None
            if ones:
                next(places)[:] = sums.n
            for other in values[1 if ones else first :]:
                product = other if ones else np.multiply(left, other, out=spare)
                next(places)[:] = np.bincount(codes, product, groups)
        return sums

    @np.errstate(over="ignore", invalid="ignore")
    def merge(self, left: GroupSums, right: GroupSums) -> GroupSums:
        return GroupSums(left.n + right.n, left.upper + right.upper)


@dataclass(frozen=True, eq=False)
class FaultyGroups:
    """The groups with a row that a fit would refuse: an infinity, log(0), a negative weight."""

    columns: GramColumns
    grouping: Grouping
    row_filter: RowFilter

    def empty(self) -> Flags:
        return np.zeros(self.grouping.size, dtype=bool)

    def step(self, block: Block) -> Flags:
        design, row_filter = self.columns.design, self.row_filter
        nodes = [self.columns.response, design.offset, *(base.expression for base in design.bases)]
        bad = np.zeros(block.size, dtype=bool)
        for values in (
            *(block.columns[name] for name in row_filter.numbers),
            *(evaluate(node, block.columns) for node in nodes if node is not None),
        ):
            bad |= ~np.isfinite(values)  # type: ignore[arg-type]
        for name in (*row_filter.numbers, *row_filter.texts):
            bad &= ~is_missing(block.columns[name])
        if isinstance(weights := row_filter.weights, Expr):
            weights = evaluate(weights, block.columns)
            bad |= ~((weights >= 0) & (weights < np.inf))
        elif weights is not None:
            bad |= (weights[block.span] < 0) | (weights[block.span] == np.inf)
        kept, codes = self.grouping.members(block)
        faulty = self.empty()
        faulty[codes[bad if kept is None else bad[kept]]] = True
        return faulty

    def merge(self, left: Flags, right: Flags) -> Flags:
        return left | right
