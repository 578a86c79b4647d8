"""Tells whoever listens how far a long scan has come."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Progress(NamedTuple):
    """`share` runs from 0 to 1, or is None if the length is unknown."""

    rows: int
    share: float | None
    finished: bool = False


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[Progress], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def reporting() -> Iterator[Callable[[int, float | None], None]]:
    """For one scan: a call that takes the rows and the share done so far."""
    listener = _listener.get() or (lambda _: None)
    try:
        yield lambda rows, share: listener(Progress(rows, share))
    finally:
        listener(Progress(0, None, finished=True))
