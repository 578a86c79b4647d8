"""Some columns of a table and nothing else of it, for a pickle to hold."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakValueDictionary

from goodfit.data.dask_frames import ClusterSource
from goodfit.data.memory import MemorySource
from goodfit.data.source import ColumnType, Source
from goodfit.data.streamed import Stream, StreamedSource
from goodfit.data.threads import rows_per_block
from goodfit.errors import GoodfitError, listed
from goodfit.reducers.block import Block

MOST_CELLS = 4_000_000  # of a table that is not in memory already

# The pickler keeps each alive while it works, so the fits of a ranking share one copy.
_taken: WeakValueDictionary[tuple[Source, tuple[str, ...]], Snapshot] = WeakValueDictionary()


class Snapshot(StreamedSource):
    """Every row keeps its number."""

    is_small = True

    def __init__(self, types: dict[str, ColumnType], blocks: list[Block]) -> None:
        self.names, self._types, self._blocks = tuple(types), types, blocks

    def column_type(self, name: str) -> ColumnType:
        return self._types[name]

    def stream(self, columns: Sequence[str]) -> Stream:
        for block in self._blocks:
            yield block.select(columns), None

    def first_rows(self, columns: Sequence[str], rows: int) -> Block:
        return self._blocks[0].select(columns).part(0, rows)

    def require(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise GoodfitError(
                f"A pickled fit holds only its model's columns, {listed(self.names)}. "
                f"To use '{name}', fit the model to the data again."
            )
        return found


def take_snapshot(source: Source, columns: tuple[str, ...], rows_used: int) -> Snapshot | None:
    """None for rows that are on a cluster, too many to bring into memory, or no longer readable."""
    if isinstance(source, ClusterSource):
        return None
    if (taken := _taken.get((source, columns))) is not None:
        return taken
    is_held = isinstance(source, MemorySource | Snapshot)
    most_rows = float("inf") if is_held else MOST_CELLS // len(columns)
    if rows_used > most_rows:
        return None
    blocks = []
    try:
        for load in source.loaders(columns, rows_per_block(len(columns))):
            block = load().select(columns)
            if block.start + block.size > most_rows:
                return None
            blocks.append(block)
    except GoodfitError:
        return None
    types = {name: source.column_type(name) for name in columns}
    _taken[source, columns] = taken = Snapshot(types, blocks)
    return taken
