"""a·xᵇ, which is an exponential in ln x."""

from goodfit.fitting.curves.growth import GrowthFamily, shapes_for

_SHAPES = shapes_for(lambda rate: (rate, 1.0))

FAMILIES = (GrowthFamily(name="power", form="a*x^b", place=20, shapes=_SHAPES, logged=True),)
