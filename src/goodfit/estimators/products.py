"""Textbook products, such as the bx of a*x^2 + bx, which would pass for one parameter."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from goodfit.errors import GoodfitError, Option
from goodfit.formula.parser import ParsedModel
from goodfit.formula.syntax import Binary, Expr, Name, bare, children, names_in

_GREEK = ("mu", "nu", "xi", "pi")
_LONGEST_COLUMN = 2


def refuse_products(model: ParsedModel, parameters: Collection[str], columns: set[str]) -> None:
    """`parameters` are those that the user has not declared, and `columns` the table's others."""
    for node, term, enclosing in _names(model.right, model.right, None):
        if node.name in parameters and _is_product(node, term, enclosing, parameters, columns):
            raise GoodfitError(
                f"'{node.name}' would be one parameter. For the product, write "
                f"{node.name[0]}*{node.name[1:]}; for one parameter, rename it or list it in ",
                Option("start"),
                ".",
            )


def _names(
    node: Expr, term: Expr, enclosing: Binary | None
) -> Iterator[tuple[Name, Expr, Binary | None]]:
    """Each name, the whole product that holds it, and the sum or comparison that holds that."""
    if isinstance(node, Name):
        yield node, term, enclosing
    for child in children(node):
        if isinstance(node, Binary) and node.operator not in ("*", "/", "^"):
            yield from _names(child, child, node)
        else:
            yield from _names(child, term, enclosing)


def _is_product(
    node: Name, term: Expr, enclosing: Binary | None, parameters: Collection[str], columns: set[str]
) -> bool:
    letter, rest = node.name[0], node.name[1:]
    if not letter.isalpha() or node.name in _GREEK:
        return False
    if rest in columns and len(rest) <= _LONGEST_COLUMN:
        # In (x - mx)/sx and kx*x, a name that ends in x meets a column already.
        beside = map(bare, children(enclosing)) if enclosing else ()
        meets = any(isinstance(each, Name) and each.name in columns for each in beside)
        return not meets and columns.isdisjoint(names_in(term))
    # In ab^x the power has no multiplier, unless that is a.
    match bare(term):
        case Binary("^", Name(base), exponent) if base == node.name:
            is_letter = len(rest) == 1 and rest.islower() and rest != letter
            varies = any(n not in parameters or n[1:] in columns for n in names_in(exponent))
            return is_letter and varies
    return False
