"""The factorisation of one pass's cross-products, and how many digits it lost. No row is read."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from goodfit.design.rows import Tally
from goodfit.estimators.solvers.normal_equations import GramColumns, GramFold
from goodfit.model.sums import zero_if_rounding
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import to_double
from goodfit.numerics.triangular import (
    Factorisation,
    amplification,
    factorise,
    factorise_precisely,
    inverse_of,
)

# The most that rounding may be amplified before the pass is repeated.
_WHEN_CHEAP, _WHEN_COSTLY = 1e3, 1e5
_AFTER_MIX = 1e12
# Beyond this, measured on the unshifted columns, one may be redundant or the fit exact.
_NEAR_REDUNDANT = 1e22
CHEAP_ROWS, _CHEAP_COLUMNS = 2_000, 60
# Sums over factors alone add the same few values again and again, so their roundings pile up.
_CHEAP_FACTOR_ROWS = 50_000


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
        most = _CHEAP_FACTOR_ROWS if self.factors_only else CHEAP_ROWS
        return len(self.shifts) <= _CHEAP_COLUMNS and self.tally.used <= most

    @property
    def factors_only(self) -> bool:
        return bool(self.columns.design.factors) and not self.columns.design.bases

    @property
    def most_loss(self) -> float:
        return _WHEN_COSTLY if not self.cheap else -1.0 if self.factors_only else _WHEN_CHEAP


def in_double(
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
    squares = _unshifted_squares(unmixed, fitted, with_origins(columns, shifts))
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


def in_double_double(
    moments: GramFold,
    tally: Tally,
    log_weights: float,
    products: Any,
    plain: DesignFactorisation | None,
) -> DesignFactorisation:
    """`plain` is the unweighted factorisation, whose columns are known to be independent."""
    columns, fitted = moments.columns, moments.columns.fitted
    shifts = _spread_out(columns, moments.shifts)
    reach = with_origins(columns, shifts)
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


def is_degenerate(found: DesignFactorisation) -> bool:
    redundant = ~found.factors.kept[:-1] & (found.squares[:-1] > 0)
    hidden_constant = found.spans_constant and not found.columns.design.spans_constant
    nearly_exact = bool(found.ss_res * _NEAR_REDUNDANT <= found.squares[-1])
    return bool(redundant.any()) or hidden_constant or nearly_exact or found.constant_response


def _residual_products(products: Any, fitted: slice, factors: Factorisation) -> Any:
    return (products[:, fitted] @ factors.inverse[:, -1]) * factors.triangle[-1, -1]


def _spread_out(columns: GramColumns, dense_shifts: Floats) -> Floats:
    if not columns.design.coded_groups:
        return dense_shifts[columns.fitted]
    shifts = np.zeros(columns.fitted.stop + columns.spares)
    shifts[columns.dense_places] = dense_shifts
    return shifts[columns.fitted]


def with_origins(columns: GramColumns, shifts: Floats) -> Floats:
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
