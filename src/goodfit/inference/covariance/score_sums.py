"""The whitened scores, summed over the rows that share a cluster or a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.evaluation import is_missing
from goodfit.design.row_options import fill_or_leave_out
from goodfit.errors import GoodfitError, Option
from goodfit.inference.covariance.sandwich import scores
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Labels, Values, concatenate

_PENDING_CELLS = 2_000_000
# Whole numbers are ranked in a table, without sorting, if it has at most this many slots a row.
_SLOTS_PER_ROW = 4
_NO_VARIANCE = 1e-14


class ScoreSums(NamedTuple):
    """`sums` has shape (rank, cells), and each of `keys` has a value for each cell."""

    keys: tuple[Values, ...]
    sums: Floats

    @property
    def size(self) -> int:
        return int(self.sums.shape[1])

    def by(self, chosen: Sequence[int]) -> ScoreSums:
        """Summed over all but the `chosen` keys."""
        if len(chosen) == len(self.keys):
            return self
        return _sum_by_keys([ScoreSums(tuple(self.keys[at] for at in chosen), self.sums)])


def score_sums(fitted: FittedModel, columns: tuple[str, ...], option: str) -> ScoreSums:
    """One cell for each combination of the columns' values. Numbers are in rising order.

    With no columns each row is a cell. `option` is the keyword that named them.
    """
    for name in columns:
        if fitted.source.column_type(name).kind == "other":
            raise GoodfitError(
                f"'{name}' cannot be the ", Option(option), ". Use numbers, text or dates."
            )
    parts = fitted.fold(_ScoresByKey(columns, option), also=columns)
    for name in columns if option == "cluster" else ():
        fitted.source.check_labels(name)
    return _sum_by_keys(parts)


def has_variance(fitted: FittedModel, cells: ScoreSums) -> bool:
    """False if the model makes every sum 0, as a coefficient for each cell does."""
    solution = fitted.solution
    if not solution.sums.ss_res or not solution.sums.rank:
        return True
    return bool(np.vdot(cells.sums, cells.sums) > _NO_VARIANCE * solution.dispersion)


@dataclass(frozen=True)
class _ScoresByKey:
    """Parts wait until they outweigh the first, so that many blocks cost linear time."""

    columns: tuple[str, ...]
    option: str

    def empty(self) -> tuple[ScoreSums, ...]:
        return ()

    def step(self, block: Residuals) -> tuple[ScoreSums, ...]:
        rows = block.rows
        keys = tuple(rows.of(rows.block.columns[name]) for name in self.columns)
        for name, values in zip(self.columns, keys, strict=True):
            if (missing := is_missing(values)).any():
                problem = f"The {self.option}, '{name}', has no value"
                raise rows.error(int(missing.argmax()), problem, fill_or_leave_out(name))
        runs = list(scores(block))
        return (ScoreSums(keys or (rows.numbers(),), np.hstack(runs) if runs[1:] else runs[0]),)

    def merge(
        self, left: tuple[ScoreSums, ...], right: tuple[ScoreSums, ...]
    ) -> tuple[ScoreSums, ...]:
        parts = left + right
        pending = sum(part.sums.size for part in parts[1:])
        if pending > _PENDING_CELLS and pending > parts[0].sums.size:
            return (_sum_by_keys(parts),)
        return parts


def _sum_by_keys(parts: Sequence[ScoreSums]) -> ScoreSums:
    keys = [concatenate(column) for column in zip(*(part.keys for part in parts), strict=True)]
    codes, size = _ranks(keys[0])
    for key in keys[1:]:
        inner, count = _ranks(key)
        codes, size = _ranks(codes * count + inner)
    sums = np.empty((len(parts[0].sums), size))
    for index, row in enumerate(sums):
        row[:] = np.bincount(codes, np.concatenate([part.sums[index] for part in parts]), size)
    members = np.empty(size, np.intp)
    members[codes] = np.arange(len(codes))
    return ScoreSums(tuple(key[members] for key in keys), sums)


def _ranks(key: Values) -> tuple[Integers, int]:
    """Each value's place among the distinct ones, and how many those are."""
    values: Any = key.codes if isinstance(key, Labels) else key
    if values.dtype.kind != "c" and float(low := values.min()) > -(2**53):
        high = float(values.max())
        if high < min(float(low) + _SLOTS_PER_ROW * len(values), 2**53):
            offsets = values.astype(np.intp)
            if values.dtype.kind != "f" or (offsets == values).all():
                offsets -= int(low)
                ranks = np.cumsum(np.bincount(offsets) > 0) - 1
                return ranks.take(offsets), int(ranks[-1]) + 1
    distinct, codes = np.unique(values, return_inverse=True)
    return codes, len(distinct)
