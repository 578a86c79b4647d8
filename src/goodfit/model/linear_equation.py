"""The equation of a linear model, in the notation that goodfit itself reads."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from goodfit.design.bases.orthogonal import Recurrence
from goodfit.design.design_matrix import Design
from goodfit.design.factors import Factor
from goodfit.design.origins import expand_about_zero, is_expandable, shifted_powers, top_degree
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import PRECEDENCE, Binary, Text, Unary, bare, deparse
from goodfit.model.equation_text import (
    ALL_DIGITS,
    TEXTBOOK_DIGITS,
    about,
    digits_needed,
    origin_note,
    signed_sum,
    tolerance,
)
from goodfit.model.solution import Equation, Solution
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import DoubleDouble


def linear_equation(
    solution: Solution,
    design: Design,
    triangle: Floats,
    coefficients: Floats,
    descending: bool = False,
) -> Equation:
    """`triangle` and `coefficients` are for the design's columns about their origins."""
    # The bases that can be written as plain powers, about zero or about an origin.
    origins = {
        index: base.origin if base.recurrence is None else float(f"{base.recurrence.centre:.12g}")
        for index, base in enumerate(design.bases)
        if base.origin or (base.recurrence and is_expandable(design, index))
    }
    chosen = dict.fromkeys(origins, 0.0)
    values, digits = _rewritten(solution, design, triangle, coefficients, chosen)
    if digits > TEXTBOOK_DIGITS and origins:
        chosen = origins
        values, digits = _rewritten(solution, design, triangle, coefficients, chosen)
    texts = dict(_column_texts(design, chosen, digits))
    terms = [(value, texts[at]) for at, value in enumerate(values.tolist())]
    right = signed_sum(terms[::-1] if descending else terms, digits)
    if design.offset is not None:
        right += f" + {deparse(design.offset, PRECEDENCE['+'])}"
    moved = {design.bases[index].label: origin for index, origin in chosen.items() if origin}
    return Equation(
        f"{solution.response.label} = {right}",
        next(iter(moved.values())) if len(moved) == 1 else math.nan,
        tuple(origin_note(label, origin) for label, origin in moved.items()),
    )


def _rewritten(
    solution: Solution,
    design: Design,
    triangle: Floats,
    coefficients: Floats,
    origins: dict[int, float],
) -> tuple[Floats, int]:
    if origins:
        both = DoubleDouble(np.column_stack([coefficients, np.eye(len(coefficients))]))
        for index, origin in origins.items():
            base = design.bases[index]
            table = (
                _orthogonal_powers(base.recurrence, origin)
                if base.recurrence
                else shifted_powers(base.origin - origin, top_degree(design, index))
            )
            both = expand_about_zero(design, index, table, both)
        coefficients = both.high[:, 0]
        triangle = np.linalg.solve(both.high[:, 1:].T, triangle.T).T
    sums = solution.sums
    sizes = np.abs(coefficients) * np.linalg.norm(triangle, axis=0)
    allowed = tolerance(sums)
    noise = min(10 * EXACT * math.sqrt(sums.raw_squares), allowed / 100)
    values = np.where(sizes > noise, coefficients, 0.0)
    # Whoever evaluates the equation rounds each of its terms.
    unavoidable = EXACT * float(sizes.sum()) if origins else 0.0

    def error(rounded: Floats) -> float:
        return float(np.linalg.norm(triangle @ (rounded - values))) + unavoidable

    return values, digits_needed(values, error, allowed)


def _orthogonal_powers(recurrence: Recurrence, origin: float) -> DoubleDouble:
    from numpy.polynomial import Polynomial

    table = np.eye(len(recurrence.squares))
    for row, each in enumerate(recurrence.columns(Polynomial([origin, 1]), Polynomial([1])), 1):
        table[row, : len(each.coef)] = each.coef
    return DoubleDouble(table)


def _orthogonal_text(label: str, recurrence: Recurrence, degree: int, digits: int) -> str:
    """One column of a `poly` written out, where its powers cannot join the other terms."""
    origin = round(recurrence.centre, 1 - math.floor(math.log10(recurrence.spread)))
    origin = float(f"{origin:.15g}")
    values = _orthogonal_powers(recurrence, origin).high[degree, : degree + 1].tolist()
    terms = ((value, _power_text(label, origin, power)) for power, value in enumerate(values))
    # The powers cancel more, the more of them there are.
    return f"({signed_sum(terms, min(digits + degree + 1, ALL_DIGITS))})"


def _power_text(label: str, origin: float, degree: int) -> str:
    return about(label, origin) * (degree > 0) + f"^{degree}" * (degree > 1)


def _column_texts(
    design: Design, origins: dict[int, float], digits: int
) -> Iterator[tuple[int, str]]:
    for strip in design.strips:
        numbers = []
        for index, degree in strip.powers:
            base = design.bases[index]
            if base.recurrence and index not in origins:
                numbers.append(_orthogonal_text(base.label, base.recurrence, degree, digits))
            else:
                numbers.append(_power_text(base.label, origins.get(index, 0), degree))
        factors = [design.factors[index] for index, _ in strip.factors]
        for column, cell in zip(strip.columns, design.cells(strip), strict=True):
            yield column, "*".join([*numbers, *map(_indicator, factors, cell)])


def _indicator(factor: Factor, level: str) -> str:
    subject = bare(factor.expression)
    if factor.kind == "boolean":
        return f"({deparse(subject if level == 'TRUE' else Unary('!', subject))})"
    value = parse_expression(level) if factor.kind == "number" else Text(level)
    return f"({deparse(Binary('==', subject, value))})"
