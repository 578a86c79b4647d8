"""a + b·ln x"""

from goodfit.estimators.curves.linear import LinearFamily

FAMILIES = (LinearFamily(name="logarithmic", form="a + b*ln(x)", place=30, terms="ln({x})"),)
