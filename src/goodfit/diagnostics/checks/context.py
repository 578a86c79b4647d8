"""What every check is given: the fit under judgement, and each block of its rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.design_matrix import Design
from goodfit.design.rows import Rows
from goodfit.diagnostics.checks.grading import OUTLIER_LEVEL
from goodfit.errors import GoodfitError, Option
from goodfit.formula.syntax import Expr, Name, quoted
from goodfit.model.linear_predictor import design_of
from goodfit.model.measures import measures_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.model.spec import ColumnNames, column_names
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.distributions import t_multiplier
from goodfit.results.measures import Measures

# A robust fit has errors of its own, which allow for an uneven spread as a sandwich does.
ROBUST = "robust"
_SAMPLE_ROWS = 2048
# An iterative fit to exact data stops with residuals of about this share of SStot.
_ONLY_ROUNDING = 1e-22


class PredictorAxis(NamedTuple):
    """A numeric predictor, or with no `expression` the fitted values, and how to standardise it."""

    label: str
    expression: Expr | None
    centre: float
    scale: float


class CheckRequest(NamedTuple):
    """The arguments of `Fit.check`."""

    field: str = "general"
    order: str | None = None
    cluster: str | None = None


@dataclass(frozen=True, eq=False)
class CheckContext:
    """`axes` has the fitted values first; for a formula the others are its design's bases.

    `measures` and `errors` are those of the user's fit, even where `solution` only stands in for
    it; but a robust fit's measures are of the rows that it keeps. `order` and `cluster` are the
    request's, or else the fit's own.
    """

    solution: Solution
    measures: Measures
    errors: str
    stands_in: bool
    field: str
    order: str | None
    cluster: str | None
    axes: tuple[PredictorAxis, ...]

    @classmethod
    def of(cls, fitted: FittedModel, judged: FittedModel, request: CheckRequest) -> CheckContext:
        spec, source = fitted.spec, fitted.source
        order = _column(source, "order", request.order, spec.order)
        cluster = _column(source, "cluster", request.cluster, spec.cluster)
        if order and source.column_type(order).kind not in ("number", "date", "datetime"):
            problem = f" needs a column of numbers or dates, and '{order}' is neither."
            raise GoodfitError(Option("order"), problem)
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
        is_robust = fitted.solution.estimator.distribution == "heavy_tailed"
        return cls(
            solution,
            measures_of(solution if is_robust else fitted.solution),
            ROBUST if is_robust else fitted.solution.covariance.name,
            sums is not fitted.solution.sums,
            request.field,
            order,
            cluster,
            axes,
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the checks read beside the model's."""
        return tuple(filter(None, (self.order, self.cluster)))

    @property
    def is_robust(self) -> bool:
        return self.errors == ROBUST

    @property
    def is_normal(self) -> bool:
        """Whether the errors are taken to be normal, as a GLM's are not."""
        return self.solution.estimator.distribution in ("normal", "gaussian")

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
        if not self.is_normal:  # a deviance residual, which is only roughly normal
            return t_multiplier(1 - OUTLIER_LEVEL / n / 3, math.inf)
        t = t_multiplier(1 - OUTLIER_LEVEL / n, df - 1)
        return t * math.sqrt(df / (df - 1 + t * t))


def _column(source: Source, option: str, asked: object, own: ColumnNames) -> str | None:
    if asked is None:
        return next(iter(column_names(own)), None)
    if not isinstance(asked, str):
        example = Option(option, "date" if option == "order" else "firm")
        raise GoodfitError(Option(option), " is the name of one column, such as ", example, ".")
    return source.require(asked)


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

    def __init__(self, context: CheckContext, block: Residuals) -> None:
        self.block, self.size = block, block.rows.size
        self.errors: Floats = block.weighted_working / context.sigma
        own = {} if context.is_normal else block.solution.estimator.row_columns(block)
        self.standardised = own.get("std_residual", block.standardised)
        self.outlying: Flags = np.abs(self.standardised) > context.outlier_bound
        self.axes = np.empty((len(context.axes), self.size))
        fitted = block.linear_predictor
        for row, axis in zip(self.axes, context.axes, strict=True):
            values = fitted if axis.expression is None else block.rows.values(axis.expression)
            np.subtract(values, axis.centre, out=row)
            row /= axis.scale

    def along_model(self, columns: Floats) -> Floats:
        """Of shape (k, rank), for `columns` of shape (k, rows): their products with J·whitener."""
        whitener = self.block.solution.whitener
        return self.block.jacobian.transposed_times(columns, len(whitener)).T @ whitener
