"""Which rows a model uses: `exclude`, `where`, missing values and weights, in that order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from numbers import Real
from typing import Generic

import numpy as np

from goodfit.data.source import ColumnType, Source
from goodfit.data.threads import rows_per_block
from goodfit.design.evaluation import LEAVE_OUT, evaluate, is_missing, why_undefined
from goodfit.design.row_options import excluded_rows, option_expression, row_values
from goodfit.design.rows import Rows, Tally
from goodfit.design.weights import (
    FITTED,
    FittedWeights,
    Sigma,
    exchange,
    inverse_square,
    uses_fitted,
    weights_of,
)
from goodfit.errors import GoodfitError, Note, Option, RowError, counted
from goodfit.formula.syntax import Expr, Name, names_in
from goodfit.numerics.arrays import Flags, Floats, Integers, empty_aligned
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.fold import Fold, State
from goodfit.reducers.long_integers import LONG

# In a long block, checking the first rows for missing values is cheaper than copying it twice.
_LONG_BLOCK, _FIRST_ROWS = 100_000, 400
_BAD_WEIGHT = "A weight is an inverse variance: a finite number, 0 or more."
_BAD_SIGMA = Note("A known error is a finite number above 0. ", LEAVE_OUT)


@dataclass(frozen=True, eq=False)
class RowFilter:
    """A row is used only if it has a value in each of `numbers` and `texts`.

    Blocks also hold the `carried` columns, such as the keys of groups, where gaps do not count.
    `width` is how many values the model makes of each row, if far more than it reads. With known
    errors, the `weights` are 1/`sigma`². `mean` gives the fitted values to weights that use them.
    """

    numbers: tuple[str, ...]
    texts: tuple[str, ...] = ()
    weights: Expr | Floats | None = None
    where: Expr | None = None
    exclude: Integers | None = None
    carried: tuple[str, ...] = ()
    width: int = 0
    sigma: Expr | Floats | None = None
    mean: Callable[[Rows], Floats] | None = None

    @classmethod
    def of(cls, types: Mapping[str, ColumnType]) -> RowFilter:
        texts = tuple(name for name, each in types.items() if each.kind == "text")
        return cls(tuple(name for name in types if name not in texts), texts)

    def restrict(
        self, source: Source, weights: object, where: object, exclude: object
    ) -> RowFilter:
        """With the user's options, checked against `source`."""
        if weights is None and where is None and exclude is None:
            return self
        if where is not None and not isinstance(where, str):
            raise GoodfitError(Option("where"), " is a condition in text, such as 'x > 0'.")
        sigma = row_weights = mean = None
        if isinstance(weights, Sigma):
            given = str(weights.given) if isinstance(weights.given, Real) else weights.given
            row_weights = inverse_square(sigma := row_values("sigma", given, source))
        elif isinstance(weights, FittedWeights):
            named = option_expression(weights.text, source, free=(FITTED.function,))
            row_weights, mean = exchange(named, Name(FITTED.function), FITTED), weights.mean
        elif weights is not None:
            row_weights = row_values("weights", weights, source)
        return replace(
            self,
            weights=row_weights,
            sigma=sigma,
            mean=mean,
            where=None if where is None else option_expression(where, source, condition=True),
            exclude=None if exclude is None else excluded_rows(exclude),
        )

    def view_of(self, source: Source) -> Source:
        """`source` for a model with this filter: a bad cell in a row left out is no error."""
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
        """The tally of no rows."""
        return Tally(0, 0, np.full(len(self.numbers), np.inf), np.full(len(self.numbers), -np.inf))

    def pieces(self, block: Block) -> list[Block]:
        """The block, cut so that its model matrix is no larger than a block should be."""
        most = rows_per_block(self.width)
        if not self.width or block.size <= most:
            return [block]
        return [block.part(first, most) for first in range(0, block.size, most)]

    def rows(self, block: Block) -> Rows:
        plain = self.weights is None and self.where is None and self.exclude is None
        if (
            not plain
            or block.totals
            or (block.size >= _LONG_BLOCK and self._starts_with_gaps(block))
        ):
            return self._filter_rows(block, self.numbers)
        # Most blocks have no missing value, which the columns' ranges show at no extra cost.
        rows = self._copy_rows(block, None)
        bounds = zip(self.numbers, rows.tally.low.tolist(), rows.tally.high.tolist(), strict=True)
        incomplete = [name for name, low, high in bounds if not -math.inf < low <= high < math.inf]
        if incomplete or any(_lacks_a_label(rows.columns[name]) for name in self.texts):
            return self._filter_rows(block, incomplete)
        return rows

    def _starts_with_gaps(self, block: Block) -> bool:
        return any(is_missing(block.columns[name][:_FIRST_ROWS]).any() for name in self.numbers)

    def ranges(self, tally: Tally) -> dict[str, tuple[float, float]]:
        bounds = zip(tally.low.tolist(), tally.high.tolist(), strict=True)
        return dict(zip(self.numbers, bounds, strict=True))

    def confirm(self, tally: Tally) -> None:
        """The checks that need the whole table to have been seen."""
        if isinstance(self.weights, np.ndarray) and len(self.weights) != tally.seen:
            raise self._unequal_weights(len(self.weights))
        if self.exclude is not None and self.exclude.max(initial=0) > tally.seen:
            raise GoodfitError(
                Option("exclude"),
                f" names row {self.exclude.max()}, but the table has {counted(tally.seen, 'row')}.",
            )
        if not tally.seen:
            raise GoodfitError("The table has no rows, so there is nothing to fit.")
        if not tally.used:
            raise GoodfitError("No rows are left to fit.", *(Note(" ", n) for n in tally.notes()))

    def _unequal_weights(self, count: int) -> GoodfitError:
        what = "weights" if self.sigma is None else "values of sigma"
        return GoodfitError(
            f"There are {count:,} {what}. Give exactly one for each row of the table."
        )

    def _given_values(self, mask: _RowMask) -> Floats | None:
        """The block's sigmas, or else its weights."""
        name, given = ("weights", self.weights) if self.sigma is None else ("sigma", self.sigma)
        if isinstance(given, Expr) and uses_fitted(given):
            for column in names_in(given):
                mask.mark_missing(column, is_missing(mask.block.columns[column]))
            return np.ones(mask.block.size)
        if not isinstance(given, np.ndarray):
            return None if given is None else mask.option_values(given)
        if len(values := given[mask.block.span]) < mask.block.size:
            raise self._unequal_weights(len(given))
        mask.mark_missing(name, np.isnan(values))
        return values

    def _copy_rows(self, block: Block, kept: Integers | None) -> Rows:
        size = block.size if kept is None else len(kept)
        table = empty_aligned(len(self.numbers) + 1, size)
        table[0] = 1
        numbers = table[1:]
        columns: dict[str, Values] = {}
        converted = []
        for index, name in enumerate(self.numbers):
            columns[name] = row = numbers[index]
            column = block.columns[name]
            assert not isinstance(column, Labels)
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

    def _filter_rows(self, block: Block, incomplete: Iterable[str]) -> Rows:
        mask = _RowMask(block)
        excluded = filtered = weightless = totals = 0
        if self.exclude is not None:
            excluded = mask.drop(block.among(self.exclude))
        if block.totals:
            totals = mask.drop(block.among(block.totals))
        if self.where is not None:
            holds = mask.option_values(self.where)
            filtered = mask.drop(holds == 0)
        for name in (*incomplete, *self.texts):
            mask.mark_missing(name, is_missing(block.columns[name]))
        weights = self._given_values(mask)
        missing = mask.drop(mask.missing)
        if weights is not None and self.sigma is not None:
            sigma = weights
            with np.errstate(all="ignore"):
                weights = 1 / sigma**2
            bad = ~((sigma > 0) & (weights > 0) & (weights < np.inf))
            subject = Note("The value of ", Option("sigma"))
            mask.refuse(bad, lambda at: (Note(subject, f" is {sigma[at]:g}"), _BAD_SIGMA))
        if (
            weights is not None
            and not 0 < weights.min(initial=1) <= weights.max(initial=1) < np.inf
        ):
            bad = (weights < 0) | (weights == np.inf)
            mask.refuse(bad, lambda at: (f"The weight is {weights[at]:g}", _BAD_WEIGHT))
            weightless = mask.drop(weights == 0)

        kept = None if mask.kept.all() else np.flatnonzero(mask.kept)
        rows = self._copy_rows(block, kept)
        rows.weights = None if weights is None else rows.of(weights)
        used, low, high = rows.tally.used, rows.tally.low, rows.tally.high
        for index in np.flatnonzero((low == -np.inf) | (high == np.inf))[:1]:
            at = int(np.isinf(rows.values(Name(self.numbers[index]))).argmax())
            raise rows.error(at, f"Column '{self.numbers[index]}' is infinite", LEAVE_OUT)
        counts = (excluded, filtered, missing, weightless, totals)
        rows.tally = Tally(block.size, used, low, high, *counts, tuple(mask.missing_in.items()))
        if self.mean is not None and isinstance(self.weights, Expr) and rows.size:
            rows.weights = _fitted_weights(self.weights, rows, self.mean(rows))
        return rows


def _fitted_weights(expression: Expr, rows: Rows, fitted: Floats) -> Floats:
    weights = weights_of(expression, rows, fitted)
    for at in np.flatnonzero(~((weights > 0) & (weights < np.inf)))[:1]:
        problem = f"The fitted value is {fitted[at]:g} and so the weight is {weights[at]:g}"
        remedy = Note(
            "A weight must be finite and above 0. Change ",
            Option("weights"),
            ", or leave the row out with ",
            Option("where"),
            ".",
        )
        raise rows.error(int(at), problem, remedy)
    return weights


@dataclass(frozen=True, eq=False)
class _LeftOut:
    """Marks the rows that `exclude` names, or that fail `where` whatever their gaps stand for."""

    where: Expr | None
    exclude: Integers | None

    def __call__(self, block: Block) -> Flags:
        left_out = block.among(() if self.exclude is None else self.exclude)
        if self.where is not None:
            left_out |= evaluate(self.where, block.columns) == 0
        return left_out


class _RowMask:
    """The rows of a block that are still kept, and those found to have a missing value."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.kept = np.ones(block.size, dtype=bool)
        self.missing = np.zeros(block.size, dtype=bool)
        self.missing_in: dict[str, int] = {}

    def drop(self, rows: Flags) -> int:
        count = int(np.count_nonzero(rows & self.kept))
        if count:
            self.kept &= ~rows
        return count

    def mark_missing(self, column: str, rows: Flags) -> None:
        if rows.any() and (count := int(np.count_nonzero(rows & self.kept))):
            self.missing |= rows
            self.missing_in[column] = count

    def option_values(self, node: Expr) -> Floats:
        """A result that is NaN because an input is missing marks the row; any other is an error."""
        columns = self.block.columns
        values = np.broadcast_to(evaluate(node, columns), self.block.size)
        if not (finite := np.isfinite(values)).all():
            for name in names_in(node):
                self.mark_missing(name, np.isnan(values) & is_missing(columns[name]))
            if not isinstance(node, Name):
                self.refuse(
                    ~finite & ~self.missing,
                    lambda at: why_undefined(node, {k: v[at : at + 1] for k, v in columns.items()}),
                )
        return values

    def refuse(self, rows: Flags, describe: Callable[[int], tuple[str, str]]) -> None:
        for at in np.flatnonzero(rows & self.kept)[:1]:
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
        return reduce(self.merge, map(self._step_piece, self.row_filter.pieces(block)))

    def _step_piece(self, block: Block) -> tuple[Tally, State]:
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


def _lacks_a_label(column: Values) -> bool:
    return isinstance(column, Labels) and bool(column.missing().any())
