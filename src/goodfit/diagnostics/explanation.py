"""R² worked by hand: the rows of the table, its totals, and what follows from them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from goodfit import limits
from goodfit.design.evaluation import evaluate
from goodfit.errors import GoodfitError, Option
from goodfit.model.linear_predictor import as_linear, design_of
from goodfit.model.residuals import FittedModel, Residuals
from goodfit.model.solution import Solution
from goodfit.model.trend import single_term
from goodfit.reducers.block import Labels
from goodfit.results.explanation import Explanation, LineWorking, Totals, WorkedRow
from goodfit.results.summary import Estimates

# What is left of a sum that is truly 0, as a share of the sizes that were added.
_CANCELLED = 1e-9
_ROUNDING = 1e-14


class _Ends(NamedTuple):
    """The first rows and the last, and the weighted sum of every residual."""

    rows: tuple[WorkedRow, ...] = ()
    residuals: float = 0.0


@dataclass(frozen=True)
class _TableEnds:
    head: int
    tail: int

    def empty(self) -> _Ends:
        return _Ends()

    def step(self, block: Residuals) -> _Ends:
        rows, solution = block.rows, block.solution
        at = np.r_[: min(self.head, rows.size), max(rows.size - self.tail, self.head) : rows.size]
        weights = np.ones(len(at)) if rows.weights is None else rows.weights[at]
        observed, residual = block.observed[at], block.residual[at]
        residual[np.abs(block.scaled[at]) <= solution.sums.rounding / 10] = 0
        deviation = observed - solution.sums.mean if solution.sums.ss_tot else 0 * observed
        columns = [rows.columns[name][at] for name in solution.predictors]
        x = [
            [c.levels[k] for k in c.codes] if isinstance(c, Labels) else c.tolist() for c in columns
        ]
        explained = deviation - residual
        for part in (deviation, explained):
            part[np.abs(part) <= _ROUNDING * (np.abs(observed) + abs(solution.sums.mean))] = 0
        squares = (weights * part**2 for part in (residual, deviation, explained))
        numbers = np.array([weights, observed, observed - residual, residual, *squares])
        worked = (
            WorkedRow(row, tuple(column[k] for column in x), *numbers[:, k].tolist())
            for k, row in enumerate(rows.numbers()[at].tolist())
        )
        weighted = block.residual if rows.weights is None else block.residual * rows.weights
        return _Ends(tuple(worked), float(weighted.sum()))

    def merge(self, left: _Ends, right: _Ends) -> _Ends:
        rows = left.rows + right.rows
        kept = rows[: self.head] + rows[max(len(rows) - self.tail, self.head) :]
        return _Ends(kept, left.residuals + right.residuals)


def explanation_of(fitted: FittedModel, fit: Estimates, rows: object) -> Explanation:
    fitted.solution.estimator.require("explain")
    if not isinstance(rows, Integral) or not 2 <= int(rows) <= limits.EXPLAINED_ROWS:
        raise GoodfitError(
            Option("rows"),
            f" is {rows!r}. Give how many rows to show, from 2 to {limits.EXPLAINED_ROWS:,}.",
        )
    solution, sums, shown = fitted.solution, fitted.solution.sums, int(rows)
    ends = fitted.fold(_TableEnds(shown - shown // 2, shown // 2))
    residuals = ends.residuals
    if sums.additive or abs(residuals) <= _CANCELLED * math.sqrt(sums.ss_res * sums.weight):
        residuals = 0.0
    cross = sums.ss_tot - sums.ss_reg - sums.ss_res
    if sums.additive or abs(cross) <= _CANCELLED * sums.ss_tot:
        cross = 0.0
    observed, ss_tot = sums.weight * sums.mean, sums.ss_tot or math.nan
    is_level = sums.additive and fit.r2 <= _ROUNDING**2
    return Explanation(
        model=fit.model,
        kind=fit.kind,
        response=fit.response,
        predictors=tuple(solution.predictors),
        equation=fit.equation,
        weighted=fit.weighted,
        is_line=not math.isnan(solution.slope),
        rows=ends.rows,
        n_hidden=sums.n - len(ends.rows),
        totals=Totals(sums.weight, observed, observed - residuals, residuals),
        n=sums.n,
        n_coefficients=sums.n_coefficients,
        df_total=sums.n - 1,
        df_resid=sums.df_resid,
        mean=sums.mean,
        ss_res=sums.ss_res,
        ss_tot=sums.ss_tot,
        ss_reg=0.0 if is_level else sums.ss_reg,
        cross=cross,
        unexplained=sums.ss_res / ss_tot,
        explained=0.0 if is_level else sums.ss_reg / ss_tot,
        why_unequal=_why_unequal(solution) if cross else "",
        r2=0.0 if is_level else fit.r2,
        r=0.0 if is_level else fit.r,
        rse=fit.rse,
        adj_r2=fit.adj_r2,
        r2_uncentered=fit.r2_uncentered,
        r2_log=fit.r2_log,
        line=_line_working(solution, ends.rows, is_level),
        notes=fit.notes,
    )


def _line_working(
    solution: Solution, rows: tuple[WorkedRow, ...], is_level: bool
) -> LineWorking | None:
    linear, term, sums = as_linear(solution), single_term(solution), solution.sums
    has_text = any(column.kind == "text" for column in solution.predictors.values())
    is_line = sums.additive and sums.ss_tot and not sums.absorbed
    if linear is None or term is None or has_text or not is_line:
        return None
    triangle, slope = linear.unshifted[0], 0.0 if is_level else float(linear.coefficients[1])
    mean, sxx = float(triangle[0, 1] / triangle[0, 0]) + term.origin, float(triangle[1, 1] ** 2)
    sd_x, sd_y = (math.sqrt(squares / (sums.n - 1)) for squares in (sxx, sums.ss_tot))
    mean = _without_rounding(mean, sd_x)
    columns = dict(zip(solution.predictors, np.array([row.x for row in rows]).T, strict=True))
    x = evaluate(term.expression, columns)
    dx = np.array([_without_rounding(value - mean, abs(mean)) for value in x.tolist()])
    weights, y = np.array([(row.weight, row.observed) for row in rows]).T
    dy = np.array([_without_rounding(value - sums.mean, abs(sums.mean)) for value in y.tolist()])
    return LineWorking(
        term=term.label,
        sum_x=mean * sums.weight,
        mean_x=mean,
        squares=tuple((weights * dx**2).tolist()),
        products=tuple((weights * dx * dy).tolist()),
        sxx=sxx,
        sxy=slope * sxx,
        sd_x=sd_x,
        sd_y=sd_y,
        slope=slope,
        intercept=_without_rounding(sums.mean - slope * mean, abs(sums.mean)),
    )


def _without_rounding(difference: float, size: float) -> float:
    return difference if abs(difference) > _ROUNDING * size else 0.0


def _why_unequal(solution: Solution) -> str:
    design = design_of(solution)
    if not (solution.supports("least_squares") or solution.sums.absorbed):
        return f"this is {solution.estimator.title}"
    if design is not None and design.offset is not None:
        return "this model has an offset"
    if not solution.sums.rank:
        return "nothing was fitted here"
    if design is not None:
        return "this model has no intercept"
    return "this model is not linear with an intercept"
