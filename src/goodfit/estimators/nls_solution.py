"""From the values that a solver reached to a Solution: sums, standard errors and doubts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goodfit.data.source import ColumnType, Source
from goodfit.design.model_frame import Response
from goodfit.design.row_filter import RowFilter
from goodfit.errors import GoodfitError, Note, Option, counted, listed
from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.levenberg_marquardt import (
    SolverResult,
    at_limits,
    directions,
)
from goodfit.estimators.solvers.objective import Local, Objective, in_memory, over_source
from goodfit.estimators.solvers.subsample import Points, Subsample, gather
from goodfit.formula.derivatives import Program
from goodfit.formula.syntax import Expr
from goodfit.model.estimator import Estimator
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Solution
from goodfit.model.sums import Sums, zero_if_rounding
from goodfit.numerics.arrays import Flags, Floats
from goodfit.results.summary import ModelKind

_VISIBLE = 1e-6
_FADED = 1e-290  # the whitener of a shorter column may overflow: its parameter has run away


@dataclass(frozen=True, eq=False)
class NonlinearProblem:
    """A model's rows and names: all but its function."""

    text: str
    kind: ModelKind
    response: Response
    predictors: dict[str, ColumnType]
    row_filter: RowFilter
    source: Source
    notes: tuple[str, ...]
    estimator: Estimator

    def gather(self, inputs: tuple[Expr, ...]) -> Subsample:
        return gather(self.source, self.row_filter, self.response.expression, inputs)

    def notes_on(self, gathered: Subsample) -> tuple[str, ...]:
        read = self.source.notes(self.row_filter.reads, self.row_filter.exclude)
        return (*self.notes, *read, *gathered.tally.notes())

    def objective(
        self,
        gathered: Subsample,
        expression: Expr,
        names: tuple[str, ...],
        program: Program,
        points: Points,
        values: Floats,
    ) -> Objective:
        """Over every row. `program` on `points` is `expression` on the gathered ones."""
        held = in_memory(program, points)
        if gathered.whole:
            return held
        response = self.response.expression
        return over_source(
            self.source, self.row_filter, response, expression, names, gathered, held.at(values)
        )


class Parameters(NamedTuple):
    """The reported parameters, and their derivatives by the working ones."""

    names: tuple[str, ...]
    values: Floats
    slopes: Floats


class ParameterErrors(NamedTuple):
    """`loose` names the letters that the data does not settle."""

    whitener: Floats
    root: Floats
    loose: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def confirm_enough_rows(gathered: Subsample, parameters: tuple[str, ...]) -> None:
    if gathered.tally.used < len(parameters):
        raise GoodfitError(
            f"Too few rows: the model has {counted(len(parameters), 'parameter')} "
            f"({listed(parameters)}) and only {counted(gathered.tally.used, 'usable row')}. "
            "Add data, or use fewer parameters."
        )


def sums_of(gathered: Subsample, local: Local, rank: int) -> Sums:
    totals = gathered.totals
    rounding = local.rounding(math.sqrt(totals.raw_squares))
    plain_res, plain_reg, ss_reg = local.squares.tolist()
    ss_res, unexplained = local.norm**2, float(local.triangle[-1, -1]) ** 2
    if rank == len(local.values) and ss_res - unexplained <= rounding**2:
        # The part along the Jacobian is the parameters' rounding, which a heavy row magnifies.
        ss_res = unexplained
    floor = gathered.tally.used * totals.y_rounding**2
    return Sums(
        n=gathered.tally.used,
        n_dropped=gathered.tally.missing,
        rank=rank,
        weight=totals.weight,
        log_weights=totals.log_weights,
        mean=totals.mean,
        ss_res=ss_res if plain_res > floor else zero_if_rounding(ss_res, totals.raw_squares),
        ss_reg=ss_reg if plain_reg > floor else zero_if_rounding(ss_reg, totals.raw_squares),
        ss_tot=totals.ss_tot,
        ss_model=math.nan,
        df_model=max(rank - 1, 0),
        additive=False,
        through_origin=False,
        rounding=10 * rounding,
    )


def errors_of(
    objective: Objective,
    outcome: SolverResult,
    letters: Parameters,
    limits: BoxBounds | None = None,
) -> ParameterErrors:
    least = 0.0 if outcome.converged else _FADED
    ways = directions(objective, outcome.local, least=least)
    slopes = letters.slopes / ways.sizes
    root = slopes @ ways.whitener
    reach = np.abs(slopes).max(axis=1, initial=0, keepdims=True)
    blind = (np.abs(slopes @ ways.blind) > _VISIBLE * reach).any(axis=1)
    pinned = at_limits(outcome.local.values, limits)

    def named(flags: Flags) -> tuple[str, ...]:
        return tuple(name for name, flag in zip(letters.names, flags, strict=True) if flag)

    notes: list[str] = []
    loose = named(blind & ~pinned)
    if not outcome.stationary:
        moves = np.abs(letters.slopes @ directions(objective, outcome.local, limits).step)
        shares = np.nan_to_num(moves / np.abs(letters.values))
        loose = named(blind | (shares >= min(0.1, shares.max())))
        blind[:] = True
        notes.append(
            Note(
                f"The fit did not converge: the data cannot determine {listed(loose)}.",
                " The values shown are where the search stopped, and have no standard errors. A "
                "simpler model may suit the data; otherwise give ",
                Option("start"),
                " or ",
                Option("bounds"),
                ".",
            )
        )
    elif loose:
        notes.append(
            Note(
                f"The fit did not converge: the data cannot determine {listed(loose)}.",
                " Other values fit as well as those shown, which have no standard errors.",
            )
        )
    if pinned.any():
        notes.append(
            f"Stopped at a bound, and so with no standard error: {listed(named(pinned))}. The "
            "other standard errors and the intervals ignore the bounds."
        )
    root[blind | pinned | ~np.isfinite(root * root).all(axis=1)] = np.nan
    return ParameterErrors(ways.whitener / ways.sizes[:, None], root, loose, tuple(notes))


def solution_of(
    setting: NonlinearProblem,
    gathered: Subsample,
    form: NonlinearFunction,
    letters: Parameters,
    errors: ParameterErrors,
    sums: Sums,
    notes: tuple[str, ...] = (),
) -> Solution:
    return Solution(
        setting.text,
        setting.kind,
        setting.response,
        setting.predictors,
        setting.row_filter.ranges(gathered.tally),
        setting.row_filter,
        setting.estimator,
        form,
        letters.names,
        letters.values,
        errors.root,
        errors.whitener,
        sums,
        (*errors.notes, *setting.notes_on(gathered), *notes),
        converged=not errors.loose,
    )
