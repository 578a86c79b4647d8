"""A curve in one module."""

import math

from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import add_curves

add_curves(
    DeclaredCurve(
        name="saturation",
        form="a*x/(b + x)",
        constraints={"b": (0, math.inf)},
        start=lambda x, y: {"b": float(x.mean())},
    )
)
