"""Does each residual resemble the one before, or the others in its cluster?

Along the rows, the tests are Durbin–Watson and the runs of equal signs.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.design.evaluation import as_numbers, is_missing
from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion, allowed_for
from goodfit.diagnostics.checks.grading import CHANCE, LEVEL, SUGGESTIVE, TOO_SMALL, grade, p_text
from goodfit.diagnostics.within_clusters import within_clusters
from goodfit.errors import Note, Option
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper
from goodfit.reducers.replicates import Repeats, keys_of, merged_repeats, repeats_of
from goodfit.reducers.serial_stats import Earliest, SortDirections, Steps
from goodfit.results.adequacy import Check

_CORRELATION_THAT_MATTERS, _CORRELATION_THAT_FAILS = 0.2, 0.4
# Up to this many rows times coefficients, the statistic's mean and variance are exact.
_EXACT_CELLS = 100_000
# The runs are the weaker test, so they get a smaller part of the level.
_RUNS_PENALTY = 5
_ROWS_AT_A_TIME = 2


class Succession(NamedTuple):
    """`directions` is of the response, the time, then the axes.

    `held` is the time, the residual, and then the cluster or else Q. `blank` counts the
    rows that have no cluster.
    """

    steps: Steps
    directions: SortDirections
    held: Earliest
    clusters: Repeats | None
    blank: int


class Independence(Criterion[Succession]):
    name = "independence"
    passed = "No link was found", "{test}"
    precedence = 5
    called = "The link between rows"
    explains = ("linearity", "lack_of_fit", "constant_variance")

    @property
    def _small(self) -> bool:
        return self.sums.n * self.sums.rank <= _EXACT_CELLS and not self.sums.absorbed

    def gather(self, shared: CheckBlock) -> Succession:
        block, rows, order = shared.block, shared.block.rows, self.context.order
        keys = as_numbers(rows.of(rows.block.columns[order])) if order else rows.numbers()
        times = keys.real.astype(float)
        if not (finite := np.isfinite(times)).all():
            remedy = "Fill it in, or leave the row out with where or exclude."
            raise rows.error(int(finite.argmin()), f"The order, '{order}', has no value", remedy)
        held = [times, shared.errors] if self.context.columns or self._small else []
        clusters, blank = None, 0
        if cluster := self.context.cluster:
            labels = rows.of(rows.block.columns[cluster])
            units, known = keys_of([labels], rows.size), ~is_missing(labels)
            errors, blank = shared.errors[known], int(rows.size - known.sum())
            clusters = repeats_of(units[known], errors, np.ones(len(errors)), block.leverage[known])
            held.append(np.where(known, units >> 11, np.nan))
        elif self._small:
            held.append(np.concatenate([run for _, run in block.whitened()], axis=1))
        own, axes = (
            SortDirections.of(np.array([block.observed, times])),
            SortDirections.of(shared.axes),
        )
        directions = SortDirections._make(map(np.concatenate, zip(own, axes, strict=True)))
        earliest = Earliest((np.vstack(held),) if held else ())
        return Succession(Steps.of(shared.errors), directions, earliest, clusters, blank)

    def join(self, left: Succession, right: Succession) -> Succession:
        return Succession(
            left.steps.then(right.steps),
            left.directions.then(right.directions),
            left.held.then(right.held),
            left.clusters and right.clusters and merged_repeats(left.clusters, right.clusters),
            left.blank + right.blank,
        )

    def judge(self, state: Succession) -> Check:
        context = self.context
        if state.clusters:
            finding = within_clusters(state.clusters, state.held.in_order(), str(context.cluster))
            if finding is None:
                return self.not_applicable(
                    f"It takes several values of {context.cluster}, with several rows of each."
                )
            check = self.found(*finding._replace(details=finding.details | {"blank": state.blank}))
        else:
            check = self._along_rows(state)
        is_allowed_for = context.errors == "cluster" or (
            context.errors == "HAC" and not context.cluster and "tied" not in check.details
        )
        if check.fault and is_allowed_for:
            return allowed_for(check, context.errors)
        return check

    def _tied(self, times: Floats) -> Check | None:
        """Rows at one time are of different units, whose own series are then hidden."""
        distinct, order = np.count_nonzero(np.diff(times)) + 1, self.context.order
        if len(times) < _ROWS_AT_A_TIME * distinct:
            return None
        said = (
            f"{len(times):,} rows share {distinct:,} values of {order}, so neighbours in time "
            "cannot be told, and the rows may be repeated measurements of a few units."
        )
        advice = Note("Name the column of units as ", Option("cluster"), ".")
        fault = f"many rows share each {order}, so their independence is untested"
        details = {"deciding_p": 1.0, "tied": len(times) / distinct}
        return self.found("warn", math.nan, math.nan, said, fault, advice, details)

    def _along_rows(self, state: Succession) -> Check:
        order, steps, is_sorted = self.context.order, state.steps, state.directions.sorted
        if not order and is_sorted[0] and not is_sorted[2:].any():
            return self.not_applicable(
                f"The rows are sorted by {self.context.response}, which makes neighbouring "
                "residuals alike. If a column gives their order in time, name it as order."
            )
        if not (state.directions.rises[1] or state.directions.falls[1]):
            return self.not_applicable(f"Every row has the same {order}, so it gives no order.")
        basis = None
        if self._small or order:
            held = state.held.in_order()
            if order and (tied := self._tied(held[0])):
                return tied
        if self._small or state.directions.falls[1]:
            steps, basis = Steps.of(held[1]), held[2:] if self._small else None
        mean, variance = 2.0, 4 / steps.size
        if basis is not None and np.isfinite(basis).all():  # it overflows if a search ran away
            mean, variance = _moments(basis)
        if variance < 1e-12 or not steps.squares:
            return self.not_applicable("Too few residuals are free to show a pattern.")
        statistic = steps.step_squares / steps.squares
        p = chi2_upper((statistic - mean) ** 2 / variance, 1)
        correlation = (mean - statistic) / 2
        size = abs(correlation)
        if basis is None and correlation < 0:  # as fitting a mean to each run of rows would cause
            size -= self.sums.n_coefficients / self.sums.df_resid
        runs, expected, runs_p = _runs(steps)
        deciding = p
        if runs < expected and correlation > 0 and runs_p * _RUNS_PENALTY < p:
            deciding, size = runs_p * _RUNS_PENALTY, max(size, 1 - runs / expected)
        fails = _CORRELATION_THAT_FAILS if order else math.inf
        status = grade(deciding, size, _CORRELATION_THAT_MATTERS, fails)

        along = f"In order of {order}" if order else "In row order"
        along += f" (the first {steps.size:,} rows)" * (steps.size < self.sums.n)
        numbers = (
            f"Durbin–Watson = {significant(statistic, 3)}, {p_text(p)}; {runs:,} runs of one sign, "
            f"where {expected:,.0f} are expected"
        )
        if status != "pass":
            like = "resemble" if correlation > 0 else "be opposite to"
            said = f"{along}, each residual tends to {like} the one before ({numbers})."
            said += f" So the standard errors may be too {'small' if correlation > 0 else 'large'}."
        elif min(p, runs_p) < SUGGESTIVE:
            reason = TOO_SMALL if p < LEVEL else CHANCE
            said = f"{along}, neighbours are slightly related ({numbers}). {reason}"
        else:
            said = f"{along}, neighbouring residuals look unrelated ({numbers})."
        details = {
            "deciding_p": deciding,
            "test": "Durbin–Watson",
            "correlation": correlation,
            "runs": runs,
            "runs_expected": expected,
            "runs_p": runs_p,
        }
        fault = "neighbouring residuals are related"
        return self.found(status, statistic, p, said, fault, "", details)


def _moments(basis: Floats) -> tuple[float, float]:
    """The mean and variance of Durbin–Watson under independence, given Qᵀ.

    The statistic is eᵀAe/eᵀe with A = DᵀD for differences D, and these follow from the traces of
    MA and (MA)², where M = I − QQᵀ.
    """
    rank, n = basis.shape
    steps = np.zeros((rank, n + 1))
    steps[:, 1:-1] = basis[:, 1:] - basis[:, :-1]
    inside, bends = steps @ steps.T, steps[:, 1:] - steps[:, :-1]
    trace = 2 * (n - 1) - float(inside.trace())
    square = 2 * (3 * n - 4) - 2 * float(np.vdot(bends, bends)) + float(np.vdot(inside, inside))
    df = n - rank
    return trace / df, 2 * (square - trace**2 / df) / (df * (df + 2))


def _runs(steps: Steps) -> tuple[int, float, float]:
    """The Wald–Wolfowitz test: the runs, how many are expected, and the two-sided p."""
    n, runs = steps.size, steps.sign_changes + 1
    expected = 1 + 2 * steps.positive * (n - steps.positive) / n
    variance = (expected - 1) * (expected - 2) / (n - 1)
    p = chi2_upper((runs - expected) ** 2 / variance, 1) if variance > 0 else math.nan
    return runs, expected, p


CHECKS.add(Independence.name, Independence, place=6)
