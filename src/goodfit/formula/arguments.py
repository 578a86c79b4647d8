"""A call's arguments, matched as R does, and the constants among them."""

from __future__ import annotations

import math

import numpy as np

from goodfit import limits
from goodfit.formula.functions import ARITHMETIC, FUNCTIONS
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Group,
    Logical,
    Number,
    SpotError,
    Unary,
    deparse,
)

# A name that is no column becomes a call without arguments, so that no column can capture it.
CONSTANTS = {"pi": math.pi, "Inf": math.inf}
_SEQUENCE_FUZZ = 1e-10  # as in R, so that seq(0, 0.3, 0.1) reaches its end


def arguments_of(call: Call, *names: str, required: int = 1) -> dict[str, Expr]:
    """The arguments by name. The first `required` of `names` must be given."""
    pairs = list(zip(call.keywords, call.arguments, strict=True))
    given = {keyword: value for keyword, value in pairs if keyword}
    unfilled = [name for name in names if name not in given]
    given.update(zip(unfilled, (value for keyword, value in pairs if not keyword), strict=False))
    if len(given) < len(pairs) or not {*names[:required]} <= given.keys() <= {*names}:
        raise SpotError(f"Call this as {call.function}({', '.join(names)}).", call.span)
    return given


def flag_of(given: dict[str, Expr], name: str, default: bool) -> bool:
    flag = given.get(name, Logical(default))
    if not isinstance(flag, Logical):
        raise SpotError(f"{name} is TRUE or FALSE, not {deparse(flag)}.", flag.span)
    return flag.value


def whole_number_of(node: Expr, subject: str, least: int, most: int) -> int:
    """`subject` starts the error, as in "The degree of poly"."""
    if not isinstance(node, Number) or node.value not in range(least, most + 1):
        raise SpotError(f"{subject} is a whole number from {least} to {most:,}.", node.span)
    return int(node.value)


def items_of(node: Expr) -> tuple[Expr, ...]:
    return node.arguments if isinstance(node, Call) and node.function == "c" else (node,)


def numbers_of(node: Expr) -> tuple[float, ...]:
    """The numbers in `5`, `c(1, 5)`, `1:5` or `seq(0, 10, 2)`."""
    match node:
        case Call("c", items):
            return tuple(number for item in items for number in numbers_of(item))
        case Binary(":", first, last):
            return _sequence(_constant(first), _constant(last), 1.0, node)
        case Call("seq"):
            given = arguments_of(node, "from", "to", "by", required=2)
            ends = _constant(given["from"]), _constant(given["to"])
            return _sequence(*ends, _constant(given.get("by", Number(1))), node)
    return (_constant(node),)


def constant_node(value: float) -> Expr:
    """A number as an expression whose text reads back, also if it is infinite."""
    if math.isfinite(value):
        return Number(value)
    return Call("Inf", ()) if value > 0 else Unary("-", Call("Inf", ()))


def _sequence(first: float, last: float, step: float, node: Expr) -> tuple[float, ...]:
    steps = (last - first) / step + _SEQUENCE_FUZZ if step > 0 else math.nan
    if not 0 <= steps < limits.DESIGN_COLUMNS:
        problem = f"A sequence rises, in fewer than {limits.DESIGN_COLUMNS:,} steps"
        raise SpotError(f"{problem}, as in seq(0, 10, 2).", node.span)
    return tuple(min(first + index * step, last) for index in range(int(steps) + 1))


@np.errstate(all="ignore")
def _constant(node: Expr) -> float:
    value = math.nan
    match node:
        case Number(number):
            value = number
        case Group(inner) | Unary("+", inner):
            value = _constant(inner)
        case Unary("-", inner):
            value = -_constant(inner)
        case Binary(sign, left, right) if sign in ARITHMETIC:
            value = float(ARITHMETIC[sign](_constant(left), _constant(right)))
        case Call(name, ()) if name in CONSTANTS:
            value = CONSTANTS[name]
        case Call(name, items) if name in FUNCTIONS:
            if len(items) == len(FUNCTIONS[name].arguments):
                value = float(FUNCTIONS[name].apply(*map(_constant, items)))
    if math.isnan(value):
        raise SpotError("Give numbers here, such as 5, c(1, 5) or seq(0, 10, 2).", node.span)
    return value
