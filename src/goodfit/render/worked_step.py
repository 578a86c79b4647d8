"""One line of working, written once and set as both text and LaTeX.

In the notation, `[a / b]` is a fraction and `√{a}` a root. `#` is the place of a number. It
never holds text of the user's.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from goodfit.design.evaluation import evaluate
from goodfit.formula.parser import parse_expression
from goodfit.numerics.digits import share_text, significant
from goodfit.render.document import Maths
from goodfit.render.formats.latex import maths_number

_WIDTH, _MOST_TERMS = 78, 6
_DIGITS, _ALL_DIGITS = 6, 17
_FRACTION = re.compile(r"\[(.+?) / (.+?)\]")
_LATEX = {
    "SSres": r"SS_{\mathrm{res}}",
    "SStot": r"SS_{\mathrm{tot}}",
    "SSreg": r"SS_{\mathrm{reg}}",
    "Sxx": "S_{xx}",
    "Sxy": "S_{xy}",
    "sx": "s_x",
    "sy": "s_y",
    "slope": r"\text{slope}",
    "intercept": r"\text{intercept}",
    "x̄": r"\bar{x}",
    "RSE": r"\mathrm{RSE}",
    "df": r"\mathit{df}",
    "adjusted ": r"\text{adjusted }",
    "undefined": r"\text{undefined}",
    "ŷ": r"\hat{y}",
    "ȳ": r"\bar{y}",
    "Σ": r"\sum ",
    "√": r"\sqrt",
    "²": "^2",
    "−": "-",
    "×": r"\times",
    "±": r"\pm",
    "…": r"\cdots",
}
_SPELLED = re.compile("|".join([r"[\d.]+e[-+]\d+", *_LATEX]))


def step(
    label: str,
    formula: str,
    numbers: tuple[str, *tuple[float, ...]],
    result: float,
    meaning: str,
    digits: int = _DIGITS,
) -> Maths:
    """`numbers` is the notation, then the numbers for its places. The result has `digits`."""
    shown = str(result) if isinstance(result, int) else _result_text(result, digits)
    line = f"{formula} = {_fill_to_reproduce(numbers[0], numbers[1:], shown, digits)} = {shown}"
    return Maths(_as_text(line), _as_latex(line), label, meaning)


def sum_of(terms: Sequence[float], complete: bool) -> tuple[str, *tuple[float, ...]]:
    """Every term if they fit on the line, and otherwise the first two and the last."""
    width = len(" + ".join(map(significant, terms)))
    if complete and len(terms) <= _MOST_TERMS and width <= _WIDTH - 32:
        return " + ".join("#" * len(terms)), *terms
    ends = [*terms[: min(2, len(terms) // 2)], terms[-1]]
    return " + ".join("#" * (len(ends) - 1) + "…#"), *ends


def as_typed(value: float, digits: int = _DIGITS) -> str:
    """A number that is short enough to have been typed keeps all its digits."""
    whole = significant(value, 14)
    return whole if whole == significant(value, 11) and digits < 14 else significant(value, digits)


def _result_text(value: float, digits: int) -> str:
    return share_text(value, digits) if 0.5 < abs(value) < 1 else significant(value, digits)


def _fill_to_reproduce(notation: str, values: Sequence[float], result: str, digits: int) -> str:
    """With the fewest digits from which a reader's own arithmetic rounds to the printed result."""
    if "…" in notation or result in ("undefined", "0"):
        return _fill(notation, values, _DIGITS)
    figures = max(digits, len(re.sub(r"\D", "", result.partition("e")[0]).strip("0")))
    for count in range(_DIGITS, _ALL_DIGITS + 1):
        numbers = _fill(notation, values, count)
        value = _value_of(numbers)
        # A value half-way between two roundings could be taken either way.
        near = (value * (1 + way * 10.0 ** -(figures + 3)) for way in (-1, 1))
        if all(float(f"{each:.{figures}g}") == float(result) for each in near):
            return numbers
    return _fill(notation, values, _ALL_DIGITS - 2)


def _fill(notation: str, values: Sequence[float], digits: int) -> str:
    for value in values:
        text = as_typed(value, digits)
        follows_sign = notation.partition("#")[0].endswith(("+ ", "− ", "× "))
        notation = notation.replace("#", f"({text})" if value < 0 and follows_sign else text, 1)
    return notation


def _value_of(numbers: str) -> float:
    text = numbers.replace("√", "sqrt").translate(str.maketrans("[]{}−×", "()()-*"))
    return float(evaluate(parse_expression(text), {}))


def _as_text(line: str) -> str:
    line = re.sub(r"√\{\[?([^{}]* [^{}]*?)\]?\}", r"√(\1)", line)
    return re.sub(r"[\[\]{}]", "", line).replace(" / ", "/")


def _as_latex(line: str) -> str:
    line = _FRACTION.sub(lambda m: rf"\frac{{{_unbracket(m[1])}}}{{{_unbracket(m[2])}}}", line)
    return _SPELLED.sub(lambda m: _LATEX.get(m[0]) or maths_number(m[0]), line)


def _unbracket(part: str) -> str:
    return part[1:-1] if part.startswith("(") else part
