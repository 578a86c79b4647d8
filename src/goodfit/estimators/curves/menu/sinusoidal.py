"""a·sin(bx + c) + d, with a > 0, b > 0 and −π < c ≤ π."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from goodfit.errors import GoodfitError
from goodfit.estimators.curves.curve import CurveData
from goodfit.estimators.curves.menu import add_curves
from goodfit.estimators.curves.nonlinear import NonlinearCurve, SearchData, WorkingForm
from goodfit.estimators.curves.periodogram import MOST_CYCLES, STEP, candidate_frequencies
from goodfit.estimators.solvers.subsample import HELD_ROWS
from goodfit.estimators.solvers.variable_projection import Trial
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import t_multiplier

_SLOWEST = 0.2  # radians over the whole range
_FASTEST = 2 * math.pi * MOST_CYCLES
_MOST_STARTS = 8
_SMOOTH_STEPS = 64  # half cycles that the means of bins still follow closely
_ROUNDING = 1e-13


def _band(ground: SearchData) -> tuple[float, float]:
    """The angular frequencies on u to search: by default, up to half a cycle for each step in x."""
    span, (start, bounds) = ground.axis.span, ground.hints
    low, high = (end * span for end in bounds.get("b", (0, math.inf)))
    if high <= 0:
        raise GoodfitError("A sinusoid's b is above 0, so its upper bound must be too.")
    low = max(low, 0)
    if "b" in start:
        # A start picks out its own neighbourhood: a third either way, from 1 to 100 cycles.
        near = abs(start["b"]) * span
        reach = max(min(near / 3, 200 * math.pi), 2 * math.pi)
        return max(near - reach, low), min(near + reach, high)
    steps = min(ground.data.distinct - 1, _SMOOTH_STEPS if ground.condensed else math.inf)
    usual = min(math.pi * steps, _FASTEST)
    if high == math.inf:
        high = usual if low < usual else low + usual
    if high > 2 * _FASTEST and low < high:
        raise GoodfitError(
            f"The start or bounds for b allow more than {2 * MOST_CYCLES:,} cycles over the data, "
            "which is too many to search. Lower them, or hold b at one value."
        )
    return low, high


def _starts(shape: WorkingForm, ground: SearchData) -> Floats:
    low, high = _band(ground)
    points = ground.points
    rates = candidate_frequencies(points, max(low, min(_SLOWEST, high / 2)), high)
    squares = ground.squares(shape, rates[:, None], HELD_ROWS)
    flat = ground.squares(shape, np.zeros((1, 1)), HELD_ROWS)[0]
    best = np.argsort(squares)[:_MOST_STARTS]
    best = best[squares[best] <= squares[best[0]] + 0.3 * abs(flat - squares[best[0]])]
    if "b" in ground.hints.start:
        gaps = np.abs(rates[best] - abs(ground.hints.start["b"]) * ground.axis.span)
        best = best[gaps <= gaps.min() + STEP]
    return np.sort(rates[best])[:, None]


def _in_band(values: Floats, ground: SearchData) -> bool:
    low, high = _band(ground)
    return bool(low <= abs(values[0]) <= high)


def _to_parameters(
    values: Floats, shift: float, scale: float
) -> tuple[list[float], list[list[float]]]:
    sign = math.copysign(1, values[0])
    k, p, q, d = values * [sign, sign, 1, 1]
    a = np.hypot(p, q)
    c = math.pi - (math.pi - np.arctan2(q, p) - k * shift) % (2 * math.pi)
    c = math.pi if c < _ROUNDING - math.pi else c
    slopes = [
        [0, p / a, q / a, 0],
        [scale, 0, 0, 0],
        [shift, -q / a / a, p / a / a, 0],
        [0, 0, 0, 1],
    ]
    return [a, k * scale, c, d], (np.array(slopes) * [sign, sign, 1, 1]).tolist()


@dataclass(frozen=True, kw_only=True)
class _Sinusoid(NonlinearCurve):
    def remarks(self, data: CurveData, ground: SearchData, trials: list[Trial]) -> list[str]:
        """Other frequencies that an F test at 5% cannot tell from the best."""
        points, best = ground.points, trials[0]
        df = len(points.y) - len(self.letters)
        reach = best.squares * (1 + t_multiplier(0.95, df) ** 2 / df) if df > 0 else 0.0
        reach += 1e-20 * float(np.sum((points.y * points.root_weights) ** 2))
        rates = [abs(best.values[0])]
        for trial in trials[1:]:
            rate = abs(trial.values[0])
            if trial.squares <= reach and min(abs(rate - other) for other in rates) > 1:
                rates.append(rate)
        if len(rates) == 1 or not data.gathered.totals.ss_tot:
            return []
        rivals = ", ".join(f"{rate / ground.axis.span:.6g}" for rate in rates[1:5])
        return [
            f"Rival frequencies fit about as well: b = {rivals}. The standard errors ignore them. "
            "If you know the period roughly, give start or bounds for b = 2π/period."
        ]


add_curves(
    _Sinusoid(
        name="sinusoidal",
        form="a*sin(b*x + c) + d",
        place=50,
        shapes=(
            WorkingForm(
                "p*sin(k*u) + q*cos(k*u) + d", tuple("kpqd"), _starts, _to_parameters, _in_band
            ),
        ),
        rows=HELD_ROWS,
        natural={"a": (0, math.inf), "b": (0, math.inf)},
    ),
)
