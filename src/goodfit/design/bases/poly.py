"""`poly(x, degree)`: orthogonal polynomials, scaled as R's."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from goodfit import limits
from goodfit.design.basis import Basis, Expansion, register
from goodfit.design.basis_input import BasisInput, SomeDistinct
from goodfit.errors import GoodfitError
from goodfit.formula.arguments import flag_of, whole_number_of
from goodfit.formula.syntax import Expr, Number
from goodfit.formula.writing import ALL_DIGITS, about, power_text, signed_sum
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import DoubleDouble
from goodfit.numerics.products import cross_products
from goodfit.numerics.triangular import amplification, factorise, factorise_with_ridge
from goodfit.reducers.fold import Sum

if TYPE_CHECKING:
    from numpy.polynomial import Polynomial

Operand = TypeVar("Operand", Floats, DoubleDouble, "Polynomial")
_MOST_PASSES = 8
_WELL_CONDITIONED = 30  # an amplification of rounding below which no further pass is needed


@register
@dataclass(frozen=True)
class OrthogonalPolynomials(Basis):
    """Polynomials in t = (x − centre)/spread, by a three-term recurrence.

    p[j+1] = (t − alphas[j])·p[j] − (squares[j]/squares[j−1])·p[j−1], and `squares[j]` is the sum
    of p[j]² over the data. With `raw`, the columns are plain powers instead.
    """

    name = "poly"
    arguments = ("degree", "raw")

    degree: int
    centre: float = 0.0
    spread: float = 1.0
    alphas: tuple[float, ...] = ()
    squares: tuple[float, ...] = ()
    raw: bool = False

    @classmethod
    def from_arguments(cls, given: dict[str, Expr]) -> OrthogonalPolynomials:
        node = given.get("degree", Number(1))
        degree = whole_number_of(node, "The degree of poly", 1, limits.POLYNOMIAL_DEGREE)
        return cls(degree, raw=flag_of(given, "raw", False))

    @property
    def width(self) -> int:
        return self.degree

    @property
    def is_plain_powers(self) -> bool:
        return self.raw

    @property
    def spanned_degree(self) -> int:
        return self.degree

    @property
    def polynomial_origin(self) -> float:
        return float(f"{self.centre:.12g}")

    def learn(self, x: BasisInput) -> OrthogonalPolynomials:
        return learn_polynomials(x, self.degree, f"poly({x.label}, {self.degree})")

    def columns(self, x: Floats) -> list[Floats]:
        return self._recur(x)

    def precise_columns(self, x: DoubleDouble) -> list[DoubleDouble]:
        return self._recur(x)

    def power_table(self, origin: float) -> Floats:
        from numpy.polynomial import Polynomial

        table = np.eye(self.degree + 1)
        for row, polynomial in enumerate(self._recur(Polynomial([origin, 1])), 1):
            table[row, : len(polynomial.coef)] = polynomial.coef
        return table

    def expansion(self, x: str, digits: int) -> Expansion:
        """Each column as a polynomial in brackets."""
        origin = round(self.centre, 1 - math.floor(math.log10(self.spread)))
        origin = float(f"{origin:.15g}")
        powers = [power_text(about(x, origin), degree) for degree in range(self.degree + 1)]
        texts = []
        for degree, row in enumerate(self.power_table(origin)[1:].tolist(), 1):
            # The powers cancel more, the more of them there are.
            needed = min(digits + degree + 1, ALL_DIGITS)
            texts.append(f"({signed_sum(zip(row, powers, strict=True), needed)})")
        return Expansion(tuple(texts), np.eye(self.degree))

    def _recur(self, x: Operand) -> list[Operand]:
        """The polynomials of degree 1 and up, each of unit length over the data."""
        t = x - self.centre
        t *= 1 / self.spread
        norms = np.sqrt(self.squares).tolist()
        columns: list[Operand] = []
        for j, alpha in enumerate(self.alphas):
            column = t - alpha
            column *= columns[j - 1] if j > 0 else 1 / norms[0]
            if j > 0:
                column -= (columns[j - 2] if j > 1 else 1 / norms[0]) * (norms[j] / norms[j - 1])
            column *= norms[j] / norms[j + 1]
            columns.append(column)
        return columns


def learn_polynomials(x: BasisInput, degree: int, term: str) -> OrthogonalPolynomials:
    """Polynomials that are orthogonal on a sample are nearly so on the whole, which one
    well-conditioned pass then corrects. `term` is for errors."""
    sample = x.sample()
    if len(np.unique(sample)) <= degree:
        sample = x.fold(SomeDistinct(degree + 1))
    if len(sample) <= degree:
        remedy = "Lower the degree." if degree > 1 else ""
        raise x.too_few_values(term, degree + 1, len(sample), remedy)
    basis = _stieltjes(sample, degree)
    for _ in range(_MOST_PASSES):
        gram = x.fold(Sum(partial(_gram, basis), np.zeros((degree + 1, degree + 1))))
        # A ridge keeps a poor first guess usable; the next pass starts from a better one.
        exact = factorise(gram)
        factors = exact or factorise_with_ridge(gram)
        if factors is None or not factors.kept.all():
            break
        triangle, inverse = np.asarray(factors.triangle), np.asarray(factors.inverse)
        basis = _correct_recurrence(basis, triangle)
        if exact and amplification(gram.diagonal(), inverse) < _WELL_CONDITIONED:
            return basis
    raise GoodfitError(f"The values of {x.label} are too bunched for {term}.")


def _gram(basis: OrthogonalPolynomials, x: Floats) -> Floats:
    constant = np.full(len(x), basis.squares[0] ** -0.5)
    return cross_products(np.array([constant, *basis.columns(x)]))


def _stieltjes(x: Floats, degree: int) -> OrthogonalPolynomials:
    """The recurrence for values in memory, by the Stieltjes procedure."""
    centre = float(x.mean())
    spread = 2.0 ** math.frexp(np.abs(x - centre).max())[1]
    t = (x - centre) / spread
    alphas, squares = [], [float(len(x))]
    before, current = np.zeros_like(t), np.ones_like(t)
    for j in range(degree):
        alphas.append(float(t * current @ current) / squares[j])
        before, current = current, (t - alphas[j]) * current - squares[j] / squares[j - 1] * before
        squares.append(max(float(current @ current), 1e-32 * squares[j]))
    return OrthogonalPolynomials(degree, centre, spread, tuple(alphas), tuple(squares))


def _correct_recurrence(old: OrthogonalPolynomials, triangle: Floats) -> OrthogonalPolynomials:
    """From the Cholesky factor of the old polynomials' cross-products (Golub and Welsch)."""
    monic = triangle * np.sqrt(old.squares)
    leads = monic.diagonal(1) / monic.diagonal()[:-1]
    alphas = np.add(old.alphas, np.diff(leads, prepend=0))
    squares = monic.diagonal() ** 2
    return replace(old, alphas=tuple(alphas.tolist()), squares=tuple(squares.tolist()))
