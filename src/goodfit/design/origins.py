"""Powers about an origin, and the way back to the powers that the user wrote.

x and x² are nearly the same column when x is far from zero; x − x0 and (x − x0)² are not. The
two sets give the same fit whenever the model spans every lower power too, as the levels of g
span the constant in `0 + g + x`.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.rows import Rows
from goodfit.numerics.arrays import Floats, Integers
from goodfit.numerics.double_double import DoubleDouble, Reals, to_double_double

_Powers = tuple[tuple[int, int], ...]
# Some cells of a group, the design's columns that are part of them, and the sign of that part.
_Placement = tuple[slice | Integers, list[int] | Integers, int]


class _Addend(NamedTuple):
    """Each of `columns`, times `sign`, is part of the indicator of the cell that `levels` gives."""

    levels: dict[int, Integers]
    columns: Integers
    sign: int


def is_expandable(design: Design, base: int) -> bool:
    """Whether the model spans every lower power of each group with a power of this base."""
    return all(
        [index for index, _ in group.powers].count(base) == 1
        and placements_of(design, _lower_power(group.powers, base, lower), group.factors)
        is not None
        for group in design.groups_by_base.get(base, ())
        for lower in range(dict(group.powers)[base])
    )


def placements_of(design: Design, powers: _Powers, factors: _Powers) -> list[_Placement] | None:
    """Which of a group's cells each of the design's columns is part of, and with what sign."""
    for group in design.groups_by_powers.get(powers, ()):
        if group.factors == factors:
            return [(slice(None), list(group.columns), 1)]
    if (addends := _addends(design, powers, factors)) is None:
        return None
    strides = np.cumprod([1, *design.widths(factors)])
    placements: list[_Placement] = []
    for levels, columns, sign in addends:
        cells = np.zeros_like(columns)
        for (factor, skip), stride in zip(factors, strides, strict=False):
            cells += (levels[factor] - skip) * stride
        placements.append((cells, columns, sign))
    return placements


def _addends(design: Design, powers: _Powers, factors: _Powers) -> list[_Addend] | None:
    """A group's columns as sums of the design's own. None if the coding does not give them."""
    skips = dict(factors)
    for group in design.groups_by_powers.get(powers, ()):
        own = dict(group.factors)
        if skips.keys() <= own.keys() and all(own[f] <= skips.get(f, 0) for f in own):
            grid = np.indices(design.widths(group.factors)[::-1])[::-1]
            levels = {f: at.ravel() + own[f] for f, at in zip(own, grid, strict=True) if f in skips}
            inside = np.ones(len(group.columns), dtype=bool)
            for factor, codes in levels.items():
                inside &= codes >= skips[factor]
            levels = {factor: codes[inside] for factor, codes in levels.items()}
            return [_Addend(levels, np.array(group.columns)[inside], 1)]
    full = next((f for f, skip in factors if not skip and len(design.factors[f].levels) > 1), None)
    if full is None:
        return None
    # The reference level is the margin less all the other levels.
    margin = _addends(design, powers, tuple(pair for pair in factors if pair[0] != full))
    others = margin and _addends(design, powers, tuple((skips | {full: 1}).items()))
    if not margin or not others:
        return None
    return others + [
        _Addend(levels | {full: np.zeros_like(columns)}, columns, sign * side)
        for side, addends in ((1, margin), (-1, others))
        for levels, columns, sign in addends
    ]


@lru_cache(maxsize=64)
def movable_bases(design: Design) -> tuple[int, ...]:
    """The bases to centre. Beside an intercept, the solver itself centres a lone linear term."""
    compound = {
        index
        for powers, factors, _ in design.column_groups
        for index, degree in powers
        if degree > 1 or factors or len(powers) > 1 or not design.intercept
    }
    plain = (index for index in sorted(compound) if design.bases[index].is_plain)
    return tuple(index for index in plain if is_expandable(design, index))


def about_origins(design: Design, sample: Rows) -> Design:
    """The design with each movable base centred near its mean in `sample`."""
    bases = list(design.bases)
    for index in movable_bases(design):
        origin = round_centre(sample.values(bases[index].expression))
        bases[index] = replace(bases[index], origin=origin)
    return replace(design, bases=tuple(bases)) if any(b.origin for b in bases) else design


def round_centre(values: Floats) -> float:
    """A round number near the middle of `values`, and 0 if that is near enough."""
    if not len(values):
        return 0.0
    largest = float(np.abs(values).max()) or 1.0
    centre, spread = (
        largest * float((values / largest).mean()),
        largest * float((values / largest).std()),
    )
    if not spread:
        return float(values[0])
    if abs(centre) <= spread / 2:
        return 0.0
    return round(centre, -math.floor(math.log10(spread)))


def shifted_powers(origin: float, degree: int) -> DoubleDouble:
    """Row k holds the coefficients of (x − origin)^k, from the constant up."""
    table = DoubleDouble(np.eye(degree + 1))
    for k in range(1, degree + 1):
        table[k] = table[k - 1] * -origin
        table[k, 1:] = table[k, 1:] + table[k - 1, :-1]
    return table


def top_degree(design: Design, base: int) -> int:
    return max(dict(group.powers).get(base, 0) for group in design.column_groups)


def expand_about_zero(
    design: Design, base: int, table: DoubleDouble, values: DoubleDouble
) -> DoubleDouble:
    """Coefficients, one row for each column, rewritten on the plain powers of a base.

    Row k of `table` gives the base's kth polynomial in those powers.
    """
    result = values.copy()
    with_base = [(group, dict(group.powers)[base]) for group in design.groups_by_base.get(base, ())]
    for group, degree in with_base:
        result[list(group.columns)] = values[list(group.columns)] * table[degree, degree]
    for group, degree in with_base:
        for lower in range(degree):
            terms = values[list(group.columns)] * table[degree, lower]
            powers = _lower_power(group.powers, base, lower)
            for cells, columns, sign in placements_of(design, powers, group.factors) or ():
                result[columns] = result[columns] + (terms[cells] if sign > 0 else -terms[cells])
    return result


def on_plain_powers(design: Design, values: Reals) -> Reals:
    """Coefficients of powers about the origins, as those of the powers that the user wrote."""
    for index, base in enumerate(design.bases):
        if base.origin:
            table = shifted_powers(base.origin, top_degree(design, index))
            values = expand_about_zero(design, index, table, to_double_double(values))
    return values


def _lower_power(powers: _Powers, base: int, degree: int) -> _Powers:
    pairs = ((index, degree if index == base else old) for index, old in powers)
    return tuple(pair for pair in pairs if pair[1])
