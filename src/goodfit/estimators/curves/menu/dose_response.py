"""Saturation and dose–response curves, in a concentration of 0 or more."""

from __future__ import annotations

import numpy as np

from goodfit.estimators.curves.curve import LAB, POSITIVE
from goodfit.estimators.curves.declared import DeclaredCurve, Values
from goodfit.estimators.curves.menu import add_curves
from goodfit.numerics.arrays import Floats

_SLOPES = np.array([0.5, 1.2, 3.0, -0.5, -1.2, -3.0])


def _doses(x: Floats, count: int, beyond: float) -> Floats:
    """Evenly spaced on a log scale, to a factor `beyond` past the positive doses."""
    positive = x[x > 0] if x.any() else np.ones(1)
    low, high = positive.min() / beyond, positive.max() * beyond
    return np.asarray(low * (high / low) ** (np.arange(count) / (count - 1)))


def _four_starts(x: Floats, y: Floats) -> Values:
    return {"hill": _SLOPES[:, None], "ec50": _doses(x, 16, 1.5)}


def _five_starts(x: Floats, y: Floats) -> Values:
    asymmetry = np.array([0.35, 1, 3])
    return {"hill": _SLOPES[:, None, None], "s": asymmetry[:, None], "ec50": _doses(x, 16, 3)}


add_curves(
    DeclaredCurve(
        name="michaelis_menten",
        label="Michaelis–Menten",
        form="Vmax*x/(Km + x)",
        parameters=("Vmax", "Km"),
        constraints={"Km": POSITIVE},
        start=lambda x, y: {"Km": _doses(x, 48, 10)},
        allows_negative_x=False,
        menu=LAB,
        place=100,
    ),
    DeclaredCurve(
        name="4pl",
        label="Dose–response (4PL)",
        form="bottom + (top - bottom)/(1 + (ec50/x)^hill)",
        parameters=("bottom", "top", "ec50", "hill"),
        constraints={"ec50": POSITIVE},
        ordered=("top", "bottom"),
        twin={"top": "bottom", "bottom": "top", "hill": "-hill"},
        derived={"log_ec50": "log10(ec50)", "span": "top - bottom"},
        start=_four_starts,
        allows_negative_x=False,
        menu=LAB,
        place=101,
    ),
    DeclaredCurve(
        name="5pl",
        label="Dose–response (5PL)",
        form="bottom + (top - bottom)/(1 + (ec50/x)^hill)^s",
        parameters=("bottom", "top", "ec50", "hill", "s"),
        constraints={"ec50": POSITIVE, "s": POSITIVE},
        ordered=("top", "bottom"),
        derived={"midpoint": "ec50/(2^(1/s) - 1)^(1/hill)", "span": "top - bottom"},
        start=_five_starts,
        allows_negative_x=False,
        menu=LAB,
        place=102,
    ),
)
