"""A covariance in one module: twice the classical standard errors."""

from goodfit.model.covariance import COVARIANCES, Covariance, CovarianceKind


class Doubled(CovarianceKind):
    def estimate(self, fitted):
        own = fitted.solution.estimator.covariance(fitted.solution.sums)
        return Covariance("doubled", own.df, 4 * own.scale)


COVARIANCES.add("doubled", Doubled())
