"""Runs the work on blocks in parallel, in order, with BLAS held to one thread meanwhile."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

JobResult = TypeVar("JobResult")

_BLOCK_CELLS, _MOST_CELLS = 700_000, 12_000_000
_FEWEST_ROWS, _MOST_ROWS = 8_192, 327_680
_STEP = 2_048
_MOST_THREADS = 16  # memory bandwidth is spent well before this

# glibc keeps up to twice the largest allocation that it has seen freed, if that was under 32 MiB.
# With less, it gives each block's arrays back to the system, and faulting them in again triples a
# pass, even of one block. This array is freed at once and never touched, so it takes no memory.
np.empty(30_000_000, np.uint8)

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


class _Hold(threading.local):
    """One thread's open scopes, and whether it set the limit."""

    scopes = 0
    is_owner = False


class _SingleThreadedBlas:
    """A scope in which BLAS has one thread.

    The limit is process-wide, and threadpoolctl lets only the thread that set it lift it. So one
    calling thread at a time owns it, and lifts it on leaving its outermost scope.
    """

    def __init__(self) -> None:
        self._ownership = threading.Lock()
        self._hold = _Hold()
        self._limit: Any = None

    def __enter__(self) -> None:
        if self._ownership.acquire(blocking=False):
            try:
                self._limit = _blas().limit(limits=1).__enter__()
            except BaseException:
                self._ownership.release()
                raise
            self._hold.is_owner = True
        self._hold.scopes += 1

    def __exit__(self, *_: object) -> None:
        hold = self._hold
        hold.scopes -= 1
        if hold.is_owner and not hold.scopes:
            self._lift()
            hold.is_owner = False
            self._ownership.release()

    @contextmanager
    def keep_limit(self) -> Iterator[None]:
        """Sets no limit, but keeps any that an inner scope sets until this one ends."""
        self._hold.scopes += 1
        try:
            yield
        finally:
            self.__exit__()

    def reset_after_fork(self) -> None:
        """A forked process lacks the thread that owned the limit."""
        self._lift()
        self._ownership, self._hold.is_owner = threading.Lock(), False

    def _lift(self) -> None:
        if self._limit is not None:
            self._limit.__exit__(None, None, None)
            self._limit = None


single_threaded_blas = _SingleThreadedBlas()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=single_threaded_blas.reset_after_fork)


def in_order(jobs: Iterable[Callable[[], JobResult]], threads: int = 0) -> Iterator[JobResult]:
    """Each job's result. Only a few jobs are taken ahead, which bounds the memory."""
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
        return
    threads = threads or thread_count()
    jobs = chain(first, jobs)
    with closing(
        (job() for job in jobs) if threads == 1 else _run_in_pool(jobs, threads)
    ) as results:
        while True:
            # Not across a yield: the caller may drop the scan, or resume it in another thread.
            with single_threaded_blas:
                result = list(islice(results, 1))
            if not result:
                return
            yield result.pop()


def _run_in_pool(
    jobs: Iterator[Callable[[], JobResult]], threads: int
) -> Generator[JobResult, None, None]:
    """The caller is one of the threads. Waking it for each result cost a fifth of a pass."""
    from concurrent.futures import Future, ThreadPoolExecutor

    waiting: deque[tuple[Callable[[], JobResult], Future[JobResult]]] = deque()

    def next_result() -> JobResult:
        for place, (job, future) in enumerate(list(waiting)):
            if waiting[0][1].done():
                break
            if future.cancel():
                waiting[place] = job, (own := Future[JobResult]())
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
