"""The rows of a block that a model uses, and the count of those that it does not."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar, cast

import numpy as np

from goodfit.design.evaluation import as_numbers, evaluate_exactly, why_undefined
from goodfit.errors import Note, Option, RowError, counted
from goodfit.formula.syntax import Expr, Name, names_in
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.long_integers import widen

_Column = TypeVar("_Column", bound=Values)


class Tally(NamedTuple):
    """What became of the rows seen. `low` and `high` span the used values of each number column."""

    seen: int
    used: int
    low: Floats
    high: Floats
    excluded: int = 0
    filtered: int = 0
    missing: int = 0
    weightless: int = 0
    totals: int = 0
    missing_in: tuple[tuple[str, int], ...] = ()

    def merge(self, other: Tally) -> Tally:
        missing_in = dict(self.missing_in)
        for name, count in other.missing_in:
            missing_in[name] = missing_in.get(name, 0) + count
        return Tally(
            self.seen + other.seen,
            self.used + other.used,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.excluded + other.excluded,
            self.filtered + other.filtered,
            self.missing + other.missing,
            self.weightless + other.weightless,
            self.totals + other.totals,
            tuple(missing_in.items()),
        )

    def notes(self) -> list[str]:
        """A Note of kind "rows_left_out" for each reason that rows were not used."""
        if self.used == self.seen:
            return []
        by_column = ", ".join(f"{count:,} in '{name}'" for name, count in sorted(self.missing_in))
        reasons: tuple[tuple[int, str], ...] = (
            (self.excluded, Note("left out by ", Option("exclude"))),
            (self.totals, "left out for summarising the others"),
            (self.filtered, Note("left out by ", Option("where"))),
            (self.missing, "dropped for missing values" + (f": {by_column}" if by_column else "")),
            (self.weightless, "dropped for a weight of 0"),
        )
        return [
            Note(f"{counted(count, 'row')} ", reason, ".", kind="rows_left_out")
            for count, reason in reasons
            if count
        ]


@dataclass(slots=True)
class Rows:
    """The usable rows of one block.

    `columns` holds the model's columns with nothing missing, numbers as finite float64. These are
    the rows of `table` after its first, which is all ones. `kept` is None when every row is.
    """

    block: Block
    kept: Integers | None
    table: Floats
    columns: dict[str, Values]
    weights: Floats | None
    tally: Tally
    strict: bool = True  # whether a value outside a function's domain is an error
    unlike_float64: tuple[str, ...] = ()  # the columns of narrow floats or long integers

    @property
    def size(self) -> int:
        return self.tally.used

    def numbers(self) -> Integers:
        """The rows as the user counts them."""
        return self.of(self.block.row_numbers())

    def of(self, values: _Column) -> _Column:
        """The usable rows' part of any column of the block."""
        return values if self.kept is None else cast("_Column", values[self.kept])

    def values(self, node: Expr) -> Floats:
        """A checked numeric expression on each row. A value that is not finite is an error."""
        if isinstance(node, Name):
            return as_numbers(self.columns[node.name])
        return as_numbers(self.exact_values(node)).real

    def exact_values(self, node: Expr) -> Values:
        """Any checked expression, for telling values apart: long integers and float32 stay so."""
        if isinstance(node, Name):
            return self._exact_column(node.name)
        values = evaluate_exactly(node, {name: self._exact_column(name) for name in names_in(node)})
        if isinstance(values, Labels):
            codes = np.broadcast_to(values.codes, self.size)
            self._require_defined(node, codes >= 0)
            return Labels(codes, values.levels)
        values = values if values.shape == (self.size,) else np.full(self.size, values)
        if self.strict:
            self._require_defined(node, np.isfinite(values))
        return values

    def _require_defined(self, node: Expr, is_defined: Flags) -> None:
        if not is_defined.all():
            index = int(is_defined.argmin())
            row = {name: self._exact_column(name)[index : index + 1] for name in names_in(node)}
            raise self.error(index, *why_undefined(node, row))

    def _exact_column(self, name: str) -> Values:
        if name not in self.unlike_float64:
            return self.columns[name]
        column = as_numbers(self.of(self.block.columns[name]))
        return column if column.dtype.kind == "f" else widen(column)

    def pieces(self, most: int) -> Iterator[Rows]:
        """These rows, at most `most` at a time."""
        numbered = self if self.kept is not None else replace(self, kept=np.arange(self.size))
        for start in range(0, self.size, most):
            yield numbered.take(slice(start, start + most))

    def take(self, part: slice | Integers) -> Rows:
        kept = (np.arange(self.size) if self.kept is None else self.kept)[part]
        return replace(
            self,
            kept=kept,
            table=self.table[:, part],
            columns={name: column[part] for name, column in self.columns.items()},
            weights=None if self.weights is None else self.weights[part],
            tally=self.tally._replace(used=len(kept)),
        )

    def error(self, index: int, problem: str, remedy: str) -> RowError:
        return RowError(problem, int(self.numbers()[index]), remedy)
