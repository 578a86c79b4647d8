"""Runs the work on blocks in parallel, in order, with BLAS held to one thread meanwhile."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")

_BLOCK_CELLS, _MOST_CELLS = 700_000, 12_000_000
_FEWEST_ROWS, _MOST_ROWS = 8_192, 327_680
_STEP = 2_048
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
    rows = max(_BLOCK_CELLS // max(columns, 1), _FEWEST_ROWS)
    rows = min(rows, _MOST_ROWS, _MOST_CELLS // (columns + 1))
    return _tuning.get()[0] or max(rows - rows % _STEP, _STEP)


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

    def forget_callers(self) -> None:
        """A forked process has none of the threads that held the limit or the lock."""
        if self._callers:
            self._limit.restore_original_limits()
        self._lock, self._callers = threading.Lock(), 0


single_threaded_blas = _SingleThreadedBlas()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=single_threaded_blas.forget_callers)


def in_order(jobs: Iterable[Callable[[], Result]], threads: int = 0) -> Iterator[Result]:
    """Each job's result. Only a few jobs are taken ahead, which bounds the memory."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
        return
    threads = threads or thread_count()
    _keep_blocks_in_the_heap()
    jobs = (partial(_with_single_threaded_blas, job) for job in chain(first, jobs))
    yield from (job() for job in jobs) if threads == 1 else _shared_out(jobs, threads)


@cache
def _keep_blocks_in_the_heap() -> None:
    """glibc keeps up to twice the largest allocation that it has seen freed. With less, it gives
    each block's arrays back to the system, and faulting them in again triples a pass."""
    np.empty(30_000_000, np.uint8)


def _with_single_threaded_blas(job: Callable[[], Result]) -> Result:
    """For each job and not the whole scan, which its caller may leave unfinished."""
    with single_threaded_blas:
        return job()


def _shared_out(jobs: Iterator[Callable[[], Result]], threads: int) -> Iterator[Result]:
    """The caller is one of the threads. Waking it for each result cost a fifth of a pass."""
    from concurrent.futures import Future, ThreadPoolExecutor

    waiting: deque[tuple[Callable[[], Result], Future[Result]]] = deque()

    def next_result() -> Result:
        for place, (job, future) in enumerate(list(waiting)):
            if waiting[0][1].done():
                break
            if future.cancel():
                waiting[place] = job, (own := Future[Result]())
                try:
                    own.set_result(job())
                except Exception as error:  # an earlier job's error comes first
                    own.set_exception(error)
        return waiting.popleft()[1].result()

    pool = ThreadPoolExecutor(threads - 1, thread_name_prefix="goodfit")
    try:
        for job in jobs:
            waiting.append((job, pool.submit(job)))
            if len(waiting) > 2 * threads:
                yield next_result()
        while waiting:
            yield next_result()
    finally:
        pool.shutdown(cancel_futures=True)
