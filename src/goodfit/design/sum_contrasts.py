"""A design's columns under sum contrasts, as combinations of its own."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from math import prod

import numpy as np

from goodfit.design.design_matrix import ColumnGroup, Design
from goodfit.design.origins import placements_of
from goodfit.errors import GoodfitError, Option
from goodfit.numerics.arrays import Floats

_Pairs = tuple[tuple[int, int], ...]


def with_constant(design: Design) -> Design:
    """With one more column, last, for the constant that absorbed factors span."""
    constant = ColumnGroup((), (), (len(design.names),))
    return replace(
        design, names=(*design.names, "1"), column_groups=(constant, *design.column_groups)
    )


def columns_for(design: Design, powers: _Pairs, factors: _Pairs = ()) -> Floats | None:
    """Any group's columns, as combinations of the design's. None if its coding lacks them."""
    if (placements := placements_of(design, powers, factors)) is None:
        return None
    every = np.arange(prod(design.widths(factors)))
    combined = np.zeros((len(design.names), len(every)))
    for cells, columns, sign in placements:
        np.add.at(combined, (np.asarray(columns), every[cells]), sign)
    return combined


def sum_coding(design: Design, has_absorbed: bool = False) -> Floats:
    """Column j is the design's column j with each contrast's indicator I replaced by I − 1/levels.

    Those sum to zero over the levels, so each term spans what it does under R's `contr.sum`.
    """
    size = len(design.names)
    whole, coding = with_constant(design) if has_absorbed else design, np.eye(size)
    for powers, factors, columns in design.column_groups:
        counts = {index: len(design.factors[index].levels) for index, skip in factors if skip}
        if not counts or 1 in counts.values():  # a factor of one level has no contrast
            continue
        widths = design.widths(factors)
        for dropped in (s for k in range(len(counts)) for s in combinations(counts, k + 1)):
            margin = columns_for(whole, powers, tuple(f for f in factors if f[0] not in dropped))
            if margin is None:
                raise _lacks_margin(design, columns[0])
            shape = [1 if f in dropped else n for (f, _), n in zip(factors, widths, strict=True)]
            cells = np.arange(margin.shape[1]).reshape(shape[::-1])
            cells = np.broadcast_to(cells, widths[::-1]).ravel()
            coding[:, columns] += margin[:size, cells] * prod(-1 / counts[f] for f in dropped)
    return coding


def _lacks_margin(design: Design, column: int) -> GoodfitError:
    label = next(term.label for term in design.terms if column in term.columns)
    return GoodfitError(
        f"The model has '{label}' without all of its lower terms, so the fit depends on the "
        "reference levels, and has no type 3 tests. Add them, as in "
        f"{label.replace(':', '*')}, or use ",
        Option("type", 2),
        ".",
    )
