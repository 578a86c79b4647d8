"""Equations in the coefficients, read from text and tested together."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, listed
from goodfit.formula.syntax import Binary, Expr, Name, Number, names_in
from goodfit.inference.derive import linearised, read_expressions
from goodfit.model.delta_method import Linearised
from goodfit.model.hypothesis import diverging_of, is_unbounded, wald_test
from goodfit.model.linear_predictor import design_of
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.results.joint_test import JointTest

_DEPENDENT = 1e-9
_NEWTON_STEPS, _CONVERGED = 30, 1e-4
_EXAMPLE = "'income = education'"


class _Restriction(NamedTuple):
    """That `difference` is 0."""

    text: str
    difference: Expr


def joint_test(solution: Solution, equations: Sequence[object]) -> JointTest:
    equations = [
        each
        for given in equations
        for each in (given if isinstance(given, list | tuple) else [given])
    ]
    if not equations:
        raise GoodfitError(f"Give at least one equation in the coefficients, such as {_EXAMPLE}.")
    restrictions = [each for text in equations for each in _restrictions(text, solution)]
    fit = linearised(solution)
    values, directions = _gradients(fit, restrictions)
    for restriction, value, direction in zip(restrictions, values, directions, strict=True):
        if not np.isfinite(direction + value).all():
            raise _untestable(restriction, fit)
        if is_unbounded(diverging_of(solution), direction[None])[0]:
            raise GoodfitError(
                f"'{restriction.text}' cannot be tested: it has no finite estimate, because of "
                "separation. The analysis of deviance still tests the whole term.",
                kind="untestable",
            )
    kept = _independent(fit, restrictions)
    if not kept:
        raise GoodfitError(
            "There is nothing to test: this holds whatever the estimates are.", kind="untestable"
        )
    test, covariance = wald_test(solution, directions[kept], values[kept]), solution.covariance
    notes = []
    if implied := [each.text for at, each in enumerate(restrictions) if at not in kept]:
        notes.append(f"Implied by the rest, and so not counted: {listed(implied)}.")
    if math.isnan(test.f):
        notes.append(
            f"F is undefined: the errors have only {covariance.df:,.0f} degrees of freedom."
            if test.df > covariance.df
            else "F is undefined: the covariance of what is tested has no inverse."
        )
    return JointTest(
        equations=tuple(each.text for each in restrictions),
        f=test.f,
        df=test.df,
        df_denominator=test.df_denominator,
        p=test.p,
        errors=covariance.title,
        notes=tuple(notes),
    )


def _restrictions(text: object, solution: Solution) -> Iterator[_Restriction]:
    """`a` is a = 0, and `a = b = c` is two. A term, or a parameter with levels, gives several."""
    if not isinstance(text, str):
        raise GoodfitError(f"{text!r} is not an equation. Give text, such as {_EXAMPLE}.")
    sides = _sides(text, solution.names)
    if not all(sides):
        raise GoodfitError(f"'{text}' has an empty side. Write an equation such as {_EXAMPLE}.")
    read = [_read_side(side, solution) for side in sides]
    if len(read) == 1:
        read.append([("0", Number(0.0))])
    for left, right in pairwise(read):
        if 1 < len(left) != len(right) > 1:
            raise GoodfitError(f"The sides of '{text}' differ by different factors. Name a level.")
        for at in range(max(len(left), len(right))):
            (one, first), (other, second) = left[at % len(left)], right[at % len(right)]
            yield _Restriction(f"{one} = {other}", Binary("-", first, second))


def _read_side(side: str, solution: Solution) -> list[tuple[str, Expr]]:
    """A term's label stands for each of its coefficients that has an estimate."""

    def parts(label: str) -> list[str]:
        return sorted(re.sub(r"[`\s]", "", label).split(":"))

    design = design_of(solution)
    if design and design.names == solution.names and side not in solution.names:
        for term in (term for term in design.terms if parts(term.label) == parts(side)):
            places = [at for at in term.columns if not math.isnan(solution.estimates[at])]
            return [(design.names[at], Name(design.names[at])) for at in places or term.columns]
    # Brackets keep a name that holds = from being read as a label.
    text = f"({side})" if "=" in side else side
    return read_expressions([text], solution.names, solution.derived)


def _sides(text: str, coefficients: Sequence[str]) -> list[str]:
    """Split at each = or == that is no part of a name."""
    names = sorted((name for name in coefficients if set(name) & set("=<>!")), key=len)
    pattern = "|".join([*map(re.escape, reversed(names)), r"`(?:[^`\\]|\\.)*`", "([=<>!≤≥≠]=?)"])
    ends = [0]
    for found in re.finditer(pattern, text):
        if found[1] not in (None, "=", "=="):
            raise GoodfitError(
                f"'{text}' is not an equation. A test is of equalities, such as {_EXAMPLE}."
            )
        ends += found.span() if found[1] else ()
    ends.append(len(text))
    return [text[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True)]


def _gradients(fit: Linearised, restrictions: Sequence[_Restriction]) -> tuple[Floats, Floats]:
    values, rows = zip(*(fit.gradient(each.difference) for each in restrictions), strict=True)
    return np.array(values), np.array(rows)


def _untestable(restriction: _Restriction, fit: Linearised) -> GoodfitError:
    reason = "it or its slope is undefined at the estimates."
    for name in names_in(restriction.difference):
        if np.isnan(fit.root[place := fit.names.index(name)]).any():
            lacking = "estimate" if np.isnan(fit.estimates[place]) else "standard error"
            reason = f"'{name}' has no {lacking}, and the fit's notes say why. Leave it out."
    return GoodfitError(f"'{restriction.text}' cannot be tested: {reason}", kind="untestable")


def _independent(fit: Linearised, restrictions: Sequence[_Restriction]) -> list[int]:
    """Those that the ones before them do not imply. One that they rule out is refused.

    This is judged by slopes in the coefficients themselves, however correlated the estimates are,
    and where the equations hold: only there are a = b and a/b = 1 parallel.
    """
    names = names_in(*(each.difference for each in restrictions))
    places = [fit.names.index(name) for name in names]
    is_free = fit.root[places].any(axis=1)
    own = fit._replace(names=names, estimates=fit.estimates[places], root=np.diag(is_free * 1.0))
    values, slopes = _gradients(own, restrictions)
    largest = np.abs(slopes).max(axis=0, initial=0)
    slack = _DEPENDENT * (np.abs(values) + np.abs(slopes) @ np.abs(own.estimates))
    own = own._replace(root=own.root / np.where(largest, largest, 1))
    values, slopes = _gradients(_satisfy(own, restrictions, slack), restrictions)

    kept: list[int] = []
    # Gram and Schmidt's elimination, which carries each row's value and slack along.
    for at, restriction in enumerate(restrictions):
        shares, before = slopes[kept] @ slopes[at], np.linalg.norm(slopes[at])
        slopes[at] -= shares @ slopes[kept]
        values[at] -= shares @ values[kept]
        slack[at] += np.abs(shares) @ slack[kept]
        if (length := np.linalg.norm(slopes[at])) > _DEPENDENT * before:
            slopes[at], values[at], slack[at] = (a[at] / length for a in (slopes, values, slack))
            kept.append(at)
        elif abs(values[at]) > slack[at]:
            fault = "contradicts the equations before it" if before else "depends on no estimate"
            raise GoodfitError(
                f"'{restriction.text}' {fault}. Correct it, or leave it out.", kind="untestable"
            )
    return kept


def _satisfy(fit: Linearised, restrictions: Sequence[_Restriction], slack: Floats) -> Linearised:
    """With the estimates moved, by Newton's method, to where most of the first equations hold."""
    for count in range(len(restrictions), 0, -1):
        moved, before = fit, np.empty(0)
        for _ in range(_NEWTON_STEPS):
            values, slopes = _gradients(moved, restrictions)
            # a = b and a/b = 2 both seem to hold at the pole, where a and b are 0.
            if not (np.isfinite(values).all() and (np.abs(slopes) < 1 / _DEPENDENT).all()):
                break
            if np.array_equal(slopes, before):  # they are linear, so any point will do
                return fit
            if (np.abs(values) <= _CONVERGED * slack)[:count].all():
                return moved if slopes.any(axis=1).all() else fit
            step, before = np.linalg.lstsq(slopes[:count], values[:count])[0], slopes
            moved = moved._replace(estimates=moved.estimates - moved.root @ step)
    return fit
