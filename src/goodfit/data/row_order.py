"""Holds a query to one order of rows, since a join or a shuffle may give another on each run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeAlias
from zlib import crc32

import numpy as np

from goodfit.data.source import ColumnType, Excluded, Source, loaders_from_map
from goodfit.data.threads import JobResult
from goodfit.errors import GoodfitError
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Block, Labels, Values
from goodfit.reducers.fold import Adapted, Pass, State, Together
from goodfit.reducers.hashing import splitmix64

if TYPE_CHECKING:
    import polars as pl

# For each column, its values' sum under weights that depend on position, and their sum of squares.
Checksums: TypeAlias = dict[str, Floats]

# A sum, not a hash: a mean that threads compute may differ in its last bits from run to run.
_TOLERANCE = 1e-12
_LARGEST = 1e140  # whose squares can still be summed
_MISSING = 0.7390851332151607  # an unlikely value


@dataclass(frozen=True)
class OrderChecksum:
    def empty(self) -> Checksums:
        return {}

    def step(self, block: Block) -> Checksums:
        weights = splitmix64(block.row_numbers()) / 2.0**63 - 1
        columns = ((name, _finite_numbers(values)) for name, values in block.columns.items())
        return {name: np.array([values @ weights, values @ values]) for name, values in columns}

    def merge(self, left: Checksums, right: Checksums) -> Checksums:
        return {name: left.get(name, 0) + right.get(name, 0) for name in left | right}  # type: ignore[misc]


def _finite_numbers(values: Values) -> Floats:
    if isinstance(values, Labels):
        hashes = [crc32(level.encode(errors="surrogatepass")) for level in values.levels]
        return np.array([*hashes, _MISSING])[values.codes]
    numbers = np.asarray(values.real, np.float64)
    return np.where(np.isnan(numbers), _MISSING, numbers.clip(-_LARGEST, _LARGEST))


class FixedOrderSource(Source):
    """A scan ends in an error if its rows came in another order than those of the first.

    `rerun` gives the checksums of a run of its own. With it, the first scan is checked too.
    """

    def __init__(
        self, inner: Source, remedy: str, rerun: Callable[[Sequence[str]], Checksums] | None
    ) -> None:
        self.names, self.index_columns = inner.names, inner.index_columns
        self.input_files = inner.input_files
        self._inner, self._remedy, self._rerun = inner, remedy, rerun
        self._expected: Checksums = {}

    def column_type(self, name: str) -> ColumnType:
        return self._inner.column_type(name)

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        return self._inner.notes(columns, excluded)

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return self._inner.written(columns)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        return self._inner.sample(columns, rows)

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        return loaders_from_map(self, columns, rows)

    def map(
        self, work: Callable[[Block], JobResult], columns: Sequence[str]
    ) -> Iterator[JobResult]:
        checksum, found = OrderChecksum(), OrderChecksum().empty()
        both = partial(_work_and_checksum, work, tuple(columns))
        for result, part in self._inner.map(both, self._reads(columns)):
            found = checksum.merge(found, part)
            yield result
        self._confirm(found)

    def fold(self, pass_: Pass[State], columns: Sequence[str]) -> State:
        both = Together(
            (Adapted(partial(Block.select, names=tuple(columns)), pass_), OrderChecksum())
        )
        state, found = self._inner.fold(both, self._reads(columns))
        self._confirm(found)
        return state  # type: ignore[no-any-return]

    def _reads(self, columns: Sequence[str]) -> tuple[str, ...]:
        """With the columns of earlier scans, by which a new column's order is known."""
        reads = tuple(dict.fromkeys((*self._expected, *columns)))
        if self._rerun and len(reads) > len(self._expected):
            self._confirm(self._rerun(reads))
        return reads

    def _confirm(self, found: Checksums) -> None:
        for name, (total, squares) in found.items():
            expected = self._expected.get(name, found[name])[0]
            if abs(total - expected) > _TOLERANCE * np.sqrt(squares):
                raise GoodfitError(
                    "The rows differ, or come in another order, each time the data is computed, "
                    f"so a row's number does not name one row. {self._remedy}"
                )
        self._expected = found | self._expected


def _work_and_checksum(
    work: Callable[[Block], JobResult], columns: Sequence[str], block: Block
) -> tuple[JobResult, Checksums]:
    return work(block.select(columns)), OrderChecksum().step(block)
