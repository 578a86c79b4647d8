"""The constants of `poly` and `scale`. As in R, they come from every row that has a value."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from goodfit.data.source import Source
from goodfit.design.evaluation import evaluate
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, counted
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Logical,
    Number,
    deparse,
    names_in,
    with_children,
)
from goodfit.numerics.arrays import Floats
from goodfit.numerics.products import cross_products
from goodfit.numerics.triangular import amplification, factorise, factorise_with_ridge
from goodfit.reducers.block import Block

_SAMPLE_ROWS = 4096
_ROUNDS, _SETTLED = 8, 30


@dataclass(frozen=True)
class Recurrence:
    """Orthogonal polynomials in t = (x − centre)/spread.

    p[j+1] = (t − alphas[j])·p[j] − (squares[j]/squares[j−1])·p[j−1], and `squares[j]` is the sum
    of p[j]² over the data.
    """

    centre: float
    spread: float
    alphas: tuple[float, ...]
    squares: tuple[float, ...]

    def columns(self, x: Any, one: Any = 1.0) -> list[Any]:
        """The polynomials of degree 1 and up, scaled as R's. `x` may itself be a polynomial."""
        t = x - self.centre
        t *= 1 / self.spread
        norms = np.sqrt(self.squares).tolist()
        columns = [0.0 * one, one * (1 / norms[0])]
        for j, alpha in enumerate(self.alphas):
            column = t - alpha
            column *= columns[-1]
            column -= columns[-2] * (norms[j] / norms[j - 1])
            column *= norms[j] / norms[j + 1]
            columns.append(column)
        return columns[2:]


@dataclass(frozen=True)
class _PolynomialGram:
    node: Expr
    recurrence: Recurrence

    def empty(self) -> Floats:
        return np.zeros((len(self.recurrence.squares),) * 2)

    def step(self, block: Block) -> Floats:
        return self.of(_finite(self.node, block))

    def of(self, x: Floats) -> Floats:
        constant = np.full(len(x), self.recurrence.squares[0] ** -0.5)
        return cross_products(np.array([constant, *self.recurrence.columns(x)]))

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right


@dataclass(frozen=True)
class SomeDistinct:
    """Up to `most` different values of an expression."""

    node: Expr
    most: int

    def empty(self) -> Floats:
        return np.empty(0)

    def step(self, block: Block | Rows) -> Floats:
        return self.merge(self.empty(), _finite(self.node, block))

    def merge(self, left: Floats, right: Floats) -> Floats:
        distinct = np.union1d(left, right)
        places = np.linspace(0, len(distinct) - 1, min(self.most, len(distinct)))
        return distinct.take(places.round().astype(np.intp))


def learn_recurrence(source: Source, node: Expr, degree: int, label: str) -> Recurrence:
    """Polynomials that are orthogonal on a sample are nearly so on the whole, which one
    well-conditioned pass then corrects."""
    columns = names_in(node)
    sample = _finite(node, source.sample(columns, _SAMPLE_ROWS))
    if len(np.unique(sample)) <= degree:
        sample = source.fold(SomeDistinct(node, degree + 1), columns)
    if len(sample) <= degree:
        raise GoodfitError(
            f"{label} needs at least {degree + 1} different values, and {deparse(node)} has "
            f"{counted(len(sample), 'value')}." + (" Lower the degree." if degree > 1 else "")
        )
    recurrence = _on_sample(sample, degree)
    for _ in range(_ROUNDS):
        products = source.fold(_PolynomialGram(node, recurrence), columns)
        # A ridge keeps a poor first guess usable; the next round starts from a better one.
        exact = factorise(products)
        factors = exact or factorise_with_ridge(products)
        if factors is None or not factors.kept.all():
            break
        triangle, inverse = np.asarray(factors.triangle), np.asarray(factors.inverse)
        recurrence = _correct_recurrence(recurrence, triangle)
        if exact and amplification(products.diagonal(), inverse) < _SETTLED:
            return recurrence
    raise GoodfitError(f"The values of {deparse(node)} are too bunched for {label}.")


def with_scales(node: Expr, source: Source, notes: list[str]) -> Expr:
    """`node` with each `scale(x)` written out with its mean and standard deviation."""
    node = with_children(node, lambda child: with_scales(child, source, notes))
    if not (isinstance(node, Call) and node.function == "scale"):
        return node
    inner, centred, scaled = node.arguments
    label = f"scale({deparse(inner)})"
    found = learn_recurrence(source, inner, 1, label)
    count, squares = found.squares[0], found.squares[1] * found.spread**2
    rest = found.alphas[0] * found.spread
    mean = found.centre + rest
    shown = written = inner
    if centred == Logical(True):
        # In two steps, because the mean of values far from zero needs more than one double.
        written = Binary("-", Binary("-", inner, Number(found.centre)), Number(rest))
        shown = Binary("-", inner, Number(mean))
    else:
        squares += count * mean**2
    if scaled == Logical(True):
        divisor = Number(math.sqrt(squares / (count - 1)))
        shown, written = Binary("/", shown, divisor), Binary("/", written, divisor)
    notes.append(f"{label} is {deparse(shown)}.")
    return written


def _finite(node: Expr, block: Block | Rows) -> Floats:
    values = np.broadcast_to(evaluate(node, block.columns), block.size)
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def _on_sample(x: Floats, degree: int) -> Recurrence:
    centre = float(x.mean())
    spread = 2.0 ** math.frexp(np.abs(x - centre).max())[1]
    t = (x - centre) / spread
    alphas, squares = [], [float(len(x))]
    before, current = np.zeros_like(t), np.ones_like(t)
    for j in range(degree):
        alphas.append(float(t * current @ current) / squares[j])
        before, current = current, (t - alphas[j]) * current - squares[j] / squares[j - 1] * before
        squares.append(max(float(current @ current), 1e-32 * squares[j]))
    return Recurrence(centre, spread, tuple(alphas), tuple(squares))


def _correct_recurrence(old: Recurrence, triangle: Floats) -> Recurrence:
    """From the Cholesky factor of the old polynomials' cross-products (Golub and Welsch)."""
    monic = triangle * np.sqrt(old.squares)
    leads = monic.diagonal(1) / monic.diagonal()[:-1]
    alphas = np.add(old.alphas, np.diff(leads, prepend=0))
    squares = monic.diagonal() ** 2
    return Recurrence(old.centre, old.spread, tuple(alphas.tolist()), tuple(squares.tolist()))
