"""Bisquare weights from a fit's residuals, for any solver, and the residuals' scale in one pass."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.estimators.solvers.mm import S_TUNING, bisquare_root_weights
from goodfit.formula.syntax import Expr
from goodfit.model.solution import MeanFunction
from goodfit.numerics.arrays import Floats
from goodfit.reducers.block import Block

# A residual's bin is its exponent and this many bits of its mantissa.
_BITS, _OCTAVES = 5, 120
_BINS = (_OCTAVES << _BITS) + 1


@dataclass(frozen=True, eq=False)
class TrialFit:
    """A function on the way to the fit. A residual within `rounding` counts as 0."""

    function: MeanFunction
    response: Expr
    rounding: float

    def residuals(self, rows: Rows) -> Floats:
        """On y's scale, and infinite where the function has no value."""
        above_baseline = self.function.at(rows)[0]
        residuals = self.function.residuals(rows, rows.values(self.response), above_baseline)
        residuals[np.isnan(residuals)] = np.inf
        return residuals

    def scaled_residuals(self, rows: Rows) -> Floats:
        return scale_residuals(self.residuals(rows), prior_roots(rows), self.rounding)


def prior_roots(rows: Rows) -> Floats | None:
    return None if rows.weights is None else np.sqrt(rows.weights)


def scale_residuals(residuals: Floats, roots: Floats | None, rounding: float) -> Floats:
    """Times the roots of the user's weights. Rounding goes first, or they would magnify it."""
    scaled = residuals * (np.abs(residuals) > rounding)
    return scaled if roots is None else scaled * roots


def root_weights_at(scaled: Floats, cutoff: float) -> Floats:
    """With a `cutoff` of 0, only the rows that lie on the fit have weight."""
    return bisquare_root_weights(scaled, cutoff) if cutoff else (scaled == 0).astype(np.float64)


@dataclass(frozen=True, eq=False, kw_only=True)
class ReweightedFilter(RowFilter):
    """Multiplies each row's weight by its bisquare weight, and drops those that get none."""

    trial: TrialFit
    cutoff: float

    @classmethod
    def over(cls, base: RowFilter, trial: TrialFit, cutoff: float) -> Self:
        inherited = {field.name: getattr(base, field.name) for field in fields(RowFilter)}
        return cls(**inherited, trial=trial, cutoff=cutoff)

    def rows(self, block: Block) -> Rows:
        rows = super().rows(block)
        if not rows.size:
            return rows
        weights = root_weights_at(self.trial.scaled_residuals(rows), self.cutoff) ** 2
        if rows.weights is not None:
            weights *= rows.weights
        if weights.all():
            return replace(rows, weights=weights)
        at = np.flatnonzero(weights)
        table = rows.table.take(at, axis=1)
        columns = dict(zip(self.numbers, table[1:], strict=True))
        return replace(
            rows,
            kept=at if rows.kept is None else rows.kept[at],
            table=table,
            columns=columns | {name: rows.columns[name][at] for name in self.texts},
            weights=weights[at],
            tally=rows.tally._replace(used=len(at)),
        )


@dataclass(frozen=True, eq=False)
class ResidualMoments:
    """The count and the sums of r², r⁴ and r⁶ in narrow bins of |r|, in units of `unit`.

    ρ is a cubic in r² that joins its constant part smoothly, so these give Σρ(r/s) at any s.
    """

    trial: TrialFit
    unit: float

    def empty(self) -> Floats:
        return np.zeros((4, _BINS))

    def step(self, rows: Rows) -> Floats:
        sizes = np.abs(self.trial.scaled_residuals(rows))
        with np.errstate(over="ignore"):
            sizes = np.clip(sizes[sizes > 0] / self.unit, 1.0, 2.0**_OCTAVES)
        bins = (sizes.view(np.int64) >> (52 - _BITS)) - (1023 << _BITS)
        squares = sizes * sizes
        fourths = squares * squares
        powers = (None, squares, fourths, fourths * squares)
        return np.array([np.bincount(bins, power, _BINS) for power in powers], np.float64)

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right

    def m_scale(self, moments: Floats, df_resid: int) -> float:
        """The root of Σρ(r/s) = `df_resid`/2, or 0 if too few residuals are not 0."""
        counts, squares, fourths, sixths = moments[:, moments[0] > 0]
        if counts.sum() <= df_resid / 2:
            return 0.0
        low, high = -1.0, _OCTAVES + 20.0
        for _ in range(60):
            middle = (low + high) / 2
            inverse = 4.0**-middle
            inside = inverse * (3 * squares - inverse * (3 * fourths - inverse * sixths))
            total = np.where(squares * inverse < counts, inside, counts).sum()
            low, high = (middle, high) if total > df_resid / 2 else (low, middle)
        return math.exp2(low) * self.unit / S_TUNING
