"""Decay and growth in time."""

from __future__ import annotations

import numpy as np

from goodfit.estimators.curves.curve import LAB, POSITIVE
from goodfit.estimators.curves.declared import DeclaredCurve, Values
from goodfit.estimators.curves.menu import add_curves
from goodfit.numerics.arrays import Floats

# Rates, in units of one over the range of x.
_RATES = np.geomspace(0.1, 300, 16)
_RATIOS = np.geomspace(0.002, 0.7, 14)
_INFLECTIONS = np.linspace(-0.3, 1.3, 17)
_GROWTH_RATES = np.array([1.5, 4, 10, 30, -1.5, -4, -10, -30])[:, None]


def _two_rates(x: Floats, y: Floats) -> Values:
    fast = _RATES[3:, None] / np.ptp(x)
    return {"k1": fast, "k2": fast * _RATIOS}


def _gompertz_starts(x: Floats, y: Floats) -> Values:
    k, inflection = _GROWTH_RATES / np.ptp(x), x.min() + np.ptp(x) * _INFLECTIONS
    return {"k": k, "b": np.exp(k * inflection)}


add_curves(
    DeclaredCurve(
        name="decay",
        form="plateau + span*exp(-k*x)",
        parameters=("plateau", "span", "k"),
        constraints={"k": POSITIVE},
        derived={"half_life": "ln(2)/k"},
        start=lambda x, y: {"k": _RATES / np.ptp(x)},
        needs_origin=True,
        menu=LAB,
        place=110,
    ),
    DeclaredCurve(
        name="biexponential",
        form="a1*exp(-k1*x) + a2*exp(-k2*x)",
        parameters=("a1", "k1", "a2", "k2"),
        constraints={"k1": POSITIVE, "k2": POSITIVE},
        ordered=("k1", "k2"),
        twin={"a1": "a2", "k1": "k2", "a2": "a1", "k2": "k1"},
        derived={"half_life1": "ln(2)/k1", "half_life2": "ln(2)/k2"},
        start=_two_rates,
        needs_origin=True,
        menu=LAB,
        place=111,
    ),
    DeclaredCurve(
        name="gompertz",
        form="a*exp(-b*exp(-k*x))",
        parameters=("a", "b", "k"),
        constraints={"b": POSITIVE},
        derived={"max_slope": "a*k/exp(1)"},
        start=_gompertz_starts,
        needs_origin=True,
        menu=LAB,
        place=130,
    ),
)
