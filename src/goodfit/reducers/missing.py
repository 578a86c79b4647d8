"""Counts the rows, and each column's missing values."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from goodfit.reducers.block import Block, Labels, Values


class Gaps(NamedTuple):
    rows: int
    missing: Counter[str]


class CountMissing:
    def empty(self) -> Gaps:
        return Gaps(0, Counter())

    def step(self, block: Block) -> Gaps:
        return Gaps(block.size, Counter({n: _missing(v) for n, v in block.columns.items()}))

    def merge(self, left: Gaps, right: Gaps) -> Gaps:
        return Gaps(left.rows + right.rows, left.missing + right.missing)


def _missing(values: Values) -> int:
    return int(
        np.count_nonzero(values.codes < 0 if isinstance(values, Labels) else np.isnan(values))
    )
