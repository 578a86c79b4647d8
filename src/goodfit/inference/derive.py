"""The delta method: functions of the coefficients, with their standard errors and limits."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from goodfit.design.contrasts import INTERCEPT
from goodfit.design.schema import Schema
from goodfit.errors import GoodfitError, suggestion
from goodfit.estimators.expression_text import substitute
from goodfit.formula.derivatives import program_of
from goodfit.formula.parser import parse_expression, pointing_into
from goodfit.formula.syntax import Expr, Name, Number, SpotError, names_in, quoted, walk
from goodfit.inference.coefficients import fixed_parameters, levels_by_parameter
from goodfit.model.measures import CoefficientTests
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import t_two_sided

_LABELLED = re.compile(r"([^=<>!(`]+|\s*`[^`]+`\s*)=(?!=)(.*)", re.DOTALL)
_CONSTANTS = {"e": Number(math.e), "pi": Number(math.pi), "π": Number(math.pi)}


def with_derived(solution: Solution, curve: str | None) -> Solution:
    """With the derived values that its named curve declares."""
    if curve is None:
        return solution
    from goodfit.estimators.curves.menu import CURVES

    return replace(solution, derived=dict(CURVES.require(curve).derived))


def derive(
    solution: Solution, expressions: Sequence[str], level: float = 0.95
) -> tuple[tuple[str, ...], CoefficientTests]:
    """Each expression may start with `name =`. Gives the rows' names, and their columns."""
    named = [each for text in expressions for each in _read(text, solution)]
    estimates = np.empty(len(named))
    whitened = np.empty((len(named), solution.root.shape[1]))
    for row, (_, node) in enumerate(named):
        estimates[row], whitened[row] = _linearise(solution, node)
    errors = np.sqrt(solution.covariance.variances(whitened))
    t, reach = estimates / np.where(errors > 0, errors, np.nan), solution.quantile(level) * errors
    p = t_two_sided(t, solution.covariance.df)
    tests = CoefficientTests(estimates, errors, t, p, estimates - reach, estimates + reach)
    return tuple(term for term, _ in named), tests


@np.errstate(all="ignore")
def _linearise(solution: Solution, node: Expr) -> tuple[float, Floats]:
    """The value, and its gradient by the whitened coefficients. NaN where it is undefined."""
    names, fixed = names_in(node), fixed_parameters(solution)
    places = [solution.names.index(name) for name in names]
    program = program_of(node, names)
    value, *slopes = program.run((program.value, *program.slopes), solution.estimates[places], ())
    root = solution.root[places]
    root[[name in fixed for name in names]] = 0
    gradient = np.array(slopes, dtype=np.float64) @ root
    if not np.isfinite(value):
        return math.nan, gradient * np.nan
    return float(value), np.where(np.isfinite(gradient), gradient, np.nan)


def _read(given: object, solution: Solution) -> Iterator[tuple[str, Expr]]:
    """One expression; or one for each level, if it names a parameter that differs by a factor."""
    if not isinstance(given, str):
        raise GoodfitError(f"{given!r} is not an expression. Give text, as in 't_half = ln(2)/k'.")
    coefficients, levels = solution.names, levels_by_parameter(solution)
    labelled = _LABELLED.fullmatch(given)
    label, text = (
        (labelled[1].strip(" `"), labelled[2].strip()) if labelled else ("", given.strip())
    )
    term, text = label or text, _quote_coefficients(text, coefficients)
    node = parse_expression(text)
    meanings: dict[str, Expr] = {**_CONSTANTS, "Intercept": Name(INTERCEPT)}
    grouped = [name for name in names_in(node) if name in levels and name not in coefficients]
    for suffix in [f"[{level}]" for level in levels[grouped[0]]] if grouped else [""]:
        meanings |= {name: Name(name + suffix) for name in grouped}
        resolved = substitute(node, {k: v for k, v in meanings.items() if k not in coefficients})
        with pointing_into(text):
            _check_names(resolved, coefficients)
            resolved = Schema((), (), sees_missing=True).number(resolved)
        yield term + suffix, resolved


def _quote_coefficients(text: str, coefficients: tuple[str, ...]) -> str:
    """With backticks about names such as (Intercept), I(x^2) and Vm[treated], typed as printed."""
    odd = [name for name in coefficients if name in text and quoted(name) != name]
    if not odd:
        return text
    choices = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))
    pattern = rf"(?<![\w.])({choices})(?![\w.])|`(?:[^`\\]|\\.)*`"
    return re.sub(pattern, lambda found: quoted(found[1]) if found[1] else found[0], text)


def _check_names(node: Expr, coefficients: tuple[str, ...]) -> None:
    for part in walk(node):
        if isinstance(part, Name) and part.name not in coefficients:
            hint = suggestion(part.name, coefficients, "coefficients")
            raise SpotError(f"There is no coefficient '{part.name}'. {hint}", part.span)
