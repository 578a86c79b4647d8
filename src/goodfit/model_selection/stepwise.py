"""Forward selection and backward elimination, on the small triangle of a least-squares fit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from goodfit.numerics.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class SubsetProblem:
    """Least squares of `effects` on the columns of `triangle`, which is square and invertible.

    Each term has the next `widths` columns. `requires[a, b]` says that term a needs term b; it is
    transitive. A subset's loss is what it adds to the full model's residual sum of squares.
    """

    triangle: Floats
    effects: Floats
    widths: Integers
    requires: Flags

    @cached_property
    def duals(self) -> Floats:
        """The columns of R⁻ᵀ. Dropping some terms loses the part of `effects` along theirs."""
        return np.asarray(np.linalg.inv(self.triangle)).T


@dataclass(frozen=True, eq=False)
class Incumbents:
    """The best subset so far of each size from 0: its loss, and a row of flags for its terms."""

    losses: Floats
    members: Flags

    def offer(self, members: Flags, loss: float) -> None:
        if loss < self.losses[size := members.sum()]:
            self.losses[size], self.members[size] = loss, members


def search_stepwise(problem: SubsetProblem) -> tuple[Incumbents, list[int]]:
    """The better of the two directions at each size, and the order in which terms were dropped."""
    count = len(problem.widths)
    best = Incumbents(np.full(count + 1, np.inf), np.zeros((count + 1, count), bool))
    members = np.zeros(count, bool)
    best.offer(members, float(problem.effects @ problem.effects))
    for term, _, left in _greedy_steps(problem, forward=True):
        members[term] = True
        best.offer(members, left)
    dropped, loss = [], 0.0
    for term, taken, _ in _greedy_steps(problem, forward=False):
        members[term] = False
        loss += taken
        best.offer(members, loss)
        dropped.append(term)
    return best, dropped


def _greedy_steps(problem: SubsetProblem, forward: bool) -> Iterator[tuple[int, float, float]]:
    """Each term in turn, with the squares of the effects that it takes and that are then left.

    Both directions project the effects off one term at a time: forward off the columns that take
    most, backward off the duals that take least.
    """
    vectors = np.array((problem.triangle if forward else problem.duals).T, order="C")
    waits_for = problem.requires if forward else problem.requires.T
    effects, terms = problem.effects.copy(), np.arange(len(problem.widths))
    owners, waiting = terms.repeat(problem.widths), waits_for.sum(axis=1)
    while len(terms):
        widths = problem.widths[terms]
        starts = widths.cumsum() - widths
        squares = ((vectors @ effects) ** 2 / np.einsum("ij,ij->i", vectors, vectors))[starts]
        ready = np.flatnonzero(waiting[terms] == 0)
        for at in ready[widths[ready] > 1]:
            along = orthonormal_rows(vectors[owners == terms[at]]) @ effects
            squares[at] = along @ along
        at = ready[squares[ready].argmax() if forward else squares[ready].argmin()]
        term = int(terms[at])
        others = owners != term
        basis = orthonormal_rows(vectors[~others])
        vectors, owners, terms = vectors[others], owners[others], terms[terms != term]
        vectors -= vectors @ basis.T @ basis
        effects -= basis @ effects @ basis
        waiting -= waits_for[:, term]
        yield term, squares[at], float(effects @ effects)


def orthonormal_rows(rows: Floats) -> Floats:
    if len(rows) == 1:
        return np.asarray(rows / np.linalg.norm(rows))
    return np.asarray(np.linalg.qr(rows.T).Q.T)
