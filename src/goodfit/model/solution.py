"""A Solution: what every kind of fit shares, and all that inference and diagnostics need."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType
from goodfit.design.model_frame import Response
from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.design.schema import Schema
from goodfit.design.serialization import Data
from goodfit.model.covariance import Covariance
from goodfit.model.estimator import Capability, Estimator
from goodfit.model.sums import Sums
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import t_multiplier
from goodfit.reducers.matrix import Matrix
from goodfit.registry import Registry
from goodfit.results.summary import ModelKind


class Equation(NamedTuple):
    text: str
    x0: float = math.nan
    notes: tuple[str, ...] = ()


class MeanFunction(ABC):
    """The fitted function on the scale of the estimator's link: the linear predictor.

    It is picklable, and is saved under its `name` in MEAN_FUNCTIONS. `baseline` is a constant near
    the function's values, about which residuals are taken so that they keep their digits.
    """

    name: ClassVar[str]
    baseline: float

    @abstractmethod
    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        """The values less the baseline, and a call that gives the Jacobian."""

    @abstractmethod
    def equation(self, solution: Solution) -> Equation: ...

    @abstractmethod
    def to_data(self) -> Data: ...

    @classmethod
    @abstractmethod
    def from_data(cls, data: Data, schema: Schema, rank: int) -> Self: ...

    def residuals(self, rows: Rows, observed: Floats, above_baseline: Floats) -> Floats:
        """Observed less fitted, under the identity link."""
        residuals = observed - self.baseline
        residuals -= above_baseline
        return residuals

    def label_columns(self) -> tuple[str, ...]:
        """The columns whose values are the levels of a factor."""
        return ()

    def absorbed_variances(self, rows: Rows) -> Floats | None:
        """What absorbed effects add to each fitted value's variance, over σ². NaN if unknown."""
        return None

    def undetermined(self, jacobian: Matrix) -> Flags | None:
        """The rows whose prediction depends on a coefficient that has no estimate."""
        return None


MEAN_FUNCTIONS = Registry[type[MeanFunction]]("goodfit.estimators", "function", "functions")


@dataclass(frozen=True, eq=False)
class Solution:
    """With J the function's Jacobian and W the working weights, √W·J·whitener is orthonormal.

    The coefficients of those `rank` columns are the whitened ones. `root` has a row for each of
    `names`, which gives that estimate as a combination of them; a coefficient with no estimate is
    NaN in both. `slope` is set for a straight line, to give r its sign. `own_measures` are the
    estimator's, by their names in Measures. `errors` is None unless other than classical ones
    were chosen. `smearing` stands for the residuals of a transformed response, once they have been
    read: a row of nodes and a row of weights. `derived` are a named curve's, once it is saved.
    A coefficient is tested against its entry in `null_values`, or else against 0. Under
    separation, `diverging` has an orthonormal column for each direction of the whitened
    coefficients in which the likelihood has no maximum.
    """

    text: str
    kind: ModelKind
    response: Response
    predictors: dict[str, ColumnType]
    ranges: dict[str, tuple[float, float]]
    row_filter: RowFilter
    estimator: Estimator
    function: MeanFunction
    names: tuple[str, ...]
    estimates: Floats
    root: Floats
    whitener: Floats
    sums: Sums
    notes: tuple[str, ...]
    slope: float = math.nan
    own_measures: dict[str, float] = field(default_factory=dict)
    errors: Covariance | None = None
    converged: bool = True
    readings: dict[str, Reading] = field(default_factory=dict)
    smearing: Floats | None = None
    derived: dict[str, str] = field(default_factory=dict)
    null_values: dict[str, float] = field(default_factory=dict)
    diverging: Floats | None = None

    @cached_property
    def covariance(self) -> Covariance:
        return self.errors or self.estimator.covariance(self.sums)

    @property
    def measured_columns(self) -> set[str]:
        """The columns of numbers that it reads, other than labels."""
        return set(self.row_filter.numbers).difference(self.function.label_columns())

    @cached_property
    def equation(self) -> Equation:
        return self.function.equation(self)

    @property
    def dispersion(self) -> float:
        """σ², on the scale of the link."""
        return self.estimator.dispersion(self.sums)

    def quantile(self, level: float) -> float:
        """How many standard errors a two-sided interval reaches each way."""
        return t_multiplier(level, self.covariance.df)

    def supports(self, capability: Capability) -> bool:
        return capability in self.estimator.supports

    def mean_at(self, rows: Rows) -> Floats:
        """The fitted values, on the scale of the left side."""
        return self.estimator.inverse_link(self.function.at(rows)[0] + self.function.baseline)
