"""Whether an absorbed factor is nested in a cluster column, as fixest's small-sample rule asks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.design.grouping import Grouping, grouping_of
from goodfit.estimators.fixed_effects.levels import AbsorbedFactor
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Integers
from goodfit.reducers.block import Labels

_SAMPLE_ROWS = 4_096
_UNSEEN = -1


def is_nested(factor: AbsorbedFactor, cluster: str, fitted: FittedModel) -> bool:
    """Whether all the rows of each level are in one cluster."""
    sample = fitted.sample(_SAMPLE_ROWS, [cluster]).rows
    values = sample.of(sample.block.columns[cluster])
    labels = values.join([values]).codes if isinstance(values, Labels) else values
    clusters = np.unique(labels, return_inverse=True)[1]
    if _cluster_of_each(factor.size, factor.codes(sample), clusters) is None:
        return False  # which spares two passes
    grouping = grouping_of(fitted.source, [cluster], fitted.solution.row_filter)
    return fitted.fold(_LevelClusters(factor, grouping), [cluster]) is not None


def _cluster_of_each(size: int, levels: Integers, clusters: Integers) -> Integers | None:
    """Each level's cluster, or None if one has several."""
    owners = np.full(size, _UNSEEN, np.int32)
    owners[levels] = clusters
    return owners if (owners[levels] == clusters).all() else None


@dataclass(frozen=True, eq=False)
class _LevelClusters:
    factor: AbsorbedFactor
    grouping: Grouping

    def empty(self) -> Integers | None:
        return np.full(self.factor.size, _UNSEEN, np.int32)

    def step(self, block: Residuals) -> Integers | None:
        rows = block.rows
        clusters = self.grouping.codes(rows.block, rows.kept)
        return _cluster_of_each(self.factor.size, self.factor.codes(rows), clusters)

    def merge(self, left: Integers | None, right: Integers | None) -> Integers | None:
        if left is None or right is None:
            return None
        agree = (left == right) | (np.minimum(left, right) == _UNSEEN)
        return np.maximum(left, right) if agree.all() else None
