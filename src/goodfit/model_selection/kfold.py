"""Which fold each row is held out in: at random, with its cluster, or by its time.

It depends on the seed and on the row's position or key, and never on how the table is read.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from goodfit.data.source import ColumnType
from goodfit.design.evaluation import as_numbers, is_missing
from goodfit.design.keys import Key, KeyValues, NumberKey, key_of
from goodfit.design.row_options import fill_or_leave_out
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, Option, counted
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.fold import Adapted
from goodfit.reducers.hashing import splitmix64

DEALT_ROWS = 100_000
ROW_ORDER = "(row)"  # stands for a column of times, where the rows are in order
_FEWEST_PER_FOLD = 100  # where the folds are drawn, so that none is left empty
_USUAL_FOLDS, _USUAL_FORWARD_FOLDS = 10, 5


class Splitter(ABC):
    """Numbers each row's fold from 0 to `count` − 1.

    A fold is predicted from all the others; or if `forward` from those before it, and then the
    first is never predicted.
    """

    count: int
    forward: ClassVar[bool] = False

    @property
    def reads(self) -> tuple[str, ...]:
        return ()

    @property
    def held_out(self) -> range:
        return range(1 if self.forward else 0, self.count)

    @abstractmethod
    def in_block(self, block: Block) -> Integers:
        """For every row. One that the fit did not use gets any fold."""

    def in_rows(self, rows: Rows) -> Integers:
        return rows.of(self.in_block(rows.block))

    def trains(self, fold: int, block: Block) -> Flags:
        """The rows from which `fold` is predicted."""
        compare = np.less if self.forward else np.not_equal
        return compare(self.in_block(block), fold)


@dataclass(frozen=True, eq=False)
class Folds(Splitter):
    """The usable rows of a small table are dealt out evenly; in a large one each row draws a fold.

    `dealt` holds the former's row numbers in order, and their folds.
    """

    count: int
    key: int
    dealt: tuple[Integers, Integers] | None = None

    def in_block(self, block: Block) -> Integers:
        return self.of(block.row_numbers())

    def of(self, numbers: Integers) -> Integers:
        if self.dealt is not None:
            known, folds = self.dealt
            return folds.take(known.searchsorted(numbers), mode="clip")
        bits = splitmix64(numbers, self.key)
        bits >>= 32
        bits *= self.count
        bits >>= 32
        return bits.view(np.int64)


@dataclass(frozen=True, eq=False)
class ClusterFolds(Splitter):
    """`dealt` is the fold of each of the `clusters`."""

    count: int
    clusters: Key
    dealt: Integers

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.clusters.name,)

    def in_block(self, block: Block) -> Integers:
        clusters, column = self.clusters, block.columns[self.clusters.name]
        if isinstance(clusters, NumberKey) and clusters.table is not None:
            assert not isinstance(column, Labels)
            # An unused row's key may be missing, or beyond the table.
            column = np.fmin(np.fmax(column, clusters.values[0]), clusters.values[-1])
        return self.dealt.take(clusters.codes(column), mode="clip")


@dataclass(frozen=True, eq=False)
class ForwardFolds(Splitter):
    """`ends` holds the last time of every fold but the last."""

    count: int
    ends: NumberKey
    forward = True

    @property
    def reads(self) -> tuple[str, ...]:
        return _columns_for(self.ends.name)

    def in_block(self, block: Block) -> Integers:
        return self.ends.ranks(as_numbers(_key_column(block, self.ends.name)))


def folds_for(fitted: FittedModel, k: Any, seed: Any) -> Folds:
    n = fitted.solution.sums.n
    count, key = _fold_count(k, _USUAL_FOLDS, n, counted(n, "row")), _hash_key(seed)
    if n > DEALT_ROWS:
        if n < count * _FEWEST_PER_FOLD:
            raise GoodfitError(
                f"With {n:,} rows there can be at most {n // _FEWEST_PER_FOLD:,} folds. To leave "
                "out one row at a time, use predicted R²."
            )
        return Folds(count, key)
    numbers = np.concatenate(list(fitted.map(_row_numbers)))
    return Folds(count, key, (numbers, _deal(numbers, count, key)))


def cluster_folds(fitted: FittedModel, k: Any, seed: Any, column: str) -> ClusterFolds:
    clusters = _distinct_keys(fitted, column, "cluster")
    fitted.source.check_labels(column)
    size = clusters.size
    count = _fold_count(k, _USUAL_FOLDS, size, f"{size:,} clusters of '{column}'")
    return ClusterFolds(count, clusters, _deal(np.arange(1, size + 1), count, _hash_key(seed)))


def forward_folds(fitted: FittedModel, k: Any, column: str) -> ForwardFolds:
    """As in scikit-learn's TimeSeriesSplit, the times left over go to the first fold."""
    times = _distinct_keys(fitted, column, "order")
    assert isinstance(times, NumberKey)
    size = times.size
    count = _fold_count(k, _USUAL_FORWARD_FOLDS, size - 1, f"{size:,} times", fewest=1)
    ends = size - 1 - size // (count + 1) * np.arange(count, 0, -1)
    return ForwardFolds(count + 1, NumberKey(column, times.type, times.values[ends], None))


def _fold_count(k: Any, usual: int, most: int, available: str, fewest: int = 2) -> int:
    k = min(usual, most) if k is None else k
    if not isinstance(k, Integral) or not fewest <= int(k) <= most:
        raise GoodfitError(
            Option("k"),
            f" is {k!r}, and the fit has {available}. Give a whole number of folds, from "
            f"{fewest} up to {most:,}.",
        )
    return int(k)


def _hash_key(seed: Any) -> int:
    if not isinstance(seed, Integral):
        raise GoodfitError(Option("seed"), f" is {seed!r}. Give a whole number.")
    return int(splitmix64(np.array([int(seed) % 2**64], np.uint64), 1)[0])


def _deal(numbers: Integers, count: int, key: int) -> Integers:
    folds = np.empty(len(numbers), np.intp)
    folds[np.argsort(splitmix64(numbers, key))] = np.arange(len(numbers)) % count
    return folds


def _row_numbers(block: Residuals) -> Integers:
    return block.rows.numbers()


def _columns_for(name: str) -> tuple[str, ...]:
    return () if name == ROW_ORDER else (name,)


def _key_column(block: Block, name: str) -> Values:
    return block.row_numbers() if name == ROW_ORDER else block.columns[name]


def _distinct_keys(fitted: FittedModel, name: str, option: str) -> Key:
    """Text is sorted, whatever order its column declares, so that a file and a frame agree."""
    kind = "number" if name == ROW_ORDER else fitted.source.column_type(name).kind
    if kind == "other" or (kind, option) == ("text", "order"):
        usable = "numbers or dates" if option == "order" else "numbers, text or dates"
        raise GoodfitError(f"'{name}' cannot be the ", Option(option), f". Use {usable}.")
    values = Adapted(partial(_used_keys, name, option), KeyValues(name))
    key = key_of(name, ColumnType(kind), fitted.fold(values, also=_columns_for(name)))
    if key.size < 2:
        raise GoodfitError(
            f"Every row has the same '{name}', which leaves nothing to hold out. Give another "
            "column as ",
            Option(option),
            ".",
        )
    return key


def _used_keys(name: str, option: str, block: Residuals) -> Block:
    rows = block.rows
    keys = rows.of(_key_column(rows.block, name))
    if (missing := is_missing(keys)).any():
        remedy = fill_or_leave_out(name)
        raise rows.error(int(missing.argmax()), f"The {option}, '{name}', has no value", remedy)
    return Block({name: keys}, rows.size)
