"""A binary copy of some columns, so that later scans need not parse or compute them again."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from goodfit.data.scratch import ScratchFile
from goodfit.data.texts import Texts
from goodfit.reducers.block import Block, Labels, Values

MEMORY_BYTES = 32_000_000


class _SpilledColumn(NamedTuple):
    """Where a column of one block lies in the file, and its pickled levels if it has any.

    Texts are pickled whole, in place of levels.
    """

    start: int
    dtype: np.dtype[Any] | None
    levels: tuple[int, int] | None


class ColumnCache:
    """Blocks are held in memory up to MEMORY_BYTES. The rest go to disk, if `may_spill`."""

    def __init__(self, columns: Sequence[str], may_spill: bool) -> None:
        self.columns = tuple(columns)
        self.spans: list[range] = []
        self.totals: tuple[int, ...] = ()
        self._may_spill = may_spill
        self._blocks: list[dict[str, Values | _SpilledColumn]] = []
        self._bytes = 0
        self._file: ScratchFile | None = None

    @property
    def size(self) -> int:
        return self.spans[-1].stop if self.spans else 0

    def add(self, block: Block) -> bool:
        """False if there is no room, after which the copy is of no use."""
        self._bytes += sum(map(_size_in_bytes, block.columns.values()))
        if self._bytes <= MEMORY_BYTES:
            self._blocks.append(dict(block.columns))
        elif not self._may_spill:
            return False
        else:
            try:
                self._blocks.append({name: self._write(v) for name, v in block.columns.items()})
            except OSError:  # a full disk makes scans slower, not impossible
                return False
        self.totals = block.totals
        self.spans.append(range(block.start, block.start + block.size))
        return True

    def read(self, index: int, columns: Sequence[str], rows: range) -> Block:
        """Of the `index`th block, the `rows` (counted in the whole table)."""
        first = rows.start - self.spans[index].start
        part = slice(first, first + (len(rows) - 1) * rows.step + 1, rows.step)
        stored = self._blocks[index]
        values = {name: self._values(stored[name], part) for name in columns}
        return Block(values, len(rows), rows.start, rows.step, self.totals)

    def _write(self, values: Values) -> _SpilledColumn:
        if self._file is None:
            self._file = ScratchFile()
        if isinstance(values, Texts):
            pickled = pickle.dumps(values)
            return _SpilledColumn(0, None, (self._file.append(pickled), len(pickled)))
        array, levels = values, None
        if isinstance(values, Labels):
            pickled = pickle.dumps(values.levels)
            array, levels = values.codes, (self._file.append(pickled), len(pickled))
        array = np.ascontiguousarray(array)
        return _SpilledColumn(self._file.append(array), array.dtype, levels)

    def _values(self, stored: Values | _SpilledColumn, part: slice) -> Values:
        if not isinstance(stored, _SpilledColumn):
            return stored[part]
        assert self._file is not None
        levels: Any = None
        if stored.levels is not None:
            pickled = bytearray(stored.levels[1])
            self._file.read_into(pickled, stored.levels[0])
            levels = pickle.loads(pickled)
        if isinstance(levels, Texts):
            return levels[part]
        array = np.empty(part.stop - part.start, stored.dtype)
        self._file.read_into(array, stored.start + part.start * array.itemsize)
        return array[:: part.step] if levels is None else Labels(array[:: part.step], levels)


def _size_in_bytes(values: Values) -> int:
    if isinstance(values, Texts):
        return 16 * len(values) + int(values.series.estimated_size())
    if isinstance(values, Labels):
        return values.codes.nbytes + sum(60 + len(level) for level in values.levels)
    return values.nbytes
