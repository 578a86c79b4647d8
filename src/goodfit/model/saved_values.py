"""Numbers as a saved model holds them, where None stands for NaN."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from goodfit.numerics.arrays import Floats


def number_from(value: float | None) -> float:
    return math.nan if value is None else float(value)


def array_from(values: Sequence[object], *shape: int) -> Floats:
    return np.array(values, dtype=np.float64).reshape(shape)
