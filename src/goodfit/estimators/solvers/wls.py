"""Factorises a linear model's columns, paying for more precision only when digits were lost.

One pass in double precision is the rule. A sample supplies the shifts, and for correlated columns
or an R² near 1 also a mix that makes them nearly orthogonal. The small matrix then tells how many
digits were lost; if too many, the pass is repeated in double-double.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from goodfit import limits
from goodfit.data.source import Source
from goodfit.design.design_matrix import Design
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows, Tally
from goodfit.errors import GoodfitError, counted
from goodfit.estimators.solvers.normal_equations import GramColumns, GramFold, GramState
from goodfit.estimators.solvers.precise_residuals import PreciseResiduals
from goodfit.estimators.solvers.redundancy import MOST_SUSPECTS, CombinationNorms
from goodfit.model.sums import zero_if_rounding
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import ALL_SLICES, to_double
from goodfit.numerics.triangular import (
    REDUNDANT,
    Factorisation,
    amplification,
    factorise,
    factorise_precisely,
    factorise_with_ridge,
    inverse_of,
    nearly_dependent,
    redundancy_scale,
)

_SAMPLE_ROWS = 1024
# The most that rounding may be amplified before the pass is repeated.
_WHEN_CHEAP, _WHEN_COSTLY = 1e3, 1e5
_MIX_FROM, _AFTER_MIX = 3e3, 1e12
_ONE_EXTRA_SLICE, _BY_ROWS_FROM = 1e9, 1e17
# Beyond this, measured on the unshifted columns, one may be redundant or the fit exact.
_NEAR_REDUNDANT = 1e22
_SUSPECT, _SUSPECT_IN_SAMPLE = 1e-7, 2e-11
_CHEAP_ROWS, _CHEAP_COLUMNS = 2_000, 60
# Sums over factors alone add the same few values again and again, so their roundings pile up.
_CHEAP_FACTOR_ROWS = 50_000
_SMALLEST, _LARGEST = 1e-140, 1e290


@dataclass(slots=True)
class DesignFactorisation:
    """`factors` is of the shifted design columns and target; `products` of all the columns.

    `shifts` and `squares` (unshifted) have an entry for each of the former. `residual_products`
    is the residual vector times each of the latter. `unweighted` is the same without the weights,
    where that was needed to tell rounding from data.
    """

    columns: GramColumns
    tally: Tally
    log_weights: float
    dense_shifts: Floats
    products: Any
    shifts: Floats
    squares: Floats
    factors: Factorisation
    loss: float
    residual_products: Any = None
    spans_constant: bool = True
    unweighted: DesignFactorisation | None = None

    @property
    def ss_res(self) -> float:
        return float(to_double(self.factors.triangle)[-1, -1]) ** 2

    @property
    def exact(self) -> bool:
        """Whether the residuals are only the rounding of the target."""
        within = not zero_if_rounding(self.ss_res, float(self.squares[-1]))
        return within and (self.unweighted is None or self.unweighted.exact)

    def centred_squares(self, at: int) -> float:
        """The sum of squares of a column of `products` about its mean."""
        products = self.products
        return float(
            to_double(products[at, at] - products[0, at] * products[0, at] / products[0, 0])
        )

    @property
    def mean_response(self) -> float:
        columns = self.columns
        shift = self.dense_shifts[columns.dense_target + bool(columns.spares)]
        return float(
            to_double(self.products[0, columns.response_index] / self.products[0, 0] + shift)
        )

    @property
    def constant_response(self) -> bool:
        raw_squares = float(to_double(self.products)[0, 0]) * self.mean_response**2
        within = not zero_if_rounding(
            self.centred_squares(self.columns.response_index), raw_squares
        )
        return within and (self.unweighted is None or self.unweighted.constant_response)

    @property
    def precise(self) -> bool:
        return not isinstance(self.products, np.ndarray)

    @property
    def cheap(self) -> bool:
        """Whether repeating the pass would go unnoticed."""
        most = _CHEAP_FACTOR_ROWS if self.factors_only else _CHEAP_ROWS
        return len(self.shifts) <= _CHEAP_COLUMNS and self.tally.used <= most

    @property
    def factors_only(self) -> bool:
        return bool(self.columns.design.factors) and not self.columns.design.bases

    @property
    def most_loss(self) -> float:
        return _WHEN_COSTLY if not self.cheap else -1.0 if self.factors_only else _WHEN_CHEAP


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
    found = _in_double(moments, tally, log_weights, products)
    if found and found.loss <= (most_loss or found.most_loss):
        return found
    if may_precondition and tally.used > _CHEAP_ROWS and not (found and found.cheap):
        sample = row_filter.rows(source.sample(row_filter.reads, sample_size(columns.design)))
        return factorise_design(columns, row_filter, source, sample, whole=False)
    suspects = nearly_dependent(products[columns.fitted, columns.fitted], _SUSPECT)
    if 0 < suspects.sum() <= MOST_SUSPECTS:
        rest = _in_double(moments, tally, log_weights, products, suspects)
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
        found = _in_double_double(moments, tally, log_weights, products, plain)
        _refine_ss_res(found, moments, row_filter, source)
        return found

    found = factorise_given(None)
    if not moments.is_weighted(row_filter.weights is not None) or not _is_degenerate(found):
        return found
    # A heavy row's rounding can outweigh all the other rows. But weights cannot make a column
    # redundant, a fit exact or a response constant, so the unweighted rows must agree.
    unweighted = replace(moments, slices=ALL_SLICES, weighted=False)
    _, (parts, _) = fold_rows(source, row_filter, unweighted)
    plain = _in_double_double(unweighted, tally, 0.0, columns.whole(parts), None)
    _refine_ss_res(plain, unweighted, row_filter, source)
    if (plain.factors.kept > found.factors.kept)[:-1].any():
        found = factorise_given(plain)
    found.spans_constant &= plain.spans_constant
    found.unweighted = plain
    return found


def _in_double_double(
    moments: GramFold,
    tally: Tally,
    log_weights: float,
    products: Any,
    plain: DesignFactorisation | None,
) -> DesignFactorisation:
    """`plain` is the unweighted factorisation, whose columns are known to be independent."""
    columns, fitted = moments.columns, moments.columns.fitted
    shifts = _spread_out(columns, moments.shifts)
    reach = _with_origins(columns, shifts)
    squares = _unshifted_squares(products.high, fitted, reach)
    independent = None if plain is None else plain.factors.kept
    in_intercept = reach * columns.design.intercept
    factors = factorise_precisely(
        products[fitted, fitted], in_intercept, np.sqrt(squares), independent
    )
    found = DesignFactorisation(
        columns, tally, log_weights, moments.shifts, products, shifts, squares, factors, 1.0
    )
    if columns.spares:
        found.residual_products = _residual_products(products, fitted, factors)
    if not columns.design.spans_constant:
        norms = np.sqrt([*squares[:-1], products.high[0, 0], squares[-1]])
        order = [*range(1, fitted.stop - 1), 0, fitted.stop - 1]
        with_constant = factorise_precisely(products[np.ix_(order, order)], 0 * norms, norms)
        found.spans_constant = not with_constant.kept[-2]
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


def _is_degenerate(found: DesignFactorisation) -> bool:
    redundant = ~found.factors.kept[:-1] & (found.squares[:-1] > 0)
    hidden_constant = found.spans_constant and not found.columns.design.spans_constant
    nearly_exact = bool(found.ss_res * _NEAR_REDUNDANT <= found.squares[-1])
    return bool(redundant.any()) or hidden_constant or nearly_exact or found.constant_response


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


def _in_double(
    moments: GramFold,
    tally: Tally,
    log_weights: float,
    products: Floats,
    left_out: Flags | None = None,
) -> DesignFactorisation | None:
    columns, fitted = moments.columns, moments.columns.fitted
    inner = products[fitted, fitted]
    factors = factorise(inner if left_out is None else inner * np.outer(~left_out, ~left_out))
    if factors is None:
        return None
    triangle, inverse = to_double(factors.triangle), to_double(factors.inverse)
    if left_out is not None:
        triangle[:, left_out] = np.triu(inverse.T @ inner, 1)[:, left_out]
    loss = amplification(inner.diagonal(), inverse)
    residual_products = _residual_products(products, fitted, factors) if columns.spares else None
    if not columns.design.spans_constant:
        outside = products[0, 0] - np.sum((products[0, fitted] @ inverse[:, :-1]) ** 2)
        loss = max(loss, products[0, 0] / outside if outside > 0 else np.inf)
    unmixed = products
    if moments.mix is not None:
        mix = np.eye(len(products))
        mix[np.ix_(columns.dense_places, columns.dense_places)] = moments.mix
        if left_out is not None and np.triu(mix[fitted, fitted], 1)[left_out].any():
            return None
        undo = inverse_of(mix)
        unmixed = undo.T @ products @ undo
        triangle, inverse = triangle @ undo[fitted, fitted], mix[fitted, fitted] @ inverse
        if amplification(unmixed.diagonal()[fitted], inverse) > _AFTER_MIX:
            return None
    shifts = _spread_out(columns, moments.shifts)
    squares = _unshifted_squares(unmixed, fitted, _with_origins(columns, shifts))
    if amplification(squares, inverse) > _NEAR_REDUNDANT:
        return None
    if computed := columns.computed:
        loss = max(loss, math.sqrt(amplification(squares[computed], inverse[computed])))
    return DesignFactorisation(
        columns,
        tally,
        log_weights,
        moments.shifts,
        unmixed,
        shifts,
        squares,
        Factorisation(triangle, inverse, factors.kept),
        loss,
        residual_products,
        columns.design.spans_constant,
    )


def _are_redundant(
    suspects: Flags,
    found: DesignFactorisation,
    moments: GramFold,
    row_filter: RowFilter,
    source: Source,
) -> bool:
    triangle, inverse = to_double(found.factors.triangle), to_double(found.factors.inverse)
    combinations = np.eye(len(suspects))[:, suspects] - inverse @ triangle[:, suspects]
    in_intercept = _with_origins(found.columns, found.shifts) * found.columns.design.intercept
    scales = redundancy_scale(combinations, in_intercept, np.sqrt(found.squares))
    _, gaps = fold_rows(source, row_filter, CombinationNorms(moments, combinations[:-1]))
    return bool((gaps <= (REDUNDANT * scales) ** 2).all())


def _residual_products(products: Any, fitted: slice, factors: Factorisation) -> Any:
    return (products[:, fitted] @ factors.inverse[:, -1]) * factors.triangle[-1, -1]


def _spread_out(columns: GramColumns, dense_shifts: Floats) -> Floats:
    if not columns.design.coded_groups:
        return dense_shifts[columns.fitted]
    shifts = np.zeros(columns.fitted.stop + columns.spares)
    shifts[columns.dense_places] = dense_shifts
    return shifts[columns.fitted]


def _with_origins(columns: GramColumns, shifts: Floats) -> Floats:
    """A variable's own column is judged at its true size, since that sets its rounding."""
    design = columns.design
    if not design.has_origins:
        return shifts
    shifts = shifts.copy()
    for powers, factors, places in design.column_groups:
        if len(powers) == 1 and powers[0][1] == 1 and not factors:
            shifts[places[0]] += design.bases[powers[0][0]].origin
    return shifts


def _unshifted_squares(products: Floats, fitted: slice, shifts: Floats) -> Floats:
    sums = products[0, fitted]
    cross = sums + sums + shifts * products.item(0)
    return np.abs(products.diagonal()[fitted] + shifts * cross)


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
