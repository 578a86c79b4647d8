"""Offers the model that was probably meant, under the error about one that could not be fitted.

Nothing is ever fitted on a guess: `mx` may well be a parameter's name.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from goodfit import limits
from goodfit.data.source import find_column
from goodfit.errors import GoodfitError, RowError
from goodfit.formula.equivalents import equivalent_of
from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import Call, Expr, names_in, quoted, walk
from goodfit.formula.tokens import Token, tokenize

_DELIMITED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣᵇ"
_LOWERED = str.maketrans(_RAISED, "0123456789-xb")


class offering_respelling:
    """A context manager, written as a class because `fit` enters it in tight loops."""

    def __init__(self, text: str | None, columns: Sequence[str]) -> None:
        self._text, self._columns = text, columns

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if not isinstance(error, GoodfitError) or isinstance(error, RowError):
            return
        if self._text and (meant := respell(self._text, self._columns)):
            raise GoodfitError(
                error.note, f"\nTry: {meant}", kind="backticks" if "`" in meant else ""
            ) from None


def respell(text: str, columns: Sequence[str]) -> str | None:
    """`text` with what handwriting leaves out put in, if that makes a model of these columns.

    >>> respelt("y = mx² + b", ["x", "y"])
    'y = m*x^2 + b'
    """
    if len(text) > limits.FORMULA_CHARACTERS:
        return None
    meant = _with_response(_with_backticks(text, columns), columns)
    try:
        meant = _with_operators(_with_powers(meant), columns)
        model = parse_model(meant)
    except GoodfitError:
        return None
    unknown = _unknown(model.right, columns)
    if _unknown(model.left, columns) or not names_in(model.left):
        return None
    if unknown and len(unknown) == len(names_in(model.right)):
        return None
    if unknown and not model.is_equation:
        # Single letters are an equation's parameters; longer names are likelier misspelt columns.
        calls = {node.function for node in walk(model.right) if isinstance(node, Call)}
        if any(len(name) > 1 for name in unknown) or not calls <= FUNCTIONS.keys():
            return None
        if len(unknown) == 1 and "*" not in meant:
            return None
        if any(equivalent_of(name) and f"{name}(" in text for name in unknown):
            return None  # another package's s() or i(), which the error has answered
        meant = re.sub(rf"({_DELIMITED})|~", lambda found: found[1] or "=", meant)
    return meant if meant != text else None


def _unknown(node: Expr, columns: Sequence[str]) -> list[str]:
    return [name for name in names_in(node) if not find_column(name, columns)]


def _with_backticks(text: str, columns: Sequence[str]) -> str:
    lower = text.lower()
    odd = {c.lower(): c for c in columns if c and c.lower() in lower and quoted(c) != c}
    if not odd:
        return text
    names = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))
    pattern = rf"""(["'])({names})\1|(?<![\w.^])({names})(?![\w.])|{_DELIMITED}"""

    def in_backticks(found: re.Match[str]) -> str:
        name = odd.get((found[2] or found[3] or "").lower())
        return quoted(name) if name else found[0]

    return re.sub(pattern, in_backticks, text, flags=re.IGNORECASE)


def _with_response(text: str, columns: Sequence[str]) -> str:
    """In a table of two columns, `f(x) =` or no left side at all stands for the second."""
    if len(columns) != 2:
        return text
    right = re.sub(r"^\s*(?:[fg]\(\w+\)|ŷ)\s*=\s*", "", text)
    if "~" in right or "=" in right:
        return text
    return f"{quoted(columns[1])} {'~' if find_column(right, columns) else '='} {right}"


def _with_powers(text: str) -> str:
    pattern = rf"({_DELIMITED})|[{_RAISED}]+"
    return re.sub(pattern, lambda found: found[1] or f"^{found[0].translate(_LOWERED)}", text)


def _with_operators(text: str, columns: Sequence[str]) -> str:
    """`2x`, `mx`, `a(x - h)` and `a sin x`, written out."""
    pieces, end, before = [], 0, None
    for token in tokenize(text)[:-1]:
        gap, piece = text[end : token.span[0]], text[slice(*token.span)]
        if token.kind == "name" and _is_product(piece, text[token.span[1] :], columns):
            piece = f"{piece[0]}*{piece[1:]}"
        if before and before.kind == "name" and before.text in FUNCTIONS and _is_value(token):
            gap, piece = "", f"({piece})"
        elif (
            before
            and _is_factor(before, columns)
            and (token[:2] == ("operator", "(") or token.kind in ("name", "column"))
        ):
            gap = "*"
        pieces += [gap, piece]
        end, before = token.span[1], token
    return "".join([*pieces, text[end:]])


def _is_value(token: Token) -> bool:
    return token.kind in ("number", "name", "column")


def _is_factor(token: Token, columns: Sequence[str]) -> bool:
    """What is written straight before another factor: a number, a bracket or a parameter."""
    if token.kind == "name":
        is_letter = len(token.text) == 1 and token.text not in ("C", "I", "c", ".")
        return is_letter and not find_column(token.text, columns)
    return token.kind == "number" or token[:2] == ("operator", ")")


def _is_product(name: str, rest: str, columns: Sequence[str]) -> bool:
    """A letter run into a one-letter column, or into the e of `e^`."""
    known = name in FUNCTIONS or name == "pi" or find_column(name, columns) or name[0] in columns
    is_base = name.endswith("e") and rest.startswith("^")
    return len(name) == 2 and (name[1] in columns or is_base) and not known
