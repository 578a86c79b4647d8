"""The values that a basis learns from. As in R, they come from every row that has one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.evaluation import evaluate
from goodfit.errors import GoodfitError, counted
from goodfit.formula.syntax import Expr, deparse, names_in
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Adapted, Fold, State
from goodfit.reducers.quantiles import exact_quantiles

_SAMPLE_ROWS = 4096


class Extent(NamedTuple):
    size: int
    low: float
    high: float


@dataclass(frozen=True)
class BasisInput:
    """The finite values of `expression` that lie within `bounds`, over a whole source."""

    source: Source
    expression: Expr
    bounds: tuple[float, float] | None = None

    @property
    def label(self) -> str:
        return deparse(self.expression)

    def within(self, low: float, high: float) -> BasisInput:
        return replace(self, bounds=(low, high))

    def fold(self, fold: Fold[Floats, State]) -> State:
        """One pass, with a fold over each block's values."""
        values = _FiniteValues(self.expression, self.bounds)
        return self.source.fold(Adapted(values, fold), names_in(self.expression))

    def sample(self) -> Floats:
        """A few thousand of the values."""
        block = self.source.sample(names_in(self.expression), _SAMPLE_ROWS)
        return _FiniteValues(self.expression, self.bounds)(block)

    @cached_property
    def extent(self) -> Extent:
        """How many values there are, the least and the greatest."""
        return self.fold(_FindExtent())

    def quantiles(self, probabilities: Sequence[float]) -> tuple[float, ...]:
        """Exact, by R's default rule (type 7). There must be a value."""
        if not probabilities:
            return ()
        return exact_quantiles(self.fold, self.extent.size, self.sample(), probabilities)[1:-1]

    def too_few_values(self, term: str, needed: int, found: int, remedy: str = "") -> GoodfitError:
        return GoodfitError(
            f"{term} needs at least {needed} different values, and {self.label} has "
            f"{counted(found, 'value')}. {remedy}".strip()
        )


@dataclass(frozen=True)
class _FiniteValues:
    expression: Expr
    bounds: tuple[float, float] | None

    def __call__(self, block: Block) -> Floats:
        values = np.broadcast_to(evaluate(self.expression, block.columns), block.size)
        usable = np.isfinite(values)
        if self.bounds:
            usable &= (self.bounds[0] <= values) & (values <= self.bounds[1])
        if block.totals:
            usable &= ~np.isin(block.row_numbers(), block.totals)
        return values if usable.all() else values[usable]


class _FindExtent:
    def empty(self) -> Extent:
        return Extent(0, math.inf, -math.inf)

    def step(self, x: Floats) -> Extent:
        return Extent(len(x), float(x.min()), float(x.max())) if len(x) else self.empty()

    def merge(self, left: Extent, right: Extent) -> Extent:
        return Extent(left.size + right.size, min(left.low, right.low), max(left.high, right.high))


@dataclass(frozen=True)
class SomeDistinct:
    """A fold that keeps up to `most` different values, the extremes among them."""

    most: int

    def empty(self) -> Floats:
        return np.empty(0)

    def step(self, values: Floats) -> Floats:
        return self.merge(self.empty(), values)

    def merge(self, left: Floats, right: Floats) -> Floats:
        distinct = np.union1d(left, right)
        places = np.linspace(0, len(distinct) - 1, min(self.most, len(distinct)))
        return distinct.take(places.round().astype(np.intp))
