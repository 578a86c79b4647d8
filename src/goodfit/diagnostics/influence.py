"""Each row's fitted value, residual and influence."""

from __future__ import annotations

from goodfit.model.residuals import Residuals
from goodfit.numerics.arrays import Numbers


def row_columns(block: Residuals) -> dict[str, Numbers]:
    standardised = block.standardised
    return {
        "row": block.rows.numbers(),
        "observed": block.observed.copy(),  # a view would keep the block's other columns alive
        "fitted": block.fitted,
        "residual": block.residual,
        "std_residual": standardised,
        "leverage": block.leverage,
        "cooks_d": block.cooks_distance(standardised),
    } | block.solution.estimator.row_columns(block)
