"""What each variable of a formula is: a factor, or numeric columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from goodfit import limits
from goodfit.design.basis import Basis, InlineBasis, is_basis_call, read_basis
from goodfit.design.factors import Factor, level_text
from goodfit.design.schema import FACTOR_CALLS, Schema
from goodfit.formula.arguments import CONSTANTS, arguments_of, items_of
from goodfit.formula.syntax import (
    BACKTICKS,
    Binary,
    Call,
    Expr,
    Logical,
    Name,
    Number,
    SpotError,
    Text,
    Unary,
    bare,
    deparse,
    names_in,
    with_children,
)


class Power(NamedTuple):
    """A power of an expression, or with `basis` that basis's column number `degree`, from 1."""

    label: str
    expression: Expr
    degree: int = 1
    basis: Basis | None = None


@dataclass(frozen=True)
class Numeric:
    """Each column is a name and the powers that multiply to give it."""

    label: str
    columns: tuple[tuple[str, tuple[Power, ...]], ...]


def label_of(node: Expr) -> str:
    return deparse(_name_constants(node))


def _name_constants(node: Expr) -> Expr:
    if isinstance(node, Call) and node.function in CONSTANTS and not node.arguments:
        return Name(node.function)
    return with_children(node, _name_constants)


def variable_of(node: Expr, schema: Schema) -> Factor | Numeric:
    """`node` has its names resolved."""
    label = label_of(node)
    if isinstance(node, Text):
        problem = "This term uses no column. A column's name goes in backticks, not quotes."
        raise SpotError(problem, node.span, BACKTICKS)
    if not names_in(node):
        raise SpotError("This term uses no column.", node.span)
    if isinstance(node, Binary) and node.operator == "|":
        raise SpotError("goodfit has no random effects. Add the group as a factor.", node.span)
    if is_basis_call(node):
        basis, x = read_basis(node)
        if not isinstance(basis, InlineBasis):
            return _basis_columns(basis, _power(x, schema), label)
    is_call = isinstance(node, Call) and node.function in FACTOR_CALLS
    if is_call or schema.checked(node)[1] in ("text", "boolean"):
        return _factor(node, label, schema)
    return Numeric(label, ((label, _powers(node, schema)),))


def is_single_number(node: Expr, schema: Schema) -> bool:
    variable = variable_of(node, schema)
    return isinstance(variable, Numeric) and len(variable.columns) == 1


def _powers(node: Expr, schema: Schema) -> tuple[Power, ...]:
    """Seeing x and I(x^2) as powers of one thing lets the fit centre it."""
    match bare(node):
        case Binary("*", left, right) if names_in(left) and names_in(right):
            return _powers(left, schema) + _powers(right, schema)
        case Binary("^", base, Number(k)) if k in range(2, limits.POLYNOMIAL_DEGREE + 1):
            return (_power(base, schema)._replace(degree=int(k)),)
    return (_power(node, schema),)


def _power(node: Expr, schema: Schema) -> Power:
    node = bare(node)
    label = label_of(node)
    return Power(f"({label})" if isinstance(node, (Binary, Unary)) else label, schema.number(node))


def _basis_columns(basis: Basis, x: Power, label: str) -> Numeric:
    x = x if basis.is_plain_powers else x._replace(basis=basis)
    columns = ((name, (x._replace(degree=k),)) for k, name in enumerate(basis.names(label), 1))
    return Numeric(label, tuple(columns))


def _factor(node: Expr, label: str, schema: Schema) -> Factor:
    if not (isinstance(node, Call) and node.function in FACTOR_CALLS):
        expression, kind = schema.checked(node)
        declared = schema.types[node.name].declared_levels if isinstance(node, Name) else None
        return Factor(label, expression, kind, declared or (), zone=schema.zone_of(node))
    given = arguments_of(node, "x", "ref" if node.function == "relevel" else "levels")
    factor = _factor(given["x"], label, schema)
    if "levels" in given:
        levels = dict.fromkeys(_level(item) for item in items_of(given["levels"]))
        return replace(factor, levels=tuple(levels))
    if node.function != "relevel":
        return factor
    if "ref" not in given:
        raise SpotError('Name the reference level, as in relevel(g, ref = "b").', node.span)
    reference = given["ref"]
    if isinstance(reference, Number) and reference.value.is_integer():  # a position, as in R
        return replace(factor, reference=int(_level(reference)))
    return replace(factor, reference=_level(reference))


def _level(node: Expr) -> str:
    match node:
        case Text(text):
            return text
        case Number(_, int(whole)):
            return str(whole)
        case Unary("-", Number(_, int(whole))):
            return str(-whole)
        case Number(value):
            return level_text(min(value, 1e18), "number")
        case Unary("-", Number(value)):
            return level_text(-value, "number")
        case Logical(flag):
            return level_text(flag, "boolean")
    raise SpotError("A level is a number, or text in quotes.", node.span)
