"""Groups in memory as stacks of tables of about one size, and one equation on all of a stack.

The last axis of every array indexes the tables.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.evaluation import evaluate, is_missing
from goodfit.design.group_tables import HeldGroups
from goodfit.design.row_filter import RowFilter
from goodfit.estimators.solvers.subsample import HELD_ROWS
from goodfit.formula.derivatives import Program
from goodfit.formula.syntax import Expr
from goodfit.model.nonlinear_function import zero_nonfinite
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.numerics.batched import factorise_each
from goodfit.numerics.damped_least_squares import minimise_squares

_SIZE_RATIO = 3  # between the largest and the least table of a stack
_CACHED_CELLS = 16_000
_STEPS = 60
_SOUGHT, _CONVERGED = 1e-7, 1e-6  # what is left of the way to the minimum, in standard errors
_RIDGE = 1e-12


class Stack(NamedTuple):
    """`y` has shape (rows, tables), and `inputs` (inputs, rows, tables).

    A table with fewer rows repeats one of them, with a weight of 0. `root_weights` is None when
    all are 1.
    """

    inputs: Floats
    y: Floats
    root_weights: Floats | None

    def take(self, tables: Integers | slice) -> Stack:
        inputs, y, roots = self
        return Stack(inputs[..., tables], y[:, tables], None if roots is None else roots[:, tables])

    def pieces(self) -> Iterator[tuple[slice, Stack]]:
        """Runs of tables that are short enough to stay in the cache."""
        rows, tables = self.y.shape
        length = max(_CACHED_CELLS // rows, 1)
        for start in range(0, tables, length):
            yield (part := slice(start, start + length)), self.take(part)


class Minima(NamedTuple):
    """`products` is [J r]ᵀ[J r] at `values`."""

    values: Floats
    products: Floats
    converged: Flags


def linearise(program: Program, slopes: tuple[int, ...], values: Floats, stack: Stack) -> Floats:
    """The weighted [J r] for these slopes, of shape (slopes + 1, rows, tables)."""
    *columns, fitted = program.run((*slopes, program.value), values, stack.inputs)
    table = np.empty((len(slopes) + 1, *stack.y.shape))
    for index, column in enumerate(columns):
        table[index] = column
    zero_nonfinite(table[:-1])
    np.subtract(stack.y, fitted, out=table[-1])
    if stack.root_weights is not None:
        table *= stack.root_weights
    return table


def stacks_of(
    held: HeldGroups, row_filter: RowFilter, response: Expr, inputs: Sequence[Expr], fewest: int
) -> Iterator[tuple[Integers, Integers, Stack]]:
    """Each stack, after its groups' places in `held` and their numbers of rows.

    A group is in none if it has a row that a fit would refuse, or under `fewest` rows.
    """
    size, count = len(held.order), len(held.codes)
    table = np.array(
        [np.broadcast_to(evaluate(node, held.columns), size) for node in (*inputs, response)]
    )
    weights = row_filter.weights
    if isinstance(weights, Expr):
        weights = np.broadcast_to(evaluate(weights, held.columns), size)
    elif weights is not None:
        weights = weights[held.numbers - 1]

    is_used, is_bad = np.ones(size, dtype=bool), ~np.isfinite(table).all(axis=0)
    for name in (*row_filter.numbers, *row_filter.texts):
        is_used &= ~is_missing(held.columns[name])
    for name in row_filter.numbers:
        is_bad |= np.isinf(held.columns[name])  # type: ignore[arg-type]
    if weights is not None:
        is_used &= weights != 0
        is_bad |= ~((weights > 0) & (weights < np.inf))

    kept = is_used[held.order]
    rows, owners = held.order[kept], np.repeat(np.arange(count), np.diff(held.bounds))[kept]
    sizes = np.bincount(owners, minlength=count)
    firsts = np.cumsum(sizes) - sizes
    is_left = (sizes >= fewest) & (sizes <= HELD_ROWS)
    is_left[owners[is_bad[rows]]] = False
    while is_left.any():
        places = np.flatnonzero(is_left & (sizes * _SIZE_RATIO >= sizes[is_left].max()))
        is_left[places] = False
        n = sizes[places]
        steps = np.arange(n.max())[:, None]
        cells, is_real = rows[firsts[places] + np.minimum(steps, n - 1)], steps < n
        roots = None if is_real.all() else is_real.astype(np.float64)
        if weights is not None:
            roots = np.sqrt(weights[cells]) * is_real
        yield places, n, Stack(table[:-1].take(cells, axis=1), table[-1].take(cells), roots)


def project_each(program: Program, stack: Stack, start: Floats) -> tuple[Floats, Floats]:
    """`start` with each table's best linear parameters, and its sum of squares, roughly."""
    linear = program.linear
    values = np.repeat(start[:, None], stack.y.shape[1], axis=1)
    values[linear] = 0
    products = _products(program, tuple(program.slopes[at] for at in linear), values, stack)
    values[linear], explained = _gauss_newton_step(products)
    squares = products[-1, -1] - explained
    return values, np.where(np.isfinite(squares), squares, np.inf)


def minimise_each(
    program: Program, stack: Stack, start: Floats, relabel: Callable[[Floats], Floats]
) -> Minima:
    """`relabel` chooses among values that draw the same curve."""
    rows = len(stack.y)
    weighted = stack.y if stack.root_weights is None else stack.y * stack.root_weights
    rounding = 10 * EXACT * np.sqrt(np.einsum("ng,ng->g", weighted, weighted))

    def products_at(values: Floats, tables: Any) -> Floats:
        return _products(program, program.slopes, values, stack.take(tables))

    reached, products = minimise_squares(products_at, start, _STEPS, _SOUGHT**2 / rows, rounding)
    values = relabel(reached)
    moved = np.flatnonzero((values != reached).any(axis=0))
    products[..., moved] = products_at(values[:, moved], moved)
    goal = _CONVERGED * np.sqrt(products[-1, -1] / rows) + 2 * rounding
    return Minima(values, products, np.sqrt(_gauss_newton_step(products)[1]) <= goal)


def _products(program: Program, slopes: tuple[int, ...], values: Floats, stack: Stack) -> Floats:
    products = np.empty((len(slopes) + 1, len(slopes) + 1, values.shape[1]))
    for part, piece in stack.pieces():
        table = linearise(program, slopes, values[:, part], piece)
        for at, column in enumerate(table):
            row = np.einsum("ng,ing->ig", column, table[at:])
            products[at, at:, part] = products[at:, at, part] = row
    return products


def _gauss_newton_step(products: Floats) -> tuple[Floats, Floats]:
    """The step, and the squared length of its effects."""
    ridge = 1 + _RIDGE * np.eye(len(products) - 1)[..., None]
    inverse = factorise_each(products[:-1, :-1] * ridge)[1]
    effects = np.einsum("ijg,ig->jg", inverse, products[:-1, -1])
    return np.einsum("ijg,jg->ig", inverse, effects), np.einsum("jg,jg->g", effects, effects)
