"""What each term's line of an analysis of variance tests, from the small triangle alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodfit.design.sum_contrasts import sum_coding
from goodfit.model.linear_predictor import LinearPredictor
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.triangular import REDUNDANT

_ROUNDING = 2 * REDUNDANT  # as a share of a column's length


class TermHypothesis(NamedTuple):
    """Orthonormal combinations of the whitened coefficients, and their estimates.

    The squares of `effects` add up to the sum of squares. `containing` is the hypothesis of the
    terms that a type 2 test leaves out.
    """

    directions: Floats
    effects: Floats
    containing: TermHypothesis | None = None


def term_hypotheses(solution: Solution, form: LinearPredictor, type: int) -> list[TermHypothesis]:
    if type == 1:
        return list(_sequential(form))
    if type == 2:
        return list(_marginal(solution, form))
    coding = sum_coding(form.design, bool(solution.sums.absorbed))
    restrictions = _Restrictions(solution, form, coding)
    return [restrictions.without(list(term.columns)) for term in form.design.terms]


def _sequential(form: LinearPredictor) -> Iterator[TermHypothesis]:
    """A power that came before a lower one is added as it was written, not about its origin."""
    basis, effects = np.eye(len(form.effects)), form.effects
    if form.design.has_origins and (early := np.tril(form.expansion, -1).any(axis=0)).any():
        columns = np.where(early, form.reported_triangle, form.unshifted[0])[:, form.kept]
        basis = _factorise(columns)[0].T
        effects = basis @ effects
    places = np.cumsum(form.kept) - 1
    for term in form.design.terms:
        own = [places[column] for column in term.columns if form.kept[column]]
        yield TermHypothesis(basis[own], effects[own])


def _marginal(solution: Solution, form: LinearPredictor) -> Iterator[TermHypothesis]:
    """What is lost without a term and those that contain it, less what is lost without those."""
    restrictions, terms = _Restrictions(solution, form), form.design.terms
    terms_with: dict[int, set[int]] = {}
    for place, term in enumerate(terms):
        for variable in term.variables:
            terms_with.setdefault(variable, set()).add(place)
    for place, term in enumerate(terms):
        above = set.intersection(*(terms_with[variable] for variable in term.variables)) - {place}
        columns = [column for other in sorted(above) for column in terms[other].columns]
        both = restrictions.without([*columns, *term.columns])
        if not columns:
            yield both
            continue
        containing = restrictions.without(columns)
        shared = both.directions @ containing.directions.T
        own = np.linalg.qr(shared, mode="complete")[0].T[len(containing.effects) :]
        yield TermHypothesis(own @ both.directions, own @ both.effects, containing)


class _Restrictions:
    """The hypotheses that some columns can be left out of the model.

    They are read off the inverse of the triangle, so no smaller model is factorised. `coding`
    gives the columns as combinations of those that the user wrote.
    """

    def __init__(self, solution: Solution, form: LinearPredictor, coding: Floats | None = None):
        size, kept = len(form.kept), form.kept
        self._whitener, self._coefficients = solution.whitener, form.coefficients
        # Each column's coefficient, as a combination of the working ones.
        self._rows = form.expansion if form.design.has_origins else np.eye(size)
        if coding is not None and (coding != np.eye(size))[form.design.intercept :].any():
            self._rows = np.asarray(np.linalg.solve(coding, self._rows))
        # The combinations of columns that are zero in the data, and how far rounding moves them.
        self._null = np.eye(size)[:, ~kept]
        self._null -= solution.whitener @ form.triangle[:, ~kept]
        lengths = np.linalg.norm(form.unshifted[0], axis=0)
        self._floors = _ROUNDING * lengths @ abs(self._null)
        spreads = np.linalg.norm(solution.whitener, axis=1)
        self._spreads = np.where(kept, spreads, 1 / np.where(lengths > 0, lengths, 1))

    def without(self, columns: list[int]) -> TermHypothesis:
        rows = self._rows[columns]
        used = np.flatnonzero(rows.any(axis=0))
        if len(used) == len(columns):  # the same hypothesis, and powers keep their origins
            rows = np.eye(len(used))
        else:
            rows = np.asarray(np.linalg.solve(rows[:, columns], rows[:, used]))
        if self._null.size:
            rows = self._estimable(rows / (abs(rows) @ self._spreads[used])[:, None], used)
        basis, triangle = _factorise((rows @ self._whitener[used]).T)
        effects = np.linalg.solve(triangle.T, rows @ self._coefficients[used])
        return TermHypothesis(basis.T, np.asarray(effects))

    def _estimable(self, rows: Floats, used: Integers) -> Floats:
        """The combinations of `rows` that no redundancy among the columns can change."""
        moved = rows @ self._null[used]
        # A column of zeros has no rounding, so whatever it moves counts.
        floors = np.maximum(self._floors, _ROUNDING * abs(moved).max(axis=0))
        if not (matters := (abs(moved) > floors).any(axis=0)).any():
            return rows
        axes, sizes, _ = np.linalg.svd(moved[:, matters] / floors[matters])
        lost = np.count_nonzero(sizes > max(1, _ROUNDING * sizes[0]))
        return np.asarray(axes.T[lost:] @ rows)


def _factorise(columns: Floats) -> tuple[Floats, Floats]:
    """Householder's QR keeps a heavy row's rounding out of the others only if that row is first."""
    if columns.shape[1] == 1:
        length = np.sqrt(columns.T @ columns)
        return columns / length, length
    heaviest_first = np.argsort(-np.abs(columns[:, :1]).sum(axis=1), kind="stable")
    basis, triangle = np.linalg.qr(columns[heaviest_first])
    return basis[np.argsort(heaviest_first)], triangle
