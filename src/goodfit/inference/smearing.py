"""Duan's smearing: the mean of a transformed response on its column's own scale."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from goodfit.errors import GoodfitError, Option
from goodfit.inference.transforms import Transform, transform_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats

_BINS_PER_RMSE = 256
_NODES = 32
_EXHAUSTED = 1e-9


@dataclass(frozen=True, eq=False)
class BackTransform:
    """`rule` has the nodes, and then the weights, that stand for the residuals."""

    transform: Transform
    rule: Floats

    def mean(self, predicted: Floats) -> Floats:
        """The average of the inverse at the prediction plus each residual. It may be infinite."""
        transform = self.transform
        attainable = transform.forward(transform.inverse(predicted))
        total = np.zeros(len(predicted))
        for node, weight in self.rule.T:
            total += weight * transform.inverse(attainable + node, extended=True)
        return total


def can_smear(solution: Solution) -> bool:
    transform = transform_of(solution)
    return bool(transform and transform.steps) and solution.estimator.link_name == "identity"


def with_smearing(fitted: FittedModel) -> Solution:
    """The solution with its `smearing`, which takes one look at the rows if it has a use."""
    solution = fitted.solution
    if not can_smear(solution):
        return solution
    rmse = math.sqrt(solution.sums.ss_res / solution.sums.weight) or 1.0
    bins, weights, sums, squares = fitted.fold(_Histogram(rmse / _BINS_PER_RMSE))
    # Two points for each bin keep its mean and its variance.
    means = sums / weights
    spreads = np.sqrt(np.maximum(squares / weights - means**2, 0))
    points = np.concatenate([bins + means - spreads, bins + means + spreads]) / _BINS_PER_RMSE
    nodes, shares = gauss_rule(points, np.tile(weights, 2))
    return replace(solution, smearing=np.array([nodes * rmse, shares]))


def back_transform_of(solution: Solution) -> BackTransform | None:
    """None if predictions are on the column's own scale already."""
    transform, label = transform_of(solution), solution.response.label
    is_mean = solution.estimator.distribution == "binomial"  # however the outcome is written
    if is_mean or (transform and not transform.steps):
        return None
    if transform is None or not can_smear(solution):
        raise GoodfitError(
            f"{label} cannot be taken back to one column's own scale. That needs a logarithm, "
            "root, reciprocal or power of values of one sign, fitted without a link. Leave out ",
            Option("scale"),
            ".",
        )
    if solution.smearing is None:
        raise GoodfitError(
            f"The mean of {transform.column} needs the residuals of {label}, which this copy of "
            "the model does not hold. Fit and save it again, or leave out ",
            Option("scale"),
            ".",
        )
    return BackTransform(transform, solution.smearing)


def gauss_rule(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A few nodes and shares that average any smooth function as the weighted points do.

    This is Golub and Welsch's method, on the Jacobi matrix that Lanczos's iteration gives.
    """
    basis = np.sqrt(weights / weights.sum())[None]
    while len(basis) < _NODES:
        following = points * basis[-1]
        for _ in range(2):  # once more removes the first sweep's rounding
            following -= basis @ following @ basis
        if (norm := np.linalg.norm(following)) <= _EXHAUSTED:
            break
        basis = np.vstack([basis, following / norm])
    nodes, vectors = np.linalg.eigh(basis * points @ basis.T)
    return nodes, vectors[0] ** 2


@dataclass(frozen=True)
class _Histogram:
    """For each bin of residuals: its number, weight, and two moments about it, in bin widths."""

    width: float

    def empty(self) -> Floats:
        return np.empty((4, 0))

    def step(self, block: Residuals) -> Floats:
        places = block.residual / self.width
        offsets = places - (bins := np.rint(places))
        weights = np.ones(len(bins)) if block.rows.weights is None else block.rows.weights
        table = np.array([bins, weights, weights * offsets, weights * offsets**2])
        # A row that a robust fit rejects would otherwise dominate the mean.
        roots = block.working.root_weights
        return _by_bin(table if roots is None else table[:, roots > 0])

    def merge(self, left: Floats, right: Floats) -> Floats:
        return _by_bin(np.hstack([left, right]))


def _by_bin(table: Floats) -> Floats:
    bins, codes = np.unique(table[0], return_inverse=True)
    return np.array([bins, *(np.bincount(codes, row) for row in table[1:])])
