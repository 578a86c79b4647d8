"""Iteratively reweighted least squares: Fisher scoring, then Newton's method, for a GLM.

Each step solves for a change in the coefficients, so its rounding does not accumulate. Early steps
need no precision and take a plain Cholesky factor; the last go through the least-squares driver.
A large table starts from the fit to a sample.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.design.rows import Rows, Tally
from goodfit.errors import GoodfitError, Option, RowError
from goodfit.estimators.families.negative_binomial import NegativeBinomial
from goodfit.estimators.generalised.totals import EXACT_AUC_ROWS, Measurer
from goodfit.estimators.solvers.design_factorisation import DesignFactorisation
from goodfit.estimators.solvers.irls_convergence import (
    FLAT_GAIN,
    IrlsStep,
    is_diverging,
    is_on_edge,
    relative_offset,
    unexplained,
)
from goodfit.estimators.solvers.wls import (
    check_magnitudes,
    check_width,
    factorise_pass,
)
from goodfit.estimators.solvers.working import StepSums, WorkingGram, WorkingPass
from goodfit.formula.syntax import Expr
from goodfit.model.links import LINKS
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double
from goodfit.numerics.triangular import factorise_with_ridge
from goodfit.reducers.fold import Fold, State

MOST_STEPS, _SCORING_STEPS = 200, 4
_MOST_HALVINGS = 30
# A step's size is its relative offset: the root of the share of Pearson's χ² that it removes.
_SMALL_TABLE, _LARGE_TABLE, _STALLED, _ROUGHLY = 1e-11, 1e-7, 1e-6, 3e-2
_LARGE_FROM = 100_000
_DEVIANCE_ROUNDING = 1e-10
_MOST_LOSS = 1e5
_SAMPLE_CELLS, _SAMPLE_STEPS = 640_000, 12
_LARGEST_THETA = 1e6  # times the mean; beyond it the counts cannot be told from Poisson's


class Fitted(NamedTuple):
    """`sums` and `found` are at `moments.coefficients`, which one more `step` would improve.

    If they grow without bound, `diverging` has the last two steps' roots of their covariance.
    """

    moments: WorkingGram
    sums: StepSums
    found: DesignFactorisation
    step: Floats
    converged: bool
    diverging: tuple[Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class Irls:
    """`rows` is the whole table, if it is small. With a `span`, the coefficients are confined to
    combinations of its columns, which makes a model of fewer terms."""

    row_filter: RowFilter
    source: Source
    rows: Rows | None
    trials: Expr | None = None
    span: Floats | None = None

    def run(self, fold: Fold[Rows, State]) -> tuple[Tally, State]:
        if self.rows is None:
            return fold_rows(self.source, self.row_filter, fold)
        try:
            return self.rows.tally, fold.step(_copy(self.rows))
        except RowError as error:
            raise self.source.locate_error(error) from None

    def fit(self, moments: WorkingGram, fits_theta: bool = False) -> Fitted:
        """From `moments.coefficients`, if there are any."""
        from_sample = moments.coefficients is None and self.rows is None
        start, allowed = self._from_sample(moments) if from_sample else (moments, math.inf)
        fitted = self._iterate(*self._begin(start, fits_theta, allowed), fits_theta)
        if from_sample and fitted.diverging is not None:
            # With no maximum the end depends on the start, and each source has its own sample.
            fitted = self._iterate(*self._begin(moments, fits_theta), fits_theta)
        if not fitted.moments.newton:
            return fitted
        # The standard errors come from the expected information, as in R.
        moments = replace(fitted.moments, newton=False)
        tally, sums = self.run(WorkingPass(moments))
        found = self._factorise(moments, tally, sums)
        return fitted._replace(moments=moments, found=found)

    def _factorise(self, moments: WorkingGram, tally: Tally, sums: StepSums) -> DesignFactorisation:
        return factorise_pass(
            moments, tally, sums.gram, self.row_filter, self.source, most_loss=_MOST_LOSS
        )

    def _iterate(
        self, moments: WorkingGram, tally: Tally, sums: StepSums, fits_theta: bool
    ) -> Fitted:
        is_large = tally.used > _LARGE_FROM
        tolerance, nearly = (_LARGE_TABLE, 1e-5) if is_large else (_SMALL_TABLE, 1e-8)
        unit = (sums.deviance if moments.family.has_dispersion else sums.weight) / tally.used
        fitted, last, last_size = moments.columns.fitted, None, math.inf
        for count in range(MOST_STEPS + 1):
            found = self._factorise(moments, tally, sums) if sums.measured else None
            whole = to_double(found.products) if found else moments.columns.whole(sums.gram[0])
            products = whole[fitted, fitted]
            step = self._solve(products, found)
            theta_step = _theta_step(moments, sums) if fits_theta else 0.0
            size = relative_offset(moments, sums, products, step, theta_step)
            diverges = self._separates(moments, sums) or is_diverging(moments, step, last, unit)
            stops = diverges or size <= tolerance or last_size <= size <= _STALLED
            is_stuck = count >= 3 * _SCORING_STEPS and (
                size == last_size or is_on_edge(moments, sums)
            )
            gives_up = is_stuck or count >= MOST_STEPS - 1
            earlier: Floats | None = last.root if last and last.is_precise else None
            if found and ((earlier is not None if diverges else stops) or gives_up):
                converged = stops and not is_on_edge(moments, sums)
                growth = (earlier, step.root) if diverges and earlier is not None else None
                converged &= growth is not None or not diverges
                return Fitted(moments, sums, found, step.change, converged, growth)
            # Measuring costs time, so it waits for a step that may be the last.
            expected = size * min(size / last_size, 1) if last and last_size else size
            measurer = None
            is_flat = step.gain <= tolerance**2 * unexplained(sums, products)
            if found or stops or is_flat or expected <= nearly or gives_up:
                measurer = self._measurer(moments, tally, sums, products)
            # Scoring converges only linearly under another link, and may even oscillate.
            is_slow = count >= _SCORING_STEPS and moments.link != moments.family.canonical_link
            switches = is_slow and not (moments.newton or stops)
            moments = replace(moments, newton=True) if switches else moments
            moved = self._advance(moments, sums, step.change, theta_step, measurer, fits_theta)
            (moments, sums), last, last_size = moved, step, size
            if switches:
                last, last_size = None, math.inf
        raise AssertionError("The last step is always measured.")

    def _separates(self, moments: WorkingGram, sums: StepSums) -> bool:
        """A deviance below 2·ln 2 puts every single yes and no on its own side of a half."""
        plain = self.row_filter.weights is None and moments.columns.design.offset is None
        binary = plain and moments.family.name == "binomial" and moments.link in FLAT_GAIN
        return binary and moments.link != "log" and sums.deviance < min(1, 1e-6 * sums.weight)

    def _begin(
        self, moments: WorkingGram, fits_theta: bool, allowed: float = math.inf
    ) -> tuple[WorkingGram, Tally, StepSums]:
        """The first coefficients that give every row a mean in the family's range.

        Those of `moments` serve unless their mean deviance is above `allowed`.
        """
        if moments.coefficients is not None:
            tally, sums = self.run(WorkingPass(moments, True, fits_theta=fits_theta))
            if _is_finite(sums) and sums.deviance <= allowed * sums.weight:
                self._check_table(moments, tally, sums)
                return moments, tally, sums
        moments = replace(moments, coefficients=None)
        tally, sums = self.run(WorkingPass(moments, True))
        mean = self._check_table(moments, tally, sums)
        with np.errstate(all="ignore"):
            level = float(LINKS[moments.link].link(np.array(mean)))
        fitted = moments.columns.fitted
        for start in (moments, replace(moments, level=level)):
            if start is not moments:
                _, sums = self.run(WorkingPass(start))
            if _is_finite(sums):
                products = moments.columns.whole(sums.gram[0])[fitted, fitted]
                if start is not moments:  # the constant itself, rather than a step from it
                    products[:, -1] = moments.columns.whole(sums.gram[0])[fitted, 0] * level
                trial = replace(moments, coefficients=self._solve(products).change)
                _, sums = self.run(WorkingPass(trial, fits_theta=fits_theta))
                if _is_finite(sums):
                    return trial, tally, sums
        raise GoodfitError(
            f"With the {moments.link} link, no start was found that keeps every row's mean in the "
            f"range of the {moments.family.name} family. Add an intercept, or use another ",
            Option("link"),
            ".",
        )

    def _check_table(self, moments: WorkingGram, tally: Tally, sums: StepSums) -> float:
        """The mean response, once the table is known to have a fit."""
        check_width(moments.columns.design, tally.used)
        check_magnitudes(np.ones((1, 1)), tally, self.row_filter)
        mean = sums.response / sums.weight
        if mean in moments.family.mean_range:
            raise GoodfitError(
                f"'{moments.label}' is {mean:g} in every row used, so a {moments.family.name} "
                "model has no finite estimates. It needs rows with another outcome."
            )
        return mean

    def _from_sample(self, moments: WorkingGram) -> tuple[WorkingGram, float]:
        """A start, and the mean deviance beyond which it does not suit the whole table."""
        size = _SAMPLE_CELLS // len(moments.shifts)
        size = max(size, 100 * len(moments.columns.design.names))
        size = min(size, 3 * _SAMPLE_CELLS // len(moments.shifts))
        trial, fitted = moments, moments.columns.fitted
        try:
            rows = self.row_filter.rows(self.source.sample(self.row_filter.reads, size))
            penalty = _penalty(moments, rows) if rows.size else None
            for _ in range(_SAMPLE_STEPS if rows.size else 0):
                sums = WorkingPass(trial).step(_copy(rows))
                if not _is_finite(sums):
                    break
                products = moments.columns.whole(sums.gram[0])
                ridge = products[0, 0] / rows.size * penalty
                products = products[fitted, fitted]
                now = 0.0 if trial.coefficients is None else trial.coefficients
                products[:-1, :-1] += np.diag(ridge)
                products[:-1, -1] -= ridge * now
                step = self._solve(products)
                trial = replace(trial, coefficients=now + step.change)
                if step.gain <= _ROUGHLY**2 * unexplained(sums, products) and not np.isscalar(now):
                    return trial, 2 * sums.deviance / sums.weight
        except RowError:  # the pass names the first such row, which the sample may have skipped
            pass
        return moments, math.inf

    def _solve(self, products: Floats, found: DesignFactorisation | None = None) -> IrlsStep:
        if self.span is None and found:
            inverse = to_double(found.factors.inverse)[:-1, :-1]
            effects = to_double(found.factors.triangle)[:-1, -1]
        else:
            inner = products[:-1, :-1]
            inner = inner if self.span is None else self.span.T @ inner @ self.span
            factors = factorise_with_ridge(inner)
            factors = factors or factorise_with_ridge(inner + np.diag(inner.diagonal() * 1e-9))
            if factors is None:
                check_magnitudes(products, self.row_filter.nothing(), self.row_filter)
                raise GoodfitError("The rows' weights in this fit are too uneven to solve for.")
            inverse = to_double(factors.inverse)
            inverse = inverse if self.span is None else self.span @ inverse
            effects = products[:-1, -1] @ inverse
        return IrlsStep(inverse @ effects, float(effects.dot(effects)), inverse, found is not None)

    def _advance(
        self,
        moments: WorkingGram,
        before: StepSums,
        change: Floats,
        theta_step: float,
        measurer: Measurer | None,
        fits_theta: bool,
    ) -> tuple[WorkingGram, StepSums]:
        """Take the step, halved until the likelihood does not fall."""
        assert moments.coefficients is not None
        family, limit = moments.family, _objective(before)
        limit += _DEVIANCE_ROUNDING * (abs(limit) + before.weight * (not family.has_dispersion))
        for share in (*(0.5**k for k in range(_MOST_HALVINGS)), 0.0):
            if fits_theta and isinstance(moments.family, NegativeBinomial):
                family = NegativeBinomial(moments.family.theta * math.exp(share * theta_step))
            trial = replace(
                moments, family=family, coefficients=moments.coefficients + share * change
            )
            _, sums = self.run(WorkingPass(trial, False, measurer, fits_theta))
            if _objective(sums) <= limit and _is_finite(sums):
                break
        return trial, sums

    def _measurer(
        self, moments: WorkingGram, tally: Tally, sums: StepSums, products: Floats
    ) -> Measurer:
        mean = sums.response / sums.weight
        if tally.used <= EXACT_AUC_ROWS:
            return Measurer(mean, self.trials)
        assert moments.coefficients is not None
        columns, coefficients = moments.columns, moments.coefficients
        weight, *totals = columns.whole(sums.gram[0])[0][[0, *range(columns.fitted.stop)]]
        centre = float(np.dot(totals[columns.fitted.start : -1], coefficients) / weight)
        squares = float(coefficients @ products[:-1, :-1] @ coefficients / weight)
        spread = math.sqrt(max(squares - centre**2, 0)) + 1e-6
        if columns.design.offset is not None:  # which the cross-products know nothing of
            centre, spread = float(LINKS[moments.link].link(np.array(mean))), spread + 1
        return Measurer(mean, self.trials, centre, spread)


def _copy(rows: Rows) -> Rows:
    """A pass overwrites the table, so each step has its own."""
    table = rows.table.copy()
    columns = rows.columns | dict(zip(rows.columns, table[1:], strict=False))
    return replace(rows, table=table, columns=columns)


def _is_finite(sums: StepSums) -> bool:
    return math.isfinite(sums.deviance + sums.gram[0][0].trace())


def _objective(sums: StepSums) -> float:
    """−2 × the log-likelihood, less what stays the same from step to step."""
    return sums.deviance - 2 * float(sums.theta[2])


def _penalty(moments: WorkingGram, rows: Rows) -> Floats:
    """A slight ridge, in rows' worth, which keeps a level that is rare in the sample finite."""
    columns = moments.columns
    dense, coded = columns.of(rows.take(slice(None, 2048)))
    reach = np.zeros(len(columns.design.names))
    own = dense[columns.fitted.start : columns.dense_target]
    reach[columns.design.dense_columns] = np.ptp(own, axis=1)
    for _, values, places in coded:
        reach[places] = 1 if values is None else np.abs(values).max()
    return np.square(reach / 4)


def _theta_step(moments: WorkingGram, sums: StepSums) -> float:
    """Newton's step in ln θ, of at most 1."""
    assert isinstance(moments.family, NegativeBinomial)
    theta, (score, information, _) = moments.family.theta, sums.theta.tolist()
    if score > 0 and theta > _LARGEST_THETA * sums.response / sums.weight:
        return 0.0
    curvature = theta * information - score
    return math.copysign(1, score) if curvature <= abs(score) else float(score / curvature)
