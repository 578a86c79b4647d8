"""The equation of a linear model, in the notation that goodfit itself reads."""

from __future__ import annotations

import math
from itertools import product

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.origins import expand_about_zero, is_expandable, shifted_powers, top_degree
from goodfit.formula.syntax import PRECEDENCE, deparse
from goodfit.formula.writing import ALL_DIGITS, about, power_text, product_text, signed_sum
from goodfit.model.equation_text import (
    TEXTBOOK_DIGITS,
    digits_needed,
    origin_note,
    tolerance,
)
from goodfit.model.links import LINKS
from goodfit.model.solution import Equation, Solution
from goodfit.model.sums import EXACT, Sums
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
    sums, link = solution.sums, solution.estimator.link_name
    if link != "identity":  # digits are then counted on the scale of the link
        effects = triangle @ coefficients
        varying = effects[design.intercept :]
        sums = sums._replace(ss_tot=varying.dot(varying), weight=effects.dot(effects), mean=1.0)
    origins = _power_origins(design)
    chosen = dict.fromkeys(origins, 0.0)
    values, digits = _rewrite_as_powers(sums, design, triangle, coefficients, chosen)
    if digits > TEXTBOOK_DIGITS and origins:
        chosen = origins
        values, digits = _rewrite_as_powers(sums, design, triangle, coefficients, chosen)
    terms, digits = _printed_terms(design, values, chosen, digits)
    right = signed_sum(terms[::-1] if descending else terms, digits)
    if design.offset is not None:
        right += f" + {deparse(design.offset, PRECEDENCE['+'])}"
    moved = {design.bases[index].label: origin for index, origin in chosen.items() if origin}
    return Equation(
        f"{solution.response.label} = {LINKS[link].written.format(right)}",
        next(iter(moved.values())) if len(moved) == 1 else math.nan,
        tuple(origin_note(label, origin) for label, origin in moved.items()),
    )


def _power_origins(design: Design) -> dict[int, float]:
    """The bases to write as plain powers, each with the origin to use if zero will not do."""
    origins = {}
    for index, base in enumerate(design.bases):
        if base.origin:
            origins[index] = base.origin
        elif (
            base.basis and base.basis.polynomial_origin is not None and is_expandable(design, index)
        ):
            origins[index] = base.basis.polynomial_origin
    return origins


def _rewrite_as_powers(
    sums: Sums,
    design: Design,
    triangle: Floats,
    coefficients: Floats,
    origins: dict[int, float],
) -> tuple[Floats, int]:
    """The coefficients of the powers about `origins`, and the digits that they need."""
    if origins:
        both = DoubleDouble(np.column_stack([coefficients, np.eye(len(coefficients))]))
        for index, origin in origins.items():
            base = design.bases[index]
            table = (
                DoubleDouble(base.basis.power_table(origin))
                if base.basis
                else shifted_powers(base.origin - origin, top_degree(design, index))
            )
            both = expand_about_zero(design, index, table, both)
        coefficients = both.high[:, 0]
        triangle = np.linalg.solve(both.high[:, 1:].T, triangle.T).T
    sizes = np.abs(coefficients) * np.linalg.norm(triangle, axis=0)
    allowed = tolerance(sums)
    noise = min(10 * EXACT * math.sqrt(sums.raw_squares), allowed / 100)
    values = np.where(sizes > noise, coefficients, 0.0)
    # Whoever evaluates the equation rounds each of its terms.
    unavoidable = EXACT * float(sizes.sum()) if origins else 0.0

    def error(rounded: Floats) -> float:
        return float(np.linalg.norm(triangle @ (rounded - values))) + unavoidable

    return values, digits_needed(values, error, allowed)


def _printed_terms(
    design: Design, values: Floats, origins: dict[int, float], digits: int
) -> tuple[list[tuple[float, str]], int]:
    """Each coefficient with the text that it multiplies, and the digits to print.

    A column of a basis is a sum of simpler functions, so like terms are collected.
    """
    expansions = {
        index: base.basis.expansion(base.label, digits)
        for index, base in enumerate(design.bases)
        if base.basis and index not in origins
    }

    def addends(index: int, degree: int) -> list[tuple[float, str]]:
        if index in expansions:
            texts, table, _ = expansions[index]
            return list(zip(table[degree - 1].tolist(), texts, strict=True))
        return [(1.0, power_text(about(design.bases[index].label, origins.get(index, 0)), degree))]

    columns = [
        (column, group, cell)
        for group in design.column_groups
        for column, cell in zip(group.columns, design.cells(group), strict=True)
    ]
    collected: dict[str, float] = {}
    lost_digits = 0
    for column, group, cell in sorted(columns):
        factors = zip((design.factors[index] for index, _ in group.factors), cell, strict=True)
        indicators = [f"({deparse(factor.condition(level))})" for factor, level in factors]
        for parts in product(*(addends(*power) for power in group.powers)):
            text = product_text([*(text for _, text in parts), *indicators])
            value = float(values[column]) * math.prod(weight for weight, _ in parts)
            collected[text] = collected.get(text, 0.0) + value
        lost = sum(expansions[i].lost_digits for i, _ in group.powers if i in expansions)
        lost_digits = max(lost_digits, lost)
    terms = [(value, text) for text, value in collected.items()]
    return terms, min(digits + lost_digits, ALL_DIGITS)
