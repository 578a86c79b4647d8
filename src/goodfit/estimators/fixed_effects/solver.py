"""Least squares on demeaned columns, which by Frisch–Waugh–Lovell is the fit with indicators.

One pass sums the columns by level, and the least-squares driver then multiplies the demeaned ones.
If the factors leave very little of a column, both are repeated on what they left.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goodfit.design.model_frame import ModelFrame
from goodfit.design.origins import on_plain_powers
from goodfit.design.row_filter import fold_rows
from goodfit.errors import RowError
from goodfit.estimators.fixed_effects.level_sums import LevelSums, LevelTotals
from goodfit.estimators.fixed_effects.levels import AbsorbedFactor
from goodfit.estimators.fixed_effects.projection import Projection
from goodfit.estimators.fixed_effects.within import Demeaning, WithinColumns
from goodfit.estimators.ols import first_fault, sample_frame
from goodfit.estimators.solvers.design_factorisation import DesignFactorisation
from goodfit.estimators.solvers.wls import (
    check_magnitudes,
    factorise_design,
    factorise_design_precisely,
    shifts_for,
)
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import ALL_SLICES, to_double
from goodfit.numerics.triangular import REDUNDANT, amplification, factorise_precisely

# How many times a column's squares may exceed what the factors and the other columns leave of it.
_REFINE_FROM, _NEAR_REDUNDANT = 1e8, 1e22


class WithinFit(NamedTuple):
    """`totals` are of the shifted columns, and `norms` of the columns as they were given."""

    found: DesignFactorisation
    demeaning: Demeaning
    projection: Projection
    totals: LevelTotals
    norms: Floats

    @property
    def absorbed(self) -> Flags:
        """The columns of which the factors leave only rounding."""
        return (self.found.squares[1:] <= (REDUNDANT * self.norms) ** 2)[:-1]


def solve_within(
    frame: ModelFrame, factors: list[AbsorbedFactor], centring: bool
) -> WithinFit | None:
    """None if powers about an origin would leave the wrong column without an estimate."""
    source, row_filter = frame.source, frame.row_filter
    plain, block, sample, whole = sample_frame(frame, centring)

    def columns_of(demeaning: Demeaning) -> WithinColumns:
        return WithinColumns(plain.design, frame.response.expression, demeaning)

    try:
        shifts = shifts_for(plain, plain.of(sample)[0])[1 : plain.dense_target + 1]
    except RowError as error:
        raise first_fault(frame, block, error) from None
    summing = LevelSums(factors, columns_of(Demeaning((), shifts, ())).varying)
    tally, state = fold_rows(source, row_filter, summing)
    totals = summing.total(state)
    check_magnitudes(np.diag(totals.squares), tally, row_filter)
    used = [counts > 0 for counts in totals.counts]
    totals, factors = totals.only(used), list(map(AbsorbedFactor.only, factors, used))
    projection = Projection(totals.weights, totals.cells)
    demeaning = Demeaning(factors, shifts, projection.effects(totals.sums, totals.squares))
    norms = np.sqrt(totals.squares) + np.abs(shifts) * math.sqrt(totals.weights[0].sum())

    def factorise(demeaning: Demeaning) -> DesignFactorisation:
        rows = row_filter.rows(block)
        return factorise_design(columns_of(demeaning), row_filter, source, rows, whole)

    found = factorise(demeaning)
    if _loss(found, totals.squares) > _REFINE_FROM or _loss(found, norms**2) > _NEAR_REDUNDANT:
        summing = LevelSums(factors, columns_of(demeaning).varying, with_cells=False)
        left = summing.total(fold_rows(source, row_filter, summing)[1])
        steps = projection.effects(left.sums, left.squares)
        demeaning = replace(demeaning, effects=list(map(np.add, demeaning.effects, steps)))
        found = factorise(demeaning)
    if _loss(found, norms**2) > _NEAR_REDUNDANT:
        found = _drop_redundant(found, frame, norms)
    fit = WithinFit(found, demeaning, projection, totals, norms)
    return None if plain.design.has_origins and _origins_mislead(fit) else fit


def _origins_mislead(fit: WithinFit) -> bool:
    """A column that is wholly absorbed takes no estimate with it, about any origin."""
    kept = fit.found.factors.kept[1:-1]
    change = to_double(on_plain_powers(fit.found.columns.design, np.eye(len(kept) + 1)))[1:, 1:]
    return bool(
        change[np.ix_(kept, ~kept)].any() or change[np.ix_(~kept & ~fit.absorbed, kept)].any()
    )


def _loss(found: DesignFactorisation, squares: Floats) -> float:
    """How far the rounding of columns with these squares is amplified in what is left of one."""
    return amplification(squares, to_double(found.factors.inverse)[1:])


def _drop_redundant(
    found: DesignFactorisation, frame: ModelFrame, norms: Floats
) -> DesignFactorisation:
    """The driver judges a column by its demeaned size, but its rounding is of its whole size."""
    if not found.precise:
        found = factorise_design_precisely(
            found.columns, frame.row_filter, frame.source, found.dense_shifts, ALL_SLICES
        )
    fitted, sizes = found.columns.fitted, np.append(0.0, norms)
    factors = factorise_precisely(found.products[fitted, fitted], 0 * sizes, sizes)
    is_same = np.array_equal(factors.kept, found.factors.kept)
    return found if is_same else replace(found, factors=factors)
