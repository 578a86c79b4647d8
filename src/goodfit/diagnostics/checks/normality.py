"""Are the residuals near enough to normal? Shapiro–Wilk where it reaches, Jarque–Bera beyond."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from goodfit.diagnostics.checks.context import CheckBlock
from goodfit.diagnostics.checks.criterion import CHECKS, Criterion
from goodfit.diagnostics.checks.grading import (
    CHANCE,
    LEVEL,
    SHARE_THAT_MATTERS,
    SUGGESTIVE,
    TOO_SMALL,
    grade,
    p_text,
)
from goodfit.numerics.arrays import Floats
from goodfit.numerics.digits import significant
from goodfit.numerics.distributions import chi2_upper
from goodfit.numerics.shapiro_wilk import FEWEST, MOST, shapiro_wilk
from goodfit.results.adequacy import Check

# Evenly spread errors, such as rounding, have an excess kurtosis of −1.2 and do no harm.
_SKEWED, _HEAVY, _TWO_HUMPS = 0.7, 1.5, -1.35


class PowerSums(NamedTuple):
    """Sums of the powers 0 to 4, and the residuals themselves while they are few."""

    powers: Floats
    outliers: Floats
    values: tuple[Floats, ...]


class Normality(Criterion[PowerSums]):
    name = "normality"
    passed = "It looks normal", "{test}"
    needs_normal = True
    precedence = 4
    called = "The shape of the residuals"
    explains = ("influence", "scaled_residuals")

    def gather(self, shared: CheckBlock) -> PowerSums:
        free = shared.block.leverage < 1  # the others' residuals are 0 by construction
        values = shared.errors if free.all() else shared.errors[free]
        kept = (values,) if self.sums.n <= MOST else ()
        return PowerSums(_power_sums(values), _power_sums(shared.errors[shared.outlying]), kept)

    def judge(self, state: PowerSums) -> Check:
        count = int(state.powers[0])
        skewness, kurtosis = _shape(state.powers)
        if count < FEWEST or math.isnan(skewness):
            return self.not_applicable("Too few residuals differ to show a shape.")
        if state.values:
            test, (statistic, p) = "Shapiro–Wilk W", shapiro_wilk(np.concatenate(state.values))
        else:
            test, statistic = "Jarque–Bera", count * (skewness**2 / 6 + kurtosis**2 / 24)
            p = chi2_upper(statistic, 2)
        without = _size(*_shape(state.powers - state.outliers))
        outliers_matter = state.outliers[2] >= SHARE_THAT_MATTERS / 2 * state.powers[2]
        size = _size(skewness, kurtosis) if outliers_matter else without
        # Estimates do not need normal errors, so this never fails a model.
        status, advice = grade(p, size, 1, math.inf), ""
        only_outliers = bool(state.outliers[0]) and not without >= 1
        numbers = (
            f"{test} = {significant(statistic, 3)}, {p_text(p)}; skewness "
            f"{round(skewness, 2) + 0.0:g}, excess kurtosis {round(kurtosis, 2) + 0.0:g}"
        )
        if status != "pass":
            finding = _finding(skewness, kurtosis, only_outliers)
            advice = "Look for a grouping that the model leaves out." * (kurtosis <= _TWO_HUMPS)
            said = f"The residuals {finding} ({numbers}), so prediction intervals will be off."
        elif p < SUGGESTIVE:
            reason = TOO_SMALL if p < LEVEL else CHANCE
            said = f"The residuals depart a little from normal ({numbers}). {reason}"
        else:
            said = f"The residuals look normal ({numbers})."
        details = {
            "deciding_p": p,
            "test": test.removesuffix(" W"),
            "skewness": skewness,
            "excess_kurtosis": kurtosis,
            "only_outliers": only_outliers,
        }
        fault = "the residuals are not normal"
        return self.found(status, statistic, p, said, fault, advice, details)


def _finding(skewness: float, kurtosis: float, only_outliers: bool) -> str:
    if only_outliers:
        return "have outliers, and are otherwise near normal"
    if kurtosis <= _TWO_HUMPS:
        return "fall into two clusters"
    # Heavy tails make the skewness wander, so it must stand out from them.
    if abs(skewness) < max(_SKEWED, kurtosis / 8):
        return "have heavy tails"
    return f"have a long {'upper' if skewness > 0 else 'lower'} tail"


def _power_sums(values: Floats) -> Floats:
    squares = values * values
    return np.array([len(values), values.sum(), squares.sum(), squares @ values, squares @ squares])


def _shape(powers: Floats) -> tuple[float, float]:
    """Skewness and excess kurtosis."""
    _, mean, second, third, fourth = (powers / max(powers[0], 1)).tolist()
    variance = second - mean**2
    if variance <= 1e-6 * max(second, 1e-2):
        return math.nan, math.nan
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    return skewness, kurtosis - 3


def _size(skewness: float, kurtosis: float) -> float:
    """1 where a departure starts to matter."""
    return max(abs(skewness) / _SKEWED, kurtosis / _HEAVY, kurtosis / _TWO_HUMPS)


CHECKS.add(Normality.name, Normality, place=5)
