"""A LaTeX fragment for `\\input`. Its tables need no package; its maths may need amsmath."""

from __future__ import annotations

from collections.abc import Iterable

from goodfit.errors import GoodfitError
from goodfit.formula import syntax
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import summands
from goodfit.render import document as doc
from goodfit.render.formats.characters import visible
from goodfit.render.formats.latex_table import table_lines
from goodfit.render.formats.latex_text import SPECIALS, SYMBOLS, escape, prose

# These also stay inert between the $$ of a Markdown page that shows no maths.
_IN_MATHS = (
    SPECIALS
    | {character: f"{{{maths}}}" for character, maths in SYMBOLS.items()}
    | {character: f"{{{character}}}" for character in "<>[]-+=:,"}
    | {"\\": r"{\backslash}", "~": r"{\sim}", "^": r"{\wedge}", "*": r"{\ast}", "|": r"{\vert}"}
    | {"`": r"{\grave{}}", "'": r"\text{'}", " ": r"\ "}
)
_OPERATORS = {"*": r"\cdot", "==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq"}
_OPERATORS |= {"&": r"\wedge", "|": r"\vee", "%%": r"\bmod", "%in%": r"\in", "!": r"\neg"}
_LINE_CHARACTERS, _TERM_CHARACTERS = 75, 80


def render(document: doc.Document) -> str:
    return "\n\n".join(map(_block, document))


def symbol(name: str) -> str:
    """A name of the user's, for maths mode: a single letter in italics, a word upright."""
    spelled = "".join(
        _IN_MATHS.get(character, character if character.isascii() else rf"\text{{{character}}}")
        for character in visible(name)
    )
    return spelled if len(name) == 1 else rf"\mathrm{{{spelled}}}"


def maths_number(shown: str) -> str:
    """A formatted number, for maths mode: `1.5e-07` becomes `1.5 \\times 10^{-7}`."""
    if not any(map(str.isdigit, shown)):
        return symbol(shown)
    mantissa, _, exponent = shown.replace("−", "-").replace(",", "{,}").partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def equation(text: str) -> str:
    """A fitted equation for maths mode, on several lines if it is long.

    Empty if it is not one, or if a term would run off the page, as text does not.
    """
    try:
        model = parse_model(text)
    except GoodfitError:
        return ""
    if not model.is_equation:
        return ""
    lines, length = [""], len(syntax.deparse(model.left))
    for place, (sign, term) in enumerate(summands(model.right)):
        size = _length(term)
        if size > _TERM_CHARACTERS:
            return ""
        if place and length + size > _LINE_CHARACTERS:
            lines, length = [*lines, "{}"], 0
        lines[-1] += f" {sign} {_maths(term)}" if place else _maths(term)
        length += size + 3
    if len(lines) == 1:
        return f"{_maths(model.left)} = {lines[0]}"
    rows = " \\\\\n& ".join(lines)
    return rf"\begin{{aligned}} {_maths(model.left)} = {{}} & {rows} \end{{aligned}}"


def _length(node: syntax.Expr) -> int:
    """About how many characters wide it is set: a fraction is stacked, and an exponent small."""
    match node:
        case syntax.Binary("/", above, below):
            return max(_length(above), _length(below))
        case syntax.Call("exp", (power,)):
            return 3 * _length(power) // 4
    inner = syntax.children(node)
    own = len(syntax.deparse(node)) - sum(len(syntax.deparse(child)) for child in inner)
    return own + sum(map(_length, inner))


def _maths(node: syntax.Expr) -> str:
    match node:
        case syntax.Name(name):
            return r"\pi" if name == "pi" else symbol(name)
        case syntax.Number():
            return maths_number(syntax.deparse(node))
        case syntax.Group(inner) | syntax.Call("I", (inner,)):
            return rf"\left({_maths(inner)}\right)"
        case syntax.Unary(sign, operand):
            return f"{{{_OPERATORS.get(sign, sign)} {_maths(operand)}}}"
        case syntax.Binary("/", above, below):
            return rf"\frac{{{_maths(syntax.bare(above))}}}{{{_maths(syntax.bare(below))}}}"
        case syntax.Binary("^", base, power):
            # A base that already has an exponent, or is a function's value, needs brackets.
            is_simple = isinstance(base, syntax.Name | syntax.Group) or "^" not in _maths(base)
            shown = _maths(base if is_simple else syntax.Group(base))
            return f"{{{shown}}}^{{{_maths(syntax.bare(power))}}}"
        case syntax.Binary(sign, left, right):
            return f"{_maths(left)} {_OPERATORS.get(sign, sign)} {_maths(right)}"
        case syntax.Call("exp", (power,)):
            return rf"\mathrm{{e}}^{{{_maths(syntax.bare(power))}}}"
        case syntax.Call("sqrt", (inner,)):
            return rf"\sqrt{{{_maths(inner)}}}"
        case syntax.Call(function, arguments, keywords):
            pairs = zip(keywords, map(_maths, arguments), strict=True)
            inside = ", ".join(f"{symbol(key)} = {value}" if key else value for key, value in pairs)
            return rf"{symbol(function)}\left({inside}\right)"
    return symbol(node.value if isinstance(node, syntax.Text) else syntax.deparse(node))


def _block(block: doc.Element) -> str:
    match block:
        case doc.Heading(text, level):
            return rf"\{'sub' * level}section*{{{escape(text)}}}"
        case doc.Paragraph(text):
            return _paragraph(text)
        case doc.Lines(lines):
            return r"\noindent " + " \\\\\n".join(prose(" ".join(line.split())) for line in lines)
        case doc.Verbatim(text):
            # Not the verbatim environment, which the text itself could end.
            rows = (escape(line).replace(" ", "~") or "~" for line in text.expandtabs().split("\n"))
            return r"\noindent{\ttfamily " + " \\\\\n".join(rows) + "}"
        case doc.Maths(text, latex, label, meaning):
            return "\n".join(filter(None, [_title(label), _formula(text, latex), prose(meaning)]))
        case doc.Notes(items, title):
            return f"{_title(title)}\n{_items(f' {prose(item)}' for item in items)}".lstrip()
        case doc.Findings(findings):
            return _items(map(_finding, findings))
        case doc.DocumentTable():
            return "\n".join(table_lines([block]))


def _formula(text: str, latex: str) -> str:
    if latex and len(text) > _LINE_CHARACTERS:  # a display is never broken, but maths in a line is
        return rf"\begin{{center}}$\displaystyle {latex}$\end{{center}}"
    latex = latex or equation(text)
    return (
        rf"\[ {latex} \]" if latex else rf"\begin{{quote}}\raggedright {prose(text)}\end{{quote}}"
    )


def _finding(finding: doc.Finding) -> str:
    said = ": ".join(filter(None, [finding.label, finding.text]))
    return rf"[\textbf{{{doc.STATUS_WORDS[finding.status]}}}] {prose(said)}"


def _items(items: Iterable[str]) -> str:
    return "\n".join(
        [r"\begin{itemize}\raggedright", *(rf"\item{item}" for item in items), r"\end{itemize}"]
    )


def _paragraph(text: str) -> str:
    return rf"\noindent {prose(text)}"


def _title(text: str) -> str:
    return text and rf"\noindent\textbf{{{escape(text)}}}"
