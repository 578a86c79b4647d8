"""A linear model without each fold, from one pass and no refitting.

In whitened coordinates the rows' cross-products are the identity. Leaving a fold out moves the
coefficients by the least-squares fit of the other folds' residuals, which is well conditioned
however badly the model's own columns are.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit import limits
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError
from goodfit.metrics.pairs import Pairs
from goodfit.model.residuals import FittedModel, Residuals, whitened_runs
from goodfit.model.solution import Solution
from goodfit.model_selection.kfold import Splitter
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products
from goodfit.numerics.triangular import eigenvalues_exceed

# The other folds know nothing of a direction that they hold less than this share of.
_UNKNOWN = 1e-12
_DEPENDS = 1e-7
# A share between these is real, but too small to solve for: early times under a polynomial trend.
_FAINT = (1e-14, 1e-7)


@dataclass(frozen=True)
class _FoldProducts:
    """For each fold, the cross-products of the whitened columns and the residual."""

    folds: Splitter
    rank: int

    def empty(self) -> Floats:
        return np.zeros((self.folds.count, self.rank + 1, self.rank + 1))

    def step(self, block: Residuals) -> Floats:
        products, folds = self.empty(), self.folds.in_rows(block.rows)
        # NumPy sorts small integers by radix.
        folds = folds.astype(np.min_scalar_type(self.folds.count))
        for part, whitened in block.whitened():
            order = folds[part].argsort(kind="stable")
            ordered = np.empty((self.rank + 1, len(order)))
            whitened.take(order, axis=1, out=ordered[:-1], mode="clip")
            block.scaled[part].take(order, out=ordered[-1], mode="clip")
            sizes = np.bincount(folds[part])
            ends = sizes.cumsum()
            for fold in np.flatnonzero(sizes).tolist():
                products[fold] += cross_products(ordered[:, ends[fold] - sizes[fold] : ends[fold]])
        return products

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predicts each row without its fold, and leaves out the rows that this cannot be done for.

    `moves` has a column for each fold. `unknown` maps a fold to the directions it alone informs.
    """

    solution: Solution
    folds: Splitter
    moves: Floats
    unknown: dict[int, Floats]

    def __call__(self, rows: Rows) -> Pairs:
        block, folds = Residuals(self.solution, rows), self.folds.in_rows(rows)
        change = block.jacobian.times_own(self.moves, folds)
        error = change - block.residual
        pairs = Pairs(block.observed, block.fitted + change, error, rows.weights)
        known = folds >= self.folds.held_out.start
        for fold, directions in self.unknown.items():
            held = np.flatnonzero(folds == fold)
            for part, whitened in whitened_runs(self.solution, block.jacobian[held]):
                along = np.linalg.norm(directions.T @ whitened, axis=0)
                known[held[part]] = along <= _DEPENDS * np.linalg.norm(whitened, axis=0)
        return pairs if known.all() else pairs.only(known)


def downdate_folds(fitted: FittedModel, folds: Splitter) -> HeldOut | None:
    """None if only refitting is accurate."""
    solution = fitted.solution
    rank = solution.sums.rank
    if folds.count * rank * rank > limits.FOLD_CELLS:
        raise GoodfitError(
            f"{folds.count:,} folds of a model with {rank:,} coefficients need too much memory. "
            "Use fewer folds, or predicted R²."
        )
    products = fitted.fold(_FoldProducts(folds, rank), also=folds.reads)
    # The sum of the folds before and after: subtracting one from the total would cancel.
    others = np.zeros(products.shape)
    products[:-1].cumsum(axis=0, out=others[1:])
    if not folds.forward:
        others[:-1] += products[:0:-1].cumsum(axis=0)[::-1]
    used = slice(folds.held_out.start, None)
    held = others[used, :-1]
    if eigenvalues_exceed(held[..., :-1], _FAINT[1]):
        moves = np.zeros((len(solution.whitener), folds.count))
        moves[:, used] = solution.whitener @ np.linalg.solve(held[..., :-1], held[..., -1:]).T[0]
        return HeldOut(solution, folds, moves, {})
    values, vectors = np.linalg.eigh(others[:, :-1, :-1])
    if folds.forward and ((_FAINT[0] < values) & (values < _FAINT[1])).any():
        return None
    lost = values < _UNKNOWN
    along = np.einsum("fij,fi->fj", vectors, others[:, :-1, -1]) / np.where(lost, np.inf, values)
    moves = solution.whitener @ np.einsum("fij,fj->if", vectors, along)
    unknown = {f: vectors[f][:, lost[f]] for f in folds.held_out if lost[f].any()}
    return HeldOut(solution, folds, moves, unknown)
