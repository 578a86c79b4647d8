"""An equation whose parameters differ by a factor, written out for each level."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from goodfit.estimators.expression_text import plain_text
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import (
    Binary,
    Expr,
    Group,
    Number,
    Unary,
    children,
    deparse,
    summands,
    with_children,
)
from goodfit.render.document import Document, Maths
from goodfit.results.summary import Estimates, ModelKind


def equation_blocks(fit: Estimates) -> Document:
    """One equation, unless its parameters all differ by the same factor."""
    levels = level_equations(fit.kind, fit.equation, (row.term for row in fit.coefficients))
    blocks = [Maths(equation, label=f"Where {test}:") for test, equation in levels.items()]
    return blocks or [Maths(fit.equation)]


def level_equations(kind: ModelKind, equation: str, terms: Iterable[str]) -> dict[str, str]:
    """Each level's equation, by its condition. Empty if there is only the one."""
    if kind == "formula" or not any(term.endswith("]") for term in terms):
        return {}
    model = parse_model(equation)
    tests = {tuple(values) for values in _sums(model.right)}
    if len(tests) != 1:
        return {}
    left = deparse(model.left)
    return {test: f"{left} = {plain_text(_where(test, model.right))}" for test in tests.pop()}


def _sums(node: Expr) -> list[dict[str, float]]:
    values = _by_test(node)
    return [values] if values else [each for child in children(node) for each in _sums(child)]


def _where(test: str, node: Expr) -> Expr:
    values = _by_test(node)
    return Number(values[test]) if test in values else with_children(node, partial(_where, test))


def _by_test(node: Expr) -> dict[str, float]:
    """The numbers of a sum such as (2*(g == "a") - 3*(g == "b")). Empty for anything else."""
    values: dict[str, float] = {}
    for sign, part in summands(node.inner) if isinstance(node, Group) else ():
        match part:
            case Binary("*", Number(value), Group(test)):
                found = {deparse(test): value}
            case Binary("*", Unary("-", Number(value)), Group(test)):
                found = {deparse(test): -value}
            case _:
                found = _by_test(part)
        if not found:
            return {}
        values |= {test: value if sign == "+" else -value for test, value in found.items()}
    return values
