"""The functions that a model may use, each with its domain and its derivatives."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.numerics.arrays import Floats

Operation = Callable[..., Floats]


class Function(NamedTuple):
    """`partials` are the derivatives of f = function(u, v) by u and by v; none, if it is flat."""

    apply: Operation
    partials: tuple[str, ...]
    domain: str = ""  # completes "log needs a value ..."
    arguments: tuple[str, ...] = ("x",)


def special(name: str, values: Floats) -> Floats:
    """A function of `scipy.special`, which is slow to import."""
    import scipy.special

    result: Floats = getattr(scipy.special, name)(values)
    return result


def _ifelse(test: Floats, yes: Floats, no: Floats) -> Floats:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))


ARITHMETIC: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
}
COMPARISONS: dict[str, Operation] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_MINIMUM = Function(np.minimum, ("u <= v", "u > v"), arguments=("a", "b"))
_MAXIMUM = Function(np.maximum, ("u >= v", "u < v"), arguments=("a", "b"))
# These take any number of arguments from two, and are applied in pairs.
EXTREMES = {"pmin": _MINIMUM, "min": _MINIMUM, "pmax": _MAXIMUM, "max": _MAXIMUM}
FUNCTIONS = {
    "I": Function(lambda values: values, ("1",)),
    "log": Function(np.log, ("1/u",), "above 0"),
    "ln": Function(np.log, ("1/u",), "above 0"),
    "log2": Function(np.log2, ("1/(u*log(2))",), "above 0"),
    "log10": Function(np.log10, ("1/(u*log(10))",), "above 0"),
    "log1p": Function(np.log1p, ("1/(1 + u)",), "above -1"),
    "exp": Function(np.exp, ("f",), "below 709"),
    "sqrt": Function(np.sqrt, ("0.5/f",), "of 0 or more"),
    "abs": Function(np.abs, ("(u > 0) - (u < 0)",)),
    "sign": Function(np.sign, ()),
    "sin": Function(np.sin, ("cos(u)",)),
    "cos": Function(np.cos, ("-sin(u)",)),
    "tan": Function(np.tan, ("1 + f^2",)),
    "asin": Function(np.arcsin, ("1/sqrt(1 - u^2)",), "from -1 to 1"),
    "acos": Function(np.arccos, ("-1/sqrt(1 - u^2)",), "from -1 to 1"),
    "atan": Function(np.arctan, ("1/(1 + u^2)",)),
    "arctan": Function(np.arctan, ("1/(1 + u^2)",)),
    "sinh": Function(np.sinh, ("cosh(u)",), "from -710 to 710"),
    "cosh": Function(np.cosh, ("sinh(u)",), "from -710 to 710"),
    "tanh": Function(np.tanh, ("1/cosh(u)^2",)),
    "erf": Function(partial(special, "erf"), ("exp(-u^2)/sqrt(atan(1))",)),
    "gamma": Function(
        partial(special, "gamma"),
        ("f*digamma(u)",),
        "below 171 that is not 0 or a negative whole number",
    ),
    "pow": Function(np.power, ("v*u^(v - 1)", "f*log(u)"), arguments=("x", "y")),
    # Its derivative is that of the chosen branch, which `Program` forms itself.
    "ifelse": Function(_ifelse, (), arguments=("test", "yes", "no")),
    **EXTREMES,
}
