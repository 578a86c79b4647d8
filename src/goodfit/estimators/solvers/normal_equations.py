"""The pass of a linear fit: the cross-products of the constant, the model's columns and y."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.rows import Rows
from goodfit.formula.syntax import Expr, Name
from goodfit.numerics.arrays import Floats, Integers, empty_aligned
from goodfit.numerics.double_double import EXACT_TERMS, DoubleDouble, Reals, zeros
from goodfit.reducers.gram import Parts, add_parts, assemble, parts_of
from goodfit.reducers.matrix import Coded

_MULTIPLIED = 16
_WORTH_SKIPPING = 20_000  # cells, from which columns with no shift are left alone

GramState = tuple[Parts, float]  # and the sum of the weights' logarithms


@dataclass(frozen=True, eq=False)
class GramColumns:
    """What is multiplied: the constant, the design's other columns, the target, and spares.

    The target is the response less any offset. Without an intercept it cannot be shifted, and
    with an offset it is not the response; SStot then comes from the spares, which are.
    """

    design: Design
    response: Expr

    @cached_property
    def spares(self) -> int:
        return (self.design.offset is not None) + (not self.design.intercept)

    @cached_property
    def fitted(self) -> slice:
        """Where the design's columns and the target are in the whole matrix."""
        first = int(not self.design.intercept)
        return slice(first, first + len(self.design.names) + 1)

    @cached_property
    def response_index(self) -> int:
        """Where the response itself is in the whole matrix: the target, or the first spare."""
        return int(self.fitted.stop) - 1 + bool(self.spares)

    @cached_property
    def computed(self) -> list[int]:
        """The fitted columns that are rounded before they are shifted: products, and y − offset."""
        design = self.design
        products = (s for s in design.column_groups if sum(degree for _, degree in s.powers) > 1)
        places = [column for group in products for column in group.columns]
        return places if design.offset is None else [*places, len(design.names)]

    @cached_property
    def dense_places(self) -> Integers:
        """Where each dense column is in the whole matrix."""
        inner = self.design.dense_columns[self.design.intercept :] + self.fitted.start
        last = np.arange(self.fitted.stop - 1, self.fitted.stop + self.spares)
        return np.concatenate([[0], inner, last])

    @cached_property
    def dense_target(self) -> int:
        return len(self.dense_places) - 1 - self.spares

    @cached_property
    def _plain(self) -> tuple[str | None, ...] | None:
        if self.spares or self.design.coded_groups or not isinstance(self.response, Name):
            return None
        return (*self.design.plain_columns, self.response.name)

    def of(self, rows: Rows, precise: bool = False) -> tuple[Any, tuple[Coded, ...]]:
        """The dense and coded columns. The dense ones may be `rows.table` itself."""
        if not precise and self._plain == tuple(rows.columns):
            return rows.table, ()
        shape = (len(self.dense_places), rows.size)
        dense: Any = zeros(shape, precise) if precise else empty_aligned(*shape)
        dense[0] = 1.0
        coded = self.design.fill(rows, dense[1:], precise)
        observed = rows.values(self.response)
        target: Reals = observed
        if self.design.offset is not None:
            offset = rows.values(self.design.offset)
            target = (DoubleDouble(observed) if precise else observed) - offset
        dense[self.dense_target :] = target
        if self.spares:
            dense[self.dense_target + 1] = observed
        return dense, coded

    def whole(self, parts: Parts) -> Any:
        coded = [np.add(group.columns, self.fitted.start) for group in self.design.coded_groups]
        return assemble(parts, self.dense_places, coded)

    def allowed(self, shifts: Floats) -> Floats:
        """`shifts` for the dense columns, less those that would change the model."""
        shifts[: 1 if self.design.intercept else self.dense_target + 1] = 0
        return shifts


@dataclass(frozen=True, eq=False)
class GramFold:
    """The dense columns are shifted, and then multiplied by `mix`, to lose fewer digits.

    With `slices` above 1 everything is done in double-double. Without `weighted`, the rows'
    weights are ignored.
    """

    columns: GramColumns
    shifts: Floats
    mix: Floats | None = None
    slices: int = 1
    weighted: bool = True

    def empty(self) -> GramState:
        return (), 0.0

    def merge(self, left: GramState, right: GramState) -> GramState:
        return add_parts(left[0], right[0]), left[1] + right[1]

    @np.errstate(over="ignore", invalid="ignore")
    def step(self, rows: Rows) -> GramState:
        """It overwrites `rows.table`, so it shares its rows with no other fold."""
        if self.slices == 1:
            return self._sums(*self.shifted(rows))
        state = self.empty()
        for piece in rows.pieces(EXACT_TERMS):
            state = self.merge(state, self._sums(*self.shifted(piece)))
        return state

    def is_weighted(self, has_weights: bool) -> bool:
        """Whether `shifted` gives weights, for rows that have them or not."""
        return has_weights

    def recentre(self, means: Floats) -> Floats:
        """The shifts for another pass, given the means of the shifted columns."""
        return self.columns.allowed(self.shifts + means)

    def shifted(self, rows: Rows) -> tuple[Any, tuple[Coded, ...], Floats | None]:
        """The dense and coded columns, and the weights. A reweighted fit overrides this."""
        return *self.shift(*self.columns.of(rows, self.slices > 1)), rows.weights

    @np.errstate(over="ignore", invalid="ignore")
    def of(self, dense: Any, coded: tuple[Coded, ...], weights: Floats | None) -> GramState:
        return self._sums(*self.shift(dense, coded), weights)

    def _sums(self, dense: Any, coded: tuple[Coded, ...], weights: Floats | None) -> GramState:
        return self.products(dense, coded, weights), sum_of_logs(weights)

    def shift(self, dense: Any, coded: tuple[Coded, ...]) -> tuple[Any, tuple[Coded, ...]]:
        if self.slices > 1 or dense.size < _WORTH_SKIPPING:
            dense -= self.shifts[:, None]
        elif len(moved := self.shifts.nonzero()[0]):
            span = slice(moved[0], moved[-1] + 1)
            np.subtract(dense[span], self.shifts[span, None], out=dense[span])
        return dense, coded

    def products(self, dense: Any, coded: tuple[Coded, ...], weights: Floats | None) -> Parts:
        if weights is not None and self.weighted:
            root = np.sqrt(weights)
            dense *= root
            scale = root if self.slices == 1 else DoubleDouble(root)
            coded = tuple(
                part._replace(values=scale if part.values is None else part.values * scale)
                for part in coded
            )
        if self.mix is not None:
            dense = np.dot(self.mix.T, dense)
        return parts_of(dense, coded, self.slices, starts_with_ones=weights is None)


def sum_of_logs(weights: Floats | None) -> float:
    if weights is None:
        return 0.0
    whole = len(weights) - len(weights) % _MULTIPLIED
    # A logarithm costs as much as the rest of the pass, so take it of products where they fit.
    if whole and 1e-18 < weights.min() <= weights.max() < 1e18:
        products = weights[:whole].reshape(_MULTIPLIED, -1).prod(axis=0)
        weights = np.concatenate([products, weights[whole:]])
    return float(np.log(weights).sum())
