"""Fits a linear model to all the groups at once, and says which need a fit of their own.

The small matrices tell how many digits each group lost. A second pass, on columns made nearly
orthogonal by the first, wins back a moderate loss. What is left is for a fit of their own: groups
with a redundant column, an exact fit or a bad value.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.data.views import only_rows
from goodfit.design.design_matrix import Design
from goodfit.design.grouping import Grouping, GroupSizes, InGroups
from goodfit.design.model_frame import ModelFrame
from goodfit.design.origins import about_origins, movable_bases, on_plain_powers
from goodfit.design.row_filter import OnRows, RowFilter
from goodfit.design.rows import Tally
from goodfit.errors import RowError
from goodfit.estimators.grouped.moments import FaultyGroups, GroupMoments, shifts_of
from goodfit.estimators.grouped.polynomials import on_own_polynomials, orthogonal_terms
from goodfit.estimators.grouped.robust_errors import Correction, GroupMeat
from goodfit.estimators.grouped.table import GroupFits
from goodfit.estimators.ols import too_few_rows
from goodfit.estimators.solvers.normal_equations import GramColumns
from goodfit.model.delta_method import Linearised
from goodfit.model.measures import NO_RESIDUAL_DF, adjust_r2, r_squared, share_explained
from goodfit.numerics.arrays import Flags, Floats, Integers
from goodfit.numerics.batched import amplification_of_each, factorise_each, product_of_each
from goodfit.numerics.double_double import to_double

# The most that rounding may be amplified: in one pass, in two, and of the unshifted columns.
_ONE_PASS, _TWO_PASSES, _UNSHIFTED = 1e4, 1e10, 1e20
_COMPUTED = 1e12  # the same, of columns that were rounded before their shift
_CANCELLATION = 1e7
_TEXTBOOK = 1e8  # the most that a curve's terms may exceed the spread of y
_SMALLEST, _LARGEST = 1e-250, 1e250
_WIDEST, _MOST_CELLS = 40, 40_000_000
_SAMPLE_ROWS = 1024


class _Factors(NamedTuple):
    """The last axis is the group. `absent` marks the columns of levels that a group lacks."""

    tally: Tally
    n: Integers
    shifts: Floats
    products: Floats
    triangle: Floats
    inverse: Floats
    absent: Flags
    sound: Flags
    meat: Floats | None


def fit_at_once(
    spec: ModelFrame,
    grouping: Grouping,
    fits: GroupFits,
    correction: Correction,
    letters: dict[str, int] | None = None,
) -> tuple[Flags, bool]:
    """Fills in the groups that it can, and marks them. It also says if no row was dropped.

    `letters` are a curve's names for the design's columns.
    """
    width = len(spec.design.names) + 1
    too_large = width > _WIDEST or width * width * grouping.size > _MOST_CELLS
    polynomials = orthogonal_terms(spec.design)
    # A group's polynomials are orthogonal without the weights.
    has_own_basis = polynomials is None or (polynomials and spec.row_filter.weights is not None)
    if too_large or has_own_basis or not _has_margins(spec.design):
        return np.zeros(grouping.size, dtype=bool), False
    row_filter, source = replace(spec.row_filter, carried=grouping.names), spec.source
    try:
        columns, found = _factorise_groups(spec, grouping, row_filter, source, correction)
    except RowError:
        columns = GramColumns(spec.design, spec.response.expression)
        faulty = source.fold(FaultyGroups(columns, grouping, row_filter), row_filter.reads)
        source = only_rows(source, InGroups(grouping, ~faulty), grouping.reads)
        columns, found = _factorise_groups(spec, grouping, row_filter, source, correction)
    none_dropped = not (found.tally.missing or found.tally.weightless)
    if polynomials and not none_dropped:
        # A group's polynomials are also learnt from the rows that it drops.
        sizes = spec.source.fold(GroupSizes(grouping), grouping.reads)[1]
        found = found._replace(sound=found.sound & (found.n == sizes))
    done = _fill(columns, found, fits, correction, letters)
    if letters is None and not polynomials:
        done |= _refuse_short_groups(spec.design, found.n, fits)
    return done, none_dropped


def _refuse_short_groups(design: Design, n: Integers, fits: GroupFits) -> Flags:
    """The first is left to its own fit, which ends the whole if no group can be fitted."""
    short = (n > 0) & (n < design.numeric_width) & (not design.factors)
    if not short.any():
        return short
    short[short.argmax()] = False
    reasons = {rows: too_few_rows(design, rows) for rows in range(design.numeric_width)}
    for group, rows in zip(np.flatnonzero(short).tolist(), n[short].tolist(), strict=True):
        fits.refuse(group, reasons[rows], rows)
    return short


@np.errstate(all="ignore")
def _factorise_groups(
    spec: ModelFrame,
    grouping: Grouping,
    row_filter: RowFilter,
    source: Source,
    correction: Correction,
) -> tuple[GramColumns, _Factors]:
    design = spec.design
    if movable_bases(design):
        design = about_origins(
            design, row_filter.rows(source.sample(row_filter.reads, _SAMPLE_ROWS))
        )
    columns = GramColumns(design, spec.response.expression)
    fitted, shifts = columns.fitted, shifts_of(columns, grouping, row_filter, source)

    def summed(mix: Floats | None) -> tuple[Tally, Integers, Floats]:
        moments = GroupMoments(columns, grouping, shifts, mix)
        tally, sums = source.fold(OnRows(row_filter, moments), row_filter.reads)
        return tally, sums.n, sums.products(len(shifts))

    def factors_of(products: Floats) -> tuple[Floats, Floats, Floats]:
        inner = products[fitted, fitted].copy()
        places = np.arange(len(inner))
        inner[places, places] += absent
        # A stand-in for the residuals that these groups lack. It changes no estimate.
        inner[-1, -1, saturated] += squares[-1, saturated]
        triangle, inverse = factorise_each(inner)
        return triangle, inverse, amplification_of_each(inner[places, places], inverse)

    tally, n, products = summed(None)
    row_filter.confirm(tally._replace(used=1))  # a group without rows has a reason of its own
    squares = products[fitted, fitted].diagonal().T
    cross = 2 * products[0, fitted] + shifts[fitted] * products[0, 0]
    unshifted = abs(squares + shifts[fitted] * cross)
    absent = _absent_levels(design, unshifted == 0)
    df = n - (len(squares) - 1) + absent.sum(axis=0)
    saturated = (df == 0) & (correction.power is None)
    triangle, inverse, loss = factors_of(products)
    usable = ((df > 0) | saturated) & (loss <= _TWO_PASSES)
    usable &= (absent | ((squares > _SMALLEST) & (unshifted < _LARGEST))).all(axis=0)
    usable &= amplification_of_each(unshifted, inverse) <= _UNSHIFTED
    polynomials = [column for term in orthogonal_terms(design) or () for column in term]
    if computed := sorted({*columns.computed, *polynomials}):
        usable &= amplification_of_each(unshifted[computed], inverse[computed]) <= _COMPUTED
    if (usable & (loss > _ONE_PASS)).any():
        pivots = triangle.diagonal().T
        mix = np.where(usable, inverse * pivots, 0.0)
        second, undo, loss = factors_of(summed(mix)[2])
        triangle = product_of_each(second, triangle / pivots[:, None])
        inverse = product_of_each(mix, undo)
    sound = usable & (loss <= _ONE_PASS)
    meat = None
    if correction.power is not None:
        whitener = inverse.copy()
        whitener[:, -1] *= triangle[-1, -1]
        scores = GroupMeat(GroupMoments(columns, grouping, shifts), whitener, correction)
        meat = source.fold(OnRows(row_filter, scores), row_filter.reads)[1]
    return columns, _Factors(tally, n, shifts, products, triangle, inverse, absent, sound, meat)


def _has_margins(design: Design) -> bool:
    """Whether a group that lacks a reference level is sure to show it, by a redundant column."""
    present = {(s.powers, frozenset(dict(s.factors))) for s in design.column_groups}
    present |= {((), frozenset())} if design.spans_constant else set()
    return all(
        (powers, frozenset(dict(factors)) - {index}) in present
        for powers, factors, _ in design.column_groups
        for index, skip in factors
        if skip
    )


def _absent_levels(design: Design, zero: Flags) -> Flags:
    """A group's own fit has no column for a level that it lacks, if it has two others."""
    absent = np.zeros(zero.shape, dtype=bool)
    for powers, factors, columns in design.column_groups:
        if not powers and len(factors) == 1:
            empty = zero[list(columns)]
            absent[list(columns)] = empty & ((~empty).sum(axis=0) + factors[0][1] >= 2)
    return absent


@np.errstate(all="ignore")
def _fill(
    columns: GramColumns,
    found: _Factors,
    fits: GroupFits,
    correction: Correction,
    letters: dict[str, int] | None,
) -> Flags:
    design, products, shifts = columns.design, found.products, found.shifts[columns.fitted]
    effects, ss_res = found.triangle[:-1, -1], found.triangle[-1, -1] ** 2
    df = found.n - len(effects) + found.absent.sum(axis=0)
    ss_res[df == 0] = 0

    root = found.inverse[:-1, :-1] * ~found.absent[:-1, None]
    root[0] -= np.einsum("ig,ijg->jg", shifts[:-1], root)
    estimates = np.einsum("ijg,jg->ig", root, effects)
    estimates[0] += shifts[-1]
    triangle = found.triangle[:-1, :-1].copy()
    triangle[0] += triangle[0, 0] * shifts[:-1]
    for term in orthogonal_terms(design) or ():
        for each in (root, estimates):
            on_own_polynomials(each, triangle, term)
    if any(base.origin for base in design.bases):
        change = to_double(on_plain_powers(design, np.eye(len(root))))
        root, estimates = np.tensordot(change, root, 1), change @ estimates
        if letters:
            triangle = np.einsum("ijg,jk->ikg", triangle, np.linalg.inv(change))
    variances = np.einsum("ijg,ijg->ig", root, root)

    target = columns.fitted.stop - 1
    response = columns.response_index
    weight, above_shift = products[0, 0], products[0, response] / products[0, 0]
    ss_tot = products[response, response] - weight * above_shift**2
    ss_reg = (effects[1:] ** 2).sum(axis=0)
    r2 = r_squared(ss_res, ss_tot) if columns.spares else share_explained(ss_reg, ss_reg + ss_res)
    # An estimate that is only rounding is left to a precise fit, which gives 0 for it.
    reach = variances * products[target, target]
    reach[0] += shifts[-1] ** 2
    sound = found.sound & (reach <= (_CANCELLATION * estimates) ** 2).all(axis=0)
    raw_squares = ss_tot + weight * (found.shifts[response] + above_shift) ** 2
    sound &= ss_tot * _UNSHIFTED > raw_squares
    if letters:
        # A curve whose terms cancel is written about an origin, by a fit of its own.
        terms = np.einsum("ijg,ijg,jg->g", triangle, triangle, estimates**2)
        sound &= terms < _TEXTBOOK**2 * ss_tot
    errors = correction.errors(root, found.meat, ss_res, found.n, df)
    sound &= np.isfinite(errors).all(axis=0) | ((df == 0) & (letters is None))

    measures = {"r2": r2, "adj_r2": adjust_r2(r2, found.n - 1, df), "rse": np.sqrt(ss_res / df)}
    if not design.spans_constant:
        measures["r2_uncentered"] = r_squared(ss_res, raw_squares)
        # Columns that add up to a constant make the model one with an intercept.
        spanned = np.einsum("ig,ijg->jg", products[0, columns.fitted], found.inverse[:, :-1])
        sound &= (weight - (spanned**2).sum(axis=0)) * _TWO_PASSES > weight
    fits.n[sound] = found.n[sound]
    fits.notes |= {at: [NO_RESIDUAL_DF] for at in np.flatnonzero(sound & (df == 0)).tolist()}
    for name, values in measures.items() if sound.any() else ():
        np.copyto(fits.measure(name), values, where=sound)
    places = letters or {name: at for at, name in enumerate(design.names)}
    at, rows = np.flatnonzero(sound), list(places.values())
    known, known_errors = np.where(found.absent[:-1], np.nan, [estimates, errors])[:, rows][..., at]
    fits.record_terms(places, at, known, known_errors, df[at])
    if fits.report.derives:
        meat = None if found.meat is None else found.meat[..., at]
        errors_of = partial(
            correction.errors, meat=meat, ss_res=ss_res[at], n=found.n[at], df=df[at]
        )
        fits.record_derived(
            at, Linearised(list(places), known, root[rows][..., at], errors_of, df[at])
        )
    return sound  # type: ignore[no-any-return]
