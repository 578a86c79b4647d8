"""The values of a checked expression over a block's columns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Group,
    Logical,
    Name,
    Number,
    Text,
    Unary,
    children,
    deparse,
    names_in,
)
from goodfit.reducers.block import Labels
from goodfit.reducers.long_integers import add, is_long, pair_of, require_exact, widen

LEAVE_OUT = "Correct the value, or leave the row out with where or exclude."


def _power(base: Any, exponent: Any) -> Any:
    # NumPy's general power is some twenty times slower than a product.
    if np.ndim(exponent) == 0 and exponent in (2, 3, 4):
        square = base * base
        return square if exponent == 2 else square * (base if exponent == 3 else square)
    return np.power(base, exponent)


_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(node: Expr, values: Mapping[str, Any]) -> Any:
    """An array, a scalar or Labels. True is 1, false is 0, and NaN is unknown or undefined."""
    found = evaluate_exactly(node, values)
    return found if isinstance(found, Labels) else found.real


def evaluate_exactly(node: Expr, values: Mapping[str, Any]) -> Any:
    """As `evaluate`, but long integers keep their digits, also through `+`, `-` and `%%`."""
    with np.errstate(all="ignore"):
        return _value(node, values, np.float64)


def _value(node: Expr, values: Mapping[str, Any], precision: Any) -> Any:
    match node:
        case Name(name):
            column = values[name]
            is_ready = isinstance(column, Labels) or precision is not np.float64
            return column if is_ready else widen(column)
        case Number(_, int(whole)) if precision is np.float64:
            return np.complex128(pair_of(whole))
        case Number(value) | Logical(value):
            return precision(value)
        case Text(text):
            return Labels(np.zeros(1, np.intp), (text,))
        case Group(inner) | Unary("+", inner) | Call("I", (inner,)):
            return _value(inner, values, precision)
        case Unary(sign, operand):
            inner_value = _value(operand, values, precision)
            return -inner_value if sign == "-" else 1 - _truth(inner_value)
        case Binary("%in%", left, Call(_, items)):
            precision = _precision(node, values)
            subject = _value(left, values, precision)
            matches = (_compare("==", subject, _value(item, values, precision)) for item in items)
            return reduce(np.maximum, matches, np.float64(0))
        case Binary(sign, left, right):
            precision = _precision(node, values) if sign in _COMPARISONS else precision
            return _binary(sign, _value(left, values, precision), _value(right, values, precision))
        case Call("is.na", (argument,)):
            return 1.0 * is_missing(_value(argument, values, precision))
        case Call(function, (argument,)):
            return FUNCTIONS[function].apply(_value(argument, values, precision).real)
    raise AssertionError(f"{node} was not checked")


def _precision(comparison: Expr, values: Mapping[str, Any]) -> Any:
    """Narrow floats are compared in their own type, as in NumPy: a float32 0.1 equals 0.1."""
    types = [getattr(values[name], "dtype", np.dtype(float)) for name in names_in(comparison)]
    is_narrow = types and all(each.kind == "f" and each.itemsize < 8 for each in types)
    return np.result_type(*types).type if is_narrow else np.float64


def is_missing(values: Any) -> Any:
    return values.codes < 0 if isinstance(values, Labels) else np.isnan(values)


def _binary(sign: str, left: Any, right: Any) -> Any:
    if sign in _ARITHMETIC:
        if is_long(left) or is_long(right):
            return _long_arithmetic(sign, *_with_rounded_constant(left, right))
        return _ARITHMETIC[sign](left, right)
    if sign in _COMPARISONS:
        return _compare(sign, left, right)
    left, right = _truth(left), _truth(right)
    # One side can settle it although the other is unknown.
    settles = float(sign == "|")
    return np.where((left == settles) | (right == settles), settles, np.minimum(left, right))


def _long_arithmetic(sign: str, left: Any, right: Any) -> Any:
    if sign in ("+", "-") and (is_long(left) or is_long(right)):
        return add(left, right if sign == "+" else -right)
    if sign == "%%":
        return (left.real % right.real + left.imag) % right.real
    return _ARITHMETIC[sign](left.real, right.real)


def _with_rounded_constant(left: Any, right: Any) -> tuple[Any, Any]:
    """Beside a column of floats, a long constant is rounded as that column's values were."""
    if any(side.ndim and is_long(side) for side in (left, right)) or not (left.ndim or right.ndim):
        return left, right
    return left.real, right.real


def _truth(values: Any) -> Any:
    return np.sign(np.abs(values))


def _compare(sign: str, left: Any, right: Any) -> Any:
    if isinstance(left, Labels):
        numbering = {label: code for code, label in enumerate({*left.levels, *right.levels})}
        left, right = (
            np.array([*map(numbering.get, side.levels), np.nan])[side.codes]
            for side in (left, right)
        )
    elif is_long(left) or is_long(right):
        left, right = _with_rounded_constant(left, right)
        if is_long(left) and is_long(right):
            require_exact(np.where(left == right, left, 0))
    return np.where(np.isnan(left) | np.isnan(right), np.nan, _COMPARISONS[sign](left, right))


def why_undefined(node: Expr, row: Mapping[str, Any]) -> tuple[str, str]:
    """The problem and its remedy, where `node` is not finite on this one row."""
    for child in children(node):
        value = evaluate(child, row) if not _is_list(child) else 0.0
        if not isinstance(value, Labels) and not np.isfinite(value).all():
            return why_undefined(child, row)
    numbers = (name for name in names_in(node) if not isinstance(row[name], Labels))
    given = " and ".join(f"'{name}' is {np.ravel(row[name])[0].real:g}" for name in numbers)
    problem = f"{deparse(node)} has no finite value" + (f" where {given}," if given else "")
    domain = FUNCTIONS[node.function].domain if isinstance(node, Call) else ""
    need = f"{node.function} needs a value {domain}. " if isinstance(node, Call) and domain else ""
    return problem, need + LEAVE_OUT


def _is_list(node: Expr) -> bool:
    return isinstance(node, Call) and node.function == "c"
