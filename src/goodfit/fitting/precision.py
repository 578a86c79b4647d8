"""Factorises a linear model's columns, paying for more precision only when digits were lost.

One pass in double precision is the rule. A sample supplies the shifts, and for correlated columns
or an R² near 1 also a mix that makes them nearly orthogonal. The small matrix then tells how many
digits were lost; if too many, the pass is repeated in double-double.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from goodfit.design.layout import Design
from goodfit.design.selection import Selection, fold_rows
from goodfit.design.usable import Rows, Tally
from goodfit.errors import GoodfitError
from goodfit.fitting.moments import Columns, Moments
from goodfit.fitting.redundancy import MOST_SUSPECTS, Gaps
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.double_double import ALL_SLICES, rounded
from goodfit.numerics.triangular import (
    REDUNDANT,
    Factorisation,
    amplification,
    factorise,
    factorise_precisely,
    inverse_of,
    nearly_dependent,
    redundancy_scale,
    ridged,
)
from goodfit.sources.source import Source

_SAMPLE_ROWS = 1024
# The most that rounding may be amplified before the pass is repeated.
_WHEN_CHEAP, _WHEN_COSTLY = 1e3, 1e5
_MIX_FROM, _AFTER_MIX = 3e3, 1e12
_ONE_EXTRA_SLICE = 1e9
# Beyond this, measured on the unshifted columns, one may be redundant or the fit exact.
_NEAR_REDUNDANT = 1e22
_SUSPECT, _SUSPECT_IN_SAMPLE = 1e-7, 2e-11
_CHEAP_ROWS, _CHEAP_COLUMNS = 2_000, 60
# Sums over factors alone add the same few values again and again, so their roundings pile up.
_CHEAP_FACTOR_ROWS = 50_000
_SMALLEST, _LARGEST = 1e-140, 1e290


@dataclass(slots=True)
class Factorised:
    """`factors` is of the shifted design columns and target; `products` of all the columns.

    `shifts` and `squares` (unshifted) have an entry for each of the former. `residual_products`
    is the residual vector times each of the latter.
    """

    columns: Columns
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


def factorised(
    columns: Columns, selection: Selection, source: Source, sample: Rows, whole: bool
) -> Factorised:
    """`whole` says that the sample is every row. It is overwritten."""
    dense, coded = columns.of(sample)
    if whole:
        tally = sample.tally
        moments = Moments(columns, columns.allowed(np.add.reduce(dense, axis=1) / sample.size))
        parts, log_weights = moments.of(dense, coded, sample.weights)
    else:
        moments = _prepared(columns, dense, sample.weights)
        tally, (parts, log_weights) = fold_rows(source, selection, moments)
    products = columns.whole(parts)
    check_magnitudes(products, tally, selection)
    found = _in_double(moments, tally, log_weights, products)
    if found and found.loss <= found.most_loss:
        return found
    if whole and tally.used > _CHEAP_ROWS and not (found and found.cheap):
        sample = selection.rows(source.sample(selection.reads, sample_size(columns.design)))
        return factorised(columns, selection, source, sample, whole=False)
    suspects = nearly_dependent(products[columns.fitted, columns.fitted], _SUSPECT)
    if 0 < suspects.sum() <= MOST_SUSPECTS:
        rest = _in_double(moments, tally, log_weights, products, suspects)
        sound = rest and not rest.cheap and rest.loss <= rest.most_loss
        if rest and sound and _are_redundant(suspects, rest, moments, selection, source):
            return rest
    enough = found and not found.cheap and found.loss <= _ONE_EXTRA_SLICE
    shifts = moments.shifts
    if moments.mix is None:
        shifts = columns.allowed(shifts + parts[0][0] / parts[0][0, 0])
    return factorised_precisely(columns, selection, source, shifts, 2 if enough else ALL_SLICES)


def factorised_precisely(
    columns: Columns, selection: Selection, source: Source, dense_shifts: Floats, slices: int
) -> Factorised:
    moments = Moments(columns, dense_shifts, slices=slices)
    tally, (parts, log_weights) = fold_rows(source, selection, moments)
    products, fitted = columns.whole(parts), columns.fitted
    shifts = _spread_out(columns, dense_shifts)
    reach = _with_origins(columns, shifts)
    squares = _unshifted_squares(products.high, fitted, reach)
    factors = factorise_precisely(products[fitted, fitted], reach, np.sqrt(squares))
    found = Factorised(
        columns, tally, log_weights, dense_shifts, products, shifts, squares, factors, 1.0
    )
    if columns.spares:
        found.residual_products = _residual_products(products, fitted, factors)
    if not columns.design.spans_constant:
        norms = np.sqrt([*squares[:-1], products.high[0, 0], squares[-1]])
        order = [*range(1, fitted.stop - 1), 0, fitted.stop - 1]
        with_constant = factorise_precisely(products[np.ix_(order, order)], 0 * norms, norms)
        found.spans_constant = not with_constant.kept[-2]
    return found


@np.errstate(over="ignore", invalid="ignore")
def _prepared(columns: Columns, dense: Floats, weights: Floats | None) -> Moments:
    if not dense.shape[1]:
        return Moments(columns, np.zeros(len(dense)))
    about_first = dense - dense[:, :1]
    means = dense[:, 0] + about_first.mean(axis=1)
    # Shifting costs a sweep, and gains nothing for a column that is already about zero.
    far = np.abs(means) > about_first.std(axis=1) / 2
    moments = Moments(columns, columns.allowed(np.where(far, means, 0.0)))
    (products,), _ = moments.of(dense, (), weights)
    part = slice(columns.fitted.start, columns.dense_target + 1)
    inner = products[part, part]
    mixed = ~nearly_dependent(inner, _SUSPECT_IN_SAMPLE)
    inner = inner * np.outer(mixed, mixed)
    factors = ridged(inner)
    if factors is None or dense.shape[1] < 2 * len(inner):
        return moments
    inverse = rounded(factors.inverse)
    if not amplification(inner.diagonal(), inverse) > _MIX_FROM:
        return moments
    mix = np.eye(len(dense))
    mix[part, part] += np.triu(inverse * rounded(factors.triangle).diagonal(), 1)
    return Moments(columns, moments.shifts, mix)


def _in_double(
    moments: Moments,
    tally: Tally,
    log_weights: float,
    products: Floats,
    left_out: Flags | None = None,
) -> Factorised | None:
    columns, fitted = moments.columns, moments.columns.fitted
    inner = products[fitted, fitted]
    factors = factorise(inner if left_out is None else inner * np.outer(~left_out, ~left_out))
    if factors is None:
        return None
    triangle, inverse = rounded(factors.triangle), rounded(factors.inverse)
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
    return Factorised(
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
    suspects: Flags, found: Factorised, moments: Moments, selection: Selection, source: Source
) -> bool:
    triangle, inverse = rounded(found.factors.triangle), rounded(found.factors.inverse)
    combinations = np.eye(len(suspects))[:, suspects] - inverse @ triangle[:, suspects]
    shifts = _with_origins(found.columns, found.shifts)
    scales = redundancy_scale(combinations, shifts, np.sqrt(found.squares))
    _, gaps = fold_rows(source, selection, Gaps(moments, combinations[:-1]))
    return bool((gaps <= (REDUNDANT * scales) ** 2).all())


def _residual_products(products: Any, fitted: slice, factors: Factorisation) -> Any:
    return (products[:, fitted] @ factors.inverse[:, -1]) * factors.triangle[-1, -1]


def _spread_out(columns: Columns, dense_shifts: Floats) -> Floats:
    if not columns.design.coded_strips:
        return dense_shifts[columns.fitted]
    shifts = np.zeros(columns.fitted.stop + columns.spares)
    shifts[columns.dense_places] = dense_shifts
    return shifts[columns.fitted]


def _with_origins(columns: Columns, shifts: Floats) -> Floats:
    """A variable's own column is judged at its true size, since that sets its rounding."""
    design = columns.design
    if not design.has_origins:
        return shifts
    shifts = shifts.copy()
    for powers, factors, places in design.strips:
        if len(powers) == 1 and powers[0][1] == 1 and not factors:
            shifts[places[0]] += design.bases[powers[0][0]].origin
    return shifts


def _unshifted_squares(products: Floats, fitted: slice, shifts: Floats) -> Floats:
    sums = products[0, fitted]
    cross = sums + sums + shifts * products.item(0)
    return np.abs(products.diagonal()[fitted] + shifts * cross)


def check_magnitudes(products: Floats, tally: Tally, selection: Selection) -> None:
    """Squares beyond a double's range would come out as infinite, or as a constant column."""
    sizes = map(max, tally.high.tolist(), (-tally.low).tolist())
    for name, size in zip(selection.numbers, sizes, strict=True):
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
