"""Runs the work on blocks in parallel, in order, with BLAS held to one thread meanwhile."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

Result = TypeVar("Result")

_BLOCK_CELLS = 600_000
_FEWEST_ROWS, _MOST_ROWS = 8_192, 131_072
_MOST_THREADS = 16  # memory bandwidth is spent well before this

_tuning: ContextVar[tuple[int | None, int | None]] = ContextVar("tuning", default=(None, None))


@contextmanager
def tuned(*, block_rows: int | None = None, threads: int | None = None) -> Iterator[None]:
    """Fix the block size or the thread count. Neither changes a result beyond rounding."""
    token = _tuning.set((block_rows, threads))
    try:
        yield
    finally:
        _tuning.reset(token)


def rows_per_block(columns: int) -> int:
    """Enough rows to hide Python's overhead, and few enough to stay in the cache."""
    fitting = _BLOCK_CELLS // (columns + 1) // _FEWEST_ROWS * _FEWEST_ROWS
    return _tuning.get()[0] or min(max(fitting, _FEWEST_ROWS), _MOST_ROWS)


def thread_count() -> int:
    asked = os.environ.get("GOODFIT_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    chosen = _tuning.get()[1] or (int(asked) if asked.isdecimal() else 0)
    return chosen or min(usable or 1, _MOST_THREADS)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _SingleThreadedBlas:
    """The limit is process-wide, so the first caller in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = _blas().limit(limits=1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()


def in_order(jobs: Iterable[Callable[[], Result]], most_threads: int = 0) -> Iterator[Result]:
    """Each job's result. Only a few jobs are taken ahead, which bounds the memory."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(thread_count(), most_threads or thread_count())
    running: deque[Future[Result]] = deque()
    with single_threaded_blas:
        pool = ThreadPoolExecutor(threads, thread_name_prefix="goodfit")
        try:
            for job in chain(first, jobs):
                running.append(pool.submit(job))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
