"""a·bˣ"""

import numpy as np

from goodfit.estimators.curves.growth import GrowthCurve, shapes_for
from goodfit.estimators.curves.menu import add_curves

_SHAPES = shapes_for(lambda rate: (np.exp(rate), np.exp(rate)))

add_curves(
    GrowthCurve(name="exponential", form="a*b^x", place=10, shapes=_SHAPES),
)
