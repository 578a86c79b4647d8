"""Each term's share of R²: what it adds, averaged over every order of the terms (LMG, Shapley)."""

from __future__ import annotations

import math
import warnings

import numpy as np

from goodfit import limits
from goodfit.errors import GoodfitError, GoodfitWarning
from goodfit.inference.column_space import (
    aliased_columns,
    centre_columns,
    constant_columns,
    dependence_floors,
)
from goodfit.metrics.r2_interval import linear_with_constant
from goodfit.model.measures import undefined_notes
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats

_CELLS_AT_ONCE = 200_000
_WIDE = 4


def r2_shares(solution: Solution) -> dict[str, float]:
    form = linear_with_constant(solution, "Sharing out R²")
    terms = sorted(form.design.terms, key=lambda term: -len(term.columns))
    if len(terms) > limits.SHARED_TERMS:
        raise GoodfitError(
            f"The model has {len(terms)} terms. Exact shares try every subset of them, so they "
            f"stop at {limits.SHARED_TERMS}. anova(type=2) shows what each adds to the others."
        )
    labels = [term.label for term in form.design.terms]
    if not solution.sums.ss_tot:
        warnings.warn(undefined_notes(solution)[0], GoodfitWarning, stacklevel=3)
        return dict.fromkeys(labels, math.nan)
    if not (constant := constant_columns(form)):
        raise GoodfitError("Sharing out R² needs a model with an intercept. Add it.")
    order = [*(column for term in terms for column in term.columns), -1]
    whole = np.column_stack([form.reported_triangle, form.effects])[:, order]
    varying = centre_columns(form, whole)
    doubtful = np.append(aliased_columns(form), False)
    doubtful[constant] = True
    floors = dependence_floors(whole, varying)
    # A floor of 0 promises a sound column, so a column of zeros needs one above it.
    floors = np.maximum(floors, np.finfo(float).tiny) * doubtful[order]
    widths = [len(term.columns) for term in terms]
    left = _left_over(varying[:, :, None], floors, widths)[:, 0]
    left[0], left[-1] = solution.sums.ss_reg, 0.0
    shares = _mean_gains(left, len(terms)) / solution.sums.ss_tot
    found = dict(zip((term.label for term in terms), shares.tolist(), strict=True))
    return {label: found[label] for label in labels}


def _left_over(columns: Floats, floors: Floats, widths: list[int]) -> Floats:
    """What each subset of the terms leaves of the last column's squares.

    `columns` has shape (coordinates, columns, cases), and the result (subsets, cases). The last
    term is the highest bit of a subset's number. A column no longer than its floor is redundant.
    """
    cases = columns.shape[2]
    if not widths:
        return np.einsum("ijk,ijk->jk", columns, columns)  # type: ignore[no-any-return]
    if cases > 1 and columns.size > _CELLS_AT_ONCE:
        halves = np.array_split(columns, 2, axis=2)
        return np.hstack([_left_over(half, floors, widths) for half in halves])
    width = widths[0]
    without, taken = columns[:, width:], _projected_off(columns, floors, width)
    if width > _WIDE:
        without, taken = _triangles(without), _triangles(taken)
    both = np.concatenate([without, taken], axis=2)
    return _left_over(both, floors[width:], widths[1:]).reshape(-1, cases)


def _projected_off(columns: Floats, floors: Floats, width: int) -> Floats:
    """The later columns, less what the first `width` of them give."""
    if width > _WIDE and not floors.any():
        rotated = _triangles(columns)[:, width:]
        rotated[:width] = 0
        return np.pad(rotated, ((0, len(columns) - len(rotated)), (0, 0), (0, 0)))
    for floor in floors[:width]:
        first, columns = columns[:, 0], columns[:, 1:]
        squares = np.einsum("ik,ik->k", first, first)
        squares[squares <= floor * floor] = np.inf
        columns = columns - first[:, None] * (np.einsum("ik,ijk->jk", first, columns) / squares)
    return columns


def _triangles(columns: Floats) -> Floats:
    """The same columns in no more coordinates than there are columns."""
    triangles = np.asarray(np.linalg.qr(columns.transpose(2, 0, 1), mode="r"))
    return triangles.transpose(1, 2, 0)


def _mean_gains(left: Floats, count: int) -> Floats:
    sizes = np.bitwise_count(np.arange(len(left)))
    # The share of all orders in which a given set of this size comes just before a term.
    by_size = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    gains = np.empty(count)
    for term in range(count):
        pairs = left.reshape(-1, 2, 1 << term)
        weights = by_size[sizes.reshape(pairs.shape)[:, 0]]
        gains[term] = max(((pairs[:, 0] - pairs[:, 1]) * weights).sum(), 0.0)
    return gains
