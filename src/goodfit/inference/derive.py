"""Functions of the coefficients: read from text, and given standard errors and limits."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from goodfit.design.contrasts import INTERCEPT
from goodfit.design.schema import Schema
from goodfit.errors import GoodfitError, GoodfitWarning, suggestion
from goodfit.estimators.expression_text import substitute
from goodfit.formula.parser import parse_expression, pointing_into
from goodfit.formula.syntax import Expr, Group, Name, Number, SpotError, names_in, quoted, walk
from goodfit.inference.coefficients import fixed_parameters, levels_by_parameter
from goodfit.model.delta_method import Linearised, null_value
from goodfit.model.hypothesis import diverging_of, variances_of
from goodfit.model.linear_predictor import as_linear
from goodfit.model.measures import CoefficientTests
from goodfit.model.solution import Solution

_LABELLED = re.compile(r"([^=<>!(`]+|\s*`[^`]+`\s*)=(?!=)(.*)", re.DOTALL)
_INTERACTION = r"[^\W\d](?:[\w.]|\([^()]*\))*(?::(?:[\w.]|\([^()]*\))+)+"
_MOST_REORDERED = 5
_CONSTANTS = {"e": Number(math.e), "pi": Number(math.pi), "π": Number(math.pi)}


def with_derived(solution: Solution, curve: str | None) -> Solution:
    """With the derived values that its named curve declares."""
    return solution if curve is None else replace(solution, derived=declared_by(curve))


def declared_by(curve: str | None) -> dict[str, str]:
    if curve is None:
        return {}
    from goodfit.estimators.curves.menu import CURVES

    return dict(CURVES.require(curve).derived)


def derive(
    solution: Solution, expressions: Sequence[str], level: float = 0.95
) -> tuple[tuple[str, ...], CoefficientTests]:
    """Each expression may start with `name =`. Gives the rows' names, and their columns.

    With no expressions, they are those that the solution declares.
    """
    named = _named(solution, expressions)
    fit = linearised(solution)
    rows = np.array([fit.tests(node, level) for _, node in named]).reshape(-1, 6)
    for (term, _), (estimate, error) in zip(named, rows[:, :2], strict=True):
        if expressions and math.isnan(error) and solution.dispersion > 0:
            lacking = "value" if math.isnan(estimate) else "standard error"
            warnings.warn(
                f"'{term}' has no {lacking}: it or its slope is undefined at the estimates, or "
                "it uses a coefficient that has no finite estimate.",
                GoodfitWarning,
                stacklevel=3,
            )
    return tuple(term for term, _ in named), CoefficientTests(*rows.T)


def null_values(solution: Solution, expressions: Sequence[str]) -> list[int]:
    """What each of `derive`'s rows is tested against."""
    return [null_value(node) for _, node in _named(solution, expressions)]


def _named(solution: Solution, expressions: Sequence[str]) -> list[tuple[str, Expr]]:
    if expressions:
        return read_expressions(expressions, solution.names, solution.derived)
    return declared_values(solution.names, solution.derived)


def linearised(solution: Solution) -> Linearised:
    root, covariance, fixed = solution.root, solution.covariance, fixed_parameters(solution)
    if diverging_of(solution) is not None and (form := as_linear(solution)):
        # Coefficients that have no error alone may have one in combination.
        whitener = solution.whitener.copy()
        whitener[0] -= form.shifts @ whitener
        is_lost = np.isnan(root) & ~np.isnan(solution.estimates)[:, None]
        root = np.where(is_lost, form.expansion @ whitener, root)
    if fixed:
        root = np.where([[name in fixed] for name in solution.names], 0, root)
    return Linearised(
        solution.names,
        solution.estimates,
        root,
        lambda rows: np.sqrt(variances_of(solution, rows)),
        covariance.df,
    )


def declared_values(
    coefficients: Sequence[str], declared: Mapping[str, str]
) -> list[tuple[str, Expr]]:
    return read_expressions([f"{name} = {text}" for name, text in declared.items()], coefficients)


def read_expressions(
    texts: Sequence[str], coefficients: Sequence[str], declared: Mapping[str, str] | None = None
) -> list[tuple[str, Expr]]:
    """Each may use the `declared` values, and the names given to those before it."""
    known: dict[str, Expr] = {name: Name(name) for name in coefficients}
    if texts and declared:
        known = {
            name: Group(node) for name, node in declared_values(coefficients, declared)
        } | known
    named = []
    for text in texts:
        for term, node, is_labelled in list(_read(text, known)):
            named.append((term, node))
            if is_labelled and term not in coefficients:
                known[term] = Group(node)
    return named


def _read(given: object, known: Mapping[str, Expr]) -> Iterator[tuple[str, Expr, bool]]:
    """One expression; or one for each level, if it names a parameter that differs by a factor."""
    if not isinstance(given, str):
        raise GoodfitError(f"{given!r} is not an expression. Give text, as in 't_half = ln(2)/k'.")
    coefficients, levels = tuple(known), levels_by_parameter(known)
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
        yield term + suffix, substitute(resolved, known), bool(label)


def _quote_coefficients(text: str, coefficients: tuple[str, ...]) -> str:
    """With backticks about names such as (Intercept), I(x^2) and Vm[treated], typed as printed.

    An interaction's parts may come in any order, and a misspelt one is still one name.
    """
    odd = {name: name for name in coefficients if name in text and quoted(name) != name}
    for name in coefficients if ":" in text else ():
        parts = name.split(":")
        if 1 < len(parts) <= _MOST_REORDERED and all(part in text for part in parts):
            odd = dict.fromkeys(map(":".join, permutations(parts)), name) | odd
    choices = "|".join([*map(re.escape, sorted(odd, key=len, reverse=True)), _INTERACTION])
    pattern = rf"(?<![\w.])({choices})(?![\w.:])|`(?:[^`\\]|\\.)*`"
    return re.sub(
        pattern, lambda found: quoted(odd.get(found[1], found[1])) if found[1] else found[0], text
    )


def _check_names(node: Expr, coefficients: tuple[str, ...]) -> None:
    for part in walk(node):
        if isinstance(part, Name) and part.name not in coefficients:
            hint = suggestion(part.name, coefficients, "coefficients")
            raise SpotError(f"There is no coefficient '{part.name}'. {hint}", part.span)
