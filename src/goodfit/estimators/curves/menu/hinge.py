"""Two lines that meet."""

from __future__ import annotations

import numpy as np

from goodfit.estimators.curves.curve import LAB
from goodfit.estimators.curves.declared import DeclaredCurve, Values
from goodfit.estimators.curves.menu import add_curves
from goodfit.numerics.arrays import Floats


def _starts(x: Floats, y: Floats) -> Values:
    """Each gap between values of x can hold a minimum of its own."""
    values = np.unique(x)
    return {"knot": (values[1:] + values[:-1]) / 2}


add_curves(
    DeclaredCurve(
        name="hinge",
        form="intercept + slope1*min(x, knot) + slope2*max(x - knot, 0)",
        parameters=("intercept", "slope1", "slope2", "knot"),
        derived={"y_at_knot": "intercept + slope1*knot", "slope_change": "slope2 - slope1"},
        start=_starts,
        descents=2,
        menu=LAB,
        place=140,
    )
)
