"""An estimator in one module: least squares whose standard errors assume a variance of 1."""

from dataclasses import dataclass

from goodfit.estimators.ols import solve_formula
from goodfit.model.estimator import ESTIMATORS, Estimator


@dataclass(frozen=True, eq=False)
class KnownVariance(Estimator):
    name = "known_variance"
    title = "a fit with a known variance"
    supports = frozenset({"leverage"})

    variance: float = 1.0

    @classmethod
    def solve(cls, spec, source):
        frame = spec.model_frame(source)
        return solve_formula(frame, cls()), frame.source

    def dispersion(self, sums):
        return self.variance


ESTIMATORS.add(KnownVariance.name, KnownVariance)
