"""How a model was estimated. Every Solution has an Estimator, so no other code has to guess."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import numpy as np

from goodfit.data.source import Source
from goodfit.design.serialization import Data
from goodfit.errors import GoodfitError
from goodfit.model.covariance import CLASSICAL, Covariance
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Floats
from goodfit.registry import Registry
from goodfit.results.anova import Anova

if TYPE_CHECKING:
    from goodfit.model.residuals import FittedModel, Residuals
    from goodfit.model.solution import Solution

Capability = Literal[
    "least_squares", "leverage", "sandwich", "anova", "checks", "explain", "invert"
]

# What a refusal calls each capability.
_NEEDS: dict[Capability, str] = {
    "least_squares": "This needs plain least squares on y",
    "leverage": "This needs the rows' leverage",
    "sandwich": "Other standard errors need the rows' scores",
    "anova": "An analysis of variance needs sums of squares",
    "checks": "The checks need residuals that they can judge",
    "explain": "The working needs R² from sums of squares",
    "invert": "Reading a curve backwards needs a band about it",
}
ALL_CAPABILITIES = frozenset(_NEEDS)


class Working(NamedTuple):
    """The last step of the fit was least squares on `residual`, weighted by `root_weights`²."""

    residual: Floats
    root_weights: Floats | None


class PlottedResiduals(NamedTuple):
    """What the diagnostic plots show: against fitted values, in a Q–Q plot, against leverage."""

    residual: Floats
    standardised: Floats
    pearson: Floats


class NestedTest(NamedTuple):
    """`name` is "F" or "chi2". A Wald test that is shown as χ² has its `wald_f` too."""

    name: str
    statistic: float
    df: int
    p: float
    wald_f: float = math.nan


@dataclass(frozen=True, eq=False)
class Estimator(ABC):
    """A subclass in `goodfit.estimators` adds itself to ESTIMATORS.

    An instance holds what the estimator learnt beyond the coefficients, and its fields are saved.
    The defaults are those of least squares with normal errors, but nothing is supported unless
    `supports` says so.

    `options` are the keywords of a ModelSpec that it takes. It is chosen by `method=name`, or by
    giving a keyword in `chosen_by`. `title` completes "this is …", and `instead` is the remedy
    for what it does not support. With several columns of clusters, `cluster_df` says whose count G
    gives each part its G/(G − 1): its own, as in sandwich, or the least, as in fixest.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    instead: ClassVar[str] = "Use a least-squares fit for it."
    supports: ClassVar[frozenset[Capability]] = frozenset()
    options: ClassVar[frozenset[str]] = frozenset()
    chosen_by: ClassVar[frozenset[str]] = frozenset()
    cluster_df: ClassVar[Literal["each", "min"]] = "each"

    @classmethod
    @abstractmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        """The solution, and the source that it should keep."""

    def require(self, capability: Capability) -> None:
        if capability not in self.supports:
            raise GoodfitError(
                f"{_NEEDS[capability]}, and this is {self.title}. {self.instead}",
                kind="unsupported",
            )

    @property
    def distribution(self) -> str:
        """What it assumes of y: "normal", "heavy_tailed", or the name of a family."""
        return "normal"

    @property
    def link_name(self) -> str:
        return "identity"

    def link(self, mean: Floats) -> Floats:
        return mean

    def inverse_link(self, linear_predictor: Floats) -> Floats:
        return linear_predictor

    def working(
        self, observed: Floats, fitted: Floats, residual: Floats, root_weights: Floats | None
    ) -> Working:
        """From the residuals on y's scale, and the roots of the user's weights."""
        return Working(residual, root_weights)

    def dispersion(self, sums: Sums) -> float:
        """The variance of a weighted working residual."""
        return sums.variance

    def covariance(self, sums: Sums) -> Covariance:
        """The estimator's own, which `errors="classical"` gives."""
        return Covariance(CLASSICAL, sums.df_resid, self.dispersion(sums))

    def parameters_within(self, fitted: FittedModel, clusters: tuple[str, ...]) -> int:
        """How many are nested in the clusters, and so are not counted by clustered errors."""
        return 0

    def log_likelihood(self, sums: Sums) -> float:
        if not sums.ss_res:
            return math.nan
        return (sums.log_weights - sums.n * (math.log(2 * math.pi * sums.ss_res / sums.n) + 1)) / 2

    def n_parameters(self, sums: Sums) -> int:
        """Those that AIC counts: the coefficients, and here the variance."""
        return sums.rank + 1

    def coefficient_limits(self, estimates: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """`reach` is each standard error times the quantile."""
        return estimates - reach, estimates + reach

    def mean_limits(self, linear_predictor: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """Limits that are symmetric on the scale of the link."""
        with np.errstate(over="ignore", invalid="ignore"):
            ends = [*map(self.inverse_link, (linear_predictor - reach, linear_predictor + reach))]
            return np.minimum(*ends), np.maximum(*ends)

    def observation_limits(
        self,
        solution: Solution,
        linear_predictor: Floats,
        variances: Floats,
        weights: Floats | float,
        level: float,
    ) -> tuple[Floats, Floats]:
        """For one new observation of each weight. `variances` are the linear predictor's."""
        total = variances + solution.dispersion / weights
        return self.mean_limits(linear_predictor, solution.quantile(level) * np.sqrt(total))

    def anova(self, solution: Solution, fitted: FittedModel | None, type: int) -> Anova | None:
        """Its own table, in place of the usual one. A loaded model has no `fitted`."""
        return None

    def nested_test(self, small: Solution, large: Solution) -> NestedTest | None:
        """Its own test of a model within a larger one, which is this estimator's."""
        return None

    def row_columns(self, block: Residuals) -> dict[str, Floats]:
        """Columns that it adds to, or replaces in, the table of rows."""
        return {}

    def plotted_residuals(self, block: Residuals) -> PlottedResiduals:
        standardised = block.standardised
        return PlottedResiduals(block.weighted_working, standardised, standardised)

    def for_checks(self, fitted: FittedModel) -> tuple[FittedModel, str]:
        """The fit whose residuals the checks judge, and a note if they are not y's own."""
        return fitted, ""

    def to_data(self) -> Data:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Data) -> Self:
        """In a saved model an undefined number is None, and a tuple or an array is a list."""
        return cls(**{key: math.nan if value is None else value for key, value in data.items()})


ESTIMATORS = Registry[type[Estimator]]("goodfit.estimators", "method", "methods")
