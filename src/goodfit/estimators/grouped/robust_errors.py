"""White's standard errors, and their corrections, for all the groups at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.grouped.moments import GroupMoments
from goodfit.estimators.grouped.stacks import Stack, linearise
from goodfit.formula.derivatives import Program
from goodfit.model.covariance import CLASSICAL, COVARIANCES
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats, Integers

_LEAST_SLACK = 1e-4  # 1 − leverage, under which a group is left to its own fit
_LEAST_SHARE = 1e-6  # of the classical variance, under which a sandwich's is mostly rounding


@runtime_checkable
class _Heteroskedastic(Protocol):
    power: float
    corrects_df: bool


class Correction(NamedTuple):
    """Each residual is divided by 1 − leverage to this `power`, which is None for no sandwich."""

    power: float | None = None
    corrects_df: bool = False

    def factors(self, residuals: Floats, leverage: Floats) -> Floats:
        """What each row's whitened columns are multiplied by, to give its scores."""
        if not self.power:
            return residuals
        slack = 1 - leverage
        slack[slack < _LEAST_SLACK] = np.nan
        return residuals / slack**self.power

    def errors(
        self, root: Floats, meat: Floats | None, ss_res: Floats, n: Integers, df: Integers
    ) -> Floats:
        """Of shape (coefficients, groups). `meat` is in whitened coordinates."""
        variances = classical = np.einsum("ijg,ijg->ig", root, root) * (ss_res / df)
        if meat is not None:
            variances = np.einsum("ijg,jkg,ikg->ig", root, meat, root)
            variances[variances < _LEAST_SHARE * classical] = np.nan
        return np.sqrt(variances * (n / df if self.corrects_df else 1))  # type: ignore[no-any-return]


def correction_of(spec: ModelSpec) -> Correction | None:
    """None for errors that need a fit of each group."""
    if spec.errors is None:
        return Correction()
    kind = COVARIANCES.require(spec.errors)
    if kind is COVARIANCES[CLASSICAL]:
        return Correction()
    return Correction(kind.power, kind.corrects_df) if isinstance(kind, _Heteroskedastic) else None


def stack_meat(
    correction: Correction, program: Program, stack: Stack, values: Floats, inverse: Floats
) -> Floats | None:
    """The cross-products of the scores at these minima. `inverse` whitens each Jacobian."""
    if correction.power is None:
        return None
    meat = np.empty(inverse.shape)
    for part, piece in stack.pieces():
        table = linearise(program, program.slopes, values[:, part], piece)
        scores = np.einsum("ing,ijg->jng", table[:-1], inverse[..., part])
        scores *= correction.factors(table[-1], np.einsum("jng,jng->ng", scores, scores))
        meat[..., part] = np.einsum("ing,jng->ijg", scores, scores)
    return meat


@dataclass(frozen=True, eq=False)
class GroupMeat:
    """The cross-products of each group's whitened scores, for a linear model.

    `whitener` is triangular, and its last column gives the residuals.
    """

    moments: GroupMoments
    whitener: Floats
    correction: Correction

    def empty(self) -> Floats:
        return np.zeros(self.whitener[:-1, :-1].shape)

    @np.errstate(all="ignore")
    def step(self, rows: Rows) -> Floats:
        codes, values = self.moments.shifted(rows)
        values = values[self.moments.columns.fitted]
        if rows.weights is not None:
            values *= np.sqrt(rows.weights)
        for last in reversed(range(len(values))):
            values[last] *= self.whitener[last, last].take(codes)
            for earlier in range(last):
                values[last] += values[earlier] * self.whitener[earlier, last].take(codes)
        scores, meat = values[:-1], self.empty()
        scores *= self.correction.factors(values[-1], np.einsum("jn,jn->n", scores, scores))
        for i, j in zip(*np.triu_indices(len(scores)), strict=True):
            meat[i, j] = meat[j, i] = np.bincount(codes, scores[i] * scores[j], meat.shape[-1])
        return meat

    @np.errstate(all="ignore")
    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right
