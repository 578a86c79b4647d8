"""Models of some of a design's terms, fitted on the same columns and rows."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from goodfit.design.design_matrix import Design, Term
from goodfit.design.origins import on_plain_powers
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double


def columns_of(design: Design, terms: Iterable[Term]) -> list[int]:
    return [*range(design.intercept), *(column for term in terms for column in term.columns)]


def span_of(design: Design, terms: Iterable[Term], coding: Floats | None = None) -> Floats:
    """The intercept and the terms as the user wrote them, as combinations of working columns.

    `coding` gives other contrasts, as combinations of the design's columns.
    """
    size, chosen = len(design.names), columns_of(design, terms)
    span = (np.eye(size) if coding is None else coding)[:, chosen]
    if design.has_origins:
        expansion = to_double(on_plain_powers(design, np.eye(size)))
        # Powers about an origin span the same as plain ones, unless a lower power is left out.
        if coding is not None or np.delete(expansion[:, chosen], chosen, axis=0).any():
            span[:] = np.linalg.solve(expansion, span)
            span[0, 1:] *= not design.intercept
    return span
