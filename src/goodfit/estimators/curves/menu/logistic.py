"""c/(1 + a·e^(−bx)), and the same + d, for which c > 0."""

from __future__ import annotations

from functools import partial

import numpy as np

from goodfit.estimators.curves.menu import add_curves
from goodfit.estimators.curves.nonlinear import NonlinearCurve, SearchData, WorkingForm
from goodfit.numerics.arrays import Floats

_STEEPNESS = np.array([[0.5, 1.5, 3], [5, 8, 12], [20, 32, 50], [90, 200, 600]])
_NO_POLE = np.array([0.03, 0.2, 0.7, 2, 4])
_FAR_TAIL = 18
_NEGATIVE_A = (
    "a is negative, so this is not an S-shaped curve: it levels off on one side only, and has a "
    "pole outside the data. No S-shaped curve fits best."
)


def _signs(shape: WorkingForm) -> tuple[int, ...]:
    """With d, a falling curve is a rising one with a negative c."""
    return (1,) if "d" in shape.parameters else (1, -1)


def _s_shaped_starts(shape: WorkingForm, ground: SearchData) -> Floats:
    """For each band of steepness, the best of many midpoints."""
    u = np.sort(ground.points.thin(400).inputs[0])
    gaps = (u[1:] + u[:-1])[:: len(u) // 24 + 1] / 2
    starts, scores = [], []
    for rates in (sign * band for sign in _signs(shape) for band in _STEEPNESS):
        beyond = np.array([1.5, 4]) / abs(rates[1])
        middles = np.concatenate([gaps, np.linspace(0, 1, 7), -beyond, 1 + beyond])
        grid = np.column_stack([np.outer(rates, middles).ravel(), rates.repeat(len(middles))])
        squares = ground.squares(shape, grid)
        starts.append(grid[squares.argmin()])
        scores.append(squares.min())
    starts = [starts[index] for index in np.argsort(scores)[:4]]
    a, b = (ground.hints.start.get(letter, np.nan) for letter in "ab")
    if a > 0 and not np.isnan(b):
        starts.insert(0, np.array([np.log(a) - b * ground.axis.low, b * ground.axis.span]))
    return np.array(starts)


def _one_sided_starts(shape: WorkingForm, ground: SearchData) -> Floats:
    rates = [sign * rate for sign in _signs(shape) for rate in _STEEPNESS[:3].ravel()]
    below = [(min(k, 0) - gap, k) for k in rates for gap in _NO_POLE]
    above = [(max(k, 0) + gap, k) for k in rates for gap in _NO_POLE]
    return np.array(
        [side[ground.squares(shape, side).argmin()] for side in np.array([below, above])]
    )


def _has_no_pole(values: Floats, ground: SearchData) -> bool:
    q, k = values[:2]
    return bool(q * (q - k) > 0)


def _to_parameters(
    sign: int, values: Floats, shift: float, scale: float
) -> tuple[list[float], list[list[float]]]:
    count = len(values)
    turn = np.eye(count)
    # Far out on a tail, the mirrored form would be a difference of huge numbers.
    if count == 4 and values[2] < 0 and min(values[0], values[0] - values[1]) < _FAR_TAIL:
        turn = np.diag([-1.0, -1, -1, 1])
        turn[3, 2] = 1
    q, k, *linear = turn @ values
    a = sign * np.exp(q - k * shift)
    slopes = np.eye(count)
    slopes[:2, :2] = [[a, -a * shift], [0, scale]]
    return [a, k * scale, *linear], (slopes @ turn).tolist()


def _middle(values: Floats) -> float:
    return float(np.clip(np.nan_to_num(values[0] / values[1]), -10, 10))


def _family(name: str, place: int, lifted: bool) -> NonlinearCurve:
    d, names = " + d" * lifted, tuple("qkcd"[: 3 + lifted])
    s_shaped = WorkingForm(
        f"c/(1 + exp(q - k*u)){d}",
        names,
        _s_shaped_starts,
        partial(_to_parameters, 1),
        anchor=_middle,
    )
    one_sided = WorkingForm(
        f"c/(1 - exp(q - k*u)){d}",
        names,
        _one_sided_starts,
        partial(_to_parameters, -1),
        _has_no_pole,
        _middle,
        _NEGATIVE_A,
    )
    form = f"c/(1 + a*exp(-b*x)){d}"
    label = f"Logistic{d}"
    return NonlinearCurve(
        name=name, label=label, form=form, place=place, shapes=(s_shaped, one_sided)
    )


add_curves(_family("logistic", 40, lifted=False), _family("logistic_d", 41, lifted=True))
