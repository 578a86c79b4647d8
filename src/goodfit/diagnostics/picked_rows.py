"""A sample of a fit's rows that is the same from every source, gathered during a scan."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from goodfit.design.rows import Rows
from goodfit.model.residuals import Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Block, Values, concatenate
from goodfit.reducers.hashing import splitmix64

SAMPLE_ROWS, _ROWS_FOR_EACH_COLUMN = 2000, 20
MOST_COLUMNS = 300


class _Part(NamedTuple):
    numbers: Integers
    columns: dict[str, Values]
    weights: Floats | None


@dataclass(frozen=True, slots=True)
class _PickedBlock(Block):
    numbers: Integers = field(kw_only=True)

    def row_numbers(self) -> Integers:
        return self.numbers


Picked = tuple[_Part, ...]


@dataclass(frozen=True)
class PickRows:
    """A fold. A row is picked by the hash of its number, with probability `share`."""

    share: float

    @classmethod
    def for_trials(cls, solution: Solution) -> PickRows:
        sums = solution.sums
        wanted = max(SAMPLE_ROWS, _ROWS_FOR_EACH_COLUMN * sums.rank)
        return cls(wanted / sums.n if sums.rank <= MOST_COLUMNS and not sums.absorbed else 0)

    def empty(self) -> Picked:
        return ()

    def step(self, block: Residuals) -> Picked:
        rows = block.rows
        if not self.share:
            return ()
        if self.share < 1:
            hashes = splitmix64(rows.numbers().astype(np.uint64))
            rows = rows.take(np.flatnonzero(hashes < int(self.share * 2**64)))
        columns = {name: rows.of(values) for name, values in rows.block.columns.items()}
        own = {name: values[:].copy() for name, values in columns.items()}
        return (_Part(rows.numbers(), own, rows.weights),) if rows.size else ()

    def merge(self, left: Picked, right: Picked) -> Picked:
        return left + right


def rows_of(picked: Picked, solution: Solution) -> Rows:
    numbers, columns, weights = zip(*picked, strict=True)
    joined = {name: concatenate([part[name] for part in columns]) for name in columns[0]}
    block = _PickedBlock(joined, sum(map(len, numbers)), numbers=np.concatenate(numbers))
    chosen = replace(solution.row_filter, weights=None, sigma=None, where=None, exclude=None).rows(
        block
    )
    return replace(chosen, weights=None if weights[0] is None else np.concatenate(weights))
