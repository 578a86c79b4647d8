"""Rows grouped by equal values, in bounded memory.

Past MOST_GROUPS only the groups with the smallest hashes are kept. These are a random sample of
the groups, each with all of its rows, and the same sample however the rows are split into blocks.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats, Integers
from goodfit.reducers.block import Labels, Values
from goodfit.reducers.hashing import GOLDEN_GAMMA, splitmix64
from goodfit.reducers.long_integers import is_long

MOST_GROUPS = 5_000


class Repeats(NamedTuple):
    """For each group: its weighted `mean`, the sum of squares `within` it, and the sum of `extra`.

    `complete` is False if these are only a sample of the groups.
    """

    keys: Integers
    rows: Floats
    weight: Floats
    mean: Floats
    within: Floats
    extra: Floats
    complete: bool = True


def keys_of(columns: Sequence[Values], size: int) -> Integers:
    """A 64-bit hash of each row, the same in every block and process."""
    keys = np.full(size, GOLDEN_GAMMA, np.uint64)
    for column in columns:
        if isinstance(column, Labels):
            texts = (level.encode(errors="surrogatepass") for level in column.levels)
            hashes = b"".join(blake2b(text, digest_size=8).digest() for text in texts)
            keys ^= np.frombuffer(hashes, "<u8").take(column.codes)
        else:
            keys ^= _bits(column.real)
            if is_long(column):
                keys ^= _bits(column.imag).byteswap()
        # A cheap bijection keeps the columns apart; the hash at the end does the mixing.
        keys ^= keys >> 32
        keys *= GOLDEN_GAMMA
    return splitmix64(keys)


def _bits(values: Floats) -> Integers:
    return np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # -0.0 + 0.0 is 0.0


def repeats_of(keys: Integers, values: Floats, weights: Floats, extra: Floats) -> Repeats:
    def pool_rows(chosen: slice | Integers) -> Repeats:
        ones = np.ones(len(keys[chosen]))
        return _pool(keys[chosen], ones, weights[chosen], values[chosen], 0 * ones, extra[chosen])

    if len(keys) > 3 * MOST_GROUPS:
        # If most rows differ, the smallest hashes are found without sorting them all.
        found = pool_rows(np.flatnonzero(keys < 2**64 // len(keys) * (MOST_GROUPS * 5 // 4)))
        if not found.complete:
            return found
    return pool_rows(slice(None))


def merged_repeats(left: Repeats, right: Repeats) -> Repeats:
    parts: list[Any] = [np.concatenate(pair) for pair in zip(left[:-1], right[:-1], strict=True)]
    both = _pool(*parts)
    return both._replace(complete=both.complete and left.complete and right.complete)


def _pool(
    keys: Integers, rows: Floats, weight: Floats, mean: Floats, within: Floats, extra: Floats
) -> Repeats:
    distinct, group = np.unique(keys, return_inverse=True)
    total = np.bincount(group, weight)
    centre = np.bincount(group, weight * mean) / total
    squares = np.bincount(group, within + weight * (mean - centre[group]) ** 2)
    parts = (distinct, np.bincount(group, rows), total, centre, squares, np.bincount(group, extra))
    kept = [part[:MOST_GROUPS].copy() for part in parts]
    return Repeats._make([*kept, len(distinct) <= MOST_GROUPS])
