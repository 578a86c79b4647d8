"""What every check is given: the fit under judgement, and each block of its rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.rows import Rows
from goodfit.diagnostics.checks.grading import OUTLIER_LEVEL
from goodfit.formula.syntax import Expr, Name, quoted
from goodfit.model.linear_predictor import design_of
from goodfit.model.measures import measures_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import t_multiplier
from goodfit.results.measures import Measures

_SAMPLE_ROWS = 2048
# An iterative fit to exact data stops with residuals of about this share of SStot.
_ONLY_ROUNDING = 1e-22


class PredictorAxis(NamedTuple):
    """A numeric predictor, or with no `expression` the fitted values, and how to standardise it."""

    label: str
    expression: Expr | None
    centre: float
    scale: float


@dataclass(frozen=True, eq=False)
class CheckContext:
    """`axes` has the fitted values first; for a formula the others are its design's bases.

    `measures` are those of the user's fit, even where `solution` only stands in for it.
    """

    solution: Solution
    measures: Measures
    stands_in: bool
    field: str
    order: str | None
    axes: tuple[PredictorAxis, ...]

    @classmethod
    def of(
        cls, fitted: FittedModel, judged: FittedModel, field: str, order: str | None
    ) -> CheckContext:
        solution, sums = judged.solution, judged.solution.sums
        if design := design_of(solution):
            named = [(base.label, base.expression) for base in design.bases]
        else:
            numbers = (name for name in solution.predictors if name in solution.ranges)
            named = [(quoted(name), Name(name)) for name in numbers]
        sample = judged.sample(_SAMPLE_ROWS)
        spread = math.sqrt(max(sums.ss_reg, 1e-20 * sums.ss_res) / sums.weight) or 1.0
        first = PredictorAxis("", None, sums.mean, spread)
        if solution.estimator.link_name != "identity":
            centre = float(sample.linear_predictor.sum()) / (sample.rows.size or 1)
            first = PredictorAxis("", None, centre, 1)
        axes = (first, *(_axis(solution, sample.rows, *each) for each in named))
        return cls(solution, measures_of(fitted.solution), judged is not fitted, field, order, axes)

    @property
    def sigma(self) -> float:
        """The RSE on the scale that was fitted."""
        return math.sqrt(self.solution.dispersion)

    @property
    def response(self) -> str:
        return self.solution.response.label

    @property
    def design(self) -> Design | None:
        return design_of(self.solution)

    @property
    def is_exact(self) -> bool:
        sums = self.solution.sums
        return sums.ss_res <= max(sums.rounding * sums.rounding, _ONLY_ROUNDING * sums.ss_tot)

    @cached_property
    def outlier_bound(self) -> float:
        """The standardised residual past which a row is an outlier, by Bonferroni's rule."""
        n, df = self.solution.sums.n, self.solution.sums.df_resid
        t = t_multiplier(1 - OUTLIER_LEVEL / n, df - 1)
        return t * math.sqrt(df / (df - 1 + t * t))


def _axis(solution: Solution, sample: Rows, label: str, expression: Expr) -> PredictorAxis:
    values = sample.values(expression)
    ends = solution.ranges.get(expression.name, ()) if isinstance(expression, Name) else ()
    if len(values):
        centre, ends = float(values.mean()), ends or (float(values.min()), float(values.max()))
    else:
        centre = sum(ends) / 2
    reach = max((abs(end - centre) for end in ends), default=0.0)
    if reach:  # messages quote the centre
        centre = round(centre, 2 - math.floor(math.log10(reach)))
    return PredictorAxis(label, expression, centre, reach or abs(centre) or 1.0)


class CheckBlock:
    """One block, with what several checks need of it. `errors` are weighted residuals over σ."""

    def __init__(self, case: CheckContext, block: Residuals) -> None:
        self.block, self.size = block, block.rows.size
        self.errors: Floats = block.weighted_working / case.sigma
        self.standardised = block.standardised
        self.outlying: Flags = np.abs(self.standardised) > case.outlier_bound
        self.axes = np.empty((len(case.axes), self.size))
        fitted = block.linear_predictor
        for row, axis in zip(self.axes, case.axes, strict=True):
            values = fitted if axis.expression is None else block.rows.values(axis.expression)
            np.subtract(values, axis.centre, out=row)
            row /= axis.scale

    def along_model(self, columns: Floats) -> Floats:
        """Of shape (k, rank), for `columns` of shape (k, rows): their products with J·whitener."""
        whitener = self.block.solution.whitener
        return self.block.jacobian.transposed_times(columns, len(whitener)).T @ whitener
