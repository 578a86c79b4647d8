"""An expression and its exact derivatives, as one list of steps that share their work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple, cast

import numpy as np

from goodfit.formula.functions import ARITHMETIC, COMPARISONS, FUNCTIONS, Operation, special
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
from goodfit.numerics.arrays import Floats

# The derivative of f = operation(u, v) by u and by v. What is not here is piecewise constant.
_PARTIALS = {
    "+": ("1", "1"),
    "-": ("1", "-1"),
    "*": ("v", "u"),
    "/": ("1/v", "-f/v"),
    "^": FUNCTIONS["pow"].partials,
    "%%": ("1", "(f - u)/v"),
    "negative": ("-1",),
    **{name: function.partials for name, function in FUNCTIONS.items()},
}


def _as_number(test: Operation) -> Operation:
    return lambda *sides: test(*sides) * 1.0


_TESTS = COMPARISONS | {"&": np.logical_and, "|": np.logical_or, "!": np.logical_not}
_OPERATIONS: dict[str, Operation] = {
    **ARITHMETIC,
    "negative": np.negative,
    "digamma": partial(special, "digamma"),
    **{sign: _as_number(test) for sign, test in _TESTS.items()},
    **{name: function.apply for name, function in FUNCTIONS.items()},
}


class _Instruction(NamedTuple):
    """`spent` is an argument whose array nothing later reads, and so can take the result."""

    slot: int
    operation: Operation
    arguments: Callable[[Any], Any]  # picks them from the slots
    spent: int | None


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
        self._plans: dict[tuple[int, ...], list[_Instruction]] = {}
        slots = {
            name: self._step(name, Step("parameter", (), frozenset([index]), frozenset()))
            for index, name in enumerate(parameters)
        }
        self.value = self._compile(expression, slots, guards=())
        self.inputs = tuple(self._inputs)
        self.own_steps = tuple(self.steps)
        self.slopes = tuple(map(self._slope, range(len(parameters))))
        order = range(len(parameters))
        self.linear = max(self._linear_subset(order), self._linear_subset(order[::-1]), key=len)
        self.nonlinear = [index for index in order if index not in self.linear]
        self._initial_slots: list[Floats | float] = [
            self._constants.get(slot, np.nan) for slot in range(len(self.steps))
        ]

    def run(
        self, outputs: tuple[int, ...], values: Iterable[Floats | float], inputs: Iterable[Floats]
    ) -> list[Floats]:
        """The results of these steps, some of which may be scalars.

        Values and inputs broadcast. The caller mutes NumPy's warnings.
        """
        slots = self._initial_slots.copy()
        slots[: len(self.parameters)] = values
        for slot, column in zip(self._inputs.values(), inputs, strict=True):
            slots[slot] = column
        for slot, operation, arguments, spent in self._plans.get(outputs) or self._plan(outputs):
            if spent is not None:
                slots[slot] = operation(*arguments(slots), out=slots[spent])
            else:
                slots[slot] = operation(*arguments(slots))
        return cast("list[Floats]", [slots[slot] for slot in outputs])

    def holding(self, index: int) -> Program:
        """The same steps, in which this parameter is not among the `linear` ones to solve for."""
        other = copy(self)
        other.linear = [at for at in self.linear if at != index]
        other.nonlinear = sorted({*self.nonlinear, index})
        return other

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

    def _plan(self, outputs: tuple[int, ...]) -> list[_Instruction]:
        needed, plan = set(outputs), []
        for slot in reversed(range(len(self.steps))):
            name, arguments, *_ = self.steps[slot]
            if slot in needed and arguments:
                # A result that nothing later reads is written over, which keeps work in the cache.
                operation = _OPERATIONS[name]
                spent = [at for at in arguments if at not in needed and self._is_full_size(at)]
                out = spent[0] if spent and isinstance(operation, np.ufunc) else None
                first, *more = arguments
                pick = itemgetter(*arguments) if more else itemgetter(slice(first, first + 1))
                plan.append(_Instruction(slot, operation, pick, out))
                needed.update(arguments)
        self._plans[outputs] = plan[::-1]
        return plan[::-1]

    def _is_full_size(self, slot: int) -> bool:
        return bool(self.steps[slot].parameters and self.steps[slot].inputs)

    def _compile(
        self, node: Expr, slots: Mapping[str, int], guards: tuple[Expr, ...] | None = None
    ) -> int:
        """The step that gives `node`. With `guards`, names that are not in `slots` are columns.

        The guards are the conditions under which `ifelse` uses this part. Where one fails, an
        input is 1, so that it need not be defined there.
        """

        def compiled(child: Expr) -> int:
            return self._compile(child, slots, guards)

        if guards is not None and (names := names_in(node)) and not slots.keys() & names:
            if not isinstance(node, Name):
                for guard in reversed(guards):
                    node = Call("ifelse", (guard, node, Number(1)))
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
            case Call("ifelse", (test, yes, no)) if guards is not None and not (
                slots.keys() & names_in(test)
            ):
                return self._apply(
                    "ifelse",
                    compiled(test),
                    self._compile(yes, slots, (*guards, test)),
                    self._compile(no, slots, (*guards, Unary("!", test))),
                )
            case Call(function, arguments) if function in _OPERATIONS:
                return self._apply(function, *map(compiled, arguments))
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
                return self._constant(float(_OPERATIONS[operation](*numbers)))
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
            if operation == "ifelse" and slopes.keys() & arguments[1:]:
                # Selected rather than multiplied by 0, since the other branch may be undefined.
                test, *branches = arguments
                slopes[slot] = self._apply("ifelse", test, *(slopes.get(b, zero) for b in branches))
            names = {"f": slot, **dict(zip("uv", arguments, strict=False))}
            for argument, text in zip(arguments, _PARTIALS.get(operation, ()), strict=False):
                if argument in slopes:
                    outer = self._compile(parse_expression(text), names)
                    term = self._apply("*", outer, slopes[argument])
                    slopes[slot] = self._apply("+", slopes.get(slot, zero), term)
        return slopes.get(self.value, zero)

    def _linear_subset(self, order: Sequence[int]) -> list[int]:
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
            if operation in ("+", "-", "negative") or (operation == "ifelse" and not own[0]):
                degrees.append(max(own))
            elif operation == "*" or (operation == "/" and not own[1]):
                degrees.append(min(sum(own), 2))
            else:
                degrees.append(2 if any(own) else int(slot in among))
        return degrees[self.value]


program_of = lru_cache(maxsize=128)(Program)
