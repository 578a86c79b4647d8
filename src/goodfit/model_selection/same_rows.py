"""Reads two fits' rows side by side, to see whether they are the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from goodfit.design.weights import weights_of as weights_by_rule
from goodfit.formula.syntax import Expr, Name
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.numerics.arrays import Floats

# Arrays, or anything else that is sliced by row. The first has a length.
Run = tuple[Any, ...]
_ROUNDING = 1e-14


def in_step(left: Iterable[Run], right: Iterable[Run]) -> Iterator[tuple[Run, Run]]:
    """Runs of equal length from two streams of as many rows, however each is cut into blocks."""
    streams = [(run for run in side if len(run[0])) for side in (left, right)]
    first, second = (next(stream, None) for stream in streams)
    while first and second:
        size = min(len(first[0]), len(second[0]))
        yield _slice_run(first, slice(size)), _slice_run(second, slice(size))
        first, second = (
            _slice_run(run, slice(size, None)) if len(run[0]) > size else next(stream, None)
            for run, stream in zip((first, second), streams, strict=True)
        )


def _slice_run(run: Run, rows: slice) -> Run:
    return tuple(part[rows] for part in run)


def why_different(one: FittedModel, other: FittedModel, column: str | None = None) -> str:
    """The end of a sentence about two fits; empty if they share rows, response and weights.

    `column` stands for the response, where both left sides are functions of it.
    """
    a, b = one.solution, other.solution
    responses = f"have different responses, {a.response.label} and {b.response.label}."
    remedy = "Fit both to the rows they share."
    renamed = column is None and a.response.label != b.response.label
    if a.sums.n != b.sums.n:
        return f"use different rows, {a.sums.n:,} and {b.sums.n:,} of them. {remedy}"
    rules = [each.row_filter.weights if each.row_filter.mean else None for each in (a, b)]
    if rules[0] != rules[1]:
        return "have different weights."
    renumbered = False
    identity = partial(_identity, column)
    for left, right in in_step(one.map(identity), other.map(identity)):
        if not _agree(left[0], right[0]):
            rows = f"use different rows, or another order of them. {remedy}"
            return responses if renamed else rows
        if not _agree(left[1], right[1]):
            return "have different weights."
        renumbered |= not np.array_equal(left[2], right[2])
        last = min(left[2][-1], right[2][-1])
    # A table cleaned beforehand numbers its rows afresh. Otherwise the equal values are chance.
    return f"use different rows. {remedy}" if renumbered and last > a.sums.n else ""


def _agree(left: Floats, right: Floats) -> bool:
    return np.array_equal(left, right) or np.allclose(left, right, rtol=_ROUNDING, atol=0)


def weights_of(block: Residuals) -> Any:
    return np.ones(block.rows.size) if block.rows.weights is None else block.rows.weights


def _identity(column: str | None, block: Residuals) -> Run:
    values = block.observed if column is None else block.rows.values(Name(column))
    weights, row_filter = weights_of(block), block.solution.row_filter
    if row_filter.mean and isinstance(row_filter.weights, Expr):
        # Weights by one rule differ only as the fits do, so both are given the same fitted values.
        weights = weights_by_rule(row_filter.weights, block.rows, np.full(block.rows.size, 0.5))
    return values, weights, block.rows.numbers()
