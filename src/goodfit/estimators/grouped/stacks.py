"""The usable rows of groups in memory, as stacks of tables of about one size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from goodfit.design.evaluation import evaluate, is_missing
from goodfit.design.group_tables import HeldGroups
from goodfit.design.row_filter import RowFilter
from goodfit.estimators.solvers.stacked import Stack
from goodfit.estimators.solvers.subsample import HELD_ROWS
from goodfit.formula.syntax import Expr
from goodfit.numerics.arrays import Integers

_SIZE_RATIO = 3  # between the largest and the least table of a stack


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
