"""`bs(x)` and `ns(x)`: B-splines and natural cubic splines, with R's knots and columns."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from goodfit import limits
from goodfit.design.basis import Basis, Expansion, register
from goodfit.design.basis_input import BasisInput
from goodfit.errors import GoodfitError
from goodfit.formula.arguments import flag_of, numbers_of, whole_number_of
from goodfit.formula.syntax import Expr, Number, SpotError, number_text
from goodfit.formula.writing import power_text, product_text
from goodfit.numerics.arrays import Floats

if TYPE_CHECKING:
    from scipy.interpolate import BSpline as SciPySpline

_CUBIC = 3
# Truncated powers are short to print, but cancel; past this loss each piece is printed apart.
_MOST_LOST_DIGITS = 7


class _Monomial(NamedTuple):
    """A function in a printed spline, its coefficient in each column, and its largest value."""

    text: str
    coefficients: Floats
    largest: float


@register
@dataclass(frozen=True)
class BSpline(Basis):
    """Piecewise polynomials that join at the interior `knots`, of which there are `knot_count`.

    Unless given, the knots are evenly spaced quantiles and `boundary` is the range of the data.
    Beyond the boundary the outer pieces continue.
    """

    name = "bs"
    arguments: ClassVar[tuple[str, ...]] = ("df", "knots", "degree", "intercept", "Boundary.knots")
    constraints: ClassVar[int] = 0  # each takes one column away

    degree: int
    intercept: bool
    knot_count: int = 0
    knots: tuple[float, ...] = ()
    boundary: tuple[float, ...] = ()

    @classmethod
    def from_arguments(cls, given: dict[str, Expr]) -> Self:
        node = given.get("degree", Number(_CUBIC))
        degree = whole_number_of(node, f"The degree of {cls.name}", 1, limits.POLYNOMIAL_DEGREE)
        basis = cls(degree, flag_of(given, "intercept", False))
        if "Boundary.knots" in given:
            boundary = _given_knots(node := given["Boundary.knots"])
            if len(boundary) != 2 or boundary[0] == boundary[1]:
                raise SpotError("Boundary.knots is two different numbers: c(0, 10).", node.span)
            basis = replace(basis, boundary=boundary)
        if "knots" in given:  # as in R, df is then ignored
            knots = _given_knots(given["knots"])
            return replace(basis, knot_count=len(knots), knots=knots)
        node = given.get("df", Number(basis.width))
        df = whole_number_of(node, f"The df of this {cls.name}", basis.width, limits.SPLINE_DF)
        return replace(basis, knot_count=df - basis.width)

    @property
    def width(self) -> int:
        return self.knot_count + self.degree + self.intercept - self.constraints

    @property
    def spanned_degree(self) -> int:
        return self.degree

    def learn(self, x: BasisInput) -> Self:
        term = f"{self.name}({x.label})"
        boundary = self.boundary or (x.extent.low, x.extent.high)
        if not boundary[0] < boundary[1]:
            raise x.too_few_values(term, 2, min(x.extent.size, 1))
        knots = self.knots
        if len(knots) < self.knot_count:
            inside = x.within(*self.boundary) if self.boundary else x
            if not inside.extent.size:
                raise GoodfitError(f"No value of {x.label} is within Boundary.knots. Widen them.")
            knots = inside.quantiles(np.linspace(0, 1, self.knot_count + 2)[1:-1].tolist())
        self._check_knots(knots, boundary, x.label)
        return replace(self, knots=knots, boundary=boundary)

    def _check_knots(self, knots: tuple[float, ...], boundary: tuple[float, ...], x: str) -> None:
        low, high = boundary
        interior = Counter(knot for knot in knots if low < knot < high)
        if interior.total() == len(knots) and max(interior.values(), default=0) <= self.degree:
            return
        if self.knots:
            raise GoodfitError(
                f"The knots of {self.name}({x}) must lie between {low:g} and {high:g}, and none "
                f"may be given more than {self.degree} times. Change knots or Boundary.knots."
            )
        usable = ", ".join(f"{knot:.15g}" for knot in interior)
        example = f", as in knots = c({usable})" if usable else ""
        raise GoodfitError(
            f"So many values of {x} are tied that the quantiles, where {self.name}({x}) puts its "
            f"knots, fall together. Lower df, or give the knots{example}."
        )

    def columns(self, x: Floats) -> list[Floats]:
        return list(self._derivatives(x, 0).T)

    def _derivatives(self, x: Floats, order: int) -> Floats:
        """A row for each x and a column for each of the basis; at a knot, from the right."""
        values: Floats = self._spline(x, order)
        return values

    @cached_property
    def _spline(self) -> SciPySpline:
        from scipy.interpolate import BSpline as SciPySpline

        knots = np.sort([*self.boundary * (self.degree + 1), *self.knots])
        count = len(knots) - self.degree - 1
        kept = np.eye(count)[:, 0 if self.intercept else 1 :]
        return SciPySpline(knots, kept, self.degree)

    def expansion(self, x: str, digits: int) -> Expansion:
        """In truncated powers, as `pmax(x - 5, 0)^3`, or else piece by piece."""
        expansion = _expansion_of(self._truncated_powers(x, digits))
        if expansion.lost_digits <= _MOST_LOST_DIGITS:
            return expansion
        return _expansion_of(self._pieces(x, digits))

    @property
    def _outer_degree(self) -> int:
        """The degree beyond the boundary."""
        return self.degree

    @property
    def _joins(self) -> tuple[float, ...]:
        """Where one polynomial gives way to the next."""
        return self.knots

    def _taylor(self, at: float, order: int) -> Floats:
        coefficients: Floats = self._derivatives(np.array([at]), order)[0] / math.factorial(order)
        return coefficients

    def _truncated_powers(self, x: str, digits: int) -> list[_Monomial]:
        low, high = self.boundary
        shifted = self._shifted_text(x, low, digits)
        monomials = [
            _Monomial(power_text(f"({shifted})" if low else x, k), self._taylor(low, k), size)
            for k, size in enumerate((high - low) ** np.arange(self._outer_degree + 1))
        ]
        for knot, repeats in Counter(self._joins).items():
            text = f"pmax({self._shifted_text(x, knot, digits)}, 0)"
            # A knot given r times lets the top r derivatives jump.
            for k in range(self.degree - repeats + 1, self.degree + 1):
                jump = self._taylor(knot, k) - self._taylor(math.nextafter(knot, -math.inf), k)
                monomials.append(_Monomial(power_text(text, k), jump, (high - knot) ** k))
        return monomials

    def _pieces(self, x: str, digits: int) -> list[_Monomial]:
        low, high = self.boundary
        monomials = []
        for start, stop in pairwise([-math.inf, *dict.fromkeys(self._joins), math.inf]):
            ends = ((">=", start), ("<", stop))
            tests = [f"{x} {s} {self._knot_text(k, digits)}" for s, k in ends if math.isfinite(k)]
            inside = f"({' & '.join(tests)})" if tests else ""
            origin = max(start, low)
            shifted = f"({self._shifted_text(x, origin, digits)})"
            is_outer = stop == low or start == high
            for k in range((self._outer_degree if is_outer else self.degree) + 1):
                text = product_text([inside, power_text(shifted, k)])
                largest = (min(stop, high) - origin) ** k
                monomials.append(_Monomial(text, self._taylor(origin, k), largest))
        return monomials

    def _knot_text(self, knot: float, digits: int) -> str:
        """Rounded so as to move by a negligible share of the narrowest piece, after cancelling."""
        gap = np.diff(np.unique([*self.boundary, *self.knots])).min()
        cancelling = self.degree * math.log10((self.boundary[1] - self.boundary[0]) / gap)
        places = digits + math.ceil(min(cancelling, _MOST_LOST_DIGITS) - math.log10(gap))
        return number_text(round(knot, places) + 0.0)

    def _shifted_text(self, x: str, knot: float, digits: int) -> str:
        sign = "-" if knot > 0 else "+"
        return f"{x} {sign} {self._knot_text(abs(knot), digits)}" if knot else x


@register
@dataclass(frozen=True)
class NaturalSpline(BSpline):
    """Cubic splines with no curvature at the boundary, and straight beyond it."""

    name = "ns"
    arguments = ("df", "knots", "intercept", "Boundary.knots")
    constraints = 2

    @property
    def spanned_degree(self) -> int:
        return 1

    @property
    def _outer_degree(self) -> int:
        return 1

    @property
    def _joins(self) -> tuple[float, ...]:
        return self.boundary[0], *self.knots, self.boundary[1]

    @cached_property
    def _natural_spline(self) -> SciPySpline:
        """The combinations of B-splines that R takes: the null space, by Householder QR."""
        spline = self._spline
        curvatures = spline(self.boundary, 2)
        null_space = np.linalg.qr(curvatures.T, mode="complete").Q[:, self.constraints :]
        return type(spline)(spline.t, spline.c @ null_space, spline.k)

    def _derivatives(self, x: Floats, order: int) -> Floats:
        low, high = self.boundary
        nearest = np.clip(x, low, high)
        values: Floats = self._natural_spline(nearest, order)
        beyond = np.flatnonzero((x < low) | (x >= high))
        if order == 0:
            distance = x[beyond] - nearest[beyond]
            values[beyond] += self._natural_spline(nearest[beyond], 1) * distance[:, None]
        elif order > 1:
            values[beyond] = 0
        return values


def _given_knots(node: Expr) -> tuple[float, ...]:
    knots = tuple(sorted(numbers_of(node)))
    if len(knots) > limits.SPLINE_DF or not all(map(math.isfinite, knots)):
        raise SpotError(f"Knots are finite numbers, {limits.SPLINE_DF} at most.", node.span)
    return knots


def _expansion_of(monomials: list[_Monomial]) -> Expansion:
    texts, coefficients, largest = zip(*monomials, strict=True)
    table = np.column_stack(coefficients)
    # A column's own values are of the order of 1.
    magnitude = float((np.abs(table) @ largest).max())
    return Expansion(texts, table, max(round(math.log10(magnitude)), 0))
