"""The pass of one IRLS step: least squares of the working residuals, under the working weights."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from goodfit.design.rows import Rows
from goodfit.estimators.families.family import Family, total
from goodfit.estimators.families.negative_binomial import NegativeBinomial
from goodfit.estimators.generalised.scoring import WorkingValues, scoring_at
from goodfit.estimators.generalised.totals import Measured, Measurer
from goodfit.estimators.solvers.normal_equations import GramFold, GramState
from goodfit.model.links import LINKS
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double
from goodfit.reducers.gram import add_parts
from goodfit.reducers.matrix import Coded, Matrix


class _Columns(NamedTuple):
    """The shifted columns, whose target is the working residual, and what that came from."""

    dense: Any
    coded: tuple[Coded, ...]
    scoring: WorkingValues
    y: Floats
    eta: Floats
    mu: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkingGram(GramFold):
    """`coefficients` are for the shifted columns.

    With none, each row starts from its own y, or from the linear predictor `level`, and the target
    is the whole working response. `label` is the response's. With `newton`, the weights
    are the observed information, and not the expected.
    """

    family: Family
    link: str
    label: str
    coefficients: Floats | None = None
    level: float | None = None
    newton: bool = False

    def is_weighted(self, has_weights: bool) -> bool:
        return True

    def recentre(self, means: Floats) -> Floats:
        return self.shifts  # the coefficients belong to these

    def shifted(self, rows: Rows) -> tuple[Any, tuple[Coded, ...], Floats | None]:
        dense, coded, scoring, *_ = self.working(rows)
        return dense, coded, scoring.weights

    @np.errstate(all="ignore")
    def working(self, rows: Rows) -> _Columns:
        columns, family, link = self.columns, self.family, LINKS[self.link]
        design, y = columns.design, rows.values(columns.response).copy()
        dense, coded = self.shift(*columns.of(rows, self.slices > 1))
        offset = None if design.offset is None else rows.values(design.offset)
        if self.coefficients is None:
            mu = family.start(y, rows.weights)
            eta = link.link(mu) if self.level is None else np.full(rows.size, self.level)
            mu = mu if self.level is None else link.inverse(eta)
        else:
            own = to_double(dense)[columns.fitted.start : columns.dense_target]
            plain = tuple(c._replace(values=_double(c.values)) for c in coded)
            eta = Matrix(own, design.dense_columns, plain).times(self.coefficients)
            if offset is not None:
                eta += offset
            mu = link.inverse(eta)
        scoring = scoring_at(family, self.link, y, eta, mu, rows.weights, self.newton)
        target = scoring.residuals
        if self.coefficients is None:
            target += eta if offset is None else eta - offset
        dense[columns.dense_target :] = target
        return _Columns(dense, coded, scoring, y, eta, mu)


def _double(values: Any) -> Any:
    return None if values is None else to_double(values)


class StepSums(NamedTuple):
    """`deviance` is NaN if a mean is out of range. `theta` is from `theta_terms`."""

    gram: GramState
    deviance: float
    weight: float
    response: float
    means: tuple[float, float]  # the least and the greatest
    theta: Floats
    measured: Measured | None


@dataclass(frozen=True, eq=False)
class WorkingPass:
    """The cross-products with the deviance, and with a `measurer` the fit's measures too.

    With `checks_y`, a response outside the family's range is an error.
    """

    moments: WorkingGram
    checks_y: bool = False
    measurer: Measurer | None = None
    fits_theta: bool = False

    def empty(self) -> StepSums:
        return StepSums(((), 0.0), 0.0, 0.0, 0.0, (math.inf, -math.inf), np.zeros(3), None)

    @np.errstate(all="ignore")
    def step(self, rows: Rows) -> StepSums:
        moments, family, prior = self.moments, self.moments.family, rows.weights
        dense, coded, (weights, _, (least, greatest), lost), y, eta, mu = moments.working(rows)
        if self.checks_y and (outside := family.outside(y, prior)).any():
            value = float(y[at := int(outside.argmax())])
            raise rows.error(at, f"'{moments.label}' is {value:.12g}", family.remedy(value))
        low, high = family.mean_range
        theta = np.zeros(3)
        if self.fits_theta and isinstance(family, NegativeBinomial):
            theta = family.theta_terms(y, mu, prior)
            theta[0] -= lost / (2 * family.theta)  # that deviance is in proportion to θ
        return StepSums(
            (moments.products(dense, coded, weights), 0.0),
            family.deviance(y, mu, prior) + lost if low < least and greatest < high else math.nan,
            rows.size if prior is None else float(prior.sum()),
            total(y, prior),
            (least, greatest),
            theta,
            self.measurer(family, rows, y, eta, mu) if self.measurer else None,
        )

    def merge(self, left: StepSums, right: StepSums) -> StepSums:
        first, second = left.measured, right.measured
        with np.errstate(all="ignore"):
            return StepSums(
                (add_parts(left.gram[0], right.gram[0]), 0.0),
                left.deviance + right.deviance,
                left.weight + right.weight,
                left.response + right.response,
                (min(left.means[0], right.means[0]), max(left.means[1], right.means[1])),
                left.theta + right.theta,
                first.merge(second) if first and second else first or second,
            )
