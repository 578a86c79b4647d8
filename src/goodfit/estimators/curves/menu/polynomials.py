"""Lines and polynomials, highest power first."""

from goodfit.estimators.curves.linear import LinearCurve
from goodfit.estimators.curves.menu import add_curves

_CURVES = tuple(
    LinearCurve(
        name=name,
        label="Line" if degree == 1 else "",
        form=form,
        place=degree,
        terms=" + ".join(["{x}", *(f"I({{x}}^{power})" for power in range(2, degree + 1))]),
        descending=True,
    )
    for degree, name, form in (
        (1, "linear", "m*x + b"),
        (2, "quadratic", "a*x^2 + b*x + c"),
        (3, "cubic", "a*x^3 + b*x^2 + c*x + d"),
        (4, "quartic", "a*x^4 + b*x^3 + c*x^2 + d*x + e"),
    )
)
add_curves(*_CURVES)
