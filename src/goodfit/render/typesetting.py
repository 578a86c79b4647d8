"""An equation as a textbook prints it: `0.5*x^2 - 3e-07*x` becomes 0.5x² − 3×10⁻⁷x."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence

from goodfit.formula.syntax import SpotError
from goodfit.formula.tokens import Token, tokenize
from goodfit.numerics.digits import significant
from goodfit.render.formats.characters import visible

_ROUNDING = 1e-12
_SUPERSCRIPTS = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SIGNS = {"-": "−", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "!": "not ", ",": ", "}
_SPACED = {"+", "-", "=", "==", "!=", "<", "<=", ">", ">=", "&", "|", "%in%", "~"}


def number(value: float, digits: int = 6) -> str:
    text = significant(value, digits)
    whole, point, rest = text.partition(".")
    if "e" not in text and abs(value) >= 10_000 and math.isfinite(value):
        text = f"{int(whole):,}{point}{rest}"
    return typeset_number(text)


def r2_text(r2: float, digits: int = 4) -> str:
    """With more digits where fewer would round to a perfect fit."""
    while r2 != 1 and digits < 16 and significant(r2, digits) == "1":
        digits += 1
    return number(0 if abs(r2) < _ROUNDING else r2, digits)


def with_caret(exponent: str) -> str:
    return f"^{exponent}" if re.fullmatch(r"[\w.]+", exponent) else f"^({exponent})"


def terms_of(
    equation: str,
    superscript: Callable[[str], str] = with_caret,
    escape: Callable[[str], str] = visible,
) -> list[str]:
    """The pieces between which a line may break, each but the first starting with its sign.

    `superscript` sets an exponent that is not a whole number, and `escape` is given all else.
    """
    try:
        tokens = tokenize(equation)[:-1]
    except SpotError:
        return [escape(equation)]
    return "".join(_Typesetter(tokens, superscript, escape).pieces(0, len(tokens))).split("\n")


class _Typesetter:
    def __init__(
        self,
        tokens: Sequence[Token],
        superscript: Callable[[str], str],
        escape: Callable[[str], str],
    ) -> None:
        self.tokens, self.superscript, self.escape = tokens, superscript, escape

    def pieces(self, at: int, stop: int, in_exponent: bool = False) -> list[str]:
        """Inside an exponent nothing is raised again, since it would be too small to read."""
        pieces, start, depth = [], at, 0
        while at < stop:
            kind, text, _ = self.tokens[at]
            after = at + 1
            if not in_exponent and (self._is(at, "^") or self._is_power_of_e(at)):
                after = self._operand_end(after)
                pieces.append(("e" if kind == "name" else "") + self._exponent(at + 1, after))
            elif kind in ("number", "column"):
                pieces.append(self._operand(at))
            elif kind != "operator":
                pieces.append(self.escape(text))
            elif text == "*":
                pieces.append("" if self._is_implicit_product(at) else "·")
            else:
                depth += (text == "(") - (text == ")")
                sign = self.escape(_SIGNS.get(text, text))
                joins = at > start and (
                    self.tokens[at - 1].kind != "operator" or self._is(at - 1, ")")
                )
                if joins and text in _SPACED and not in_exponent:
                    sign = ("\n" if text in "+-" and not depth else " ") + sign + " "
                pieces.append(sign)
            at = after
        return pieces

    def _is(self, at: int, *operators: str) -> bool:
        return any(t.kind == "operator" and t.text in operators for t in self.tokens[at : at + 1])

    def _is_power_of_e(self, at: int) -> bool:
        """Not exp(x)^2, which as a tower would mean something else."""
        is_call = self.tokens[at][:2] == ("name", "exp") and self._is(at + 1, "(")
        return is_call and not self._is(self._group_end(at + 1), "^")

    def _operand(self, at: int) -> str:
        """In brackets, if it now looks like a sum or a product where that would be misread."""
        kind, text, _ = self.tokens[at]
        shown = typeset_number(text) if kind == "number" else self.escape(text)
        bound = self._is(at - 1, "/") or self._is(at + 1, "^")
        if kind == "number":
            compound = bound and "×" in shown
        else:
            signs = "[-+*/^ ]" if bound else "[-+]"
            found = re.search(signs, re.sub(r"\(.*\)", "", text))
            compound = bool(found) and (bound or self._is(at - 1, "*", "-"))
        return f"({shown})" if compound else shown

    def _is_implicit_product(self, at: int) -> bool:
        """Whether a product needs no dot: 3x, and not 3·age, 3·2, 1/3·x or x²·z."""
        before, after = self.tokens[at - 1], self.tokens[min(at + 1, len(self.tokens) - 1)]
        plain = (
            before.kind == "number"
            and "e" not in before.text.lower()
            and not self._is(at - 2 - self._is(at - 2, "-"), "^", "/")
        )
        return plain and after.kind == "name" and len(after.text) == 1 and after.text.isascii()

    def _operand_end(self, at: int) -> int:
        while self._is(at, "-", "+"):
            at += 1
        at = self._group_end(at + (not self._is(at, "(")))
        return self._operand_end(at + 1) if self._is(at, "^") else min(at, len(self.tokens))

    def _group_end(self, at: int) -> int:
        """Past the brackets that open at `at`, if any do."""
        depth = 0
        while at < len(self.tokens) and (depth or self._is(at, "(")):
            depth += self._is(at, "(") - self._is(at, ")")
            at += 1
        return at

    def _exponent(self, start: int, stop: int) -> str:
        wrapped = self._is(start, "(") and self._group_end(start) == stop
        text = "".join(self.pieces(start + wrapped, stop - wrapped, in_exponent=True))
        return (
            text.translate(_SUPERSCRIPTS)
            if re.fullmatch("−?[0-9]+", text)
            else self.superscript(text)
        )


def typeset_number(text: str) -> str:
    """`-3e-07` as −3×10⁻⁷."""
    mantissa, _, exponent = text.lower().replace("-", "−").partition("e")
    if not re.fullmatch("[−+]?[0-9]+", exponent):
        return text.replace("-", "−")
    power = str(int(exponent.replace("−", "-"))).replace("-", "−")
    return f"{mantissa}×10{power.translate(_SUPERSCRIPTS)}"
