"""Polars' threads do not survive a fork: a query in the child would wait for them for ever."""

from __future__ import annotations

import os
from functools import cache


def can_run_polars() -> bool:
    """To be asked before each query. The first process to ask is the one that has the threads."""
    return _first_to_ask() == os.getpid()


@cache
def _first_to_ask() -> int:
    return os.getpid()
