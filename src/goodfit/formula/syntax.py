"""The tree of an expression, and its text as R would print it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from goodfit.errors import GoodfitError, kind_of

_LETTER = r"[A-Za-z_]|[^\x00-\x9f\s−×·“”‘’]"
NAME_PATTERN = rf"(?:{_LETTER}|\.(?![0-9]))(?:{_LETTER}|[0-9.])*"
_SYNTACTIC = re.compile(r"(?:[^\W\d_]|\.(?![0-9]|$))")
_RESERVED = {"TRUE", "FALSE", "True", "False", "NA", "and", "or", "not", "in", "if", "for"}

# Binding strength, as in R. Only ^ groups to the right.
PRECEDENCE = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 4),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "%in%": 7,
    "%%": 7,
    ":": 8,
    "^": 10,
}
UNARY_PRECEDENCE = {"!": 3, "+": 9, "-": 9}
_OPERAND_PRECEDENCE = 11
INDEX = "["  # as in R, Vm[state] is a call of this function


@dataclass(frozen=True)
class _Node:
    span: tuple[int, int] = field(default=(0, 0), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Number(_Node):
    """`whole` keeps the digits of an integer that is too long for `value` to hold."""

    value: float
    whole: int | None = None


@dataclass(frozen=True)
class Logical(_Node):
    value: bool


@dataclass(frozen=True)
class Text(_Node):
    value: str


@dataclass(frozen=True)
class Name(_Node):
    name: str


@dataclass(frozen=True)
class Dot(_Node):
    """All the other columns."""


@dataclass(frozen=True)
class Group(_Node):
    """Brackets, kept because they are part of a term's name."""

    inner: Expr


@dataclass(frozen=True)
class Unary(_Node):
    operator: str
    operand: Expr


@dataclass(frozen=True)
class Binary(_Node):
    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Call(_Node):
    """`keywords` has one entry for each argument, empty where it is given by position."""

    function: str
    arguments: tuple[Expr, ...]
    keywords: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.keywords:
            object.__setattr__(self, "keywords", ("",) * len(self.arguments))


Expr: TypeAlias = Number | Logical | Text | Name | Dot | Group | Unary | Binary | Call


# The kind of an error that a name in backticks may cure. A shell can swallow such a name.
BACKTICKS = "backticks"


class SpotError(GoodfitError):
    """A fault at `span` of a model's text. `pointing` shows the text with the spot marked."""

    def __init__(self, message: str, span: tuple[int, int] = (0, 0), kind: str = "") -> None:
        super().__init__(message, kind=kind or kind_of(message))
        self.span = span

    def pointing(self, text: str) -> GoodfitError:
        start, stop = self.span
        if start == stop:
            return GoodfitError(self.note, kind=self.note.kind)
        flat = "".join(c if c.isprintable() else " " for c in text)
        before, spot = flat[max(start - 40, 0) : start], flat[start:stop][:60]
        after = flat[start + len(spot) :][:30]
        marks = " " * len(before) + "^" * max(len(spot), 1)
        return GoodfitError(self.note, f"\n  {before}{spot}{after}\n  {marks}", kind=self.note.kind)


def children(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Group(only) | Unary(_, only):
            return (only,)
        case Binary(_, left, right):
            return (left, right)
        case Call(_, arguments):
            return arguments
    return ()


def with_children(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`node` with `change` applied to each child."""
    match node:
        case Group(inner):
            return Group(change(inner), span=node.span)
        case Unary(operator, operand):
            return Unary(operator, change(operand), span=node.span)
        case Binary(operator, left, right):
            return Binary(operator, change(left), change(right), span=node.span)
        case Call(function, arguments, keywords):
            return Call(function, tuple(map(change, arguments)), keywords, span=node.span)
    return node


def walk(node: Expr) -> Iterator[Expr]:
    """Every node, parents first and left to right."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(children(current)))


def names_in(*nodes: Expr) -> tuple[str, ...]:
    found = (part.name for node in nodes for part in walk(node) if isinstance(part, Name))
    return tuple(dict.fromkeys(found))


def summands(node: Expr) -> list[tuple[str, Expr]]:
    """The parts of `a + b - c`, each with the sign before it."""
    parts = []
    while isinstance(node, Binary) and node.operator in ("+", "-"):
        parts.append((node.operator, node.right))
        node = node.left
    return [("+", node), *reversed(parts)]


def map_summands(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`node` with each part of its sum changed. It does not recurse, so the sum may be long."""
    (_, first), *rest = summands(node)
    total = change(first)
    for sign, part in rest:
        total = Binary(sign, total, change(part), span=node.span)
    return total


def ungroup(node: Expr) -> Expr:
    while isinstance(node, Group):
        node = node.inner
    return node


def bare(node: Expr) -> Expr:
    """`node` without the brackets and the I() around it."""
    match ungroup(node):
        case Call("I", (inner,)):
            return bare(inner)
    return ungroup(node)


def quoted(name: str) -> str:
    """A column's name as a formula needs it."""
    is_syntactic = _SYNTACTIC.match(name) and re.fullmatch(NAME_PATTERN, name)
    return name if is_syntactic and name not in _RESERVED else _delimit(name, "`")


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`, in R's choice of fixed or scientific."""
    import numpy as np

    # A long integer is read back digit for digit, so it cannot be padded with zeros.
    fixed = f"{value:.0f}" if abs(value) >= 2**53 else np.format_float_positional(value, trim="-")
    scientific = np.format_float_scientific(value, trim="-")
    return fixed if len(fixed) <= len(scientific) else scientific


def deparse(node: Expr, context: int = 0) -> str:
    """Text that parses back to `node`, bracketed if it binds less tightly than `context`."""
    strength = _OPERAND_PRECEDENCE
    match node:
        case Number(value, whole):
            text = number_text(value) if whole is None else str(whole)
            strength = UNARY_PRECEDENCE["-"] if text[0] == "-" else strength
        case Logical(flag):
            text = "TRUE" if flag else "FALSE"
        case Text(words):
            text = _delimit(words, '"')
        case Name(name):
            text = quoted(name)
        case Dot():
            text = "."
        case Group(inner):
            text = f"({deparse(inner)})"
        case Unary(operator, operand):
            strength = UNARY_PRECEDENCE[operator]
            text = operator + deparse(operand, strength)
        case Binary("+" | "-"):
            strength = PRECEDENCE["+"]
            (_, first), *rest = summands(node)  # in a loop, as a formula's sum may be long
            later = (f" {sign} {deparse(part, strength + 1)}" for sign, part in rest)
            text = deparse(first, strength) + "".join(later)
        case Binary(operator, left, right):
            strength = PRECEDENCE[operator]
            sides = (strength + 1, strength - 1) if operator == "^" else (strength, strength + 1)
            joint = operator if operator in ("^", "/", ":", "%%") else f" {operator} "
            text = deparse(left, sides[0]) + joint + deparse(right, sides[1])
        case Call(function, (name, index)) if function == INDEX:
            text = f"{deparse(name)}[{deparse(index)}]"
        case Call(function, arguments, keywords):
            pairs = zip(keywords, map(deparse, arguments), strict=True)
            text = f"{function}({', '.join(f'{k} = {v}' if k else v for k, v in pairs)})"
    return f"({text})" if strength < context else text


def _delimit(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark
