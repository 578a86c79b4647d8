"""Is the spread of the residuals the same throughout?

The statistic is Koenker's Breusch–Pagan test, on the squared residuals. A few large squares sway
it, so the status comes from the same regression on the sizes of the standardised residuals.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion, allowed_for
from goodfit.diagnostics.checks.grading import CHANCE, LEVEL, SUGGESTIVE, TOO_SMALL, grade, p_text
from goodfit.errors import joined
from goodfit.model.covariance import CLASSICAL
from goodfit.model.residuals import whitened_runs
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper
from goodfit.results.adequacy import Check

# Coefficients of variation of the spread: what an even rise to 1.6 and to 2.5 times gives.
_MATTERS, _FAILS = 0.13, 0.25
_USUAL_SIZE = math.sqrt(2 / math.pi)
_ROUNDING = 1e-9


class Spreads(NamedTuple):
    """Products of three columns: ones, the squared residuals and the residuals' sizes."""

    own: Floats
    with_model: Floats
    with_axes: Floats
    above_centre: Floats
    axis_squares: Floats
    model_products: Floats | float  # unweighted; not needed where they are the identity


class ConstantVariance(Criterion[Spreads]):
    name = "constant_variance"
    passed = "It looks even", "BP"
    needs_normal = True
    precedence = 2
    called = "The uneven spread"
    explains = ("influence", "normality", "scaled_residuals")

    def gather(self, shared: CheckBlock) -> Spreads:
        columns = np.ones((3, shared.size))
        np.square(shared.errors, out=columns[1])
        # Capped, since an outlier is another check's business.
        np.minimum(np.abs(shared.standardised), self.context.outlier_bound, out=columns[2])
        columns[2, np.isnan(columns[2])] = _USUAL_SIZE
        products: Floats | float = 0.0
        if shared.block.root_weights is not None:
            runs = whitened_runs(self.context.solution, shared.block.jacobian)
            products = sum(run @ run.T for _, run in runs)
        return Spreads(
            np.vecdot(columns[:, None], columns),
            shared.along_model(columns),
            shared.axes @ columns.T,
            (shared.axes > 0).astype(float) @ columns.T,
            np.vecdot(shared.axes, shared.axes),
            products,
        )

    def judge(self, state: Spreads) -> Check:
        n, df_resid = self.sums.n, self.sums.df_resid
        means = state.own[0] / n
        totals = state.own.diagonal() - n * means**2
        df, explained = _explained_squares(state)
        if not df:
            return self.not_applicable("The model has no predictor for the spread to vary with.")
        if min(totals[1:]) <= _ROUNDING * n:
            return self.not_applicable("Every residual has the same size, so nothing is tested.")
        statistic = n * float(explained[1] / totals[1])
        p = chi2_upper(statistic, df)

        # Counting df_resid rows, not n, allows for residuals that share a coefficient.
        overall = df_resid * float(explained[2] / totals[2])
        spread = state.axis_squares - state.with_axes[:, 0] ** 2 / n
        slopes = state.with_axes[:, 2] - state.with_axes[:, 0] * means[2]
        varying = spread > _ROUNDING * np.maximum(state.axis_squares, n * _ROUNDING)
        trends = df_resid * slopes**2 / np.where(varying, spread, np.inf) / totals[2]
        tests = [(chi2_upper(overall, df), overall - df)]
        if df > 1:
            steepest = float(trends.max())
            tests.append((chi2_upper(steepest, 1) * max(int(varying.sum()), 1), steepest - 1))
        deciding, excess = min(tests)
        deciding = min(deciding * len(tests), 1.0)
        size = math.sqrt(max(excess, 0) / df_resid * totals[2] / n) / float(means[2])
        status = grade(deciding, size, _MATTERS, _FAILS)

        test = f"Breusch–Pagan = {significant(statistic, 3)} on {df:,} df, {p_text(p)}"
        if status != "pass":
            test += f"; by the residuals' sizes, {p_text(deciding)}" * (p >= LEVEL)
            said = f"The spread is uneven ({test}){self._where(state, trends, overall - df)}."
        elif p < SUGGESTIVE:
            reason = TOO_SMALL if deciding < LEVEL else CHANCE
            if p < LEVEL <= deciding:
                reason = "That rests on a few large residuals."
            said = f"The spread varies somewhat ({test}). {reason}"
        else:
            said = f"The spread of the residuals looks even ({test})."
        details = {"deciding_p": deciding, "df": df, "variation": size}
        fault = "the spread of the residuals is uneven"
        check = self.found(status, statistic, p, said, fault, "", details)
        if check.fault and self.context.errors != CLASSICAL:
            return allowed_for(check, self.context.errors)
        return check

    def _where(self, state: Spreads, trends: Floats, excess: float) -> str:
        # A predictor is easier to act on than the fitted values, so it wins a near tie.
        best = int(np.argmax(trends * np.r_[0.8, np.ones(len(trends) - 1)]))
        high, design = state.above_centre[best], self.context.design
        low = state.own[0] - high
        factors = [f.label for f in design.factors if len(f.levels) > 1] if design else []
        if factors and trends[1:].sum() < 0.5 * excess:
            return f": it differs between the groups of {joined(factors)}"
        if trends[best] < 0.3 * excess or not (high[0] and low[0]):
            return ""
        axis = self.context.axes[best]
        above, below = (self.context.sigma * math.sqrt(max(s[1], 0) / s[0]) for s in (high, low))
        kind = (
            "residual" if self.context.solution.row_filter.weights is None else "weighted residual"
        )
        logged = self.context.solution.estimator.link_name == "log"
        kind += f" of ln {self.context.response}" * logged
        split = significant(
            math.exp(axis.centre) if logged and not best else axis.centre, 12 if best else 4
        )
        return (
            f": the typical {kind} is {significant(above, 3)} where "
            f"{axis.label or 'the fitted value'} is above {split}, and "
            f"{significant(below, 3)} elsewhere"
        )


def _explained_squares(state: Spreads) -> tuple[int, Floats]:
    """What the model's columns explain of each column, beyond a constant, and on how many df."""
    along = state.with_model
    if isinstance(state.model_products, np.ndarray):
        sizes, directions = np.linalg.eigh(state.model_products)
        kept = sizes > 1e-14 * sizes.max(initial=0)
        along = along @ directions[:, kept] / np.sqrt(sizes[kept])
    n, df = state.own[0, 0], along.shape[1] - 1
    inside = along @ along.T
    explained = inside.diagonal() - state.own[0] ** 2 / n
    if (outside := n - inside[0, 0]) > _ROUNDING * n:  # the model has no constant of its own
        df, explained = df + 1, explained + (state.own[0] - inside[0]) ** 2 / outside
    return df, np.maximum(explained, 0)


CHECKS.add(ConstantVariance.name, ConstantVariance, place=4)
