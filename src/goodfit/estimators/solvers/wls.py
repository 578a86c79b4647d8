"""Factorises a linear model's columns, paying for more precision only when digits were lost.

One pass in double precision is the rule. A sample supplies the shifts, and for correlated columns
or an R² near 1 also a mix that makes them nearly orthogonal. The small matrix then tells how many
digits were lost; if too many, the pass is repeated in double-double.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from goodfit import limits
from goodfit.data.source import Source
from goodfit.design.design_matrix import Design
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows, Tally
from goodfit.errors import GoodfitError, counted
from goodfit.estimators.solvers.design_factorisation import (
    CHEAP_ROWS,
    DesignFactorisation,
    in_double,
    in_double_double,
    is_degenerate,
    with_origins,
)
from goodfit.estimators.solvers.normal_equations import GramColumns, GramFold, GramState
from goodfit.estimators.solvers.precise_residuals import PreciseResiduals
from goodfit.estimators.solvers.redundancy import MOST_SUSPECTS, CombinationNorms
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import ALL_SLICES, to_double
from goodfit.numerics.triangular import (
    REDUNDANT,
    amplification,
    factorise_with_ridge,
    nearly_dependent,
    redundancy_scale,
)

_SAMPLE_ROWS = 1024
_MIX_FROM = 3e3
_ONE_EXTRA_SLICE, _BY_ROWS_FROM = 1e9, 1e17
_SUSPECT, _SUSPECT_IN_SAMPLE = 1e-7, 2e-11
_SMALLEST, _LARGEST = 1e-140, 1e290


def sample_size(design: Design) -> int:
    return max(_SAMPLE_ROWS, 4 * len(design.dense_columns))


def factorise_design(
    columns: GramColumns, row_filter: RowFilter, source: Source, sample: Rows, whole: bool
) -> DesignFactorisation:
    """`whole` says that the sample is every row. It is overwritten."""
    dense, coded = columns.of(sample)
    if whole:
        tally = sample.tally
        moments = GramFold(columns, columns.allowed(np.add.reduce(dense, axis=1) / sample.size))
        state = moments.of(dense, coded, sample.weights)
    else:
        moments = _precondition(columns, dense, sample.weights)
        tally, state = fold_rows(source, row_filter, moments)
    return factorise_pass(moments, tally, state, row_filter, source, may_precondition=whole)


def factorise_pass(
    moments: GramFold,
    tally: Tally,
    state: GramState,
    row_filter: RowFilter,
    source: Source,
    may_precondition: bool = False,
    most_loss: float | None = None,
) -> DesignFactorisation:
    """From the `state` of one pass of `moments`, which is repeated if it lost too many digits."""
    columns, (parts, log_weights) = moments.columns, state
    check_width(columns.design, tally.used)
    products = columns.whole(parts)
    check_magnitudes(products, tally, row_filter)
    found = in_double(moments, tally, log_weights, products)
    if found and found.loss <= (most_loss or found.most_loss):
        return found
    if may_precondition and tally.used > CHEAP_ROWS and not (found and found.cheap):
        sample = row_filter.rows(source.sample(row_filter.reads, sample_size(columns.design)))
        return factorise_design(columns, row_filter, source, sample, whole=False)
    suspects = nearly_dependent(products[columns.fitted, columns.fitted], _SUSPECT)
    if 0 < suspects.sum() <= MOST_SUSPECTS:
        rest = in_double(moments, tally, log_weights, products, suspects)
        sound = rest and not rest.cheap and rest.loss <= (most_loss or rest.most_loss)
        if rest and sound and _are_redundant(suspects, rest, moments, row_filter, source):
            return rest
    enough = found and not found.cheap and found.loss <= _ONE_EXTRA_SLICE
    shifts = moments.shifts
    if moments.mix is None:
        shifts = moments.recentre(parts[0][0] / parts[0][0, 0])
    precise = replace(moments, shifts=shifts, mix=None, slices=2 if enough else ALL_SLICES)
    return _factorise_precisely(precise, row_filter, source)


def factorise_design_precisely(
    columns: GramColumns, row_filter: RowFilter, source: Source, dense_shifts: Floats, slices: int
) -> DesignFactorisation:
    return _factorise_precisely(GramFold(columns, dense_shifts, slices=slices), row_filter, source)


def _factorise_precisely(
    moments: GramFold, row_filter: RowFilter, source: Source
) -> DesignFactorisation:
    columns = moments.columns
    tally, (parts, log_weights) = fold_rows(source, row_filter, moments)
    products = columns.whole(parts)

    def factorise_given(plain: DesignFactorisation | None) -> DesignFactorisation:
        found = in_double_double(moments, tally, log_weights, products, plain)
        _refine_ss_res(found, moments, row_filter, source)
        return found

    found = factorise_given(None)
    if not moments.is_weighted(row_filter.weights is not None) or not is_degenerate(found):
        return found
    # A heavy row's rounding can outweigh all the other rows. But weights cannot make a column
    # redundant, a fit exact or a response constant, so the unweighted rows must agree.
    unweighted = replace(moments, slices=ALL_SLICES, weighted=False)
    _, (parts, _) = fold_rows(source, row_filter, unweighted)
    plain = in_double_double(unweighted, tally, 0.0, columns.whole(parts), None)
    _refine_ss_res(plain, unweighted, row_filter, source)
    if (plain.factors.kept > found.factors.kept)[:-1].any():
        found = factorise_given(plain)
    found.spans_constant &= plain.spans_constant
    found.unweighted = plain
    return found


def _refine_ss_res(
    found: DesignFactorisation, moments: GramFold, row_filter: RowFilter, source: Source
) -> None:
    """Sum SSres row by row, if it is too small a difference of the cross-products."""
    triangle: Any = found.factors.triangle
    inverse: Any = found.factors.inverse
    squares = found.products.high.diagonal()[found.columns.fitted]
    rough = inverse.high[:-1, :-1] @ triangle.high[:-1, -1]
    if squares[:-1] @ rough**2 + squares[-1] <= _BY_ROWS_FROM * triangle.high[-1, -1] ** 2:
        return
    coefficients = inverse[:-1, :-1] @ triangle[:-1, -1]
    residuals = PreciseResiduals(found.columns, moments.shifts, coefficients, moments.weighted)
    triangle[-1, -1] = math.sqrt(fold_rows(source, row_filter, residuals)[1])


@np.errstate(over="ignore", invalid="ignore")
def shifts_for(columns: GramColumns, dense: Floats) -> Floats:
    """The means of a sample's dense columns."""
    if not dense.shape[1]:
        return np.zeros(len(dense))
    about_first = dense - dense[:, :1]
    means = dense[:, 0] + about_first.mean(axis=1)
    # Shifting costs a sweep, and gains nothing for a column that is already about zero.
    far = np.abs(means) > about_first.std(axis=1) / 2
    return columns.allowed(np.where(far, means, 0.0))


@np.errstate(over="ignore", invalid="ignore")
def _precondition(columns: GramColumns, dense: Floats, weights: Floats | None) -> GramFold:
    moments = GramFold(columns, shifts_for(columns, dense))
    if not dense.shape[1]:
        return moments
    (products,), _ = moments.of(dense, (), weights)
    part = slice(columns.fitted.start, columns.dense_target + 1)
    inner = products[part, part]
    mixed = ~nearly_dependent(inner, _SUSPECT_IN_SAMPLE)
    inner = inner * np.outer(mixed, mixed)
    factors = factorise_with_ridge(inner)
    if factors is None or dense.shape[1] < 2 * len(inner):
        return moments
    inverse = to_double(factors.inverse)
    if not amplification(inner.diagonal(), inverse) > _MIX_FROM:
        return moments
    mix = np.eye(len(dense))
    mix[part, part] += np.triu(inverse * to_double(factors.triangle).diagonal(), 1)
    return GramFold(columns, moments.shifts, mix)


def _are_redundant(
    suspects: Flags,
    found: DesignFactorisation,
    moments: GramFold,
    row_filter: RowFilter,
    source: Source,
) -> bool:
    triangle, inverse = to_double(found.factors.triangle), to_double(found.factors.inverse)
    combinations = np.eye(len(suspects))[:, suspects] - inverse @ triangle[:, suspects]
    in_intercept = with_origins(found.columns, found.shifts) * found.columns.design.intercept
    scales = redundancy_scale(combinations, in_intercept, np.sqrt(found.squares))
    _, gaps = fold_rows(source, row_filter, CombinationNorms(moments, combinations[:-1]))
    return bool((gaps <= (REDUNDANT * scales) ** 2).all())


def check_width(design: Design, rows: int) -> None:
    if len(design.names) > max(rows, limits.COLUMNS_BEYOND_ROWS):
        widest = max(design.terms, key=lambda term: len(term.columns))
        raise GoodfitError(
            f"Too few rows: the model has {len(design.names):,} coefficients and only "
            f"{counted(rows, 'usable row')}, so many would have no estimate. Leave out "
            f"'{widest.label}', which has {len(widest.columns):,} of them, or merge its levels. "
            "For a mean in each cell, use one column that names the combinations that occur."
        )


def check_magnitudes(products: Floats, tally: Tally, row_filter: RowFilter) -> None:
    """Squares beyond a double's range would come out as infinite, or as a constant column."""
    sizes = map(max, tally.high.tolist(), (-tally.low).tolist())
    for name, size in zip(row_filter.numbers, sizes, strict=True):
        if size and not _SMALLEST < size < 1 / _SMALLEST:
            extreme = "large" if size > 1 else "small"
            raise GoodfitError(
                f"The values of '{name}' are about {size:.0e}, too {extreme} to square. "
                "Express them in other units."
            )
    sums = [each for each in products.diagonal().tolist() if each]
    # A variance is one sum over another, so the smallest also limits the largest.
    least = min([1.0, *sums])
    if not all(1 / _LARGEST < each < _LARGEST * least for each in sums):
        raise GoodfitError(
            "A term's values or the weights are too large or too small to square. "
            "Express the columns in other units."
        )
