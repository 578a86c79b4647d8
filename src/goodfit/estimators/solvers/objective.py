"""The sum of squares near some parameter values: the triangle of [J r], in memory or by a pass."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows
from goodfit.estimators.solvers.subsample import Points, Subsample
from goodfit.formula.derivatives import Program, program_of
from goodfit.formula.syntax import Expr
from goodfit.model.nonlinear_function import zero_nonfinite
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products

_PIECE_ROWS = 32_768
_WELL_CONDITIONED = 1e3
_LOPSIDED = 100
_LARGEST = 1e150  # squares must not overflow


@dataclass(frozen=True, eq=False)
class Local:
    """The weighted [J r] at `values` is Q·`triangle`. It is NaN where the function is undefined.

    `squares` is Σr² and Σ(ŷ − ȳ)² without the weights, and then Σw(ŷ − ȳ)².
    """

    values: Floats
    triangle: Floats
    squares: Floats

    @cached_property
    def norm(self) -> float:
        """Of the residuals."""
        norm = math.hypot(*self.triangle[:, -1].tolist())
        return norm if np.isfinite(self.triangle).all() else math.inf

    @cached_property
    def sizes(self) -> Floats:
        """The norm of each of J's columns."""
        return np.hypot.reduce(self.triangle[:, :-1], axis=0)  # type: ignore[no-any-return]

    @property
    def is_well_conditioned(self) -> bool:
        if not (self.norm < math.inf and self.sizes.all()):
            return False
        columns = self.triangle[:, :-1] / self.sizes
        return not columns.size or bool(np.linalg.cond(columns) < _WELL_CONDITIONED)

    def rounding(self, y_norm: float) -> float:
        """About how far rounding moves the residuals."""
        return EXACT * (y_norm + float(np.abs(self.values) @ self.sizes))


class Objective(NamedTuple):
    """`y_norm` is √Σwy². A `costly` objective takes a pass over the source for each look.

    Under `lopsided` weights, the rounding of a few heavy rows can hide the others' residuals.
    """

    at: Callable[[Floats], Local]
    program: Program
    rows: int
    y_norm: float
    costly: bool = False
    lopsided: bool = False

    def rounding(self, local: Local) -> float:
        return local.rounding(self.y_norm)


def in_memory(program: Program, points: Points) -> Objective:
    y, roots = points.y, points.root_weights
    weights = roots * roots
    mean = y[0] + weights.dot(y - y[0]) / weights.sum()

    def at(values: Floats) -> Local:
        table, squares = _table(program, values, points.inputs, y, roots, mean)
        return Local(values, _triangle(table), squares)

    y_norm = float(np.hypot.reduce(y * roots))
    return Objective(at, program, len(roots), y_norm, False, roots.max() > _LOPSIDED * roots.min())


def over_source(
    source: Source,
    row_filter: RowFilter,
    response: Expr,
    expression: Expr,
    parameters: tuple[str, ...],
    gathered: Subsample,
    near: Local,
) -> Objective:
    """`near` is the sample's answer, which shows whether cross-products keep enough digits."""
    totals, rows = gathered.totals, gathered.tally.used
    lopsided = totals.weight / rows > _LOPSIDED * math.exp(totals.log_weights / rows)
    quick = near.is_well_conditioned and not lopsided

    seen: dict[bytes, Local] = {}

    def at(values: Floats) -> Local:
        if (key := values.tobytes()) not in seen:
            fold = _Triangle(response, expression, parameters, values.copy(), totals.mean, quick)
            seen[key] = Local(fold.values, *fold_rows(source, row_filter, fold)[1])
        return seen[key]

    program = program_of(expression, parameters)
    return Objective(at, program, rows, math.sqrt(totals.raw_squares), True, lopsided)


@dataclass(frozen=True, eq=False)
class _Triangle:
    response: Expr
    expression: Expr
    parameters: tuple[str, ...]
    values: Floats
    mean: float
    quick: bool

    def empty(self) -> tuple[Floats, Floats]:
        return np.zeros((len(self.values) + 1,) * 2), np.zeros(3)

    def step(self, rows: Rows) -> tuple[Floats, Floats]:
        program = program_of(self.expression, self.parameters)
        inputs, y = [rows.values(node) for node in program.inputs], rows.values(self.response)
        parts, total = [], np.zeros(3)
        with np.errstate(all="ignore"):
            for start in range(0, rows.size, _PIECE_ROWS):
                at = slice(start, start + _PIECE_ROWS)
                roots = None if rows.weights is None else np.sqrt(rows.weights[at])
                piece = [column[at] for column in inputs]
                table, squares = _table(program, self.values, piece, y[at], roots, self.mean)
                parts.append(_root(table) if self.quick else _triangle(table))
                total += squares
            return _triangle(np.concatenate(parts).T), total

    def merge(
        self, left: tuple[Floats, Floats], right: tuple[Floats, Floats]
    ) -> tuple[Floats, Floats]:
        return _triangle(np.concatenate([left[0], right[0]]).T), left[1] + right[1]


def _table(
    program: Program, values: Floats, inputs: Any, y: Floats, roots: Floats | None, mean: float
) -> tuple[Floats, Floats]:
    """The weighted [J r], transposed, and a Local's `squares`."""
    *slopes, fitted = program.run((*program.slopes, program.value), values, inputs)
    table = np.empty((len(slopes) + 2, len(y)))
    for index, slope in enumerate(slopes):
        table[index] = slope
    np.subtract(y, fitted, out=table[-2])
    np.subtract(fitted, mean, out=table[-1])
    residuals, explained = table[-2:]
    unweighted = residuals.dot(residuals), explained.dot(explained)
    if roots is not None:
        table *= roots
    return table[:-1], np.array([*unweighted, explained.dot(explained)])


def _triangle(table: Floats) -> Floats:
    size = len(table)
    if not np.abs(table[-1]).max() < _LARGEST:
        return np.full((size, size), np.nan)
    zero_nonfinite(table[:-1])
    triangle, rows = np.zeros((size, size)), min(table.shape)
    # The mask that mode "r" makes each time takes longer than a small table's factorisation.
    triangle[:rows] = np.linalg.qr(table.T, mode="raw")[0].T[:rows] * _upper(size)[:rows]
    return triangle


@cache
def _upper(size: int) -> Floats:
    return np.tri(size).T


def _root(table: Floats) -> Floats:
    """A square matrix with the same cross-products as the table, several times faster than QR."""
    products = cross_products(table)
    sizes = np.sqrt(products.diagonal())
    if not 1 / _LARGEST < sizes.min() <= sizes.max() < _LARGEST:
        return _triangle(table)
    values, vectors = np.linalg.eigh(products / sizes / sizes[:, None])
    return np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * sizes  # type: ignore[no-any-return]
