"""Files that a Dask cluster's workers read."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from goodfit.data.dask_frames import ClusterSource
from goodfit.data.dask_tasks import FilePartition, Partition
from goodfit.data.files.cell_source import CellSource
from goodfit.data.files.columnar import columnar_source
from goodfit.data.files.content import FileContent
from goodfit.data.files.file_set import FileSet
from goodfit.data.files.finding import matching_paths
from goodfit.data.files.formats import open_table, source_of, unzip
from goodfit.data.files.interpretation import Interpretation, ScanFindings, gather_findings
from goodfit.data.files.options import ReaderOptions
from goodfit.data.files.table import ColumnReadings
from goodfit.data.number_labels import Spellings
from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType, Excluded, Source
from goodfit.errors import GoodfitError, how_to_install
from goodfit.numerics.arrays import Flags
from goodfit.reducers.block import Block

if TYPE_CHECKING:
    from goodfit.data.files.schemas import FileSchema

_CONNECT_SECONDS = 10


class ClusterFiles(ClusterSource):
    """One partition for each file. The client and the workers must see them at the same paths."""

    _owner: ClusterFiles | None = None

    def __init__(self, pattern: str, options: ReaderOptions, address: str) -> None:
        if pattern == "-":
            raise GoodfitError("A cluster cannot read standard input. Give a pattern of files.")
        self._paths = [os.path.abspath(path) for path in matching_paths(pattern)]
        self._local = source_of([FileContent.of_path(p, hold=False) for p in self._paths], options)
        super().__init__(self._local.names, _connect(address))
        self.input_files, self.index_columns = self._local.input_files, self._local.index_columns
        self._plan = _WorkerPlan(options, self.names, getattr(self._local, "file_schema", None))
        if isinstance(self._local, CellSource):
            self._local.interpretation = Interpretation(self._local.files, self._gather)
        weakref.finalize(self, _disconnect, self._client)

    def column_type(self, name: str) -> ColumnType:
        return self._local.column_type(name)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        return self._local.sample(columns, rows)

    def notes(self, columns: Sequence[str], excluded: Excluded = None) -> tuple[str, ...]:
        return self._local.notes(columns, excluded)

    def readings(self, columns: Sequence[str]) -> dict[str, Reading]:
        return self._local.readings(columns)

    def check_labels(self, name: str) -> Spellings | None:
        return self._local.check_labels(name)

    def check_equal(self, name: str, numbers: Sequence[float]) -> None:
        self._local.check_equal(name, numbers)

    def written_at(self, name: str, rows: Sequence[int]) -> dict[int, str]:
        return self._local.written_at(name, rows)

    def read_as(self, earlier: Mapping[str, Reading]) -> Source:
        if not isinstance(self._local, CellSource) or earlier == self._local.interpretation.earlier:
            return self
        view, files = self._view(), self._local.files
        view._local = CellSource(files, Interpretation(files, self._gather, earlier))
        return view

    def sparing(self, left_out: Callable[[Block], Flags], needs: Sequence[str]) -> Source:
        view = self._view()
        view._plan = replace(self._plan, left_out=left_out, needs=tuple(needs))
        return view

    def _view(self) -> ClusterFiles:
        view = copy(self)
        view._owner = self  # the connection closes when its owner goes
        return view

    def _partitions(self, columns: Sequence[str]) -> tuple[list[Any], object]:
        plan = self._plan
        if isinstance(self._local, CellSource):
            interpretation, reads = self._local.interpretation, (*columns, *plan.needs)
            interpretation.settle(reads)
            readings = interpretation.readings(reads)
            plan = replace(plan, readings=readings, totals=interpretation.total_rows)
        return [FilePartition(path, partial(plan.open, path)) for path in self._paths], None

    def _gather(self, wanted: ColumnReadings) -> ScanFindings:
        parts = [FilePartition(path, partial(self._plan.open, path)) for path in self._paths]
        found = self.on_each(parts, partial(_findings_in, wanted))
        return reduce(ScanFindings.merge, found)


@dataclass(frozen=True)
class _WorkerPlan:
    """How each worker reads its files: as the client settled it for them all."""

    options: ReaderOptions
    names: tuple[str, ...]
    schema: FileSchema | None
    readings: Mapping[str, Reading] = field(default_factory=dict)
    totals: tuple[int, ...] = ()
    left_out: Callable[[Block], Flags] | None = None
    needs: tuple[str, ...] = ()

    def open(self, path: str, start: int) -> Source:
        contents = [unzip(FileContent.of_path(path, hold=False))]
        if self.schema is not None:
            return columnar_source(contents, self.options, self.schema)
        files = FileSet(contents, open_table, self.options, names_files=True)
        files.names = self.names
        source = CellSource(files)
        source.interpretation.fix(self.readings, tuple(row - start for row in self.totals))
        if self.left_out is None:
            return source
        return source.sparing(partial(_from_row, start, self.left_out), self.needs)


def _from_row(start: int, left_out: Callable[[Block], Flags], block: Block) -> Flags:
    return left_out(replace(block, start=start + block.start))


def _findings_in(wanted: ColumnReadings, partition: Partition) -> ScanFindings:
    assert isinstance(partition.inner, CellSource)
    return gather_findings(partition.inner.files, wanted)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise GoodfitError(
            "A scheduler needs the extra for Dask. ", how_to_install("dask")
        ) from None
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
