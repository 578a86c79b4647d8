"""a·bˣ"""

import numpy as np

from goodfit.estimators.curves.growth import GrowthFamily, shapes_for

_SHAPES = shapes_for(lambda rate: (np.exp(rate), np.exp(rate)))

FAMILIES = (GrowthFamily(name="exponential", form="a*b^x", place=10, shapes=_SHAPES),)
