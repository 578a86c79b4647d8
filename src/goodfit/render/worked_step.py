"""One line of working, written once and set as both text and LaTeX.

In the notation, `[a / b]` is a fraction and `√{a}` a root. It never holds text of the user's.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from goodfit.numerics.digits import significant
from goodfit.render.document import Maths
from goodfit.render.formats.latex import maths_number

_WIDTH, _MOST_TERMS = 78, 6
_FRACTION = re.compile(r"\[(.+?) / (.+?)\]")
_LATEX = {
    "SSres": r"SS_{\mathrm{res}}",
    "SStot": r"SS_{\mathrm{tot}}",
    "SSreg": r"SS_{\mathrm{reg}}",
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


def step(label: str, formula: str, numbers: str, result: float, meaning: str) -> Maths:
    line = f"{formula} = {numbers} = {result_text(result)}"
    return Maths(_as_text(line), _as_latex(line), label, meaning)


def sum_of(terms: Sequence[float], complete: bool) -> str:
    """Every term if they fit on the line, and otherwise the first two and the last."""
    shown = [significant(term) for term in terms]
    if not complete or len(shown) > _MOST_TERMS or len(" + ".join(shown)) > _WIDTH - 32:
        shown = [*shown[: min(2, len(shown) // 2)], "…", shown[-1]]
    return " + ".join(shown)


def result_text(value: float) -> str:
    if isinstance(value, int):
        return str(value)
    # An R² of 0.99999987 must not be shown as 1.
    nines = 0 if math.isnan(value) or not 0 < 1 - abs(value) < 1e-5 else -math.log10(1 - abs(value))
    return significant(value, max(6, min(int(nines) + 2, 16)))


def _as_text(line: str) -> str:
    line = re.sub(r"√\{\[(.+?)\]\}", r"√(\1)", line)
    return re.sub(r"[\[\]{}]", "", line).replace(" / ", "/")


def _as_latex(line: str) -> str:
    line = _FRACTION.sub(lambda m: rf"\frac{{{m[1].strip('()')}}}{{{m[2]}}}", line)
    return _SPELLED.sub(lambda m: _LATEX.get(m[0]) or maths_number(m[0]), line)
