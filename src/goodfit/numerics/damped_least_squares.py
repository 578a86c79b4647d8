"""The Levenberg–Marquardt iteration, for one problem or for many at once.

It sees a problem only as the cross-products of [J r], so the rows may be in memory, in a stack of
tables or in a fold over blocks. A last axis, if there is one, indexes the problems.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats
from goodfit.numerics.batched import solve_each

_FIRST_DAMPING, _LEAST_DAMPING = 1e-4, 1e-14
_MEMORY = 0.25  # the share of a column's squared length that still damps it a step later
_TINY = 1e-300


class Descent(NamedTuple):
    """`products` is [J r]ᵀ[J r] at `values`."""

    values: Floats
    products: Floats


@np.errstate(all="ignore")
def minimise_squares(
    evaluate: Callable[[Floats, Any], Floats],
    start: Floats,
    steps: int,
    tolerance: float,
    rounding: Floats | float = 0.0,
    bounds: tuple[Floats, Floats] | None = None,
) -> Descent:
    """Each problem stops when a step would gain under `tolerance` of its sum of squares.

    That happens at a minimum and at a stall alike; the caller tells them apart.
    `evaluate(values, problems)` gives the cross-products of the problems with that index: those
    that have not stopped. `rounding` is how far rounding moves the norm of the residuals.
    """
    problems: Any = slice(None)
    values, products = start, evaluate(start, problems)
    found = Descent(np.empty(values.shape), np.empty(products.shape))
    size, batch = len(start), start.shape[1:]
    identity, scales = np.eye(size).reshape(size, size, *(1 for _ in batch)), np.zeros(start.shape)
    damping, floor = np.zeros(batch) + _FIRST_DAMPING, np.zeros(batch) + np.square(rounding)
    for _ in range(steps):
        gram, pull, squares = products[:-1, :-1], products[-1, :-1], products[-1, -1]
        # As in Moré's scaling, a parameter whose column fades is kept from running off.
        scales = np.maximum(scales * _MEMORY, gram.diagonal().T)
        units = 1 / np.sqrt(scales + _TINY)
        if bounds is not None:
            units[np.where(pull.T > 0, bounds[1] <= values.T, bounds[0] >= values.T).T] = 0
        step = solve_each(gram * units * units[:, None] + damping * identity, pull * units) * units
        gain = np.add.reduce(step * pull)
        going = gain > tolerance * squares + floor
        if not (count := np.count_nonzero(going)):
            break
        if count < going.size:
            found.values[..., problems], found.products[..., problems] = values, products
            kept = np.flatnonzero(going)
            problems = np.arange(*batch)[problems][kept]
            values, products, scales, damping, floor, step, gain, squares = (
                each.take(kept, axis=-1)
                for each in (values, products, scales, damping, floor, step, gain, squares)
            )
        moved = values + step if bounds is None else (values + step).T.clip(*bounds).T
        trial = evaluate(moved, problems)
        # A gain that rounding hides is taken on trust: the gradient keeps twice the digits.
        slack = 2 * (floor * squares) ** 0.5 + 1e-14 * squares
        ratio = (squares - trial[-1, -1] + slack) / (gain + slack)
        is_better = (ratio > 0) & (np.add.reduce(trial, (0, 1)) < np.inf)
        centred = 2 * ratio - 1
        change = np.maximum(1 - centred * centred * centred, 0.1)  # Nielsen's rule
        if np.count_nonzero(is_better) < count:
            moved, trial = np.where(is_better, moved, values), np.where(is_better, trial, products)
            change = np.where(is_better, change, 8.0)
        values, products, damping = moved, trial, damping * change + _LEAST_DAMPING
    found.values[..., problems], found.products[..., problems] = values, products
    return found
