"""One equation on many small tables at once. The last axis of every array indexes the tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodfit.formula.derivatives import Program
from goodfit.model.nonlinear_function import zero_nonfinite
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.numerics.batched import factorise_each

_CACHED_CELLS = 16_000
_STEPS = 60
_CONVERGED = 1e-8  # what is left of the way to the minimum, in standard errors
_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-2, 1e-12, 1e8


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
    """`products` holds the upper triangle of [J r]ᵀ[J r] at `values`."""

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


def _products(program: Program, slopes: tuple[int, ...], values: Floats, stack: Stack) -> Floats:
    products = np.zeros((len(slopes) + 1, len(slopes) + 1, values.shape[1]))
    for part, piece in stack.pieces():
        table = linearise(program, slopes, values[:, part], piece)
        for index, column in enumerate(table):
            products[index, index:, part] = np.einsum("ng,ing->ig", column, table[index:])
    return products


def _step(products: Floats, damping: Floats | float) -> tuple[Floats, Floats]:
    """Marquardt's step, and the squared length of its effects."""
    damped, places = products[:-1, :-1].copy(), np.arange(len(products) - 1)
    damped[places, places] *= 1 + damping
    inverse = factorise_each(damped)[1]
    effects = np.einsum("ijg,ig->jg", inverse, products[:-1, -1])
    return np.einsum("ijg,jg->ig", inverse, effects), np.einsum("jg,jg->g", effects, effects)


def project_each(program: Program, stack: Stack, start: Floats) -> tuple[Floats, Floats]:
    """`start` with each table's best linear parameters, and its sum of squares, roughly."""
    linear = program.linear
    values = np.repeat(start[:, None], stack.y.shape[1], axis=1)
    values[linear] = 0
    products = _products(program, tuple(program.slopes[at] for at in linear), values, stack)
    values[linear], explained = _step(products, _LEAST_DAMPING)
    squares = products[-1, -1] - explained
    return values, np.where(np.isfinite(squares), squares, np.inf)


def minima_at(program: Program, stack: Stack, values: Floats, converged: Flags) -> Minima:
    return Minima(values, _products(program, program.slopes, values, stack), converged)


def minimise_each(program: Program, stack: Stack, start: Floats) -> Minima:
    """Levenberg–Marquardt on the normal equations, with a damping for each table.

    A table leaves the stack when it converges or stalls.
    """
    rows, count = stack.y.shape
    found = minima_at(program, stack, start.copy(), np.zeros(count, dtype=bool))
    weighted = stack.y if stack.root_weights is None else stack.y * stack.root_weights
    rounding = 10 * EXACT * np.sqrt(np.einsum("ng,ng->g", weighted, weighted))
    active: Integers = np.arange(count)
    damping = np.full(count, _FIRST_DAMPING)
    values, products = start, found.products
    for _ in range(_STEPS):
        norm = np.sqrt(products[-1, -1])
        done = np.sqrt(_step(products, 0.0)[1]) <= _CONVERGED * norm / np.sqrt(rows) + rounding
        found.values[:, active], found.products[..., active] = values, products
        found.converged[active] = done
        going = np.flatnonzero(~done & (damping < _MOST_DAMPING) & np.isfinite(norm))
        if not len(going):
            break
        if len(going) < len(active):
            stack = stack.take(going)
            active, values, products = active[going], values[:, going], products[..., going]
            damping, rounding, norm = damping[going], rounding[going], norm[going]
        moved = values + _step(products, damping)[0]
        trial = _products(program, program.slopes, moved, stack)
        is_better = np.sqrt(trial[-1, -1]) <= norm + rounding
        values, products = np.where(is_better, moved, values), np.where(is_better, trial, products)
        damping = np.where(is_better, damping / 10, np.maximum(damping * 10, _FIRST_DAMPING / 10))
    return found
