"""The functions of one number that a model may use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Function(NamedTuple):
    apply: Callable[[Any], Any]
    domain: str = ""  # completes "log needs a value ..."


FUNCTIONS = {
    "I": Function(lambda values: values),
    "log": Function(np.log, "above 0"),
    "ln": Function(np.log, "above 0"),
    "log2": Function(np.log2, "above 0"),
    "log10": Function(np.log10, "above 0"),
    "log1p": Function(np.log1p, "above -1"),
    "exp": Function(np.exp, "below 709"),
    "sqrt": Function(np.sqrt, "of 0 or more"),
    "abs": Function(np.abs),
    "sin": Function(np.sin),
    "cos": Function(np.cos),
    "tan": Function(np.tan),
    "asin": Function(np.arcsin, "from -1 to 1"),
    "acos": Function(np.arccos, "from -1 to 1"),
    "atan": Function(np.arctan),
    "arctan": Function(np.arctan),
    "sinh": Function(np.sinh, "from -710 to 710"),
    "cosh": Function(np.cosh, "from -710 to 710"),
    "tanh": Function(np.tanh),
}
