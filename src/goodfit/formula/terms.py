"""Expands the right side of a formula into terms, in R's order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from goodfit import limits
from goodfit.formula.syntax import (
    Binary,
    Call,
    Dot,
    Expr,
    Group,
    Name,
    Number,
    SpotError,
    Unary,
    deparse,
    summands,
    ungroup,
    walk,
)

_Term = frozenset[int]


@dataclass(frozen=True)
class Terms:
    """Each term is the positions in `variables` that it multiplies, in rising order."""

    variables: tuple[Expr, ...]
    terms: tuple[tuple[int, ...], ...]
    offsets: tuple[Expr, ...]
    intercept: bool


def expand(right: Expr, others: Sequence[str], is_number: Callable[[Expr], bool]) -> Terms:
    """`others` is what `.` stands for; `is_number` says whether `v^2` is a square."""
    expansion = _Expansion(others, is_number)
    terms = sorted(expansion.terms_of(right, adding=True), key=len)
    return Terms(
        tuple(expansion.variables),
        tuple(tuple(sorted(term)) for term in terms),
        tuple(expansion.offsets),
        expansion.intercept,
    )


def with_terms(right: Expr, labels: Iterable[str], intercept: bool) -> str:
    """A right side with these terms in place of its own, and its offsets as they were written."""
    calls = (node for node in walk(right) if isinstance(node, Call))
    offsets = dict.fromkeys(deparse(call) for call in calls if call.function == "offset")
    return " + ".join([*([] if intercept else ["0"]), *labels, *offsets])


class _Expansion:
    def __init__(self, others: Sequence[str], is_number: Callable[[Expr], bool]) -> None:
        self.variables: dict[Expr, int] = {}
        self.offsets: dict[Expr, None] = {}
        self.intercept = True
        self._others = others
        self._is_number = is_number

    def terms_of(self, node: Expr, adding: bool) -> list[_Term]:
        """`adding` is false under a minus sign, where a 1 removes the intercept."""
        match node:
            case Group(inner) | Unary("+", inner):
                return self.terms_of(inner, adding)
            case Unary("-", operand):
                if self.terms_of(operand, not adding):
                    raise _not_a_term("There is nothing before this to remove it from.", node)
                return []
            case Number(value) if value in (0, 1):
                self.intercept = bool(value) == adding
                return []
            case Number():
                raise _not_a_term("A number other than 0 or 1 is not a term.", node)
            case Dot():
                return [self._variable(Name(name, span=node.span)) for name in self._others]
            case Call("offset", (offset,)):
                self.offsets[offset] = None
                return []
            case Binary("+" | "-"):
                return self._sum(node, adding)
            case Binary("^"):
                return self._power(node, adding)
            case Binary(":" | "*" | "/" | "%in%"):
                return self._crossing(node, adding)
        return [self._variable(node)]

    def _variable(self, node: Expr) -> _Term:
        return frozenset([self.variables.setdefault(node, len(self.variables))])

    def _sum(self, node: Expr, adding: bool) -> list[_Term]:
        terms: dict[_Term, None] = {}
        for sign, part in summands(node):
            for term in self.terms_of(part, adding == (sign == "+")):
                if sign == "+":
                    terms[term] = None
                else:
                    terms.pop(term, None)
            _check_count(len(terms), node)
        return list(terms)

    def _crossing(self, node: Binary, adding: bool) -> list[_Term]:
        left, right = self.terms_of(node.left, adding), self.terms_of(node.right, adding)
        if not left or not right:
            raise _not_a_term(f"In a formula, {node.operator} joins two terms.", node)
        if node.operator == "/":
            nest = frozenset().union(*left)
            return _distinct(chain(left, (nest | term for term in right)), node)
        if node.operator == "%in%":
            nest = frozenset().union(*right)
            return _distinct((term | nest for term in left), node)
        products = (a | b for a in left for b in right)
        return _distinct(chain(left, right, products) if node.operator == "*" else products, node)

    def _power(self, node: Binary, adding: bool) -> list[_Term]:
        base = ungroup(node.left)
        if isinstance(base, (Name, Call)) and self._is_number(base):
            return [self._variable(Call("I", (node,), span=node.span))]
        order = ungroup(node.right)
        if not isinstance(order, Number) or order.value < 1 or order.value % 1:
            raise _not_a_term("A power of several terms is a whole number from 1.", node)
        terms = bases = self.terms_of(base, adding)
        if len(bases) < 2 and isinstance(base, (Binary, Unary)):
            raise _not_a_term("In a formula, ^ crosses several terms.", node)
        for _ in range(min(int(order.value), len(bases)) - 1):
            before, terms = terms, _distinct((a | b for a in bases for b in terms), node)
            if terms == before:
                break
        return terms


def _distinct(terms: Iterable[_Term], node: Expr) -> list[_Term]:
    seen: dict[_Term, None] = {}
    for term in terms:
        seen[term] = None
        _check_count(len(seen), node)
    return list(seen)


def _check_count(count: int, node: Expr) -> None:
    if count > limits.TERMS:
        message = f"This expands to more than {limits.TERMS:,} terms. Cross fewer variables."
        raise SpotError(message, node.span)


def _not_a_term(problem: str, node: Expr) -> SpotError:
    example = "I(2*x)" if isinstance(node, Number) else f"I({deparse(node)})"
    return SpotError(f"{problem} For arithmetic, wrap it in I(), as in {example}.", node.span)
