"""Whether a GLM's iteration has converged, runs off to infinity, or is stuck at an edge."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.estimators.families.negative_binomial import NegativeBinomial
from goodfit.estimators.solvers.working import StepSums, WorkingGram
from goodfit.numerics.arrays import Floats

# The links that reach the edge of the mean's range only in the limit, and for each the gain, in
# rows' worth of deviance, below which the likelihood is flat. Cauchy's tail flattens slowly.
FLAT_GAIN = {"logit": 1e-6, "probit": 1e-6, "cloglog": 1e-6, "log": 1e-6, "cauchit": 1e-3}
_GROWTH, _EDGE = 1.3, 1e-8
_SWOLLEN = 3  # times the deviance


class IrlsStep(NamedTuple):
    """`gain` is the fall in deviance that the step predicts. `root` is of the covariance."""

    change: Floats
    gain: float
    root: Floats
    is_precise: bool

    @property
    def variances(self) -> Floats:
        return np.asarray(np.add.reduce(self.root * self.root, axis=1))


def unexplained(sums: StepSums, products: Floats) -> float:
    """What a step's gain is a share of: Pearson's χ², unless a few wild rows have swollen it."""
    return min(float(products[-1, -1]), _SWOLLEN * max(sums.deviance, 0.0))


def relative_offset(
    moments: WorkingGram, sums: StepSums, products: Floats, step: IrlsStep, theta_step: float
) -> float:
    assert moments.coefficients is not None
    # Pearson's χ² vanishes in an exact fit, where the step is measured against rounding.
    scale = unexplained(sums, products)
    scale += 1e-12 * products.diagonal()[:-1].dot(moments.coefficients**2)
    scale += 0 if moments.family.has_dispersion else 1e-3 * sums.weight
    share = step.gain / (scale or 1)
    if isinstance(moments.family, NegativeBinomial) and theta_step:
        share = max(share, abs(theta_step * moments.family.theta * sums.theta[0]) / sums.weight)
    if moments.link in FLAT_GAIN and (levels := _indicators(moments.columns.design)):
        # A rare level is a tiny share of χ², and its own error needs as many digits.
        share = max(share, float(np.square(step.change[levels]).max()) / 16)
    return math.sqrt(share)


@lru_cache(maxsize=16)
def _indicators(design: Design) -> list[int]:
    groups = (group for group in design.column_groups if group.factors and not group.powers)
    return [column for group in groups for column in group.columns]


def is_diverging(moments: WorkingGram, step: IrlsStep, last: IrlsStep | None, unit: float) -> bool:
    """The likelihood is flat, yet the steps do not shrink and a variance keeps growing."""
    if last is None or moments.link not in FLAT_GAIN:
        return False
    is_flat = last.gain / 20 < step.gain <= FLAT_GAIN[moments.link] * unit
    return is_flat and bool((step.variances > _GROWTH * last.variances).any())


def is_on_edge(moments: WorkingGram, sums: StepSums) -> bool:
    """Whether a mean is at an end of its range that the link reaches with finite coefficients."""
    (low, high), (least, greatest) = moments.family.mean_range, sums.means
    room = _EDGE * sums.response / sums.weight
    if moments.link in ("identity", "sqrt") and least - low < room:
        return True
    return moments.link in ("identity", "log") and high - greatest < room
