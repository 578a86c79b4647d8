"""Functions of R, patsy and fixest that goodfit lacks, and how to say the same here."""

from __future__ import annotations

from goodfit.errors import Note, Option
from goodfit.formula.functions import FUNCTIONS
from goodfit.formula.syntax import BACKTICKS

_COLUMN_FIRST = "Compute it as a column first"
_REMEDIES: dict[str, str] = {
    "cbind": Note(
        "cbind(yes, no) is the left side of a model with ", Option("family", "binomial"), "."
    ),
    "lag lead shift diff cumsum l L": (
        "A term sees one row at a time. Compute it as a column first, such as with shift() in "
        "pandas or Polars."
    ),
    "Q": Note("Put the column's name in backticks: `like this`.", kind=BACKTICKS),
    "Treatment contr.treatment ref": 'Choose the reference level with relevel(g, ref = "b").',
    "Sum Helmert Diff Poly contr.sum contr.helmert contr.poly ordered as.ordered": (
        'Factors have treatment contrasts: write factor(g), or relevel(g, ref = "b") for another '
        "reference level."
    ),
    "i": (
        'Write factor(g) for i(g), relevel(g, ref = "b") for i(g, ref = "b"), and factor(g):x for '
        "i(g, x)."
    ),
    "interaction": "Write a:b for the combinations of two factors.",
    "s lo loess pspline": (
        "goodfit has no penalised smooths. For a smooth curve, use a natural spline: ns(x, 4)."
    ),
    "te ti t2": "goodfit has no penalised smooths. For a smooth surface, write ns(x, 3)*ns(z, 3).",
    "cr rcs": "For a natural (restricted) cubic spline, write ns(x, 4).",
    "cc": "For a cycle of period 12, write sin(2*pi*x/12) + cos(2*pi*x/12).",
    "lsp lspline": "For a linear spline, write bs(x, knots = c(2, 5), degree = 1).",
    "pol": "Write poly(x, 2, raw = TRUE).",
    "center": "Write scale(x, scale = FALSE).",
    "standardize zscore": "Write scale(x).",
    "mean sd": "Write scale(x) to standardise a column, or scale(x, scale = FALSE) to centre it.",
    "median quantile sum range": (
        "A term sees one row at a time, so write the numbers themselves. ns(x, 4) puts its knots "
        "at quantiles by itself."
    ),
    "as.numeric as.integer as.double float int": (
        "A column of numbers needs no conversion. For a condition as 0 or 1, write "
        "ifelse(x > 0, 1, 0)."
    ),
    "as.character str": "Write factor(x) to treat numbers as categories.",
    "where if_else fifelse case_when": "Write ifelse(test, yes, no).",
    "minimum": "Write pmin(a, b).",
    "maximum": "Write pmax(a, b).",
    "clip": "Write pmin(pmax(x, low), high).",
    "power": "Write I(x^2), or pow(x, 2).",
    "square": "Write I(x^2).",
    "arcsin": "Write asin(x).",
    "arccos": "Write acos(x).",
    "asinh arcsinh": "Write log(x + sqrt(x^2 + 1)).",
    "expm1": "Write I(exp(x) - 1).",
    "floor": "Write I(x - x %% 1), or cut(x, breaks) for intervals.",
    "round ceiling ceil rank qcut ntile": f"{_COLUMN_FIRST}, or write cut(x, breaks).",
    "bin": "Write cut(x, breaks).",
    "logit qlogis": "Write log(p/(1 - p)).",
    "expit plogis": "Write 1/(1 + exp(-x)), within I() in a formula.",
    "pnorm": "Write (1 + erf(x/sqrt(2)))/2, within I() in a formula.",
    "sw sw0 csw csw0": "Fit each model by itself, and then compare them.",
    "Error": "goodfit has no random effects. Add the group as a factor.",
    "Surv strata": "goodfit has no survival models.",
    "weights": Note("Give the weights apart from the model, with ", Option("weights"), "."),
}
_EQUIVALENTS = {name: remedy for names, remedy in _REMEDIES.items() for name in names.split()}
_MODULES = ("np", "numpy", "math", "pd")


def equivalent_of(function: str) -> str | None:
    """How to say here what another package calls `function`."""
    module, _, name = function.partition(".")
    if module not in _MODULES:
        return _EQUIVALENTS.get(function)
    if name in FUNCTIONS or name == "cut":
        return f"Write {name}, without '{module}.'."
    return _EQUIVALENTS.get(name, f"{_COLUMN_FIRST}.")
