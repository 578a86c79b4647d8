"""Counts the rows, and each column's missing values."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from goodfit.reducers.block import Block, Labels, Values


class MissingCounts(NamedTuple):
    rows: int
    missing: Counter[str]


class CountMissing:
    def empty(self) -> MissingCounts:
        return MissingCounts(0, Counter())

    def step(self, block: Block) -> MissingCounts:
        return MissingCounts(
            block.size, Counter({n: _count_missing(v) for n, v in block.columns.items()})
        )

    def merge(self, left: MissingCounts, right: MissingCounts) -> MissingCounts:
        return MissingCounts(left.rows + right.rows, left.missing + right.missing)


def _count_missing(values: Values) -> int:
    return int(
        np.count_nonzero(values.missing() if isinstance(values, Labels) else np.isnan(values))
    )
