"""A Design: what each column of the model matrix is, and how a block of it is made."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.basis import Basis
from goodfit.design.factors import Factor
from goodfit.design.rows import Rows
from goodfit.formula.syntax import Expr, Name
from goodfit.numerics.arrays import Integers
from goodfit.numerics.double_double import DoubleDouble, Reals
from goodfit.reducers.matrix import Coded

# A group of up to this many columns is dense: BLAS on a few indicators beats summing by level.
# A wider one is coded: it is held as each row's column number and value.
_WIDEST_EXPANDED = 8


@dataclass(frozen=True)
class BaseVariable:
    """A quantity whose powers about `origin` are columns of the design.

    With a `basis`, the columns are the basis's, and a degree is a column's number, from 1.
    """

    label: str
    expression: Expr
    origin: float = 0.0
    basis: Basis | None = None

    @property
    def is_plain(self) -> bool:
        """Whether its columns are plain powers."""
        return self.basis is None


class ColumnGroup(NamedTuple):
    """A product of powers, split by the levels of some factors: one column for each cell.

    `powers` pairs a base with a degree. `factors` pairs a factor with how many of its levels are
    skipped: 1 for treatment contrasts, and 0 for all. The intercept has neither.
    """

    powers: tuple[tuple[int, int], ...]
    factors: tuple[tuple[int, int], ...]
    columns: tuple[int, ...]


class Term(NamedTuple):
    """A term of the formula: the indexes of its variables, and of its columns."""

    label: str
    variables: tuple[int, ...]
    columns: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Design:
    """Frozen, and enough to make the model matrix of any rows. The intercept is column 0.

    If there is a factor, it has the unweighted `means` of the numeric predictors over the used
    rows, and that of the offset.
    """

    names: tuple[str, ...]
    terms: tuple[Term, ...]
    column_groups: tuple[ColumnGroup, ...]
    bases: tuple[BaseVariable, ...]
    factors: tuple[Factor, ...]
    intercept: bool
    offset: Expr | None = None
    means: dict[str, float] = field(default_factory=dict)
    offset_mean: float | None = None

    @cached_property
    def dense_groups(self) -> tuple[ColumnGroup, ...]:
        return tuple(
            group for group in self.column_groups if len(group.columns) <= _WIDEST_EXPANDED
        )

    @cached_property
    def coded_groups(self) -> tuple[ColumnGroup, ...]:
        return tuple(group for group in self.column_groups if len(group.columns) > _WIDEST_EXPANDED)

    @cached_property
    def groups_by_powers(self) -> dict[tuple[tuple[int, int], ...], list[ColumnGroup]]:
        found: dict[tuple[tuple[int, int], ...], list[ColumnGroup]] = {}
        for group in self.column_groups:
            found.setdefault(group.powers, []).append(group)
        return found

    @cached_property
    def groups_by_base(self) -> dict[int, list[ColumnGroup]]:
        found: dict[int, list[ColumnGroup]] = {}
        for group in self.column_groups:
            for base in dict(group.powers):
                found.setdefault(base, []).append(group)
        return found

    @cached_property
    def dense_columns(self) -> Integers:
        """In rising order, although groups interleave, as those of `poly(x, 2):g` do."""
        return np.array(sorted(c for group in self.dense_groups for c in group.columns), np.intp)

    @property
    def _first_slope(self) -> int:
        """The index of the first column, and of the first group, after the intercept."""
        return 1 if self.intercept else 0

    @cached_property
    def _dense_rows(self) -> dict[int, int]:
        after_intercept = self.dense_columns[self._first_slope :].tolist()
        return {column: row for row, column in enumerate(after_intercept)}

    @cached_property
    def plain_columns(self) -> tuple[str | None, ...]:
        """For each dense column after the intercept, the data column that it is, if it is one."""
        names: dict[int, str] = {}
        for powers, factors, columns in self.dense_groups:
            if len(powers) == 1 and powers[0][1] == 1 and not factors:
                base = self.bases[powers[0][0]]
                if isinstance(base.expression, Name) and not (base.origin or base.basis):
                    names[columns[0]] = base.expression.name
        return tuple(map(names.get, self._dense_rows))

    @cached_property
    def numeric_width(self) -> int:
        """How many columns belong to no factor."""
        return sum(not group.factors for group in self.column_groups)

    @cached_property
    def has_origins(self) -> bool:
        return any(base.origin for base in self.bases)

    @cached_property
    def spans_constant(self) -> bool:
        """Whether there is an intercept, or a factor with a column for every level."""
        return any(
            not s.powers and not any(skip for _, skip in s.factors) for s in self.column_groups
        )

    def widths(self, factors: tuple[tuple[int, int], ...]) -> list[int]:
        """How many columns each of a group's `factors` has."""
        return [len(kept_levels(self.factors[index], skip)) for index, skip in factors]

    def spanned_degree(self, base: int) -> int:
        """The highest degree of polynomial in a base that the model's numeric terms span."""
        degree = 0
        while ((base, degree + 1),) in self.groups_by_powers:
            degree += 1
        basis = self.bases[base].basis
        return degree if basis is None else min(degree, basis.spanned_degree)

    def cells(self, group: ColumnGroup) -> Iterator[tuple[str, ...]]:
        """The levels that each of a group's columns stands for; the first factor runs fastest."""
        levels = [kept_levels(self.factors[index], skip) for index, skip in group.factors]
        return (cell[::-1] for cell in product(*reversed(levels)))

    def fill(self, rows: Rows, dense: Any, precise: bool = False) -> tuple[Coded, ...]:
        """Write the dense columns after the intercept into `dense`, and give the coded ones.

        `dense` is a DoubleDouble if `precise`, and otherwise an array.
        """
        parts = BlockColumns(self, rows, precise)
        for group in self.dense_groups[self._first_slope :]:
            values = parts.values(group)
            codes = parts.codes(group) if group.factors else None
            for code, column in enumerate(group.columns, 1):
                row = self._dense_rows[column]
                if values is None:
                    dense[row] = codes == code
                elif codes is None:
                    dense[row] = values
                else:
                    dense[row] = values * (codes == code)
        return tuple(
            Coded(parts.codes(group), parts.values(group), np.array(group.columns))
            for group in self.coded_groups
        )


def kept_levels(factor: Factor, skip: int) -> tuple[str, ...]:
    """A factor with one level keeps it, as a column of zeros that gets no estimate."""
    return factor.levels[skip:] or factor.levels


class BlockColumns:
    """The powers and codes of one block, each worked out once. Some factors' may be given."""

    def __init__(
        self, design: Design, rows: Rows, precise: bool, codes: dict[int, Integers] | None = None
    ) -> None:
        self._design, self._rows, self._precise = design, rows, precise
        self._powers: dict[int, list[Reals]] = {}
        self._codes = codes or {}

    def values(self, group: ColumnGroup) -> Reals | None:
        """The product of its powers. None stands for 1."""
        powers = [self._power(index, degree) for index, degree in group.powers]
        return reduce(mul, powers) if powers else None

    def _power(self, index: int, degree: int) -> Reals:
        if index not in self._powers:
            self._powers[index] = self._first_columns(self._design.bases[index])
        powers = self._powers[index]
        while len(powers) < degree:
            powers.append(powers[-1] * powers[0])
        return powers[degree - 1]

    def _first_columns(self, base: BaseVariable) -> list[Reals]:
        """All the columns of a basis, or else the first power."""
        x = self._rows.values(base.expression)
        if base.basis and self._precise:
            return list(base.basis.precise_columns(DoubleDouble(x)))
        if base.basis:
            return list(base.basis.columns(x))
        first: Reals = DoubleDouble(x) if self._precise else x
        return [first - base.origin if base.origin else first]

    def codes(self, group: ColumnGroup) -> Integers:
        """Each row's column within the group, from 1; 0 for a row at a skipped level."""
        factors = self._design.factors
        for index, _ in group.factors:
            if index not in self._codes:
                self._codes[index] = factors[index].codes(self._rows)
        if len(group.factors) == 1:
            ((index, skip),) = group.factors
            return self._codes[index] if skip else self._codes[index] + 1
        widths = [len(kept_levels(factors[index], skip)) for index, skip in group.factors]
        places = [self._codes[index] - skip for index, skip in group.factors]
        cell = 1 + sum(place * prod(widths[:k]) for k, place in enumerate(places))
        return np.where(reduce(np.minimum, places) >= 0, cell, 0)
