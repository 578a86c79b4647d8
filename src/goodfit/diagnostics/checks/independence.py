"""Does each residual resemble the one before? Durbin–Watson, and the runs of equal signs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.design.evaluation import as_numbers
from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import CHANCE, LEVEL, TOO_SMALL, grade, p_text
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper
from goodfit.reducers.serial_stats import Earliest, SortDirections, Steps
from goodfit.results.adequacy import Check

_CORRELATION_THAT_MATTERS, _CORRELATION_THAT_FAILS = 0.2, 0.4
# Up to this many rows times coefficients, the statistic's mean and variance are exact.
_EXACT_CELLS = 100_000
# The runs are the weaker test, so they get a smaller part of the level.
_RUNS_PENALTY = 5


class Succession(NamedTuple):
    """`directions` is of the response, the time, then the axes. `held` is time, residual and Q."""

    steps: Steps
    directions: SortDirections
    held: Earliest


class Independence(Criterion[Succession]):
    name = "independence"
    precedence = 5
    called = "The drift over time"
    explains = ("linearity", "lack_of_fit", "constant_variance")

    @property
    def _small(self) -> bool:
        return self.sums.n * self.sums.rank <= _EXACT_CELLS

    def gather(self, look: CheckBlock) -> Succession:
        block, rows, order = look.block, look.block.rows, self.case.order
        keys = as_numbers(rows.of(rows.block.columns[order])) if order else rows.numbers()
        times = keys.real.astype(float)
        if not (finite := np.isfinite(times)).all():
            remedy = "Fill it in, or leave the row out with where or exclude."
            raise rows.error(int(finite.argmin()), f"The order, '{order}', has no value", remedy)
        held = [times, look.errors] if order or self._small else []
        if self._small:
            held.append(np.concatenate([run for _, run in block.whitened()], axis=1))
        own, axes = (
            SortDirections.of(np.array([block.observed, times])),
            SortDirections.of(look.axes),
        )
        directions = SortDirections._make(map(np.concatenate, zip(own, axes, strict=True)))
        earliest = Earliest((np.vstack(held),) if held else ())
        return Succession(Steps.of(look.errors), directions, earliest)

    def join(self, left: Succession, right: Succession) -> Succession:
        return Succession(
            left.steps.then(right.steps),
            left.directions.then(right.directions),
            left.held.then(right.held),
        )

    def judge(self, state: Succession) -> Check:
        order, steps, is_sorted = self.case.order, state.steps, state.directions.sorted
        if not order and is_sorted[0] and not is_sorted[2:].any():
            return self.not_applicable(
                f"The rows are sorted by {self.case.response}, which makes neighbouring residuals "
                "alike whatever the model. If a column gives their order in time, name it as order."
            )
        if not (state.directions.rises[1] or state.directions.falls[1]):
            return self.not_applicable(f"Every row has the same {order}, so it gives no order.")
        basis = None
        if self._small or state.directions.falls[1]:
            held = state.held.in_order()
            steps, basis = Steps.of(held[1]), held[2:] if self._small else None
        mean, variance = (2, 4 / steps.size) if basis is None else _moments(basis)
        if variance < 1e-12 or not steps.squares:
            return self.not_applicable("Too few residuals are free to show a pattern.")
        statistic = steps.step_squares / steps.squares
        p = chi2_upper((statistic - mean) ** 2 / variance, 1)
        correlation = (mean - statistic) / 2
        size = abs(correlation)
        if basis is None and correlation < 0:  # as fitting a mean to each run of rows would cause
            size -= self.sums.rank / self.sums.df_resid
        runs, expected, runs_p = _runs(steps)
        deciding = p
        if runs < expected and correlation > 0 and runs_p * _RUNS_PENALTY < p:
            deciding, size = runs_p * _RUNS_PENALTY, max(size, 1 - runs / expected)
        fails = _CORRELATION_THAT_FAILS if order else math.inf
        status, advice = grade(deciding, size, _CORRELATION_THAT_MATTERS, fails), ""

        along = f"In order of {order}" if order else "In row order"
        along += f" (the first {steps.size:,} rows)" * (steps.size < self.sums.n)
        numbers = (
            f"Durbin–Watson = {significant(statistic, 3)}, {p_text(p)}; {runs:,} runs of one sign, "
            f"where {expected:,.0f} are expected"
        )
        if status != "pass":
            like = "resemble" if correlation > 0 else "be opposite to"
            said = f"{along}, each residual tends to {like} the one before ({numbers})."
            advice = self._advice(correlation)
        elif p < 0.05:
            reason = TOO_SMALL if p < LEVEL else CHANCE
            said = f"{along}, neighbours are slightly related ({numbers}). {reason}"
        else:
            said = f"{along}, neighbouring residuals look unrelated ({numbers})."
        details = {
            "deciding_p": deciding,
            "correlation": correlation,
            "runs": runs,
            "runs_expected": expected,
            "runs_p": runs_p,
        }
        fault = "neighbouring residuals are related"
        return self.found(status, statistic, p, said, fault, advice, details)

    def _advice(self, correlation: float) -> str:
        harm = f"the standard errors are probably too {'small' if correlation > 0 else 'large'}"
        if self.case.order:
            return (
                f"So {harm}. Try a trend, a season or the previous {self.case.response} as a "
                "predictor, or a time-series model."
            )
        return (
            f"If the rows are in time order, {harm}: name the time column as order. If they are "
            "sorted by something else, try that as a predictor."
        )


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
