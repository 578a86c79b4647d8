"""Polars' threads do not survive a fork: a query in the child would wait for them for ever."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from goodfit.errors import GoodfitError

_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among the flags in /proc/self/stat


def can_run_polars() -> bool:
    """To be asked before each query."""
    # Elsewhere fork is not multiprocessing's default, and only our own use of Polars can be known.
    is_linux = sys.platform == "linux" and os.path.isdir("/proc/self/task")
    return _has_polars_threads(os.getpid()) if is_linux else _first_to_ask() == os.getpid()


def require_polars(refusal: str) -> None:
    """`refusal` opens the error, as in "A table cannot be written"."""
    if not can_run_polars():
        raise GoodfitError(
            f"{refusal} in a process that was forked after Polars had run. "
            "Start the processes with multiprocessing.get_context('spawn')."
        )


@cache
def _first_to_ask() -> int:
    return os.getpid()


@cache
def _has_polars_threads(process: int) -> bool:
    """Looks at the threads, since the caller may have run Polars before importing goodfit.

    `process` keys the cache, which a child inherits.
    """
    flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
    if not flags & _FORKED_WITHOUT_EXEC:
        return True
    import polars as pl

    before = _thread_names()
    pl.thread_pool_size()  # starts the pool, unless Polars believes that it is running
    after = _thread_names()
    worker = re.escape(os.environ.get("POLARS_THREAD_NAME", "polars")) + r"-\d+"
    # A new thread has yet to name itself.
    return bool(after.keys() - before.keys()) or any(re.match(worker, n) for n in after.values())


def _thread_names() -> dict[str, str]:
    names = {}
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):  # it has just ended
            names[task.name] = (task / "comm").read_text(errors="replace")
    return names
