"""Refuses weights so uneven that a few rows' rounding outweighs all the other rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.errors import Note, Option, RowError
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats

_MOST_ROWS = 1000


@dataclass(frozen=True)
class _Heaviest:
    """The `count` greatest weights, falling, above their rows' numbers."""

    count: int

    def empty(self) -> Floats:
        return np.empty((2, 0))

    def step(self, rows: Rows) -> Floats:
        return self.merge(self.empty(), np.array([rows.weights, rows.numbers()]))

    def merge(self, left: Floats, right: Floats) -> Floats:
        both = np.hstack([left, right])
        return both[:, np.argsort(-both[0], kind="stable")[: self.count]]


def confirm_weights(solution: Solution, source: Source, most_ratio: float) -> None:
    """No weight may exceed the rest by `most_ratio` among rows few enough to be fitted exactly.

    Such rows leave next to no residual, so the weights are read only if the fit is nearly exact.
    """
    sums, row_filter = solution.sums, solution.row_filter
    if row_filter.weights is None or sums.ss_res * most_ratio > 1e4 * sums.raw_squares:
        return
    heaviest = _Heaviest(min(len(solution.names) + sums.absorbed, _MOST_ROWS) + 1)
    weights, numbers = fold_rows(source, row_filter, heaviest)[1]
    if weights[0] > most_ratio * weights[-1]:
        remedy = Note(
            f"In {solution.estimator.title}, a row over {most_ratio:g} times as heavy as most "
            "others hides them in its rounding. Make the ",
            Option("weights"),
            " less uneven.",
        )
        raise source.locate_error(
            RowError(f"The weight is {weights[0]:g}", int(numbers[0]), remedy)
        )
