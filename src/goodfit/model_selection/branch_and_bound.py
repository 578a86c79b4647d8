"""The exact best subset of each size, by branch and bound on batches of nodes.

A node has kept or dropped each of the first terms, and stands for the model with all the later
ones. Dropping a further set D loses bᵀV⁻¹b, for D's coefficients b and their unscaled covariance V.
That is at least what any one term of D loses, and at least |b|²/λ for V's largest eigenvalue λ.
The second bound prunes when many terms matter about equally. A third sharpens it for predictors
that share a common factor, where b lies along v, the eigenvector of V's least eigenvalue: it puts
λI − γvvᵀ in V's place, with γ the gap between the two eigenvalues.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodfit.model_selection.stepwise import Incumbents, SubsetProblem, orthonormal_rows
from goodfit.numerics.arrays import Flags, Floats, Integers

_CELLS_AT_ONCE = 200_000
_WIDE = 8  # a term of more columns is decided first, while the nodes are few
_TIE = 1e-11  # losses this close, as a share of themselves, are equal


class _Nodes(NamedTuple):
    """The first axis runs over nodes. Sets of terms are bits, in the order of the search.

    `vectors` has shape (nodes, undecided columns + 1, coordinates): the duals and then the
    effects, less their parts along the dropped duals. `barred` terms need one that was dropped.
    """

    vectors: Floats
    losses: Floats
    dropped: Integers
    barred: Integers

    def take(self, chosen: Flags | slice) -> _Nodes:
        return _Nodes._make(field[chosen] for field in self)


def branch_and_bound(
    problem: SubsetProblem,
    best: Incumbents,
    ranking: Sequence[int],
    largest: int,
    negligible: float,
    budget: float,
) -> bool:
    """Improve `best` for the sizes up to `largest`. False if `budget` cells did not prove it.

    `ranking` has the terms that matter most first. A gain under `negligible` is not sought.
    """
    search = _SubsetSearch(problem, best, ranking, largest, negligible)
    pending = [(0, search.root)]
    while pending and budget > 0:
        depth, nodes = pending.pop()
        if nodes.vectors.size > _CELLS_AT_ONCE and (half := len(nodes.losses) // 2):
            pending += [(depth, nodes.take(part)) for part in (slice(half, None), slice(half))]
            continue
        budget -= nodes.vectors.size
        nodes = nodes.take(search.promising(nodes, depth))
        if len(nodes.losses):
            children = search.branch(nodes, depth)
            if depth + 1 < len(ranking):
                pending.append((depth + 1, children))
    return not pending


class _SubsetSearch:
    def __init__(
        self,
        problem: SubsetProblem,
        best: Incumbents,
        ranking: Sequence[int],
        largest: int,
        negligible: float,
    ) -> None:
        self.best, self.largest, self.negligible = best, largest, negligible
        order = sorted(ranking, key=lambda term: -max(int(problem.widths[term]), _WIDE))
        self.count, self.places = len(order), np.argsort(order)
        self.widths = problem.widths[order]
        self.starts = self.widths.cumsum() - self.widths
        self.dependents = (1 << np.arange(self.count)) @ problem.requires[np.ix_(order, order)]
        blocks = np.split(problem.duals.T, problem.widths.cumsum()[:-1])
        duals = np.vstack([orthonormal_rows(blocks[term]) for term in order])
        # Dropping terms only shrinks V, so the full model's λ holds at every node.
        covariance = duals @ duals.T
        self.eigenvalues = [np.linalg.eigvalsh(covariance[at:, at:])[-1] for at in self.starts]
        values, directions = np.linalg.eigh(covariance)
        self.weakest = directions[:, 0] * np.copysign(1, directions[:, 0] @ duals @ problem.effects)
        self.shares = np.add.reduceat(self.weakest**2, self.starts)
        self.slack = values[-1] / max(values[-1] - values[0], _TIE) + _TIE  # λ/γ
        none = np.zeros(1, np.int64)
        self.root = _Nodes(np.vstack([duals, problem.effects])[None], np.zeros(1), none, none)

    def promising(self, nodes: _Nodes, depth: int) -> Flags:
        """Whether dropping more terms might beat the best of some size."""
        duals, effects = nodes.vectors[:, :-1], nodes.vectors[:, -1]
        coefficients = np.einsum("nij,nj->ni", duals, effects)
        squares, along = coefficients**2, coefficients * self.weakest[self.starts[depth] :]
        variances = np.einsum("nij,nij->ni", duals, duals)
        if duals.shape[1] > self.count - depth:
            starts = self.starts[depth:] - self.starts[depth]
            squares, along, variances = np.add.reduceat([squares, along, variances], starts, axis=2)
            variances = np.minimum(variances, 1)
        # Column k bounds the loss from dropping k + 1 more terms.
        least = _least_sums(squares)
        spent = (nodes.dropped[:, None] >> np.arange(depth) & 1) @ self.shares[:depth]
        room = self.slack - spent[:, None] - _least_sums(self.shares[depth:])
        common = (least + np.maximum(_least_sums(along), 0) ** 2 / room) / self.eigenvalues[0]
        bounds = np.maximum(np.sort(squares / variances), least / self.eigenvalues[depth])
        bounds = np.maximum(bounds, common)
        targets = self.best.losses * (1 - _TIE) - self.negligible
        targets[self.largest + 1 :] = -np.inf
        sizes = self._sizes(nodes.dropped)[:, None] - np.arange(1, bounds.shape[1] + 1)
        return np.asarray((bounds + nodes.losses[:, None] < targets[sizes]).any(axis=1))

    def branch(self, nodes: _Nodes, depth: int) -> _Nodes:
        """The nodes that keep the next term, and those that drop it."""
        bit, width, dependents = 1 << depth, self.widths[depth], self.dependents[depth]
        keep = nodes._replace(vectors=nodes.vectors[:, width:])
        if (barred := nodes.barred & bit).any():
            keep = keep.take(barred == 0)
        if earlier := dependents & (bit - 1):
            nodes = nodes.take(nodes.dropped & earlier == earlier)
        vectors, lost = _project_off(nodes.vectors, width)
        drop = _Nodes(vectors, nodes.losses + lost, nodes.dropped | bit, nodes.barred | dependents)
        self._offer(drop)
        both = _Nodes._make(map(np.concatenate, zip(keep, drop, strict=True)))
        if width > _WIDE:  # the same vectors, in as few coordinates as there are vectors
            both = both._replace(vectors=np.asarray(np.linalg.qr(both.vectors.mT, mode="r")).mT)
        return both

    def _offer(self, nodes: _Nodes) -> None:
        sizes = self._sizes(nodes.dropped)
        better = (nodes.losses < self.best.losses[sizes]) & (nodes.barred & ~nodes.dropped == 0)
        for at in np.flatnonzero(better):
            self.best.offer(nodes.dropped[at] >> self.places & 1 == 0, nodes.losses[at])

    def _sizes(self, dropped: Integers) -> Integers:
        return self.count - np.bitwise_count(dropped).astype(np.intp)


def _least_sums(values: Floats) -> Floats:
    """The smallest sum of one value, of two, and so on, along the last axis."""
    return np.sort(values).cumsum(axis=-1)


def _project_off(vectors: Floats, width: int) -> tuple[Floats, Floats]:
    """The later vectors less their parts along the first `width`, and the last one's squared."""
    first, later = vectors[:, :width], vectors[:, width:]
    if width == 1:
        basis = first / np.sqrt(np.einsum("nij,nij->n", first, first))[:, None, None]
        along = np.einsum("nij,nj->ni", later, basis[:, 0])
        return later - np.einsum("ni,nj->nij", along, basis[:, 0]), along[:, -1] ** 2
    basis = np.linalg.qr(first.mT).Q
    along = later @ basis
    return later - along @ basis.mT, (along[:, -1] ** 2).sum(axis=1)
