"""What every source of rows offers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from goodfit.data.identity import FileIdentity
from goodfit.data.number_labels import Spellings
from goodfit.data.readings import Reading
from goodfit.data.threads import JobResult, in_order, rows_per_block, single_threaded_blas
from goodfit.errors import GoodfitError, RowError, suggestion
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Pass, State

if TYPE_CHECKING:
    import polars as pl

Excluded = Iterable[Any] | None  # rows that the user leaves out, numbered from 1
Kind = Literal["number", "boolean", "text", "date", "datetime", "other"]

# What pandas calls an index that has no name, once it has been through a file.
_INDEX_NAME = re.compile(r"__index_level_\d+__|Unnamed: 0(\.\d+)*")

# How a block holds the kinds that are not plain numbers.
TIME_UNITS = {"date": "days since 1970-01-01", "datetime": "seconds since 1970-01-01 00:00 UTC"}


@dataclass(frozen=True)
class TimeZone:
    """Compared by name, since some libraries' `tzinfo` cannot be hashed."""

    name: str
    rules: tzinfo = field(compare=False)


class ColumnType(NamedTuple):
    """`text` comes in blocks as Labels, `other` not at all, and the rest as numbers.

    `zone` is where a `datetime` column's clock is. Its values count from UTC all the same.
    `is_aware` tells times that are known to be in UTC or a zone from naive ones.
    """

    kind: Kind
    declared_levels: tuple[str, ...] | None = None
    zone: TimeZone | None = None
    is_aware: bool = False


class UnusableColumn(GoodfitError):
    """One column cannot be read, which is an error only once it is used."""


class Source(ABC):
    """A table that runs passes. It can be scanned any number of times, from several threads."""

    names: tuple[str, ...]
    input_files: frozenset[FileIdentity] = frozenset()  # which no output may replace
    index_columns: frozenset[str] = frozenset()  # row names, which `.` does not stand for

    @abstractmethod
    def column_type(self, name: str) -> ColumnType: ...

    @abstractmethod
    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        """For each block of at most `rows` rows, in order, a call that a worker makes to get it."""

    @abstractmethod
    def sample(self, columns: Sequence[str], rows: int) -> Block:
        """Up to `rows` rows at little cost, spread over the table where the source allows."""

    def keep(self, columns: Sequence[str]) -> Source:
        """The source for a fit to hold: the caller's later edits to small data do not reach it."""
        return self

    def data_columns(self) -> tuple[str, ...]:
        """The names, without those of row names and indexes."""
        return _without_indexes(self.names, self.index_columns)

    def pandas_index(self) -> Any:
        """The index of the pandas objects that the rows came from, if any did."""
        return None

    def in_fixed_order(self, across_runs: bool = False) -> Source:
        """The same table, whose scans are refused unless they all number its rows alike.

        `across_runs` is for numbers that come from elsewhere, as those of `exclude` do: the order
        must then be the same whenever the table is computed.
        """
        return self

    def sparing(self, left_out: Callable[[Block], Flags], needs: Sequence[str]) -> Source:
        """The same table, in which a cell that cannot be read is no error in a `left_out` row.

        `left_out` is picklable, and is given blocks that hold the columns in `needs`.
        """
        return self

    def readings(self, columns: Sequence[str]) -> dict[str, Reading]:
        """How the cells of these columns were read, if they were text in a file."""
        return {}

    def check_labels(self, name: str) -> Spellings | None:
        """After a scan of a column that names groups: refuses labels that its reading merged.

        If they are numbers that were text in a file, it gives their spellings.
        """
        return None

    def check_equal(self, name: str, numbers: Sequence[float]) -> None:
        """For a test that a column equals one of `numbers`: refuses one that is several labels."""
        return

    def written_at(self, name: str, rows: Sequence[int]) -> dict[int, str]:
        """The cells in these rows (from 1), of a column of numbers that was text in a file."""
        return {}

    def read_as(self, earlier: Mapping[str, Reading]) -> Source:
        """The same table, following `earlier` readings wherever its own cells leave a doubt."""
        return self

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        """What was assumed or skipped in reading these columns, bar advice on `excluded` rows."""
        return ()

    def locate(self, row: int) -> str:
        """Where a row (from 1) is in the user's file, such as `line 7`; empty if nowhere."""
        return ""

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The columns as the user gave them, in batches of any size: an ID such as 007 stays so."""
        from goodfit.data.to_polars import frame_of

        return self.map(frame_of, columns)

    def map(
        self, work: Callable[[Block], JobResult], columns: Sequence[str]
    ) -> Iterator[JobResult]:
        """`work` done on each block, in row order. It must be picklable."""
        loaders = self.loaders(columns, rows_per_block(len(columns)))
        try:
            yield from in_order(partial(_load_and_work, load, work) for load in loaders)
        except RowError as error:
            raise self.locate_error(error) from None

    def fold(self, pass_: Pass[State], columns: Sequence[str]) -> State:
        states = self.map(pass_.step, columns)
        with single_threaded_blas.keep_limit():
            first = next(states, None)
            return pass_.empty() if first is None else reduce(pass_.merge, states, first)

    def locate_error(self, error: RowError) -> RowError:
        place = error.place or self.locate(error.row)
        return RowError(error.problem, error.row, error.remedy, place)

    def find(self, name: str) -> str | None:
        return find_column(name, self.names)

    def require(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise GoodfitError(no_such_column(name, self.names))
        return found


def loaders_from_map(
    source: Source, columns: Sequence[str], rows: int
) -> Iterator[Callable[[], Block]]:
    """`loaders`, for a source that has a `map` of its own."""
    for block in source.map(_same, columns):
        for start in range(0, block.size, rows):
            yield partial(block.part, start, rows)


def _same(block: Block) -> Block:
    return block


def find_column(name: str, names: Sequence[str]) -> str | None:
    """The column that `name` means: itself, or the only one that differs in case or spaces."""
    if name in names:
        return name
    near = [column for column in names if _normalise_name(column) == _normalise_name(name)]
    return near[0] if len(near) == 1 else None


@lru_cache(maxsize=64)
def _without_indexes(names: tuple[str, ...], indexes: frozenset[str]) -> tuple[str, ...]:
    unnamed_first = names[:1] == ("",)  # as Polars reads the index in a CSV file
    rest = names[1:] if unnamed_first else names
    return tuple(name for name in rest if name not in indexes and not _INDEX_NAME.fullmatch(name))


def no_such_column(name: str, names: Sequence[str]) -> str:
    return f"There is no column '{name}'. {suggestion(name, names, 'columns')}".strip()


def _load_and_work(load: Callable[[], Block], work: Callable[[Block], JobResult]) -> JobResult:
    return work(load())


def _normalise_name(name: str) -> str:
    return " ".join(name.casefold().split())
