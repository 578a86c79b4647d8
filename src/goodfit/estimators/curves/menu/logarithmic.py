"""a + b·ln x"""

from goodfit.estimators.curves.linear import LinearCurve

CURVES = (LinearCurve(name="logarithmic", form="a + b*ln(x)", place=30, terms="ln({x})"),)
