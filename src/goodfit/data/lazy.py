"""A Polars query, run in batches. Parquet and Arrow files come through here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce

import polars as pl

from goodfit.data.forks import require_polars
from goodfit.data.row_order import Checksums, FixedOrderSource, OrderChecksum
from goodfit.data.series import block_of, type_of
from goodfit.data.source import ColumnType, Excluded, Source
from goodfit.data.streamed import Stream, StreamedSource
from goodfit.data.threads import rows_per_block
from goodfit.errors import GoodfitError
from goodfit.reducers.block import Block


class LazySource(StreamedSource):
    """`check_unchanged` is given for files, whose rows are also cheap to count."""

    def __init__(
        self,
        frame: pl.LazyFrame,
        description: str = "The lazy frame",
        check_unchanged: Callable[[], None] | None = None,
    ) -> None:
        self._frame, self._description = frame, description
        self._check_unchanged = check_unchanged
        with polars_errors(description):
            self._schema = frame.collect_schema()
        self.names = tuple(self._schema)
        self.remarks: dict[str, str] = {}  # by column

    @cached_property
    def known_size(self) -> int | None:
        if self._check_unchanged is None:
            return None
        with polars_errors(self._description):
            return int(self._frame.select(pl.len()).collect().item())

    def column_type(self, name: str) -> ColumnType:
        return type_of(self._schema[name])

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        return tuple(self.remarks[name] for name in columns if name in self.remarks)

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        if self._check_unchanged:
            self._check_unchanged()
        with polars_errors(self._description):
            rows = rows_per_block(len(columns))
            yield from self._select(columns).collect_batches(chunk_size=rows)

    def stream(self, columns: Sequence[str]) -> Stream:
        start = 0
        for batch in self.written(columns):
            if batch.height:
                block = block_of(batch, start) if columns else Block({}, batch.height, start)
                start += batch.height
                yield block, start / self.known_size if self.known_size else None

    def first_rows(self, columns: Sequence[str], rows: int) -> Block:
        with polars_errors(self._description):
            head = self._select(columns).head(rows).collect(engine="streaming")
        return block_of(head, 0) if columns else Block({}, head.height)

    def _select(self, columns: Sequence[str]) -> pl.LazyFrame:
        # By position, since Polars takes a name such as * or ^x$ for a pattern.
        positions = [self.names.index(name) for name in dict.fromkeys(columns)]
        return self._frame.select(pl.nth(positions or [0])) if self.names else self._frame


class QuerySource(LazySource):
    """A caller's own query, which may order its rows differently on each run."""

    def in_fixed_order(self, across_runs: bool = False) -> Source:
        remedy = "Sort the lazy frame by a unique key, or collect() it first."
        return FixedOrderSource(self, remedy, self._rerun if across_runs else None)

    def _rerun(self, columns: Sequence[str]) -> Checksums:
        checksum = OrderChecksum()
        parts = (checksum.step(block) for block, _ in self.stream(columns))
        return reduce(checksum.merge, parts, checksum.empty())


@contextmanager
def polars_errors(description: str) -> Iterator[None]:
    require_polars(f"{description} cannot be read")
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise GoodfitError(f"{description} cannot be read: {cause}.") from None
