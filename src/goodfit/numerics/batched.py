"""Many small triangular factors at once. The last axis of every array indexes the factors."""

from __future__ import annotations

import numpy as np

from goodfit.numerics.arrays import Floats

_MANY = 200  # from which arithmetic across the matrices beats a call of LAPACK for each


@np.errstate(all="ignore")
def factorise_each(products: Floats) -> tuple[Floats, Floats]:
    """Cholesky's upper triangle of each matrix, and its inverse. One with no factor gets NaN.

    Only the upper triangle of `products` is read. LAPACK would stop at the first failure.
    """
    size = len(products)
    triangle, inverse = np.zeros(products.shape), np.zeros(products.shape)
    for row in range(size):
        above = triangle[:row, row]
        left = products[row, row:] - np.einsum("ig,ijg->jg", above, triangle[:row, row:])
        pivot = np.sqrt(np.where(left[0] > 0, left[0], np.nan))
        triangle[row, row:] = left / pivot
        inverse[:row, row] = -np.einsum("ijg,jg->ig", inverse[:row, :row], above) / pivot
        inverse[row, row] = 1 / pivot
    return triangle, inverse


def solve_each(matrices: Floats, sides: Floats) -> Floats:
    """Positive definite systems. A single one needs no last axis."""
    if sides.ndim == 1:
        return np.linalg.solve(matrices, sides)  # type: ignore[return-value]
    if sides.shape[1] < _MANY:
        return np.linalg.solve(matrices.T, sides.T[..., None])[..., 0].T  # type: ignore[return-value]
    inverse = factorise_each(matrices)[1]
    return np.einsum("ijg,jg->ig", inverse, np.einsum("ijg,ig->jg", inverse, sides))  # type: ignore[no-any-return]


def product_of_each(left: Floats, right: Floats) -> Floats:
    return np.einsum("ijg,jkg->ikg", left, right)  # type: ignore[no-any-return]


def amplification_of_each(squares: Floats, inverse: Floats) -> Floats:
    """As `triangular.amplification`; NaN where there was no factor."""
    return np.einsum("ig,ijg,ijg->jg", squares, inverse, inverse).max(axis=0)  # type: ignore[no-any-return]
