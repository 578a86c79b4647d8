"""Which rows a model uses: `exclude`, `where`, missing values and weights, in that order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Generic

import numpy as np

from goodfit.data.alignment import index_of, shared_index
from goodfit.data.columns import column_of
from goodfit.data.source import ColumnType, Source
from goodfit.data.threads import rows_per_block
from goodfit.design.evaluation import LEAVE_OUT, evaluate, is_missing, why_undefined
from goodfit.design.rows import Rows, Tally
from goodfit.design.schema import Schema
from goodfit.errors import GoodfitError, RowError, counted
from goodfit.formula.parser import parse_expression, pointing_into
from goodfit.formula.syntax import Call, Expr, Name, SpotError, names_in, walk
from goodfit.numerics.arrays import Flags, Floats, Integers, empty_aligned
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Fold, State
from goodfit.reducers.long_integers import LONG

# In a long block, a glance for gaps is cheaper than gathering the rows twice.
_LONG, _GLANCE = 100_000, 400
_BAD_WEIGHT = "A weight is an inverse variance: a finite number, 0 or more."


@dataclass(frozen=True, eq=False)
class RowFilter:
    """A row is used only if it has a value in each of `numbers` and `texts`.

    Blocks also hold the `carried` columns, such as the keys of groups, where gaps do not count.
    `width` is how many values the model makes of each row, if far more than it reads.
    """

    numbers: tuple[str, ...]
    texts: tuple[str, ...] = ()
    weights: Expr | Floats | None = None
    where: Expr | None = None
    exclude: Integers | None = None
    carried: tuple[str, ...] = ()
    width: int = 0

    @classmethod
    def of(cls, types: Mapping[str, ColumnType]) -> RowFilter:
        texts = tuple(name for name, each in types.items() if each.kind == "text")
        return cls(tuple(name for name in types if name not in texts), texts)

    def restrict(self, source: Source, weights: Any, where: Any, exclude: Any) -> RowFilter:
        """With the user's options, checked against `source`."""
        if weights is None and where is None and exclude is None:
            return self
        if where is not None and not isinstance(where, str):
            raise GoodfitError("where is a condition in text, such as 'x > 0'.")
        return replace(
            self,
            weights=None if weights is None else _weights(weights, source),
            where=None if where is None else option_expression(where, source, condition=True),
            exclude=None if exclude is None else _row_numbers(exclude),
        )

    def view_of(self, source: Source) -> Source:
        """`source` for a model with this row_filter: a bad cell in a row left out is no error."""
        if (self.exclude is not None and len(self.exclude)) or isinstance(self.weights, np.ndarray):
            source = source.in_fixed_order(across_runs=True)
        if self.where is None and self.exclude is None:
            return source
        needs = () if self.where is None else names_in(self.where)
        return source.sparing(_LeftOut(self.where, self.exclude), needs)

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """Every column that a block must hold."""
        options = [each for each in (self.weights, self.where) if isinstance(each, Expr)]
        return tuple(
            dict.fromkeys((*self.numbers, *self.texts, *names_in(*options), *self.carried))
        )

    def nothing(self) -> Tally:
        return Tally(0, 0, np.full(len(self.numbers), np.inf), np.full(len(self.numbers), -np.inf))

    def pieces(self, block: Block) -> list[Block]:
        """The block, cut so that its model matrix is no larger than a block should be."""
        most = rows_per_block(self.width)
        if not self.width or block.size <= most:
            return [block]
        return [block.part(first, most) for first in range(0, block.size, most)]

    def rows(self, block: Block) -> Rows:
        plain = self.weights is None and self.where is None and self.exclude is None
        if not plain or block.totals or (block.size >= _LONG and self._starts_with_gaps(block)):
            return self._sift(block, self.numbers)
        # Most blocks are whole, and the ranges, which are needed anyway, show it.
        rows = self._gather(block, None)
        bounds = zip(self.numbers, rows.tally.low.tolist(), rows.tally.high.tolist(), strict=True)
        suspects = [name for name, low, high in bounds if not -math.inf < low <= high < math.inf]
        if suspects or any(rows.columns[name].codes.min(initial=0) < 0 for name in self.texts):
            return self._sift(block, suspects)
        return rows

    def _starts_with_gaps(self, block: Block) -> bool:
        return any(is_missing(block.columns[name][:_GLANCE]).any() for name in self.numbers)

    def ranges(self, tally: Tally) -> dict[str, tuple[float, float]]:
        bounds = zip(tally.low.tolist(), tally.high.tolist(), strict=True)
        return dict(zip(self.numbers, bounds, strict=True))

    def confirm(self, tally: Tally) -> None:
        """The checks that need the whole table to have been seen."""
        if isinstance(self.weights, np.ndarray) and len(self.weights) != tally.seen:
            raise _unequal_weights(len(self.weights))
        if self.exclude is not None and self.exclude.max(initial=0) > tally.seen:
            raise GoodfitError(
                f"exclude names row {self.exclude.max()}, but the table has "
                f"{counted(tally.seen, 'row')}."
            )
        if not tally.seen:
            raise GoodfitError("The table has no rows, so there is nothing to fit.")
        if not tally.used:
            raise GoodfitError(" ".join(["No rows are left to fit.", *tally.notes()]))

    def _gather(self, block: Block, kept: Integers | None) -> Rows:
        size = block.size if kept is None else len(kept)
        table = empty_aligned(len(self.numbers) + 1, size)
        table[0] = 1
        numbers = table[1:]
        columns: dict[str, Any] = {}
        converted = []
        for index, name in enumerate(self.numbers):
            columns[name] = row = numbers[index]
            column: Any = block.columns[name]
            if column.dtype != np.float64:
                converted.append((index, name, column.dtype.kind))
            if kept is not None and column.dtype == np.float64 and column.flags.contiguous:
                column.take(kept, out=row, mode="clip")  # "raise" would copy twice
            else:
                row[:] = column.real if kept is None else column.real[kept]
        for name in self.texts:
            columns[name] = block.columns[name] if kept is None else block.columns[name][kept]
        low = np.minimum.reduce(numbers, axis=1, initial=np.inf)
        high = np.maximum.reduce(numbers, axis=1, initial=-np.inf)
        rows = Rows(block, kept, table, columns, None, Tally(block.size, size, low, high))
        for index, name, kind in converted:
            if kind == "f" or max(high[index], -low[index]) >= LONG:
                rows.unlike_float64 += (name,)
        return rows

    def _sift(self, block: Block, suspects: Iterable[str]) -> Rows:
        sieve = _Sieve(block)
        excluded = filtered = weightless = totals = 0
        if self.exclude is not None:
            excluded = sieve.drop(np.isin(block.row_numbers(), self.exclude))
        if block.totals:
            totals = sieve.drop(np.isin(block.row_numbers(), block.totals))
        if self.where is not None:
            holds = sieve.optional(self.where)
            filtered = sieve.drop(holds == 0)
        for name in (*suspects, *self.texts):
            sieve.blame(name, is_missing(block.columns[name]))
        weights = None
        if isinstance(self.weights, np.ndarray):
            if len(weights := self.weights[block.span]) < block.size:
                raise _unequal_weights(len(self.weights))
            sieve.blame("weights", np.isnan(weights))
        elif self.weights is not None:
            weights = sieve.optional(self.weights)
        missing = sieve.drop(sieve.missing)
        if (
            weights is not None
            and not 0 < weights.min(initial=1) <= weights.max(initial=1) < np.inf
        ):
            bad = (weights < 0) | (weights == np.inf)
            sieve.refuse(bad, lambda at: (f"The weight is {weights[at]:g}", _BAD_WEIGHT))
            weightless = sieve.drop(weights == 0)

        kept = None if sieve.live.all() else np.flatnonzero(sieve.live)
        rows = self._gather(block, kept)
        rows.weights = None if weights is None else rows.of(weights)
        _, used, low, high, *_ = rows.tally
        for index in np.flatnonzero((low == -np.inf) | (high == np.inf))[:1]:
            at = int(np.isinf(rows.table[index + 1]).argmax())
            raise rows.error(at, f"Column '{self.numbers[index]}' is infinite", LEAVE_OUT)
        counts = (excluded, filtered, missing, weightless, totals)
        rows.tally = Tally(block.size, used, low, high, *counts, tuple(sieve.blamed.items()))
        return rows


@dataclass(frozen=True, eq=False)
class _LeftOut:
    """Marks the rows that `exclude` names, or that fail `where` whatever their gaps stand for."""

    where: Expr | None
    exclude: Integers | None

    def __call__(self, block: Block) -> Flags:
        left_out = np.isin(block.row_numbers(), () if self.exclude is None else self.exclude)
        if self.where is not None:
            left_out |= evaluate(self.where, block.columns) == 0
        return left_out


class _Sieve:
    """The rows of a block that are still in play."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.live = np.ones(block.size, dtype=bool)
        self.missing = np.zeros(block.size, dtype=bool)
        self.blamed: dict[str, int] = {}

    def drop(self, rows: Flags) -> int:
        count = int(np.count_nonzero(rows & self.live))
        if count:
            self.live &= ~rows
        return count

    def blame(self, column: str, rows: Flags) -> None:
        if rows.any() and (count := int(np.count_nonzero(rows & self.live))):
            self.missing |= rows
            self.blamed[column] = count

    def optional(self, node: Expr) -> Floats:
        """An option's values. Unknown for want of a value is missing; otherwise it is an error."""
        columns = self.block.columns
        values = np.broadcast_to(evaluate(node, columns), self.block.size)
        if not (finite := np.isfinite(values)).all():
            for name in names_in(node):
                self.blame(name, np.isnan(values) & is_missing(columns[name]))
            if not isinstance(node, Name):
                self.refuse(
                    ~finite & ~self.missing,
                    lambda at: why_undefined(node, {k: v[at : at + 1] for k, v in columns.items()}),
                )
        return values

    def refuse(self, rows: Flags, describe: Callable[[int], tuple[str, str]]) -> None:
        for at in np.flatnonzero(rows & self.live)[:1]:
            problem, remedy = describe(int(at))
            raise RowError(problem, int(self.block.row_numbers()[at]), remedy)


@dataclass(frozen=True)
class OnRows(Generic[State]):
    """The pass that folds over each block's usable rows, and tallies the others."""

    row_filter: RowFilter
    fold: Fold[Rows, State]

    def empty(self) -> tuple[Tally, State]:
        return self.row_filter.nothing(), self.fold.empty()

    def step(self, block: Block) -> tuple[Tally, State]:
        return reduce(self.merge, map(self._on, self.row_filter.pieces(block)))

    def _on(self, block: Block) -> tuple[Tally, State]:
        rows = self.row_filter.rows(block)
        return rows.tally, self.fold.step(rows) if rows.size else self.fold.empty()

    def merge(self, left: tuple[Tally, State], right: tuple[Tally, State]) -> tuple[Tally, State]:
        return left[0].merge(right[0]), self.fold.merge(left[1], right[1])


def fold_rows(
    source: Source, row_filter: RowFilter, fold: Fold[Rows, State]
) -> tuple[Tally, State]:
    tally, state = source.fold(OnRows(row_filter, fold), row_filter.reads)
    row_filter.confirm(tally)
    return tally, state


def _unequal_weights(count: int) -> GoodfitError:
    return GoodfitError(f"There are {count:,} weights. Give exactly one for each row of the table.")


def option_expression(text: str, source: Source, condition: bool = False) -> Expr:
    column = source.find(text)
    node = parse_expression(text) if column is None else Name(column)
    schema = Schema.of(source, names_in(node))
    with pointing_into(text):
        checked = schema.number(schema.resolve(node))
        if condition and schema.checked(checked)[1] != "boolean":
            raise SpotError("where needs a condition, such as x > 0.", node.span)
        for part in walk(node):
            if isinstance(part, Call) and part.function == "scale":
                raise SpotError("scale() belongs in the model, not in an option.", part.span)
    return checked


def _weights(weights: Any, source: Source) -> Expr | Floats:
    if isinstance(weights, str):
        return option_expression(weights, source)
    if (index := index_of(weights)) is not None:
        shared_index({"data": source.pandas_index(), "weights": index})
    column = column_of("weights", weights)
    if column.type.kind not in ("number", "boolean"):
        raise GoodfitError("weights is a column's name, an expression, or one number for each row.")
    return np.array(np.asarray(column.values[:]).real, dtype=np.float64)


def _row_numbers(exclude: Any) -> Integers:
    rows = np.array(list(exclude) if isinstance(exclude, Iterable) else [exclude])
    if rows.size and (rows.dtype.kind not in "iu" or rows.ndim > 1 or rows.min() < 1):
        raise GoodfitError("exclude lists rows by their numbers, counted from 1, such as [7, 12].")
    return np.unique(rows).astype(np.int64)
