"""A table held in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from goodfit.data.columns import Column, column_of
from goodfit.data.number_labels import Spellings
from goodfit.data.source import ColumnType, Source
from goodfit.errors import GoodfitError, counted
from goodfit.reducers.block import Block

if TYPE_CHECKING:
    import polars as pl

_COPIED_CELLS = 250_000


class MemorySource(Source):
    """`fetch` gives a column by name; only those that a model uses are ever converted."""

    origin: Source | None = None  # the table that the rows were taken from

    def __init__(self, names: Sequence[str], size: int, fetch: Callable[[str], Column]) -> None:
        self.names = tuple(names)
        self.size = size
        self._fetch = fetch
        self._columns: dict[str, Column] = {}

    @classmethod
    def of(cls, columns: Mapping[Any, Any]) -> MemorySource:
        """From a dict of arrays, lists or series."""
        named = {
            str(name): list(values) if isinstance(values, Iterator) else values
            for name, values in columns.items()
        }
        sizes = {name: _length(name, values) for name, values in named.items()}
        first, size = next(iter(sizes.items()), ("", 0))
        for name, other in sizes.items():
            if other != size:
                raise GoodfitError(
                    f"Column '{first}' has {counted(size, 'value')} but '{name}' has {other:,}. "
                    "Give every column one value for each row."
                )
        return cls(list(named), size, partial(_from_mapping, named))

    def column(self, name: str) -> Column:
        if (column := self._columns.get(name)) is None:
            column = self._columns[name] = self._fetch(name)
        return column

    def column_type(self, name: str) -> ColumnType:
        return self.column(name).type

    def check_labels(self, name: str) -> Spellings | None:
        return None if self.origin is None else self.origin.check_labels(name)

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        for name in columns:
            self.column(name)
        for start in range(0, self.size, rows):
            yield partial(self.block, columns, start, min(start + rows, self.size))

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        # An odd stride is less likely to fall in step with a pattern in the rows.
        return self.block(columns, 0, self.size, -(-self.size // rows) | 1)

    def block(self, columns: Sequence[str], start: int, stop: int, stride: int = 1) -> Block:
        rows = slice(start, stop, stride)
        values = {name: self.column(name).values[rows] for name in columns}
        return Block(values, len(range(start, stop, stride)), start, stride)

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        import polars as pl

        from goodfit.data.to_polars import frame_of

        # A Polars series keeps its own type; in a block, dates and large integers are floats.
        held = {name: getattr(self.column(name).values, "series", None) for name in columns}
        others = frame_of(
            self.block([name for name in columns if held[name] is None], 0, self.size)
        )
        yield pl.DataFrame(
            {n: others[n] if series is None else series for n, series in held.items()}
        )

    def keep(self, columns: Sequence[str]) -> Source:
        return self if self.size * len(columns) > _COPIED_CELLS else CopiedSource(self, columns)


class CopiedSource(MemorySource):
    """The model's columns copied. Another, such as a time to order by, is read when asked for."""

    def __init__(self, original: MemorySource, columns: Sequence[str]) -> None:
        super().__init__(original.names, original.size, original.column)
        self.copied, self.origin = frozenset(columns), original.origin
        for name in columns:
            column_type, values = original.column(name)
            self._columns[name] = Column(column_type, values[:].copy())


def _length(name: str, values: Any) -> int:
    try:
        return len(values)
    except TypeError:
        return len(column_of(name, values).values)


def _from_mapping(columns: Mapping[str, Any], name: str) -> Column:
    return column_of(name, columns[name])
