"""Files that a Dask cluster's workers read."""

from __future__ import annotations

import os
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from goodfit.errors import GoodfitError
from goodfit.passes.block import Block
from goodfit.sources.cluster import ClusterSource
from goodfit.sources.files.cell_source import CellSource
from goodfit.sources.files.content import Content
from goodfit.sources.files.finding import matching_paths
from goodfit.sources.files.formats import source_of
from goodfit.sources.files.options import ReaderOptions
from goodfit.sources.partitions import FilePartition
from goodfit.sources.source import ColumnType

_CONNECT_SECONDS = 10


class ClusterFiles(ClusterSource):
    """One partition for each file. The client and the workers must see them at the same paths."""

    def __init__(self, pattern: str, options: ReaderOptions, address: str) -> None:
        if pattern == "-":
            raise GoodfitError("A cluster cannot read standard input. Give a pattern of files.")
        self._paths = [os.path.abspath(path) for path in matching_paths(pattern)]
        self._options = options
        self._local = source_of([Content.of_path(p, hold=False) for p in self._paths], options)
        super().__init__(self._local.names, _connect(address))
        self.input_files = self._local.input_files
        weakref.finalize(self, _disconnect, self._client)

    def column_type(self, name: str) -> ColumnType:
        return self._local.column_type(name)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        return self._local.sample(columns, rows)

    def _partitions(self, columns: Sequence[str]) -> tuple[list[Any], object]:
        local = self._local
        readings = {n: local.reading(n) for n in columns} if isinstance(local, CellSource) else {}
        return [FilePartition(path, self._options, readings) for path in self._paths], None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise GoodfitError("A scheduler needs Dask: pip install 'goodfit[dask]'.") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise GoodfitError(
            f"No Dask scheduler answers at '{address}'. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    try:
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise GoodfitError(
            f"The scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    return client


def _disconnect(client: Any) -> None:
    with suppress(Exception):  # at exit, Dask may have closed it already
        client.close()
