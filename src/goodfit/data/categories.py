"""The declared order of a category that is stored in pieces, each with its own levels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from goodfit.errors import GoodfitError


def merge_orders(name: str, orders: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """An order of all the levels that agrees with each of `orders`."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for order in dict.fromkeys(map(tuple, orders)):
        for level in order[:1]:
            sorter.add(level)
        for lower, higher in pairwise(order):
            sorter.add(higher, lower)
    try:
        return tuple(sorter.static_order())
    except CycleError:
        raise GoodfitError(
            f"The parts of column '{name}' put its levels in different orders. "
            "Give them all the same categories."
        ) from None
