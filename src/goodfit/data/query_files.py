"""The local files that a Polars or Dask query reads, as far as its plan names them.

Neither library has a public call for this. Files opened by the caller's own functions are unseen.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from goodfit.data.identity import FileIdentity, file_identity


def polars_input_files(frame: Any) -> frozenset[FileIdentity]:
    """Walks the plan as Polars' GPU engine does: `explain` names only a scan's first file."""
    from goodfit.data.lazy import polars_errors

    with polars_errors("The lazy frame"):
        plan = frame._ldf.visit()
    paths: list[str] = []
    nodes = [plan.get_node()]
    while nodes:
        plan.set_node(nodes.pop())
        nodes += plan.get_inputs()
        with suppress(NotImplementedError):  # a step that Polars cannot show, such as map_batches
            paths += getattr(plan.view_current_node(), "paths", [])
    return _identities(path.removeprefix("file://") for path in paths)


def dask_input_files(frame: Any) -> frozenset[FileIdentity]:
    """Those of `read_parquet`, and of `read_csv` and its kin."""
    return _identities(path for step in frame.expr.walk() for path in _dask_paths(step))


def _dask_paths(step: Any) -> Iterator[str]:
    import fsspec  # type: ignore[import-untyped, unused-ignore]
    from dask.dataframe.dask_expr.io.io import FromMap
    from dask.dataframe.dask_expr.io.parquet import ReadParquet

    local = fsspec.filesystem("file")
    if isinstance(step, ReadParquet):
        for path in map(str, step.path if isinstance(step.path, list | tuple) else [step.path]):
            if fsspec.utils.get_protocol(path) == "file":
                with suppress(FileNotFoundError):  # it is on the workers' disks alone
                    yield from local.expand_path(path, recursive=True)
    elif isinstance(step, FromMap):
        for task in step.iterables[0]:
            for argument in getattr(task, "args", ()):
                if isinstance(argument, fsspec.core.OpenFile) and isinstance(
                    argument.fs, type(local)
                ):
                    yield argument.path


def _identities(paths: Iterable[str]) -> frozenset[FileIdentity]:
    return frozenset(filter(None, map(file_identity, set(paths))))
