"""Families that are linear in their letters, and so go to the linear solver."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from goodfit.errors import GoodfitError, RowError
from goodfit.estimators.curves.axis import Origin
from goodfit.estimators.curves.bounded import within_bounds
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.linear_predictor import as_linear
from goodfit.model.solution import Solution


@dataclass(frozen=True, kw_only=True)
class LinearCurve(Curve):
    """`terms` is a formula's right side in {x}. `descending` letters run the other way."""

    terms: str
    descending: bool = False

    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        try:
            solution = data.regression(self.terms)
        except RowError as error:
            raise (data.not_positive(self, error) if data.lacks_logarithm else error) from None
        except GoodfitError:
            data.confirm_enough_values(self)
            raise
        if solution.sums.rank < len(self.letters):
            raise data.too_few_values(self, solution.sums.rank)
        linear = as_linear(solution)
        assert linear is not None
        form = replace(linear, descending=self.descending)
        estimates, root, frame = solution.estimates, solution.root, Origin()
        if form.design.bases[0].origin and not math.isnan(x0 := form.equation(solution).x0):
            estimates, root, frame = form.unshifted[1], solution.whitener.copy(), Origin(x0)
            root[0] -= form.shifts @ root
        order = np.arange(len(estimates))[:: -1 if self.descending else 1]
        lettered = replace(
            solution,
            kind="curve",
            function=form,
            names=self.letters,
            estimates=estimates[order],
            root=root[order],
            slope=solution.slope if self.terms == "{x}" else math.nan,
        )
        return within_bounds(lettered, self, data, hints, frame)
