"""Text and numbers as LaTeX sets them, and how wide they come out."""

from __future__ import annotations

import re
from decimal import Decimal

from goodfit.render.formats import cells
from goodfit.render.formats.characters import visible, width

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ηeta θtheta κkappa λlambda μmu µmu νnu πpi ρrho "
    "σsigma τtau φvarphi χchi ψpsi ωomega ΔDelta ΣSigma ΩOmega"
)
# pdfLaTeX stops at these unless they are spelled as maths.
SYMBOLS = {
    **{entry[0]: "\\" + entry[1:] for entry in _GREEK.split()},
    **{high: f"{{}}^{{{low}}}" for high, low in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣᵇ", "0123456789-xb", strict=True)},
    **{low: f"{{}}_{{{plain}}}" for low, plain in zip("₀₁₂₃ᵢⱼ", "0123ij", strict=True)},
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "±": r"\pm",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "√": r"\surd",
    "∞": r"\infty",
    "→": r"\rightarrow",
    "ŷ": r"\hat{y}",
    "ȳ": r"\bar{y}",
    "⋮": r"\vdots",
    "∑": r"\sum",
}
SPECIALS = {special: "\\" + special for special in "&%$#_{}"}
# Brackets and stars are braced, or a preceding \\ or \item would take them as its argument.
_IN_TEXT = str.maketrans(
    SPECIALS
    | {character: f"${maths}$" for character, maths in SYMBOLS.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
# Ems in Computer Modern, rounded up for letters. Any other character is taken as wide.
_EMS = {
    character: ems
    for characters, ems in {
        ".,:;'!|[]il": 0.278, " fj": 0.334, "()rstI": 0.395, "²³*": 0.45, "cez": 0.445,
        '0123456789ago/$"{}': 0.5, "bdhknpquvxy_": 0.556, "-−+=<>": 0.778, "mwMW%@": 1.0,
    }.items()
    for character in characters
}  # fmt: skip
_WIDE = 0.78
_SCIENTIFIC = re.compile(r"(?<![\w.])-?\d+(?:\.\d*)?e[-+]\d\d+(?!\w|\.\d)")
_LONGEST_WORD = 12


def escape(text: str) -> str:
    # The braces keep two hyphens from becoming a dash.
    return re.sub("-(?=-)", "-{}", visible(text).translate(_IN_TEXT))


def prose(text: str) -> str:
    """Escaped, with each number such as 2e-16 set as maths. A long word may be broken."""
    plain = [_breakable(part) for part in _SCIENTIFIC.split(text)]
    numbers = [number(found) for found in _SCIENTIFIC.findall(text)]
    return "".join(part + each for part, each in zip(plain, [*numbers, ""], strict=True))


def _breakable(text: str) -> str:
    return "".join(
        breakable(word) if len(word) > 2.5 * _LONGEST_WORD else escape(word)
        for word in re.split("( )", text)
    )


def breakable(text: str) -> str:
    """Escaped, for a narrow column: a line may end after a sign, or within a long word."""
    pieces = re.findall(rf"[^ _:*/,]{{1,{_LONGEST_WORD}}}[ _:*/,]*|[ _:*/,]+", text)
    return r"\allowbreak{}".join(map(escape, pieces)).replace(r" \allowbreak{}", " ")


def without_small_powers(cell: str) -> str:
    """`2.007e+02` as `200.7`, wherever that adds no digit and few zeros."""

    def plain(found: re.Match[str]) -> str:
        value = Decimal(found[0])
        is_short = int(value.as_tuple().exponent) <= 0 and value.adjusted() >= -4
        return "0" if not value else f"{value:f}" if is_short else found[0]

    return _SCIENTIFIC.sub(plain, cell)


def number(cell: str) -> str:
    """A cell for which `cells.is_numeric` holds."""
    shown, stars = cells.split_stars(without_small_powers(cell))
    shown = re.sub(r"e([-+]\d+)", lambda found: rf"{{\times}}10^{{{int(found[1])}}}", shown)
    shown = re.sub(r",(?=\d)", "{,}", shown).replace("−", "-").replace("Inf", r"\infty")
    shown = shown.replace("< ", "<").replace("<", "{<}")
    return f"${shown}^{{{stars}}}$" if stars else f"${shown}$"


def number_ems(cell: str) -> float:
    """The width of `number(cell)`, or of a part of it."""
    base, powers = re.subn(r"e[-+]\d+", "×10", cell.replace("< ", "<").rstrip("*"))
    exponents = "".join(str(int(each)) for each in re.findall(r"e([-+]\d+)", cell))
    raised = 0.4 * len(exponents) + 0.23 * exponents.count("-") + 0.41 * cell.count("*")
    return ems(base) + raised + 0.05 * (powers + ("*" in cell))


def ems(text: str) -> float:
    return sum(_EMS.get(each) or _WIDE * width(each) for each in visible(text))
