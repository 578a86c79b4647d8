"""Observed values beside their predictions, a block at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.grouping import Grouping
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.reducers.fold import Adapted, Fold, State


class Pairs(NamedTuple):
    """`error` is predicted − observed, which may have more digits than that difference."""

    observed: Floats
    predicted: Floats
    error: Floats
    weights: Floats | None = None
    baseline: Floats | None = None
    groups: Integers | None = None

    def only(self, rows: Flags) -> Pairs:
        return Pairs._make(None if each is None else each[rows] for each in self)


@dataclass(frozen=True)
class FromColumns:
    """Pairs from expressions in a table's columns; with `group`, only that group's."""

    observed: Expr
    predicted: Expr
    baseline: Expr | None = None
    grouping: Grouping | None = None
    group: int | None = None

    @np.errstate(over="ignore")
    def __call__(self, rows: Rows) -> Pairs:
        observed, predicted = (
            np.asarray(rows.values(node), np.float64) for node in (self.observed, self.predicted)
        )
        baseline = None if self.baseline is None else rows.values(self.baseline)
        groups = None if self.grouping is None else self.grouping.codes(rows.block, rows.kept)
        pairs = Pairs(observed, predicted, predicted - observed, rows.weights, baseline, groups)
        return pairs if self.group is None else pairs.only(np.asarray(groups == self.group))


def _unless_empty(pairing: Callable[[Rows], Pairs], rows: Rows) -> Pairs | None:
    pairs = pairing(rows)
    return pairs if len(pairs.observed) else None


@dataclass(frozen=True, eq=False)
class PairSource:
    """The way back from a score to its rows. `fold.step` is never given empty Pairs."""

    source: Source
    row_filter: RowFilter
    pairing: Callable[[Rows], Pairs]

    def fold(self, fold: Fold[Pairs, State]) -> State:
        on_rows = Adapted(partial(_unless_empty, self.pairing), fold)
        return fold_rows(self.source, self.row_filter, on_rows)[1]

    def sample(self, rows: int) -> Pairs:
        """The pairs among up to `rows` rows of the table."""
        return self.pairing(self.row_filter.rows(self.source.sample(self.row_filter.reads, rows)))
