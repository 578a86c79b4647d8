"""One peak or dip on a level baseline."""

from __future__ import annotations

from functools import partial

import numpy as np

from goodfit.estimators.curves.curve import LAB, POSITIVE
from goodfit.estimators.curves.declared import DeclaredCurve, Values
from goodfit.estimators.curves.menu import add_curves
from goodfit.numerics.arrays import Floats

_WIDTHS = np.geomspace(0.004, 0.5, 8)[:, None]  # as shares of the range of x


def _starts(x: Floats, y: Floats) -> Values:
    # A narrow peak falls between the grid's centres, but holds the highest or lowest point.
    centers = np.append(np.linspace(x.min(), x.max(), 21), x[[y.argmin(), y.argmax()]])
    return {"width": _WIDTHS * np.ptp(x), "center": centers}


_peak = partial(
    DeclaredCurve,
    parameters=("baseline", "height", "center", "width"),
    constraints={"width": POSITIVE},
    twin={"width": "-width"},
    start=_starts,
    menu=LAB,
)

add_curves(
    _peak(
        name="gaussian",
        form="baseline + height*exp(-0.5*((x - center)/width)^2)",
        derived={"fwhm": "2*sqrt(2*ln(2))*width", "area": "sqrt(2*pi)*height*width"},
        place=120,
    ),
    _peak(
        name="lorentzian",
        form="baseline + height/(1 + ((x - center)/width)^2)",
        derived={"fwhm": "2*width", "area": "pi*height*width"},
        place=121,
    ),
)
