"""The one hash, which picks samples and folds whatever the blocks, threads or workers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from goodfit.numerics.arrays import Numbers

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
