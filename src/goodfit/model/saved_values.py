"""Numbers as a saved model holds them: None stands for NaN, and a large matrix is packed."""

from __future__ import annotations

import math
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from goodfit.numerics.arrays import Floats
from goodfit.results.record import plain

_MOST_LISTED = 2_500  # a matrix of more cells is past reading, and slow to write as decimals
_PACKED = {"shape", "nonzero", "float64"}


def number_from(value: float | None) -> float:
    return math.nan if value is None else float(value)


def array_from(values: Sequence[object] | Floats, *shape: int) -> Floats:
    return np.asarray(values, dtype=np.float64).reshape(shape)


def encode(value: object) -> Any:
    """`value` as strict JSON data."""
    if isinstance(value, Mapping):
        return {str(key): encode(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.size > _MOST_LISTED:
        nonzero = value != 0  # most of these matrices are triangular
        return {
            "shape": list(value.shape),
            "nonzero": b64encode(np.packbits(nonzero).tobytes()).decode(),
            "float64": b64encode(value[nonzero].astype("<f8").tobytes()).decode(),
        }
    return plain(value)


def decode(value: Any) -> Any:
    """JSON data with each packed matrix as an array."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != _PACKED or not isinstance(value["float64"], str):
        return {key: decode(item) for key, item in value.items()}
    bits = np.unpackbits(np.frombuffer(b64decode(value["nonzero"]), np.uint8))
    nonzero = bits[: math.prod(value["shape"])].view(bool).reshape(value["shape"])
    matrix = np.zeros(nonzero.shape)
    matrix[nonzero] = np.frombuffer(b64decode(value["float64"]), "<f8")
    return matrix
