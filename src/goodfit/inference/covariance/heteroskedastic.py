"""Standard errors that do not assume constant variance: White's HC0 and its corrections."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from goodfit.inference.covariance.sandwich import Sandwich, df_correction, root_of, scores
from goodfit.model.covariance import COVARIANCES, Covariance
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products
from goodfit.reducers.fold import Sum

_FULL_LEVERAGE = (
    "HC2 and HC3 errors are undefined here, because a row has leverage 1: it alone decides a "
    "coefficient. HC0 and HC1 can be computed, and ignore that row's variance."
)


@dataclass(frozen=True)
class Heteroskedastic(Sandwich):
    """Each residual is divided by 1 − leverage to this `power`."""

    name: str
    power: float = 0.0
    corrects_df: bool = False

    def meat(self, fitted: FittedModel) -> Covariance:
        solution = fitted.solution
        if self.power:
            solution.estimator.require("leverage")
        zero = np.zeros((len(solution.root.T),) * 2)
        root = root_of(lambda axes: fitted.fold(Sum(partial(self._products, axes), zero)))
        return Covariance(
            self.name,
            solution.estimator.covariance(solution.sums).df,
            df_correction(fitted) if self.corrects_df else 1.0,
            root,
            notes=(_FULL_LEVERAGE,) if np.isnan(root).any() else (),
        )

    def _products(self, axes: Floats | None, block: Residuals) -> Floats:
        runs = scores(block, self.power)
        return np.asarray(sum(cross_products(r if axes is None else axes.T @ r) for r in runs))


for _place, _kind in enumerate(
    [
        Heteroskedastic("HC0"),
        Heteroskedastic("HC1", corrects_df=True),
        Heteroskedastic("HC2", 0.5),
        Heteroskedastic("HC3", 1.0),
    ],
    start=1,
):
    COVARIANCES.add(_kind.name, _kind, _place)
