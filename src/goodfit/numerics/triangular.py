"""Triangular factors of a matrix of cross-products."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import DoubleDouble, Reals, to_double, zeros

REDUNDANT = 1e-14
_RESOLVED = 1e-15  # of a combination's terms: the least that their 32-digit products can show
_DIRECT_INVERSE = 48


class Factorisation(NamedTuple):
    """`triangle.T @ triangle` is the matrix, and `inverse` is the triangle's.

    A redundant column has a row of zeros in the triangle, and a column of them in the inverse.
    """

    triangle: Reals
    inverse: Reals
    kept: Flags


def inverse_of(triangle: Floats) -> Floats:
    """The inverse of an upper triangle."""
    size = len(triangle)
    if size <= _DIRECT_INVERSE:
        return np.linalg.inv(triangle)  # type: ignore[return-value]
    half = size // 2
    inverse = np.zeros_like(triangle)
    inverse[:half, :half] = first = inverse_of(triangle[:half, :half])
    inverse[half:, half:] = second = inverse_of(triangle[half:, half:])
    inverse[:half, half:] = -(first @ triangle[:half, half:]) @ second
    return inverse


def factorise(products: Floats) -> Factorisation | None:
    """Cholesky's factor, skipping columns of zeros. None if rounding leaves it without one."""
    kept = products.diagonal() > 0
    whole = np.count_nonzero(kept) == len(kept)
    try:
        triangle = np.linalg.cholesky(products if whole else products + np.diag(~kept)).T
    except np.linalg.LinAlgError:
        return None
    inverse = inverse_of(triangle)  # type: ignore[arg-type]
    if not whole:
        triangle[~kept] = inverse[~kept] = 0
    return Factorisation(triangle, inverse, kept)  # type: ignore[arg-type]


def eigenvalues_exceed(symmetric: Floats, floor: float) -> bool:
    """Of a finite matrix, or a stack of them, at a tenth of the cost of finding them."""
    try:
        np.linalg.cholesky(symmetric - floor * np.eye(symmetric.shape[-1]))
    except np.linalg.LinAlgError:
        return False
    return True


def is_well_conditioned(symmetric: Floats, most: float) -> bool:
    """Whether the condition number is sure to be below `most`. Row sums bound the eigenvalues."""
    return eigenvalues_exceed(symmetric, np.abs(symmetric).sum(axis=0).max(initial=0) / most)


def factorise_with_ridge(products: Floats) -> Factorisation | None:
    """The factor with a slight ridge, which keeps it bounded where a column is redundant."""
    return factorise(products + np.diag(products.diagonal() * 1e-13))


def nearly_dependent(products: Floats, share: float) -> Flags:
    """Flag each predictor whose tolerance, 1 − R² on the earlier columns, is below `share`."""
    flags = np.zeros(len(products), dtype=bool)
    if factors := factorise_with_ridge(products):
        residual_ss = to_double(factors.triangle).diagonal() ** 2
        flags[:-1] = (residual_ss < share * products.diagonal())[:-1]
    return flags


def amplification(squares: Floats, inverse: Floats) -> float:
    """The largest factor by which rounding is amplified in a column's residual sum of squares.

    `squares` holds each column's sum of squares. For one predictor this is about 1/(1 − R²).
    """
    return float(np.maximum.reduce(squares.dot(inverse * inverse)))


def redundancy_scale(combinations: Floats, shifts: Floats, norms: Floats) -> Floats:
    """‖z‖ + Σ|b|‖x‖ for each combination z − Xb of shifted columns, in the unshifted ones.

    Where any is shifted, column 0 is the constant. `norms` are of the unshifted columns.
    """
    unshifted = combinations.copy()
    unshifted[0] -= shifts @ combinations
    return norms @ np.abs(unshifted)


def factorise_precisely(
    products: DoubleDouble, shifts: Floats, norms: Floats, independent: Flags | None = None
) -> Factorisation:
    """Cholesky's factor in double-double, leaving out each aliased column.

    The last column is the response, and is kept whenever its residual is not zero. One known to
    be `independent` is kept if the arithmetic can resolve its residual.
    """
    size = len(products)
    independent = np.zeros(size, dtype=bool) if independent is None else independent
    lengths = np.sqrt(np.abs(products.high.diagonal()))
    present = lengths > 0
    present[[0, -1]] = True
    if not present.all():
        # Empty cells can be most of an interaction, and the work grows as the cube of the size.
        inner = np.ix_(present, present)
        part = factorise_precisely(
            products[inner], shifts[present], norms[present], independent[present]
        )
        triangle, inverse = zeros((size, size), True), zeros((size, size), True)
        triangle[inner], inverse[inner], present[present.copy()] = part
        return Factorisation(triangle, inverse, present)
    # Eliminating [products | I] leaves [triangle | inverse.T].
    work = DoubleDouble(
        np.hstack([products.high, np.eye(size)]), np.hstack([products.low, np.zeros((size, size))])
    )
    kept = np.zeros(size, dtype=bool)

    def pivot(row: int) -> None:
        residual_ss = work.high[row, row]
        combination = work.high[row, size:]
        floor = REDUNDANT * redundancy_scale(combination, shifts, norms)
        if independent[row]:
            floor = np.minimum(floor, _RESOLVED * (lengths @ np.abs(combination)))
        kept[row] = residual_ss > (0 if row == size - 1 else floor**2)
        work[row] = work[row] / work[row, row].sqrt() if kept[row] else 0.0
        work[row, :row] = 0.0

    def eliminate(start: int, stop: int) -> None:
        if stop - start == 1:
            pivot(start)
            return
        middle = (start + stop) // 2
        eliminate(start, middle)
        done, rest, reach = slice(start, middle), slice(middle, stop), slice(middle, size + middle)
        work[rest, reach] = work[rest, reach] - work[done, rest].T @ work[done, reach]
        eliminate(middle, stop)

    eliminate(0, size)
    return Factorisation(work[:, :size], work[:, size:].T, kept)
