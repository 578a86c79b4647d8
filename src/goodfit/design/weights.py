"""Weights that are not simply given: those from known errors, and from the fitted values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from goodfit.data.source import Source
from goodfit.design.evaluation import Columns, evaluate
from goodfit.design.rows import Rows
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Binary, Call, Expr, Name, Number, names_in, walk, with_children
from goodfit.numerics.arrays import Floats

# A call and not a name, so that nothing takes it for a column.
FITTED = Call("fitted", ())


@dataclass(frozen=True, eq=False)
class Sigma:
    """The user's `sigma`, in the place of `weights`."""

    given: object


@dataclass(frozen=True, eq=False)
class FittedWeights:
    """`weights` that use `fitted`, whose values `mean` gives. Without it, all rows weigh 1."""

    text: str
    mean: Callable[[Rows], Floats] | None = None


def mentions_fitted(text: str, source: Source) -> bool:
    """A column of that name is a column."""
    if FITTED.function not in text or source.find(text) or source.find(FITTED.function):
        return False
    return FITTED.function in names_in(parse_expression(text))


def uses_fitted(weights: Expr | Floats | None) -> bool:
    return isinstance(weights, Expr) and FITTED in walk(weights)


def exchange(node: Expr, old: Expr, new: Expr) -> Expr:
    return new if node == old else with_children(node, lambda child: exchange(child, old, new))


def weights_at(weights: Expr, columns: Columns, fitted: Floats) -> Floats:
    key = ""  # no column has this name
    return evaluate(exchange(weights, FITTED, Name(key)), {**columns, key: fitted})


def weights_of(weights: Expr, rows: Rows, fitted: Floats) -> Floats:
    columns = {name: rows.of(rows.block.columns[name]) for name in names_in(weights)}
    return weights_at(weights, columns, fitted)


def inverse_square(sigma: Expr | Floats) -> Expr | Floats:
    if isinstance(sigma, Expr):
        return Binary("/", Number(1), Binary("^", sigma, Number(2)))
    with np.errstate(all="ignore"):
        return 1 / sigma**2
