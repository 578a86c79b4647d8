"""Powers about an origin, and the way back to the powers that the user wrote.

x and x² are nearly the same column when x is far from zero; x − x0 and (x − x0)² are not. The
two sets give the same fit whenever every lower power is in the model too.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from goodfit.design.layout import Design, Strip
from goodfit.design.usable import Rows
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import DoubleDouble, Reals, widened

_Powers = tuple[tuple[int, int], ...]


def is_expandable(design: Design, base: int) -> bool:
    """Whether each strip with a power of this base has every lower power beside it."""
    present = {(strip.powers, strip.factors) for strip in design.strips}
    return all(
        (_lowered(strip.powers, base, lower), strip.factors) in present
        and [index for index, _ in strip.powers].count(base) == 1
        for strip in design.strips
        for lower in range(dict(strip.powers).get(base, 0))
    )


@lru_cache(maxsize=64)
def movable_bases(design: Design) -> tuple[int, ...]:
    """The bases that gain from an origin. One that only stands alone is shifted as a column."""
    compound = {
        index
        for powers, factors, _ in design.strips
        for index, degree in powers
        if degree > 1 or factors or len(powers) > 1
    }
    plain = (index for index in sorted(compound) if not design.bases[index].recurrence)
    return tuple(index for index in plain if is_expandable(design, index))


def about_origins(design: Design, sample: Rows) -> Design:
    bases = list(design.bases)
    for index in movable_bases(design):
        origin = round_centre(sample.values(bases[index].expression))
        bases[index] = replace(bases[index], origin=origin)
    return replace(design, bases=tuple(bases)) if any(b.origin for b in bases) else design


def round_centre(values: Floats) -> float:
    """A round number near the middle of `values`, and 0 if that is near enough."""
    if not len(values):
        return 0.0
    reach = float(np.abs(values).max()) or 1.0
    centre, spread = reach * float((values / reach).mean()), reach * float((values / reach).std())
    if abs(centre) <= spread / 2 or not spread:
        return float(values[0]) if not spread else 0.0
    return round(centre, -math.floor(math.log10(spread)))


def shifted_powers(origin: float, degree: int) -> DoubleDouble:
    """Row k holds the coefficients of (x − origin)^k, from the constant up."""
    table = DoubleDouble(np.eye(degree + 1))
    for k in range(1, degree + 1):
        table[k] = table[k - 1] * -origin
        table[k, 1:] = table[k, 1:] + table[k - 1, :-1]
    return table


def top_degree(design: Design, base: int) -> int:
    return max(dict(strip.powers).get(base, 0) for strip in design.strips)


def expanded(design: Design, base: int, table: DoubleDouble, values: DoubleDouble) -> DoubleDouble:
    """Coefficients, one row for each column, rewritten on the plain powers of a base.

    Row k of `table` gives the base's kth polynomial in those powers.
    """
    first: dict[tuple[_Powers, _Powers], Strip] = {}
    for strip in design.strips:
        first.setdefault((strip.powers, strip.factors), strip)
    result = values.copy()
    holding = [(s, dict(s.powers)[base]) for s in design.strips if base in dict(s.powers)]
    for strip, degree in holding:
        result[list(strip.columns)] = values[list(strip.columns)] * table[degree, degree]
    for strip, degree in holding:
        for lower in range(degree):
            target = list(first[_lowered(strip.powers, base, lower), strip.factors].columns)
            result[target] = result[target] + values[list(strip.columns)] * table[degree, lower]
    return result


def on_plain_powers(design: Design, values: Reals) -> Reals:
    """Coefficients of powers about the origins, as those of the powers that the user wrote."""
    for index, base in enumerate(design.bases):
        if base.origin:
            table = shifted_powers(base.origin, top_degree(design, index))
            values = expanded(design, index, table, widened(values))
    return values


def _lowered(powers: _Powers, base: int, degree: int) -> _Powers:
    pairs = ((index, degree if index == base else old) for index, old in powers)
    return tuple(pair for pair in pairs if pair[1])
