"""Which fold each row is held out in. It depends on the seed and the row's position alone."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from goodfit.errors import GoodfitError, Option, counted
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Flags, Integers
from goodfit.reducers.block import Block
from goodfit.reducers.hashing import splitmix64

DEALT_ROWS = 100_000
_FEWEST_PER_FOLD = 100  # where the folds are drawn, so that none is left empty


@dataclass(frozen=True, eq=False)
class Folds:
    """The usable rows of a small table are dealt out evenly; in a large one each row draws a fold.

    `dealt` holds the former's row numbers in order, and their folds.
    """

    count: int
    key: int
    dealt: tuple[Integers, Integers] | None = None

    def of(self, numbers: Integers) -> Integers:
        if self.dealt is not None:
            known, folds = self.dealt
            return folds.take(known.searchsorted(numbers), mode="clip")
        bits = splitmix64(numbers, self.key)
        bits >>= 32
        bits *= self.count
        bits >>= 32
        return bits.view(np.int64)


@dataclass(frozen=True)
class OutsideFold:
    folds: Folds
    fold: int

    def __call__(self, block: Block) -> Flags:
        return np.not_equal(self.folds.of(block.row_numbers()), self.fold)


def folds_for(fitted: FittedModel, k: Any, seed: Any) -> Folds:
    n = fitted.solution.sums.n
    if not isinstance(k, Integral) or not 2 <= int(k) <= n:
        raise GoodfitError(
            Option("k"),
            f" is {k!r}, and the fit has {counted(n, 'row')}. Give a whole number of folds, from "
            "2 up to the number of rows.",
        )
    if not isinstance(seed, Integral):
        raise GoodfitError(Option("seed"), f" is {seed!r}. Give a whole number.")
    count, key = int(k), int(splitmix64(np.array([int(seed) % 2**64], np.uint64), 1)[0])
    if n > DEALT_ROWS:
        if n < count * _FEWEST_PER_FOLD:
            raise GoodfitError(
                f"With {n:,} rows there can be at most {n // _FEWEST_PER_FOLD:,} folds. To leave "
                "out one row at a time, use predicted R²."
            )
        return Folds(count, key)
    numbers = np.concatenate(list(fitted.map(_row_numbers)))
    folds = np.empty(n, np.intp)
    folds[np.argsort(splitmix64(numbers, key))] = np.arange(n) % count
    return Folds(count, key, (numbers, folds))


def _row_numbers(block: Residuals) -> Integers:
    return block.rows.numbers()
