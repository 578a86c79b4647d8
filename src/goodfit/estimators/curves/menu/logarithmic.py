"""a + b·ln x"""

from goodfit.estimators.curves.linear import LinearCurve
from goodfit.estimators.curves.menu import add_curves

add_curves(
    LinearCurve(name="logarithmic", form="a + b*ln(x)", place=30, terms="ln({x})"),
)
