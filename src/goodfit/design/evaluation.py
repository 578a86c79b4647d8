"""The values of a checked expression over a block's columns."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import TypeAlias, cast

import numpy as np

from goodfit.design.intervals import Intervals
from goodfit.errors import Note, Option
from goodfit.formula.functions import ARITHMETIC, COMPARISONS, FUNCTIONS, Operation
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
from goodfit.numerics.arrays import Flags, Floats, Numbers
from goodfit.reducers.block import Labels, Values
from goodfit.reducers.long_integers import add, is_long, pair_of, require_exact, widen

LEAVE_OUT = Note(
    "Correct the value, or leave the row out with ", Option("where"), " or ", Option("exclude"), "."
)


Columns: TypeAlias = Mapping[str, Values]
_Precision: TypeAlias = type[np.floating]


def _power(base: Floats, exponent: Floats) -> Floats:
    # NumPy's general power is some twenty times slower than a product.
    if np.ndim(exponent) == 0 and exponent in (2, 3, 4):
        square = base * base
        return square if exponent == 2 else square * (base if exponent == 3 else square)
    return np.power(base, exponent)


_ARITHMETIC: dict[str, Operation] = ARITHMETIC | {"^": _power}


def evaluate(node: Expr, values: Columns) -> Floats:
    """A numeric expression, as an array or a scalar. True is 1, false is 0, and NaN undefined."""
    return as_numbers(evaluate_exactly(node, values)).real


def evaluate_exactly(node: Expr, values: Columns) -> Values:
    """Any expression. Long integers keep their digits, also through `+`, `-` and `%%`."""
    with np.errstate(all="ignore"):
        return _value(node, values, np.float64)


def as_numbers(values: Values) -> Numbers:
    """For the values of an expression that `Schema.number` has checked."""
    assert not isinstance(values, Labels)
    return values


def _value(node: Expr, values: Columns, precision: _Precision) -> Values:
    match node:
        case Name(name):
            column = values[name]
            if isinstance(column, Labels) or precision is not np.float64:
                return column
            return widen(column)
        case Number(_, int(whole)) if precision is np.float64:
            return _scalar(np.complex128(pair_of(whole)))
        case Number(value) | Logical(value):
            return _scalar(precision(value))
        case Text(text):
            return Labels(np.zeros(1, np.intp), (text,))
        case Group(inner) | Unary("+", inner) | Call("I", (inner,)):
            return _value(inner, values, precision)
        case Unary(sign, operand):
            numbers = as_numbers(_value(operand, values, precision))
            return -numbers if sign == "-" else _truth(numbers == 0, np.isnan(numbers))
        case Binary("%in%", left, Call(_, items)):
            precision = _precision(node, values)
            subject = _value(left, values, precision)
            matches = (_compare("==", subject, _value(item, values, precision)) for item in items)
            return reduce(np.maximum, matches, _scalar(np.float64(0)))
        case Binary(sign, left, right) if sign in COMPARISONS:
            precision = _precision(node, values)
            return _compare(sign, _value(left, values, precision), _value(right, values, precision))
        case Binary(sign, left, right):
            sides = (as_numbers(_value(side, values, precision)) for side in (left, right))
            return _binary(sign, *sides)
        case Call("is.na", (argument,)):
            return 1.0 * is_missing(_value(argument, values, precision))
        case Call("cut", (argument, *_)) if intervals := Intervals.of(node):
            x = as_numbers(_value(argument, values, _precision(node, values)))
            return intervals.classify(x.real)
        case Call(function, arguments):
            operands = [_value(argument, values, precision) for argument in arguments]
            match operands:
                case [test, Labels() as yes, Labels() as no]:
                    return _choose_labels(as_numbers(test), yes, no)
            return FUNCTIONS[function].apply(*(as_numbers(each).real for each in operands))
    raise AssertionError(f"{node} was not checked")


def _scalar(value: np.generic) -> Numbers:
    """A NumPy scalar serves wherever an array does, and broadcasts."""
    return cast("Numbers", value)


def _choose_labels(test: Numbers, yes: Labels, no: Labels) -> Labels:
    """`ifelse` with text in both branches."""
    levels = tuple(dict.fromkeys((*yes.levels, *no.levels)))
    positions = {level: code for code, level in enumerate(levels)}
    recoded = np.array([*(positions[level] for level in no.levels), -1])[no.codes]
    return Labels(np.where(np.isnan(test), -1, np.where(test != 0, yes.codes, recoded)), levels)


def _precision(comparison: Expr, values: Columns) -> _Precision:
    """Narrow floats are compared in their own type, as in NumPy: a float32 0.1 equals 0.1."""
    types = [getattr(values[name], "dtype", np.dtype(float)) for name in names_in(comparison)]
    is_narrow = types and all(each.kind == "f" and each.itemsize < 8 for each in types)
    return np.result_type(*types).type if is_narrow else np.float64


def is_missing(values: Values) -> Flags:
    return values.missing() if isinstance(values, Labels) else np.isnan(values)


def _binary(sign: str, left: Numbers, right: Numbers) -> Numbers:
    if sign in _ARITHMETIC:
        if is_long(left) or is_long(right):
            return _long_arithmetic(sign, *_with_rounded_constant(left, right))
        return _ARITHMETIC[sign](left, right)
    # Three-valued logic: TRUE decides an |, and FALSE an &, although the other side is unknown.
    left_unknown, right_unknown = np.isnan(left), np.isnan(right)
    if sign == "&":
        holds = (left != 0) & (right != 0)
        return _truth(holds, holds & (left_unknown | right_unknown))
    holds = ((left != 0) & ~left_unknown) | ((right != 0) & ~right_unknown)
    return _truth(holds, ~holds & (left_unknown | right_unknown))


def _long_arithmetic(sign: str, left: Numbers, right: Numbers) -> Numbers:
    if sign in ("+", "-") and (is_long(left) or is_long(right)):
        return add(left, right if sign == "+" else -right)
    if sign == "%%":
        remainder: Numbers = (left.real % right.real + left.imag) % right.real
        return remainder
    return _ARITHMETIC[sign](left.real, right.real)


def _with_rounded_constant(left: Numbers, right: Numbers) -> tuple[Numbers, Numbers]:
    """Beside a column of floats, a long constant is rounded as that column's values were."""
    if any(side.ndim and is_long(side) for side in (left, right)) or not (left.ndim or right.ndim):
        return left, right
    return left.real, right.real


def _truth(holds: Numbers, unknown: Flags) -> Floats:
    """1 and 0, or NaN where it is unknown."""
    truth = np.asarray(holds, np.float64)
    np.copyto(truth, np.nan, where=unknown)
    return truth


def _compare(sign: str, first: Values, second: Values) -> Floats:
    if isinstance(first, Labels) and isinstance(second, Labels):
        first, second = (first, second) if len(first) >= len(second) else (second, first)
        holds = COMPARISONS[sign](first.equals(second), True)  # text has only == and !=
        return _truth(holds, first.missing() | second.missing())
    left, right = as_numbers(first), as_numbers(second)
    if is_long(left) or is_long(right):
        left, right = _with_rounded_constant(left, right)
        if is_long(left) and is_long(right):
            require_exact(np.where(left == right, left, 0))
    return _truth(COMPARISONS[sign](left, right), np.isnan(left) | np.isnan(right))


def why_undefined(node: Expr, row: Columns) -> tuple[str, str]:
    """The problem and its remedy, where `node` is not finite on this one row."""
    for child in _operands_in_use(node, row):
        value = evaluate_exactly(child, row)
        if np.any(value.codes < 0 if isinstance(value, Labels) else ~np.isfinite(value)):
            return why_undefined(child, row)
    cells = ((name, row[name]) for name in names_in(node))
    given = " and ".join(
        f"'{name}' is {np.ravel(cell)[0].real:g}"
        for name, cell in cells
        if not isinstance(cell, Labels)
    )
    if Intervals.of(node):
        remedy = "Widen the breaks, which may be -Inf or Inf, or set include.lowest = TRUE. "
        problem = f"{deparse(children(node)[0])} is in no interval of cut() where {given},"
        return problem, Note(remedy, LEAVE_OUT)
    problem = f"{deparse(node)} has no finite value" + (f" where {given}," if given else "")
    if isinstance(node, Call) and node.function in FUNCTIONS and FUNCTIONS[node.function].domain:
        need = f"{node.function} needs a value {FUNCTIONS[node.function].domain}. "
        return problem, Note(need, LEAVE_OUT)
    return problem, LEAVE_OUT


def _operands_in_use(node: Expr, row: Columns) -> tuple[Expr, ...]:
    match node:
        case Call("ifelse", (test, yes, no)):
            return test, yes if np.all(evaluate(test, row)) else no
        case Call("cut", (first, *_)) | Binary("%in%", first, _):
            return (first,)
    return children(node)
