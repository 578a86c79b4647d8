"""Least squares for a formula."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from goodfit.data.memory import MemorySource
from goodfit.data.source import Source
from goodfit.data.threads import rows_per_block, single_threaded_blas
from goodfit.design.design_matrix import Design
from goodfit.design.model_frame import ModelFrame
from goodfit.design.origins import about_origins, movable_bases, on_plain_powers
from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, RowError, counted, listed
from goodfit.estimators.solvers.design_factorisation import DesignFactorisation
from goodfit.estimators.solvers.normal_equations import GramColumns, GramFold
from goodfit.estimators.solvers.precise_residuals import PreciseResiduals
from goodfit.estimators.solvers.wls import (
    factorise_design,
    factorise_design_precisely,
    sample_size,
)
from goodfit.model.estimator import Estimator
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.solution import Solution
from goodfit.model.sums import EXACT, Sums
from goodfit.numerics.arrays import Floats
from goodfit.numerics.double_double import ALL_SLICES, to_double
from goodfit.reducers.block import Block

Result = TypeVar("Result")

_AT_ONCE_CELLS = 200_000
_THREADED_FROM = 8
# A cheap fit is repeated precisely if an estimate is this much smaller than its own terms.
_CANCELLATION = 1e4
_PRECISE_NOISE = 1e-25
_OFFSET = "R² is about the mean of the response itself; F tests against the offset."

_UNGUARDED = nullcontext()
_columns = lru_cache(maxsize=64)(GramColumns)


class Sampled(NamedTuple):
    """The columns to multiply, and some rows of the table: all of them, if `whole`."""

    columns: GramColumns
    block: Block
    rows: Rows
    whole: bool


def solve_formula(frame: ModelFrame, estimator: Estimator) -> Solution:
    return with_origins(frame, partial(_solve, frame, estimator))


def with_origins(frame: ModelFrame, solve: Callable[[bool], Result | None]) -> Result:
    """`solve` with powers about their origins; and if that gives None, as they were written."""
    # BLAS threads woken for the small matrices would spin on through the pass.
    wide = len(frame.design.names) >= _THREADED_FROM
    with single_threaded_blas if wide else _UNGUARDED:
        return solve(True) or solve(False)  # type: ignore[return-value]


def is_small(source: Source, design: Design) -> bool:
    """Whether the table is best taken as one block."""
    return isinstance(source, MemorySource) and (
        source.size <= sample_size(design) or source.size <= _at_once(design)
    )


def sample_frame(frame: ModelFrame, centring: bool) -> Sampled:
    design, row_filter, source = frame.design, frame.row_filter, frame.source
    size = sample_size(design)
    whole = is_small(source, design)
    block = source.sample(row_filter.reads, max(size, _AT_ONCE_CELLS) if whole else size)
    try:
        sample = row_filter.rows(block)
        if whole:
            row_filter.confirm(sample.tally)
            _check_enough_rows(design, sample.size, design.numeric_width)
        if centring and movable_bases(design):
            design = about_origins(design, sample)
    except RowError as error:
        raise first_fault(frame, block, error) from None
    return Sampled(_columns(design, frame.response.expression), block, sample, whole)


def first_fault(frame: ModelFrame, sample: Block, error: RowError) -> RowError:
    """The sample may have met a later fault than the first, which is the one to name."""
    if sample.stride > 1 and (error.row - 1) % sample.stride == 0:
        columns = GramColumns(frame.design, frame.response.expression)
        shifts = np.zeros(len(columns.dense_places))
        fold_rows(frame.source, frame.row_filter, GramFold(columns, shifts))
    return frame.source.locate_error(error)


def _solve(frame: ModelFrame, estimator: Estimator, centring: bool) -> Solution | None:
    row_filter, source = frame.row_filter, frame.source
    columns, block, sample, whole = sample_frame(frame, centring)
    try:
        found = factorise_design(columns, row_filter, source, sample, whole)
    except RowError as error:
        raise first_fault(frame, block, error) from None
    reported = back_transform(found)
    if found.cheap and not found.precise and _cancels(found, reported[1]):
        found = factorise_design_precisely(
            columns, row_filter, source, found.dense_shifts, ALL_SLICES
        )
        reported = back_transform(found)
    return None if origins_mislead(frame, found) else _solution(frame, estimator, found, *reported)


def origins_mislead(frame: ModelFrame, found: DesignFactorisation) -> bool:
    """Whether powers about an origin would leave the wrong column without an estimate."""
    design, kept = found.columns.design, found.factors.kept[:-1]
    if design is frame.design or kept.all():
        return False
    change = to_double(on_plain_powers(design, np.eye(len(kept))))
    # An empty cell's indicator is zero about any origin, so no estimate is lost with it.
    empty = (found.squares[:-1] == 0) & (np.count_nonzero(change, axis=0) == 1)
    return bool(
        change[np.ix_(~kept & ~empty, kept)].any() or np.tril(change)[np.ix_(kept, ~kept)].any()
    )


def _at_once(design: Design) -> int:
    """Up to this many rows, taking a sample first would cost more than it could save."""
    width = len(design.dense_columns) + 1
    return min(_AT_ONCE_CELLS // width, rows_per_block(width))


def back_transform(found: DesignFactorisation) -> tuple[Any, Any]:
    """The coefficients beside the inverse triangle, for the working columns and the user's."""
    triangle: Any = found.factors.triangle
    inverse: Any = found.factors.inverse
    working = inverse[:-1].copy()
    working[:, -1] = inverse[:-1, :-1] @ triangle[:-1, -1]
    reported = working.copy()
    reported[0] -= working.T @ found.shifts[:-1]
    reported[0, -1] += found.shifts[-1]
    return working, to_double(on_plain_powers(found.columns.design, reported))


def _cancels(found: DesignFactorisation, reported: Any) -> bool:
    target = found.columns.fitted.stop - 1
    spread, rows = math.sqrt(found.products[target, target]), reported.tolist()
    return abs(found.shifts[-1]) > _CANCELLATION * abs(rows[0][-1]) or any(
        math.hypot(*root) * spread > _CANCELLATION * abs(estimate) for *root, estimate in rows
    )


def _solution(
    frame: ModelFrame, estimator: Estimator, found: DesignFactorisation, working: Any, reported: Any
) -> Solution:
    precise_residuals = None
    if found.precise:
        precise_residuals = PreciseResiduals(
            found.columns, found.dense_shifts, working[:, -1].copy()
        ).of
    working = to_double(working)
    sums = _sums(found, to_double(found.factors.triangle), working[:, -1])
    remarks = () if frame.design.offset is None else (_OFFSET,)
    solution = linear_solution(
        frame, estimator, found, working, reported, sums, remarks, precise_residuals
    )
    if found.precise and (form := as_linear(solution)):
        # What is left of a coefficient that is truly 0 is the rounding of the data or of the sums.
        noise = (_PRECISE_NOISE if sums.ss_res else EXACT) * math.sqrt(found.squares[-1])
        estimates = solution.estimates
        estimates[np.abs(estimates) * np.linalg.norm(form.reported_triangle, axis=0) <= noise] = 0
        if not math.isnan(solution.slope):
            solution = replace(solution, slope=float(estimates[1]))
    return solution


def linear_solution(
    frame: ModelFrame,
    estimator: Estimator,
    found: DesignFactorisation,
    working: Floats,
    reported: Floats,
    sums: Sums,
    remarks: Sequence[str] = (),
    precise_residuals: Callable[[Rows], Floats] | None = None,
) -> Solution:
    """`working` and `reported` are from `back_transform`."""
    design, kept = found.columns.design, found.factors.kept[:-1]
    estimates, root, whitener = reported[:, -1], reported[:, :-1], working[:, :-1]
    read = frame.source.notes(frame.row_filter.reads, frame.row_filter.exclude)
    notes = [*read, *frame.notes, *found.tally.notes()]
    triangle = to_double(found.factors.triangle)[:-1]
    if sums.rank < len(kept):
        _check_enough_rows(design, sums.n, len(kept) if sums.rank == sums.n else 0)
        if not sums.rank:
            raise GoodfitError(f"{listed(design.names)}: all zeros, so there is nothing to fit.")
        root, whitener, triangle = root[:, kept], whitener[:, kept], triangle[kept]
        estimates[~kept] = root[~kept] = np.nan
        notes += _redundancy_notes(found)
    form = LinearPredictor(
        design,
        found.shifts[:-1],
        working[:, -1],
        float(found.shifts[-1]),
        triangle[:, :-1],
        triangle[:, -1],
        kept,
        precise_residuals=precise_residuals,
    )
    is_line = design.intercept and len(kept) == 2 and not design.factors
    return Solution(
        frame.text,
        "formula",
        frame.response,
        frame.predictors,
        frame.row_filter.ranges(found.tally),
        frame.row_filter,
        estimator,
        form,
        design.names,
        estimates,
        root,
        whitener,
        sums,
        (*notes, *remarks),
        slope=float(estimates[1]) if is_line else math.nan,
    )


def _sums(found: DesignFactorisation, triangle: Any, coefficients: Any) -> Sums:
    design, products, target = found.columns.design, found.products, found.columns.fitted.stop - 1
    n, rank = found.tally.used, int(np.count_nonzero(found.factors.kept[:-1]))
    weight = float(to_double(products)[0, 0])
    raw_squares = float(found.squares[-1])
    effects = triangle[design.intercept : -1, -1]
    ss_res = found.ss_res if n > rank and not found.exact else 0.0
    ss_model = float(effects.dot(effects))
    response = found.columns.response_index
    if found.spans_constant and not design.intercept:
        ss_model = max(found.centred_squares(len(products) - 1) - ss_res, 0.0)
    additive = found.spans_constant and design.offset is None
    if additive:
        ss_reg, ss_tot = ss_model, ss_model + ss_res
    else:
        ss_tot = found.centred_squares(response)
        above_shift = products[0, response] / products[0, 0]
        shared = found.residual_products[response] - found.residual_products[0] * above_shift
        ss_reg = max(ss_tot - 2 * float(to_double(shared)) + ss_res, 0.0)
    if found.constant_response:
        ss_tot = 0.0
        if additive:
            ss_reg = ss_model = ss_res = 0.0
    sizes = to_double(products).diagonal()[found.columns.fitted.start : target]
    terms = math.sqrt(sizes.dot(coefficients * coefficients) + raw_squares)
    if ss_res and (plain := found.unweighted) and plain.ss_res:
        # A heavy row's rounding goes into the coefficients that it decides, not the residuals.
        terms = min(terms, math.sqrt(plain.squares[-1] / plain.ss_res * ss_res))
    return Sums(
        n=n,
        n_dropped=found.tally.missing,
        rank=rank,
        weight=weight,
        log_weights=found.log_weights,
        mean=found.mean_response,
        ss_res=ss_res,
        ss_reg=ss_reg,
        ss_tot=ss_tot,
        ss_model=ss_model,
        df_model=rank - found.spans_constant,
        additive=additive,
        through_origin=not found.spans_constant,
        rounding=10 * EXACT * terms,
    )


def _check_enough_rows(design: Design, rows: int, needed: int) -> None:
    if rows < needed:
        raise too_few_rows(design, rows)


def too_few_rows(design: Design, rows: int) -> GoodfitError:
    return GoodfitError(
        f"Too few rows: the model has {counted(len(design.names), 'coefficient')} and only "
        f"{counted(rows, 'usable row')}. Add data, or use fewer terms."
    )


def _redundancy_notes(found: DesignFactorisation) -> list[str]:
    design, kept = found.columns.design, found.factors.kept[:-1]
    contrasted = {index for group in design.column_groups for index, skip in group.factors if skip}
    single = {
        at: design.factors[at] for at in sorted(contrasted) if len(design.factors[at].levels) == 1
    }
    notes = [
        f"'{factor.label}' has only one level, '{factor.levels[0]}', so it has no estimate."
        for factor in single.values()
    ]
    explained = {
        column
        for group in design.column_groups
        if any(skip and index in single for index, skip in group.factors)
        for column in group.columns
    }
    triangle = to_double(found.factors.triangle)
    groups: dict[str, list[str]] = {}
    for column in sorted(set(np.flatnonzero(~kept).tolist()) - explained):
        varying = np.linalg.norm(triangle[design.intercept :, column])
        reason = "the terms before it already give it exactly (it is redundant)"
        if not found.squares[column]:
            reason = "it is zero in every row"
        elif varying <= 100 * EXACT * math.sqrt(found.squares[column]):
            reason = "it is constant"
        groups.setdefault(reason, []).append(design.names[column])
    return notes + [
        f"No estimate for {listed(names)}: {'for each, ' * (len(names) > 1)}{reason}."
        for reason, names in groups.items()
    ]
