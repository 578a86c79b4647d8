"""Least squares on the factors' indicators, from the table of cell weights alone.

The first factor is eliminated exactly, by its levels' means. That leaves the Schur complement
S = B − CᵀW⁻¹C for the other factors' levels, where W holds the first factor's weights, B the
others' cross-products, and C those between the two. Conjugate gradients solve it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from goodfit.errors import GoodfitError
from goodfit.numerics.arrays import Floats, Integers

_DENSE_LEVELS = 1_000  # of the later factors, up to which S is decomposed where that is needed
_LEVERAGE_CELLS = 10_000_000  # the first factor's levels times the others'
_RUN_CELLS = 400_000
_NULL_EIGENVALUE = 1e-11
_CONVERGED, _NEAR_ROUNDING, _REBOUND = 1e-14, 1e-10, 100.0
_FEWEST_STEPS, _STEPS_PER_LEVEL = 1_000, 20
_SPANNING_CELLS = 20  # for each level: enough to connect the levels of most tables


@dataclass(frozen=True, eq=False)
class Projection:
    """`weights` has each factor's levels' weights, and `cells` a sparse table for each pair."""

    weights: Sequence[Floats]
    cells: dict[tuple[int, int], Any]

    def effects(self, sums: Sequence[Floats], squares: Floats) -> list[Floats]:
        """Each factor's effects on some columns, of shape (columns, levels) as their `sums` are."""
        means = sums[0] / self.weights[0]
        if not self.cells:
            return [means]
        left = np.hstack(sums[1:]).T - self._between.T @ means.T
        later = conjugate_gradients(self._schur_times, left, self._diagonal, np.sqrt(squares))
        return self._split(means.T - self._first_means(later), later)

    @cached_property
    def rank(self) -> int:
        """How many of the effects are free. For three large factors or more, an upper bound."""
        sizes = [len(each) for each in self.weights]
        if len(sizes) > 2 and sum(sizes[1:]) <= _DENSE_LEVELS:
            return sizes[0] + len(self._inverse_root.T)
        tied = (
            max(count_components(self.cells[earlier, later]) for earlier in range(later))
            for later in range(1, len(sizes))
        )
        return sum(sizes) - sum(tied)

    def null_effects(self) -> list[Floats] | None:
        """Arbitrary effects that add up to 0 in just those cells whose mean the data determines.

        None if every cell's is.
        """
        count, levels = len(self.weights), sum(map(len, self.weights))
        is_exact = count <= 2 or len(self._diagonal) <= _DENSE_LEVELS
        if is_exact and self.rank == levels - count + 1:
            return None
        probe = np.random.default_rng(0).normal(size=self._diagonal.shape)
        scale = np.sqrt((probe * probe * self._diagonal).sum(axis=0))
        probe -= conjugate_gradients(
            self._schur_times, self._schur_times(probe), self._diagonal, scale
        )
        return [each[0] for each in self._split(-self._first_means(probe), probe)]

    @property
    def has_variances(self) -> bool:
        later = sum(map(len, self.weights[1:]))
        return later <= _DENSE_LEVELS and later * len(self.weights[0]) <= _LEVERAGE_CELLS

    def variances(self, codes: Sequence[Integers]) -> Floats:
        """dᵀ(DᵀWD)⁺d for each row's indicators d: its effects' variance, in units of σ²."""
        variances = 1 / self.weights[0].take(codes[0])
        if self.cells:
            length = _RUN_CELLS // len(self._diagonal)
            for start in range(0, len(variances), length):
                run = slice(start, start + length)
                whitened = sum(t[at[run]] for t, at in zip(self._whitened, codes, strict=True))
                variances[run] += np.vecdot(whitened, whitened)
        return variances

    @cached_property
    def _whitened(self) -> list[Floats]:
        root = self._inverse_root
        return [each.T for each in self._split(-self._first_means(root), root)]

    @cached_property
    def _inverse_root(self) -> Floats:
        """R, with R·Rᵀ a generalised inverse of S."""
        between, scale = self._between, np.sqrt(self._diagonal)
        schur = self._among - between.T @ between.multiply(1 / self.weights[0][:, None])
        values, vectors = np.linalg.eigh(schur.toarray() / scale / scale.T)
        free = values > _NULL_EIGENVALUE
        return np.asarray(vectors[:, free] / np.sqrt(values[free]) / scale)

    @cached_property
    def _between(self) -> Any:
        from scipy.sparse import hstack

        tables = [self.cells[0, later] for later in range(1, len(self.weights))]
        return tables[0] if len(tables) == 1 else hstack(tables, format="csr")

    @cached_property
    def _among(self) -> Any:
        from scipy.sparse import block_array, diags_array

        def block(a: int, b: int) -> Any:
            if a == b:
                return diags_array(self.weights[a])
            return self.cells[a, b] if a < b else self.cells[b, a].T

        later = range(1, len(self.weights))
        return block_array([[block(a, b) for b in later] for a in later], format="csr")

    @cached_property
    def _diagonal(self) -> Floats:
        return np.concatenate(self.weights[1:])[:, None]

    def _first_means(self, later: Floats) -> Floats:
        """The mean, in each level of the first factor, of the later factors' effects."""
        means: Floats = self._between @ later
        means /= self.weights[0][:, None]
        return means

    def _schur_times(self, later: Floats) -> Floats:
        return np.asarray(self._among @ later - self._between.T @ self._first_means(later))

    def _split(self, first: Floats, later: Floats) -> list[Floats]:
        ends = np.cumsum([len(each) for each in self.weights[1:-1]], dtype=np.intp)
        return [np.ascontiguousarray(each.T) for each in (first, *np.split(later, ends))]


def conjugate_gradients(
    times: Callable[[Floats], Floats], right: Floats, diagonal: Floats, scales: Floats
) -> Floats:
    """Solves a singular system for each column of `right`, to within the rounding of `scales`.

    Rounding leaves `right` slightly outside the matrix's range. The residual then falls to that
    part and rebounds, so the best iterate is kept.
    """
    solution, best, residual = np.zeros(right.shape), np.zeros(right.shape), right.copy()
    direction = residual / diagonal
    squares = np.vecdot(residual.T, direction.T)
    least, active = squares.copy(), np.ones(len(squares), dtype=bool)
    for _ in range(_FEWEST_STEPS + _STEPS_PER_LEVEL * len(right)):
        rebounded = (least <= (_NEAR_ROUNDING * scales) ** 2) & (squares > _REBOUND**2 * least)
        active &= (least > (_CONVERGED * scales) ** 2) & ~rebounded
        if not active.any():
            return best
        product = times(direction)
        curvature = np.vecdot(direction.T, product.T)
        active &= curvature > 0
        step = np.divide(squares, curvature, out=np.zeros(len(squares)), where=active)
        solution += step * direction
        residual -= step * product
        scaled, earlier = residual / diagonal, squares
        squares = np.vecdot(residual.T, scaled.T)
        direction *= np.divide(squares, earlier, out=np.zeros(len(squares)), where=active)
        direction += scaled
        improved = squares < least
        best[:, improved], least[improved] = solution[:, improved], squares[improved]
    if (least <= (_NEAR_ROUNDING * scales) ** 2).all():
        return best
    raise GoodfitError(
        "The absorbed effects did not converge, because too few rows link the factors' levels. "
        "Absorb fewer factors."
    )


def count_components(table: Any) -> int:
    """How many sets of levels the cells of a sparse table link, if no level is empty."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    def count(rows: int) -> int:
        # A row links each of its columns to its first, so only the columns need be nodes.
        starts, size = table.indptr[: rows + 1], table.shape[1]
        firsts = np.repeat(table.indices[starts[:-1]], np.diff(starts))
        links = np.ones(len(firsts)), (firsts, table.indices[: len(firsts)])
        return int(connected_components(csr_array(links, shape=(size, size)), directed=False)[0])

    some = int(table.indptr.searchsorted(_SPANNING_CELLS * table.shape[1]))
    return 1 if some < table.shape[0] and count(some) == 1 else count(table.shape[0])
