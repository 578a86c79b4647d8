"""Parses formulas, equations and expressions. Nothing is ever evaluated as Python."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from goodfit import limits
from goodfit.errors import GoodfitError
from goodfit.formula.syntax import (
    BACKTICKS,
    INDEX,
    PRECEDENCE,
    UNARY_PRECEDENCE,
    Binary,
    Call,
    Dot,
    Expr,
    Group,
    Logical,
    Name,
    Number,
    SpotError,
    Text,
    Unary,
    children,
    names_in,
    summands,
)
from goodfit.formula.tokens import Token, describe_stray, tokenize

_LOGICALS = {"TRUE": True, "True": True, "FALSE": False, "False": False}
_ABOVE_BAR = PRECEDENCE["|"] + 1
_TOO_DEEP = (
    f"This is nested more than {limits.FORMULA_NESTING} deep. Compute part of it as a column first."
)


@dataclass(frozen=True, eq=False)
class ParsedModel:
    """`left ~ right`, a formula, or `left = right`, an equation.

    `absorbed` holds the terms after the bar of `y ~ x | firm + year`, which are not in `right`.
    """

    text: str
    left: Expr
    right: Expr
    is_equation: bool
    absorbed: tuple[Expr, ...] = ()


@contextmanager
def pointing_into(text: str) -> Iterator[None]:
    """Show `text`, with the spot marked, under any SpotError."""
    try:
        yield
    except SpotError as error:
        raise error.pointing(text) from None


@lru_cache(maxsize=256)
def parse_model(text: str) -> ParsedModel:
    with pointing_into(text):
        parser = _Parser(text)
        if not any(token[:2] in (("operator", "~"), ("operator", "=")) for token in parser.tokens):
            raise SpotError(
                "A model is a formula, such as 'y ~ x', or an equation, such as 'y = a*x + b'. "
                "This has neither ~ nor =.",
                (0, len(text)),
            )
        if parser.at("~", "="):
            raise SpotError(
                "Put the response on the left, as in 'y ~ x'.", parser.next.span, BACKTICKS
            )
        left = parser.expression()
        is_equation = parser.takes_indices = parser.expect("~", "=").text == "="
        right = parser.expression(0 if is_equation else _ABOVE_BAR)
        absorbed = _absorbed_terms(parser, text) if parser.at("|") else ()
        parser.finish()
        # A formula's top-level sum is walked in a loop, so it may be as long as it likes.
        parts = [right] if is_equation else [part for _, part in summands(right)]
        for part in (left, *parts, *absorbed):
            _check_depth(part)
        return ParsedModel(text, left, right, is_equation, absorbed)


def _absorbed_terms(parser: _Parser, text: str) -> tuple[Expr, ...]:
    bar = parser.take()
    if text[slice(*bar.span)] != "|":
        raise SpotError("A condition in a formula goes inside I(), as in I(a or b).", bar.span)
    parts = summands(parser.expression(_ABOVE_BAR))
    if parser.at("|", "~"):
        problem = "A formula has one bar, before the factors to absorb"
        raise SpotError(f"{problem}. goodfit has no instrumental variables.", parser.next.span)
    for sign, part in parts:
        if sign == "-" or not names_in(part):
            problem = "After the bar come the factors to absorb, joined by +"
            raise SpotError(f"{problem}, as in 'y ~ x | firm + year'.", part.span)
    return tuple(dict.fromkeys(part for _, part in parts))


@lru_cache(maxsize=256)
def parse_expression(text: str) -> Expr:
    with pointing_into(text):
        parser = _Parser(text)
        node = parser.expression()
        if parser.at("="):
            raise SpotError("To compare two values, write ==.", parser.next.span)
        parser.finish()
        _check_depth(node)
        return node


def _check_depth(node: Expr) -> None:
    level = [node]
    for _ in range(limits.FORMULA_NESTING):
        if not (level := [child for parent in level for child in children(parent)]):
            return
    raise SpotError(_TOO_DEEP, node.span)


def _stray_bracket(index: Token) -> SpotError:
    return SpotError(describe_stray("["), (index.span[0], index.span[0] + 1))


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > limits.FORMULA_CHARACTERS:
            raise GoodfitError(
                f"The model's text has {len(text):,} characters, and the limit is "
                f"{limits.FORMULA_CHARACTERS:,}. 'y ~ .' stands for all the other columns."
            )
        self.tokens = tokenize(text)
        self.takes_indices = False
        self._position = 0
        self._depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self._position]

    def at(self, *operators: str) -> bool:
        return self.next.kind == "operator" and self.next.text in operators

    def take(self) -> Token:
        self._position += 1
        return self.tokens[self._position - 1]

    def expect(self, *operators: str) -> Token:
        if not self.at(*operators):
            raise self._unexpected()
        return self.take()

    def finish(self) -> None:
        if self.next.kind != "end":
            raise self._unexpected()

    def expression(self, weakest: int = 0) -> Expr:
        self._depth += 1
        if self._depth > limits.FORMULA_NESTING:
            raise SpotError(_TOO_DEEP, self.next.span)
        node = self._operand()
        while self.next.kind == "operator" and PRECEDENCE.get(self.next.text, -1) >= weakest:
            operator = self.take().text
            groups_left = operator != "^"
            right = self.expression(PRECEDENCE[operator] + (1 if groups_left else 0))
            node = Binary(operator, node, right, span=(node.span[0], right.span[1]))
        self._depth -= 1
        return node

    def _operand(self) -> Expr:
        kind, text, span = token = self.take()
        if kind == "number":
            if math.isinf(float(text)):
                raise SpotError("This number is too large.", span)
            is_long = text.isdecimal() and float(text) >= 2**53
            return Number(float(text), int(text.lstrip("0")) if is_long else None, span=span)
        if kind == "text":
            return Text(text, span=span)
        if kind == "name" and self.at("("):
            return self._call(token)
        if kind == "name" and text in _LOGICALS:
            return Logical(_LOGICALS[text], span=span)
        if kind == "name" and text == ".":
            return Dot(span=span)
        if kind in ("name", "column"):
            return self._indexed(Name(text, span=span))
        if kind == "index":
            raise _stray_bracket(token)
        if text == "(":
            inner = self.expression()
            return Group(inner, span=(span[0], self._close(token)))
        if text in UNARY_PRECEDENCE:
            operand = self.expression(UNARY_PRECEDENCE[text])
            return Unary(text, operand, span=(span[0], operand.span[1]))
        if text == ":" and self.tokens[self._position - 2].text == ":":
            raise SpotError("Leave out the package's name: ns(x, 3) for splines::ns(x, 3).", span)
        place = "at the end" if kind == "end" else f"before '{text}'"
        raise SpotError(f"A name or a number is missing {place}.", span)

    def _indexed(self, name: Name) -> Expr:
        if self.next.kind != "index" or not self.takes_indices:
            return name
        _, text, span = self.take()
        column = Name(tokenize(text[1:-1])[0].text, span=span)
        return Call(INDEX, (name, column), span=(name.span[0], span[1]))

    def _call(self, name: Token) -> Call:
        opening = self.take()
        arguments: list[Expr] = []
        keywords: list[str] = []
        while not self.at(")") and self.next.kind != "end":
            if arguments:
                self.expect(",")
            keywords.append(self._keyword())
            arguments.append(self.expression())
        span = (name.span[0], self._close(opening))
        return Call(name.text, tuple(arguments), tuple(keywords), span=span)

    def _keyword(self) -> str:
        """Takes `name =` if that comes next, and gives the name."""
        if self.next.kind != "name" or self.tokens[self._position + 1][:2] != ("operator", "="):
            return ""
        keyword = self.take().text
        self.expect("=")
        return keyword

    def _close(self, opening: Token) -> int:
        if self.next.kind == "end":
            raise SpotError("This bracket is never closed.", opening.span)
        return self.expect(")").span[1]

    def _unexpected(self) -> SpotError:
        kind, text, span = self.next
        if kind == "end":
            return SpotError("The text ends too soon.", span)
        if kind == "index":
            return _stray_bracket(self.next)
        if kind == "operator" and text != "(":
            return SpotError(f"'{text}' is not expected here.", span)
        return SpotError(
            f"An operator is missing before '{text}'. Write a product as 2*x, and put a column's "
            "name in backticks if it has spaces or signs in it: `like this`.",
            span,
            BACKTICKS,
        )
