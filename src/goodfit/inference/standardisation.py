"""Standardised coefficients: those of the same model, fitted to z-scores."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from goodfit.design.design_matrix import Design
from goodfit.design.origins import movable_bases, on_plain_powers
from goodfit.design.sum_contrasts import columns_for, with_constant
from goodfit.errors import GoodfitError
from goodfit.inference.column_space import constant_columns
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import to_double

# A product of powers: pairs of a base and a degree.
_Powers = tuple[tuple[int, int], ...]


def standardise(solution: Solution, fitted: Callable[[], FittedModel]) -> Solution:
    """Only the names, estimates and root are changed. `fitted` is called if the rows are needed."""
    if (form := as_linear(solution)) is None:
        raise GoodfitError(
            "Standardised coefficients are for the terms of a formula, such as 'y ~ a + b'. "
            "Write the model as one.",
            kind="unsupported",
        )
    sums, size = solution.sums, len(form.kept)
    design = with_constant(form.design) if sums.absorbed else form.design
    units = [_units(design, group.powers) for group in form.design.column_groups]
    variables = list(dict.fromkeys(variable for each in units for variable, _ in each))
    moments = _from_triangle(form, variables) if solution.supports("least_squares") else None
    means, squares = _from_rows(fitted(), design, variables) if moments is None else moments
    divisor = sums.weight * (sums.n - 1) / sums.n or math.nan
    spreads = dict(zip(variables, np.sqrt(squares / divisor), strict=True))

    # A variable is centred wherever that leaves the model the same.
    centres, bases = dict(zip(variables, means, strict=True)), list(design.bases)
    for index in movable_bases(design):
        bases[index] = replace(bases[index], origin=-centres.get(((index, 1),), 0.0))
    table = np.zeros((len(design.names), 1 + sums.rank))
    table[:size] = np.column_stack([form.coefficients, solution.whitener])
    table = to_double(on_plain_powers(replace(design, bases=tuple(bases)), table))[:size]
    for group, each in zip(form.design.column_groups, units, strict=True):
        table[list(group.columns)] *= math.prod(spreads[v] ** degree for v, degree in each)
    if solution.estimator.distribution in ("normal", "heavy_tailed"):
        table[[] if sums.absorbed else constant_columns(form), 0] -= sums.mean
        table /= math.sqrt(sums.ss_tot / divisor) or math.nan
    table[np.isnan(solution.estimates)] = table[np.isnan(solution.root).any(axis=1), 1:] = np.nan
    first = int(form.design.intercept)
    return replace(
        solution,
        names=form.design.names[first:],
        estimates=table[first:, 0],
        root=table[first:, 1:],
    )


def _units(design: Design, powers: _Powers) -> list[tuple[_Powers, int]]:
    """The variables whose standard deviations scale a column, each with its degree.

    A product whose lower terms are not in the model is a variable of its own. A basis keeps its
    scale, since its columns are the same for z-scores.
    """
    plain = tuple(power for power in powers if design.bases[power[0]].is_plain)
    parts: list[tuple[_Powers, int]] = [(((base, 1),), degree) for base, degree in plain]
    has_parts = all(part in design.groups_by_powers for part, _ in parts)
    is_centred = not dict(plain).keys().isdisjoint(movable_bases(design))
    return parts if has_parts or is_centred else [(plain, 1)]


def _from_triangle(form: LinearPredictor, variables: list[_Powers]) -> tuple[Floats, Floats] | None:
    """Weighted means, about the origins, and centred squares. None if the columns lack them."""
    found = [columns_for(form.design, powers) for powers in [(), *variables]]
    combinations = [each for each in found if each is not None]
    if len(combinations) < len(found):
        return None
    columns = form.unshifted[0] @ np.hstack(combinations)
    constant, columns = columns[:, 0], columns[:, 1:]
    means = constant @ columns / (constant @ constant)
    return means, ((columns - np.outer(constant, means)) ** 2).sum(axis=0)


def _from_rows(
    fitted: FittedModel, design: Design, variables: list[_Powers]
) -> tuple[Floats, Floats]:
    total, means, squares = 0.0, np.zeros(len(variables)), np.zeros(len(variables))
    for weight, own_means, own_squares in fitted.map(partial(_block_moments, design, variables)):
        if weight:
            step, share = own_means - means, weight / (total + weight)
            means, squares = means + step * share, squares + own_squares + step**2 * total * share
            total += weight
    return means, squares


def _block_moments(
    design: Design, variables: list[_Powers], block: Residuals
) -> tuple[float, Floats, Floats]:
    rows = block.rows
    weights = np.ones(rows.size) if rows.weights is None else rows.weights
    values = np.ones((len(variables), rows.size))
    for product, powers in zip(values, variables, strict=True):
        for index, degree in powers:
            base = design.bases[index]
            product *= (rows.values(base.expression) - base.origin) ** degree
    weight = float(weights.sum())
    means = values @ weights / (weight or 1)
    return weight, means, (values - means[:, None]) ** 2 @ weights
