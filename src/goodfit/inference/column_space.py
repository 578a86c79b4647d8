"""How a linear model's columns lie to the constant and to each other, from its small triangle."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from goodfit.model.linear_predictor import LinearPredictor
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.triangular import REDUNDANT

# A column that the others give to within this share of its length adds nothing to them.
DEPENDENT = 1e-10
_NO_PART = 1e-13


def constant_columns(form: LinearPredictor) -> list[int]:
    """The columns that add up to 1 by their coding: the intercept, or every level of a factor."""
    for powers, factors, columns in form.design.column_groups:
        if not powers and not any(skip for _, skip in factors):
            return list(columns)
    return []


def centre_columns(form: LinearPredictor, columns: Floats) -> Floats:
    """`columns`, in Q's coordinates, less their means if the model has `constant_columns`."""
    if form.design.intercept:
        return columns[1:]
    if not (places := constant_columns(form)):
        return columns
    constant = form.reported_triangle[:, places].sum(axis=1)
    means: Floats = np.outer(constant, constant @ columns / (constant @ constant))
    return columns - means


def spanning_columns(
    form: LinearPredictor, chosen: Sequence[int], beside: Sequence[int] = ()
) -> Floats:
    """The `chosen` columns in Q's coordinates, or others that span the same with those `beside`.

    A power stays about its origin, and keeps its digits, if its lower powers are among them.
    """
    columns = form.reported_triangle[:, chosen]
    if form.design.has_origins:
        outside = np.delete(form.expansion[:, chosen], [*chosen, *beside], axis=0)
        columns = np.where(outside.any(axis=0), columns, form.unshifted[0][:, chosen])
    return columns


def dependence_floors(whole: Floats, varying: Floats) -> Floats:
    """How much must be left of each column for it to count. `varying` is `whole`, centred.

    Centring leaves a constant column as rounding, which only its whole length shows to be such.
    """
    lengths, spreads = np.linalg.norm(whole, axis=0), np.linalg.norm(varying, axis=0)
    return np.asarray(DEPENDENT * spreads + REDUNDANT * lengths)


def aliased_columns(form: LinearPredictor) -> Flags:
    """The columns that take part in a redundancy.

    No subset of the model makes any other column redundant, however little it adds: x² adds a
    billionth of its length to x in Unix seconds, and is still a column of its own.
    """
    kept, triangle = form.kept, form.triangle
    if kept.all():
        return ~kept
    norms = np.linalg.norm(triangle, axis=0)
    parts = np.abs(np.linalg.solve(triangle[:, kept], triangle[:, ~kept])) * norms[kept, None]
    found = ~kept
    found[kept] = (parts > _NO_PART * parts.sum(axis=0)).any(axis=1)
    # A power about an origin is made of the lower powers too.
    return np.asarray(form.expansion[:, found].any(axis=1))
