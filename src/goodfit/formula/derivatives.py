"""An expression and its exact derivatives, as one list of steps that share their work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import (
    Binary,
    Call,
    Expr,
    Group,
    Logical,
    Name,
    Number,
    SpotError,
    Unary,
    names_in,
)

# The derivative of f = operation(u, v) by u and by v. What is not here is a step: flat.
_PARTIALS = {
    "+": ("1", "1"),
    "-": ("1", "-1"),
    "*": ("v", "u"),
    "/": ("1/v", "-f/v"),
    "^": ("v*u^(v - 1)", "f*log(u)"),
    "%%": ("1", "(f - u)/v"),
    "negative": ("-1",),
    "log": ("1/u",),
    "ln": ("1/u",),
    "log2": ("1/(u*log(2))",),
    "log10": ("1/(u*log(10))",),
    "log1p": ("1/(1 + u)",),
    "exp": ("f",),
    "sqrt": ("0.5/f",),
    "abs": ("(u > 0) - (u < 0)",),
    "sin": ("cos(u)",),
    "cos": ("-sin(u)",),
    "tan": ("1 + f^2",),
    "asin": ("1/sqrt(1 - u^2)",),
    "acos": ("-1/sqrt(1 - u^2)",),
    "atan": ("1/(1 + u^2)",),
    "arctan": ("1/(1 + u^2)",),
    "sinh": ("cosh(u)",),
    "cosh": ("sinh(u)",),
    "tanh": ("1/cosh(u)^2",),
}


def _as_number(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *sides: test(*sides) * 1.0


_TESTS = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal, "&": np.logical_and, "|": np.logical_or, "!": np.logical_not,
}  # fmt: skip
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": np.mod, "negative": np.negative,
    **{sign: _as_number(test) for sign, test in _TESTS.items()},
    **{name: function.apply for name, function in FUNCTIONS.items()},
}  # fmt: skip

# A step, its operation, and the steps that hold its arguments and perhaps its `out`.
_Call = tuple[int, Any, tuple[int, ...]]


class Step(NamedTuple):
    """`arguments` are earlier steps. The sets say what the result depends on, by position."""

    operation: str
    arguments: tuple[int, ...]
    parameters: frozenset[int]
    inputs: frozenset[int]


class Program:
    """`inputs` are the largest parts of the expression that hold columns and no parameter.

    `value` and `slopes` are the steps that give the expression and its derivative by each
    parameter. It is linear in the `linear` parameters, all at once.
    """

    def __init__(self, expression: Expr, parameters: tuple[str, ...]) -> None:
        self.parameters = parameters
        self.steps: list[Step] = []
        self._known: dict[object, int] = {}
        self._constants: dict[int, float] = {}
        self._inputs: dict[Expr, int] = {}
        self._plans: dict[tuple[int, ...], list[_Call]] = {}
        for index, name in enumerate(parameters):
            self._step(name, Step("parameter", (), frozenset([index]), frozenset()))
        self.value = self._compiled(expression, dict(self._known), with_inputs=True)
        self.inputs = tuple(self._inputs)
        self.own_steps = tuple(self.steps)
        self.slopes = tuple(map(self._slope, range(len(parameters))))
        order = range(len(parameters))
        self.linear = max(self._linear(order), self._linear(order[::-1]), key=len)
        self.nonlinear = [index for index in order if index not in self.linear]
        self._blank = [self._constants.get(slot) for slot in range(len(self.steps))]

    def run(self, outputs: tuple[int, ...], values: Any, inputs: Any) -> list[Any]:
        """The results of these steps. Values and inputs broadcast; the caller mutes warnings."""
        slots: list[Any] = self._blank.copy()
        slots[: len(self.parameters)] = values
        for slot, column in zip(self._inputs.values(), inputs, strict=True):
            slots[slot] = column
        for slot, operation, arguments in self._plans.get(outputs) or self._plan(outputs):
            slots[slot] = operation(*[slots[at] for at in arguments])
        return [slots[slot] for slot in outputs]

    @cached_property
    def multipliers(self) -> dict[int, int]:
        """Each nonlinear parameter that multiplies a fitted exponential or power, and that step."""
        return {
            own: other
            for step in self.own_steps
            if step.operation == "*"
            for own, other in (step.arguments, step.arguments[::-1])
            if own in self.nonlinear
            and self.steps[other].operation in ("exp", "^")
            and self.steps[other].inputs
        }

    def _plan(self, outputs: tuple[int, ...]) -> list[_Call]:
        needed, plan = set(outputs), []
        for slot in reversed(range(len(self.steps))):
            name, arguments, *_ = self.steps[slot]
            if slot in needed and arguments:
                # A result that nothing later reads is written over, which keeps work in the cache.
                operation = _OPERATIONS[name]
                spent = [at for at in arguments if at not in needed and self._is_full_size(at)]
                out = spent[:1] if isinstance(operation, np.ufunc) else []
                plan.append((slot, operation, (*arguments, *out)))
                needed.update(arguments)
        self._plans[outputs] = plan[::-1]
        return plan[::-1]

    def _is_full_size(self, slot: int) -> bool:
        return bool(self.steps[slot].parameters and self.steps[slot].inputs)

    def _compiled(self, node: Expr, slots: dict[Any, int], with_inputs: bool = False) -> int:
        def compiled(child: Expr) -> int:
            return self._compiled(child, slots, with_inputs)

        if with_inputs and (names := names_in(node)) and not slots.keys() & names:
            if node not in self._inputs:
                step = Step("input", (), frozenset(), frozenset([len(self._inputs)]))
                self._inputs[node] = self._step(node, step)
            return self._inputs[node]
        match node:
            case Name(name):
                return slots[name]
            case Number(value) | Logical(value):
                return self._constant(value)
            case Group(inner) | Unary("+", inner) | Call("I", (inner,)):
                return compiled(inner)
            case Unary(sign, operand):
                return self._apply("negative" if sign == "-" else sign, compiled(operand))
            case Binary(sign, left, right) if sign in _OPERATIONS:
                return self._apply(sign, compiled(left), compiled(right))
            case Call(function, (argument,)) if function in _OPERATIONS:
                return self._apply(function, compiled(argument))
        raise SpotError("This works on columns only, and has no derivative.", node.span)

    def _step(self, key: object, step: Step) -> int:
        if key not in self._known:
            self._known[key] = len(self.steps)
            self.steps.append(step)
        return self._known[key]

    def _constant(self, value: float) -> int:
        slot = self._step(float(value), Step("constant", (), frozenset(), frozenset()))
        self._constants[slot] = float(value)
        return slot

    def _apply(self, operation: str, *arguments: int) -> int:
        numbers = [self._constants.get(slot) for slot in arguments]
        if None not in numbers:
            with np.errstate(all="ignore"):
                return self._constant(_OPERATIONS[operation](*numbers))
        match operation, numbers:
            case ("+" | "-", [_, 0]) | ("*" | "/" | "^", [_, 1]) | ("*", [0, _]):
                return arguments[0]
            case ("+", [0, _]) | ("*", [1, _] | [_, 0]):
                return arguments[1]
            case "^", [_, 2]:
                return self._apply("*", arguments[0], arguments[0])
        used = [self.steps[slot] for slot in arguments]
        parameters = frozenset().union(*(step.parameters for step in used))
        inputs = frozenset().union(*(step.inputs for step in used))
        return self._step((operation, arguments), Step(operation, arguments, parameters, inputs))

    def _slope(self, parameter: int) -> int:
        zero = self._constant(0)
        slopes = {parameter: self._constant(1)}
        for slot, (operation, arguments, *_) in enumerate(self.own_steps):
            names = {"f": slot, **dict(zip("uv", arguments, strict=False))}
            for argument, text in zip(arguments, _PARTIALS.get(operation, ()), strict=False):
                if argument in slopes:
                    partial = self._compiled(parse_expression(text), names)
                    term = self._apply("*", partial, slopes[argument])
                    slopes[slot] = self._apply("+", slopes.get(slot, zero), term)
        return slopes.get(self.value, zero)

    def _linear(self, order: Sequence[int]) -> list[int]:
        chosen: list[int] = []
        for index in order:
            if self._degree({*chosen, index}) <= 1:
                chosen.append(index)
        return sorted(chosen)

    def _degree(self, among: set[int]) -> int:
        """In these parameters together; 2 stands for anything that is not linear."""
        degrees: list[int] = []
        for slot, (operation, arguments, *_) in enumerate(self.own_steps):
            own = [degrees[at] for at in arguments]
            if operation in ("+", "-", "negative"):
                degrees.append(max(own))
            elif operation == "*" or (operation == "/" and not own[1]):
                degrees.append(min(sum(own), 2))
            else:
                degrees.append(2 * any(own) if own else slot in among)
        return degrees[self.value]


program_of = lru_cache(maxsize=128)(Program)
