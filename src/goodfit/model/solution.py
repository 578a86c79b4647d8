"""A Solution: what every kind of fit shares, and all that judging needs."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from goodfit.data.readings import Reading
from goodfit.data.source import ColumnType
from goodfit.design.model_frame import Response
from goodfit.design.row_filter import RowFilter
from goodfit.design.rows import Rows
from goodfit.numerics.arrays import Flags, Floats
from goodfit.reducers.matrix import Matrix
from goodfit.results.summary import ModelKind

# A spread below this share of the values' own size is their rounding.
EXACT = 1e-15


class Equation(NamedTuple):
    text: str
    x0: float = math.nan
    notes: tuple[str, ...] = ()


class MeanFunction(Protocol):
    """The fitted function. It is picklable."""

    @property
    def baseline(self) -> float:
        """A constant near the response. Residuals keep their digits by being taken about it."""

    def at(self, rows: Rows) -> tuple[Floats, Callable[[], Matrix]]:
        """The fitted values less the baseline, and a call that gives the Jacobian."""

    def undetermined(self, jacobian: Matrix) -> Flags | None:
        """The rows whose prediction depends on a coefficient that has no estimate."""

    def equation(self, solution: Solution) -> Equation: ...


class Sums(NamedTuple):
    """Sums of squares are weighted. `ss_reg` is Σw(ŷ − ȳ)².

    F tests `ss_model` on `df_model` degrees of freedom; it is NaN where there is no such test.
    `additive` says that SSreg + SSres = SStot by construction. `rounding` bounds the norm of
    the error in residuals that are computed again from the Form.
    """

    n: int
    n_dropped: int
    rank: int
    weight: float
    log_weights: float
    mean: float
    ss_res: float
    ss_reg: float
    ss_tot: float
    ss_model: float
    df_model: int
    additive: bool
    through_origin: bool
    rounding: float

    @property
    def df_resid(self) -> int:
        return self.n - self.rank

    @property
    def raw_squares(self) -> float:
        """Σwy²"""
        return self.ss_tot + self.weight * self.mean**2

    @property
    def variance(self) -> float:
        return self.ss_res / self.df_resid if self.df_resid else math.nan


class Robust(NamedTuple):
    """A sandwich estimate: the whitened coefficients have covariance `root @ root.T`."""

    name: str
    root: Floats
    f: float


class LogScale(NamedTuple):
    """A log fit's residual variance on ln y, and which coefficients are exp() of the line's."""

    variance: float
    exponentiated: tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Solution:
    """With J the Form's Jacobian and W the weights, √W·J·whitener has `rank` orthonormal columns.

    `root` has a row for each of `names`: their covariance is σ²·root·rootᵀ. A coefficient with no
    estimate is NaN in both. `slope` is set for a straight line, to give r its sign.
    """

    text: str
    kind: ModelKind
    response: Response
    predictors: dict[str, ColumnType]
    ranges: dict[str, tuple[float, float]]
    row_filter: RowFilter
    form: MeanFunction
    names: tuple[str, ...]
    estimates: Floats
    root: Floats
    whitener: Floats
    sums: Sums
    notes: tuple[str, ...]
    slope: float = math.nan
    r2_log: float = math.nan
    robust: Robust | None = None
    log_scale: LogScale | None = None
    converged: bool = True
    readings: dict[str, Reading] = field(default_factory=dict)

    @property
    def error_variance(self) -> float:
        """σ² on the scale that was fitted: that of ln y for a log fit."""
        return self.sums.variance if self.log_scale is None else self.log_scale.variance

    def variances(self, whitened: Floats) -> Floats:
        """The variance of each row's combination of the whitened coefficients."""
        spread = whitened if self.robust is None else whitened @ self.robust.root
        variances: Floats = np.add.reduce(spread * spread, axis=1)
        return variances if self.robust else variances * self.error_variance


def zero_if_rounding(squares: float, raw_squares: float) -> float:
    """A sum of squares, or 0 if it is only the rounding of values with these raw squares."""
    return squares if squares > EXACT**2 * raw_squares else 0.0
