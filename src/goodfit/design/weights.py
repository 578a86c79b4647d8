"""Weights that are not simply given: those from known errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.formula.syntax import Binary, Expr, Number
from goodfit.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Sigma:
    """The user's `sigma`, in the place of `weights`."""

    given: object


def inverse_square(sigma: Expr | Floats) -> Expr | Floats:
    if isinstance(sigma, Expr):
        return Binary("/", Number(1), Binary("^", sigma, Number(2)))
    with np.errstate(all="ignore"):
        return 1 / sigma**2
