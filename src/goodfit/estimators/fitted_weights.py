"""Iteratively reweighted least squares, for weights that use `fitted`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter
from goodfit.design.row_options import where_complete
from goodfit.design.rows import Rows
from goodfit.design.weights import FittedWeights, mentions_fitted
from goodfit.errors import GoodfitError, Option
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import MeanFunction, Solution
from goodfit.model.spec import ModelSpec
from goodfit.numerics.arrays import Floats

_MOST_ROUNDS, _UNDAMPED, _AVERAGED = 200, 20, 6
_SETTLED = 1e-6  # in standard errors
_ROUNDING = 1e-11


def first_round(spec: ModelSpec, source: Source) -> ModelSpec:
    """With equal weights in place of any that use `fitted`."""
    if isinstance(spec.weights, str) and mentions_fitted(spec.weights, source):
        return replace(spec, weights=FittedWeights(spec.weights))
    return spec


def reweight(
    solve: Callable[[ModelSpec, Source], tuple[Solution, Source]], spec: ModelSpec, source: Source
) -> tuple[Solution, Source]:
    """Each round takes its weights from the one before, until the estimates stop moving.

    Weights that come with their `mean` are final.
    """
    spec = first_round(spec, source)
    last, kept = solve(spec, source)
    if not isinstance(weights := spec.weights, FittedWeights) or weights.mean is not None:
        return last, kept
    functions: list[MeanFunction] = []
    for count in range(_MOST_ROUNDS):
        # Rounds that do not settle soon are swinging to and fro, and an average damps that.
        functions = [*functions, last.function][-(1 if count < _UNDAMPED else _AVERAGED) :]
        spec = replace(spec, weights=replace(weights, mean=partial(_mean, tuple(functions))))
        if last.kind == "equation" and last.converged:  # so that it keeps to one of equal minima
            spec = replace(spec, start=dict(zip(last.names, last.estimates.tolist(), strict=True)))
        solution, kept = solve(spec, source)
        errors = np.nan_to_num(np.sqrt(solution.covariance.variances(solution.root)))
        allowed = _SETTLED * errors + _ROUNDING * np.abs(solution.estimates)
        moved = (np.abs(solution.estimates - last.estimates) > allowed).any()
        if not (moved and solution.sums.ss_res and (solution.converged or last.converged)):
            return solution, kept
        last = solution
    raise GoodfitError(
        f"The weights still change after {_MOST_ROUNDS} refits, as when a fitted value is near 0. "
        "Give ",
        Option("weights"),
        " that do not use 'fitted'.",
    )


def with_weights_of(spec: ModelSpec, other: FittedModel) -> ModelSpec:
    """`spec` on the rows of another fit, and held to that fit's final weights."""
    row_filter = other.solution.row_filter
    # The condition also brings the other fit's columns into each block.
    where = where_complete((*row_filter.numbers, *row_filter.texts), other.spec.where, other.table)
    weights = FittedWeights(str(other.spec.weights), partial(_mean_under, row_filter))
    return replace(spec, weights=weights, where=where, exclude=other.spec.exclude)


def _mean_under(row_filter: RowFilter, rows: Rows) -> Floats:
    """The fitted values behind the filter's weights, for some of the rows that it keeps."""
    assert row_filter.mean is not None
    own = replace(row_filter, mean=None).rows(rows.block)
    means = np.full(rows.block.size, np.nan)
    means[own.of(np.arange(rows.block.size))] = row_filter.mean(own)
    return rows.of(means)


def _mean(functions: tuple[MeanFunction, ...], rows: Rows) -> Floats:
    mean: Floats = np.mean([each.at(rows)[0] + each.baseline for each in functions], axis=0)
    return mean
