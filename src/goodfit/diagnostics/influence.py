"""Each row's fitted value, residual and influence."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from goodfit.data.threads import single_threaded_blas
from goodfit.model.residuals import FittedModel, Residuals, slack
from goodfit.numerics.arrays import Floats


def only_predictor(fitted: FittedModel, kept: Sequence[str] = ()) -> str | None:
    """The model's predictor if it has just one, and that is not `kept` already."""
    name, *others = fitted.solution.predictors or [None]
    return None if others or name in map(fitted.table.find, kept) else name


def row_columns(x: str | None, with_dfbetas: bool, block: Residuals) -> dict[str, Any]:
    standardised = block.standardised
    columns: dict[str, Any] = {
        "row": block.rows.numbers(),
        "observed": block.observed.copy(),  # a view would keep the block's other columns alive
        "fitted": block.fitted,
        "residual": block.residual,
        "std_residual": standardised,
        "leverage": block.leverage,
        "cooks_d": block.cooks_distance(standardised),
    } | block.solution.estimator.row_columns(block)
    if with_dfbetas:
        changes = dfbetas(block, columns.get("deviance_residual"))
        columns |= zip([f"dfbetas_{name}" for name in block.solution.names], changes, strict=True)
    if x is not None:  # last, so that every other column has one place
        columns["x" if x in columns else x] = _predictor(block, x)
    return columns


def _predictor(block: Residuals, name: str) -> Any:
    values, column = block.rows.columns[name], block.solution.predictors[name]
    if column.kind == "number":
        return values.copy()
    from goodfit.data.passthrough import as_times
    from goodfit.data.to_polars import series_of

    if column.kind == "boolean":
        return np.asarray(values) != 0
    return as_times(series_of(name, values.copy()), column)


def dfbetas(block: Residuals, deviance_residuals: Floats | None) -> Floats:
    """R's `dfbetas`, of shape (coefficients, rows). For a fit that iterates, it is one step's.

    Each estimate less that without the row, in classical errors whose σ leaves the row out too.
    """
    solution = block.solution
    residuals = block.weighted_working if deviance_residuals is None else deviance_residuals
    left_out = residuals / slack(block.leverage)
    variances: Floats | float = solution.dispersion  # a robust scale, or one that is known
    if deviance_residuals is not None or variances == solution.sums.variance:
        total = solution.own_measures.get("deviance", solution.sums.ss_res)
        variances = (total - residuals * left_out) / (solution.sums.df_resid - 1 or np.nan)
    steps = left_out / np.sqrt(np.where(variances > 0, variances, np.nan))
    lengths = np.linalg.norm(solution.root, axis=1, keepdims=True)
    directions = solution.root / np.where(lengths > 0, lengths, np.nan)
    changes = np.empty((len(directions), block.rows.size))
    for part, whitened in block.whitened():
        changes[:, part] = directions @ whitened * steps[part]
    return changes


def in_table_order(fitted: FittedModel, attribute: str) -> Floats:
    """An attribute of `Residuals` for each row of the user's table, and NaN for one not used."""
    with single_threaded_blas.keep_limit():
        values = np.concatenate([*fitted.map(partial(_for_every_row, attribute))])
    values.flags.writeable = False
    return values


def _for_every_row(attribute: str, block: Residuals) -> Floats:
    values = np.full(block.rows.block.size, np.nan)
    values[slice(None) if block.rows.kept is None else block.rows.kept] = getattr(block, attribute)
    return values
