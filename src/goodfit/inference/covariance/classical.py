"""The estimator's own standard errors, which trust the model's variance and independent rows."""

from __future__ import annotations

from goodfit.model.covariance import CLASSICAL, COVARIANCES, CovarianceKind
from goodfit.model.residuals import FittedModel


class Classical(CovarianceKind):
    def estimate(self, fitted: FittedModel) -> None:
        return None


COVARIANCES.add(CLASSICAL, Classical(), place=0)
