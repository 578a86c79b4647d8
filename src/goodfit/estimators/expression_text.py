"""An expression with numbers in place of its parameters, as text that reproduces the fit."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.derivatives import Program
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Group,
    Name,
    Number,
    Unary,
    deparse,
    with_children,
)
from goodfit.formula.tokens import tokenize
from goodfit.model.equation_text import digits_needed, to_digits, tolerance
from goodfit.model.sums import EXACT, Sums
from goodfit.numerics.arrays import Floats


def substitute(node: Expr, meanings: Mapping[str, Expr]) -> Expr:
    if isinstance(node, Name):
        return meanings.get(node.name, node)
    return with_children(node, lambda child: substitute(child, meanings))


def fitted_at(program: Program, values: Floats, points: Points) -> Floats:
    return program.run((program.value,), values, points.inputs)[0]


def digits_for(program: Program, values: Floats, points: Points, fitted: Floats, sums: Sums) -> int:
    """How many figures of `values` it takes to give `fitted` at these points."""
    share = math.sqrt(float(points.root_weights @ points.root_weights) / sums.weight)

    def error(rounded: Floats) -> float:
        gaps = (fitted_at(program, rounded, points) - fitted) * points.root_weights
        return float(np.hypot.reduce(gaps))

    return digits_needed(values, error, share * tolerance(sums))


def without_rounding(program: Program, values: Floats, points: Points) -> Floats:
    """In a fit that is exact but for rounding, 0 for each value that is nothing else."""
    noise = 50 * EXACT * np.abs(points.y).max()

    def is_exact(trial: Floats) -> bool:
        return bool(np.abs(fitted_at(program, trial, points) - points.y).max() <= noise)

    if is_exact(values):
        for index in range(len(values)):
            trial = values.copy()
            trial[index] = 0
            values = trial if is_exact(trial) else values
    return values


def text_of(node: Expr, names: tuple[str, ...], values: Floats, digits: int) -> str:
    numbers = map(Number, (to_digits(values, digits) + 0.0).tolist())
    return plain_text(substitute(node, dict(zip(names, numbers, strict=True))))


def plain_text(node: Expr) -> str:
    text = deparse(_simplify_signs(node))
    # Products are set close, as in a linear model's equation.
    for token in reversed(tokenize(text)):
        if token[:2] == ("operator", "*"):
            text = f"{text[: token.span[0] - 1]}*{text[token.span[1] + 1 :]}"
    return text


def _simplify_signs(node: Expr) -> Expr:
    """Without `+ -2*x`, `--2`, `-0`, `+ 0`, `0 +`, `(2)` and `*exp(0*x)`."""
    node = with_children(node, _simplify_signs)
    match node:
        case Call("pi", ()):
            return Name("pi")
        case Binary("+" | "-", left, Number(0)):
            return left
        case Binary("+", Number(0), right):
            return right
        case Group(Number(value) as number) if value >= 0:
            return number
        case Binary("*", left, Call("exp", (Binary("*", Number(0), _),))):
            return left
        case Unary("-", Number(0) as zero):
            return zero
        case Unary("-", operand):
            return _without_minus(operand) or node
        case Binary("+" | "-" as sign, left, right) if positive := _without_minus(right):
            return Binary("-" if sign == "+" else "+", left, positive)
    return node


def _without_minus(node: Expr) -> Expr | None:
    match node:
        case Number(value) if value < 0:
            return Number(-value)
        case Binary("*" | "/", left, _) if positive := _without_minus(left):
            return replace(node, left=positive)
    return None
