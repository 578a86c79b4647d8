"""Sources whose partitions are folded by Dask's workers. Only the small states come back."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate
from typing import TYPE_CHECKING, Any, cast

from goodfit.data import dask_tasks
from goodfit.data.categories import merge_orders
from goodfit.data.columns import column_of
from goodfit.data.dask_tasks import Merge, Partition, Task, TaskResult
from goodfit.data.frames import open_frame
from goodfit.data.progress import reporting
from goodfit.data.row_order import FixedOrderSource, OrderChecksum
from goodfit.data.source import ColumnType, Source, loaders_from_map
from goodfit.data.threads import JobResult
from goodfit.errors import GoodfitError, listed
from goodfit.reducers.block import Block
from goodfit.reducers.fold import Pass, State

if TYPE_CHECKING:
    import polars as pl

_MERGED_AT_ONCE = 8
_FETCHED_AT_ONCE = 8  # partitions whose output rows the client holds


class ClusterSource(Source):
    def __init__(self, names: Sequence[str], client: Any = None) -> None:
        self.names, self._client = tuple(names), client
        self._starts: dict[object, list[int]] = {}

    @abstractmethod
    def _partitions(self, columns: Sequence[str]) -> tuple[list[Any], object]:
        """What the tasks are given, and a key that is the same whenever the split is."""

    def fold(self, pass_: Pass[State], columns: Sequence[str]) -> State:
        tasks = self._tasks(partial(dask_tasks.fold_rows, pass_), columns)
        merge = _delayed(Merge(pass_), "merge")
        while len(tasks) > 1:
            groups = range(0, len(tasks), _MERGED_AT_ONCE)
            tasks = [merge(*tasks[first : first + _MERGED_AT_ONCE]) for first in groups]
        (outcome,) = self._run(tasks)
        state: State = outcome.value
        return state

    def map(
        self, work: Callable[[Block], JobResult], columns: Sequence[str]
    ) -> Iterator[JobResult]:
        return self._fetch(self._tasks(partial(dask_tasks.map_rows, work), columns))

    def written(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        task = _delayed(Task(partial(dask_tasks.written_rows, columns), {}), "keep")
        return self._fetch([task(part, 0) for part in self._partitions(columns)[0]])

    def loaders(self, columns: Sequence[str], rows: int) -> Iterator[Callable[[], Block]]:
        """This brings the rows to the client, which `fold` and `map` never do."""
        return loaders_from_map(self, columns, rows)

    def sample(self, columns: Sequence[str], rows: int) -> Block:
        for task in self._tasks(partial(dask_tasks.sample_rows, rows), columns):
            block: Block = self._run([task])[0].value
            if block.size:
                break
        return block

    def _tasks(self, action: Callable[[Partition], object], columns: Sequence[str]) -> list[Any]:
        types = {name: self.column_type(name) for name in columns}
        parts, key = self._partitions(columns)
        if key not in self._starts:
            # A block must know its rows' positions, so the partitions are counted first.
            sizes = self.on_each(parts, dask_tasks.count_rows)
            self._starts[key] = [0, *accumulate(sizes[:-1])]
        task = _delayed(Task(partial(_if_version, _version(), action), types), "step")
        return [task(*pair) for pair in zip(parts, self._starts[key], strict=True)]

    def on_each(
        self, parts: list[Any], action: Callable[[Partition], JobResult]
    ) -> list[JobResult]:
        """`action` on partitions whose rows are not yet numbered."""
        if not self._starts:
            _check_workers(self._client)
        task = _delayed(Task(partial(_if_version, _version(), action), {}), "survey")
        return [outcome.value for outcome in self._run([task(part, 0) for part in parts])]

    def _fetch(self, tasks: list[Any]) -> Iterator[Any]:
        for first in range(0, len(tasks), _FETCHED_AT_ONCE):
            for outcome in self._run(tasks[first : first + _FETCHED_AT_ONCE]):
                yield from outcome.value

    def _run(self, tasks: list[Any]) -> list[TaskResult]:
        outcomes: list[TaskResult] = _compute(tasks, self._client)
        for outcome in outcomes:
            if outcome.error:
                raise outcome.error
        return outcomes


class DaskFrameSource(ClusterSource):
    """Runs on the caller's current Dask client, or on Dask's local scheduler if there is none."""

    def __init__(self, frame: Any) -> None:
        self._no_rows = open_frame(frame._meta)
        super().__init__(self._no_rows.names)
        self._frame = frame.copy()
        self._labels = dict(zip(self.names, frame.columns, strict=True))
        self._types: dict[str, ColumnType] = {}

    def column_type(self, name: str) -> ColumnType:
        if name not in self._types:
            self._types[name] = self._type_of(name)
        return self._types[name]

    def pandas_index(self) -> Any:
        return _compute([self._frame.index], None)[0]

    def in_fixed_order(self, across_runs: bool = False) -> Source:
        remedy = "Call persist() on the Dask frame first, so that it is computed only once."
        rerun = partial(self.fold, OrderChecksum()) if across_runs else None
        return FixedOrderSource(self, remedy, rerun)

    def _type_of(self, name: str) -> ColumnType:
        series = self._frame[self._labels[name]]
        if series.dtype.name == "category" and not series.cat.known:
            # Only the partitions know their levels, and whether these are ordered.
            look = _delayed(_declared_order, "levels")
            orders = _compute([look(part) for part in series.to_delayed()], None)
            return ColumnType("text", merge_orders(name, orders) or None)
        if series.dtype.name == "object":  # only the values can tell
            for part in series.dropna().to_delayed():
                if found := _compute([_delayed(partial(_type_in, name), "type")(part)], None)[0]:
                    return ColumnType(*found)
        return self._no_rows.column_type(name)

    def _partitions(self, columns: Sequence[str]) -> tuple[list[Any], object]:
        # Dask may join the partitions differently for another choice of columns.
        chosen = sorted(set(columns)) or list(self.names[:1])
        return self._frame[[self._labels[name] for name in chosen]].to_delayed(), tuple(chosen)


def _check_workers(client: Any) -> None:
    """A worker that cannot import a task's code shuts down, and the fit would wait for ever."""
    if client is None:
        try:
            from distributed import default_client

            client = cast(Any, default_client)()
        except (ImportError, ValueError):  # Dask's local scheduler
            return
    # A lambda travels by value, so the worker needs nothing to run it.
    found = client.run(
        lambda: (
            getattr(import_module("goodfit"), "__version__", "?") if find_spec("goodfit") else ""
        )
    )
    if lacking := [worker for worker, version in found.items() if not version]:
        raise GoodfitError(
            f"goodfit is not installed on the workers at {listed(lacking, most=3)}. "
            "Install it on every worker and on the scheduler."
        )
    for worker, version in found.items():
        if version != _version():
            raise _other_version(f"The worker at {worker}", version, _version())


@cache
def _version() -> str:
    return str(import_module("goodfit").__version__)


def _if_version(
    expected: str, action: Callable[[Partition], JobResult], partition: Partition
) -> JobResult:
    """Catches a worker that joined after the others were checked."""
    if _version() != expected:
        raise _other_version("A worker", _version(), expected)
    return action(partition)


def _other_version(worker: str, found: str, expected: str) -> GoodfitError:
    return GoodfitError(
        f"{worker} has goodfit {found}, and the client has {expected}. Install the same version "
        "on every worker and on the scheduler."
    )


def _delayed(call: Callable[..., Any], name: str) -> Any:
    from dask.delayed import delayed

    return partial(_call_later, delayed(call, name=f"goodfit-{name}-{os.urandom(8).hex()}"), name)


def _call_later(call: Any, name: str, *arguments: Any) -> Any:
    return call(*arguments, dask_key_name=f"goodfit-{name}-{os.urandom(8).hex()}")


def _compute(tasks: list[Any], client: Any) -> list[Any]:
    import dask

    library: Any = dask
    with reporting() as report:
        report(0, None)
        try:
            return list(library.compute(*tasks, scheduler=client))
        except (GoodfitError, MemoryError):
            raise
        except Exception as error:  # from the caller's own graph, or from the cluster
            cause = " ".join(str(error).split())[:500]
            raise GoodfitError(
                f"Dask could not compute the data ({type(error).__name__}: {cause}). Check that "
                "the data can be computed, and that every worker has goodfit installed."
            ) from error


def _declared_order(series: Any) -> list[str]:
    is_ordered = series.dtype.name == "category" and series.cat.ordered
    return list(map(str, series.cat.categories)) if is_ordered else []


def _type_in(name: str, series: Any) -> ColumnType | None:
    return column_of(name, series.iloc[:1]).type if len(series) else None
