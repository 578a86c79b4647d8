"""A source that is read from start to end, and is costly enough to copy if it is read again."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeAlias

import numpy as np

from goodfit.data.progress import reporting
from goodfit.data.source import Source
from goodfit.data.spilling import ColumnCache
from goodfit.reducers.block import Block, Labels, concatenate

# Each block, with the share of the whole that has been read, if that is known.
Stream: TypeAlias = Generator[tuple[Block, float | None], None, None]


class StreamedSource(Source):
    """The first scan is copied only if that fits in memory, since most fits need no second.

    The second is copied to disk if need be, and later ones read the copy.
    """

    is_small = False  # whether a scan costs so little that a sample may as well be spread evenly
    _copy: ColumnCache | None = None
    _scanned = False

    @abstractmethod
    def stream(self, columns: Sequence[str]) -> Stream:
        """Every row, in blocks of any size above 0."""

    @abstractmethod
    def first_rows(self, columns: Sequence[str], rows: int) -> Block:
        """A few leading rows, or a block of none with the right types."""

    def join_sample(self, parts: list[Block], columns: Sequence[str], stride: int = 1) -> Block:
        """A sample, from its parts."""
        if parts:
            values = {name: concatenate([part.columns[name] for part in parts]) for name in columns}
            return Block(values, sum(part.size for part in parts), 0, stride, parts[-1].totals)
        no_labels = Labels(np.empty(0, np.int32), ())
        kinds = {name: self.column_type(name).kind for name in columns}
        return Block({n: no_labels if k == "text" else np.empty(0) for n, k in kinds.items()}, 0)

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        with reporting() as report:
            if copy := self._copy_with(columns):
                for index, span in enumerate(copy.spans):
                    for start in range(0, len(span), rows):
                        yield partial(copy.read, index, columns, span[start : start + rows])
                    report(span.stop, span.stop / copy.size)
                return
            for block, share in self._stream_and_copy(columns):
                asked = block.select(columns)
                for start in range(0, block.size, rows):
                    yield partial(asked.part, start, rows)
                report(block.start + block.size, share)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        if self.is_small and not self._copy_with(columns):
            for _ in self._stream_and_copy(columns):
                pass
        copy = self._copy_with(columns)
        if copy is None:
            return self.first_rows(columns, rows)
        stride = -(-copy.size // rows) | 1
        spans = (span[-span.start % stride :: stride] for span in copy.spans)
        parts = [copy.read(index, columns, span) for index, span in enumerate(spans) if span]
        return self.join_sample(parts, columns, stride)

    def _copy_with(self, columns: Sequence[str]) -> ColumnCache | None:
        copy = self._copy
        return copy if copy and set(columns) <= set(copy.columns) else None

    def _stream_and_copy(self, columns: Sequence[str]) -> Stream:
        # A new copy replaces the old one, so it must hold the old one's columns too.
        columns = list(dict.fromkeys([*(self._copy.columns if self._copy else ()), *columns]))
        copy: ColumnCache | None = ColumnCache(columns, self._scanned or self.is_small)
        with closing(self.stream(columns)) as blocks:
            for block, share in blocks:
                if copy and not copy.add(block):
                    copy = None
                yield block, share
        self._copy, self._scanned = copy or self._copy, True
