"""The one hash, which picks samples and folds whatever the blocks or threads; and an index."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from goodfit.numerics.arrays import Integers, Numbers

GOLDEN_GAMMA = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio
_MIXING_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


def splitmix64(positions: Numbers, seed: int = 0) -> NDArray[np.uint64]:
    """The outputs of the SplitMix64 generator at these positions, counted from 1."""
    bits = positions.astype(np.uint64)
    bits *= GOLDEN_GAMMA
    bits += seed
    for shift, multiplier in _MIXING_ROUNDS:
        bits ^= bits >> shift
        bits *= multiplier
    bits ^= bits >> 31
    return bits


class HashIndex:
    """Finds hashes among known ones, several times faster than a binary search of many.

    Hashes are spread evenly, so their leading bits tell nearly where they are in sorted order.
    """

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self._order = hashes.argsort()
        self._sorted = hashes[self._order]
        self.has_collision = bool((self._sorted[1:] == self._sorted[:-1]).any())
        bits = len(hashes).bit_length() + 1
        self._shift = 64 - bits
        counts = np.bincount((self._sorted >> self._shift).view(np.int64), minlength=1 << bits)
        starts = np.minimum(counts.cumsum() - counts, len(hashes) - 1)
        self._starts = starts.astype(np.min_scalar_type(len(hashes)))
        self._sorted[-1] = np.iinfo(np.uint64).max  # which ends every search

    def find(self, hashes: NDArray[np.uint64]) -> Integers:
        """Each one's position among the known hashes. An unknown one gets any position."""
        places = self._starts.take((hashes >> self._shift).view(np.int64)).astype(np.intp)
        short = np.flatnonzero(self._sorted.take(places) < hashes)
        while len(short):
            places[short] += 1
            short = short[self._sorted.take(places[short]) < hashes[short]]
        found: Integers = self._order.take(places)
        return found
