"""A seeded search for an equation's parameters, when the user gives no start or half of one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from itertools import compress
from typing import TypeAlias

import numpy as np

from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.knots import knots_of, scan_knots, settle_knots
from goodfit.estimators.solvers.levenberg_marquardt import (
    SolverResult,
    levenberg_marquardt,
    minimise,
    refine_gauss_newton,
)
from goodfit.estimators.solvers.objective import Objective, in_memory
from goodfit.estimators.solvers.start_values import Guesses
from goodfit.estimators.solvers.subsample import Points
from goodfit.estimators.solvers.twins import choose_twin
from goodfit.estimators.solvers.variable_projection import (
    Trial,
    projected_descent,
    screen_candidates,
)
from goodfit.formula.derivatives import Program
from goodfit.model.nonlinear_function import stack_columns, zero_nonfinite
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Floats
from goodfit.numerics.damped_least_squares import minimise_squares

Search: TypeAlias = Callable[[Program, Points, Floats, BoxBounds | None], SolverResult]

SEARCHED_ROWS = 400
_MORE_ROWS = 4000
_SAME = 1e-7
_PRECISION = 1e-6  # what is left of the way from a guess to its minimum, in standard errors
_QUICK_STEPS = 30
_ROUNDS = 10
_FINALISTS = 3
_UNANIMOUS = 0.85


def best_fit(
    program: Program,
    points: Points,
    start: Floats,
    limits: BoxBounds | None,
    thorough: bool = False,
) -> SolverResult:
    """`start` is NaN where there is none. Unless `thorough`, one that leads to a minimum is it."""
    objective = in_memory(program, points)
    if not program.nonlinear:
        values = projected_descent(program, points, start, 0, 0).values
        return minimise(objective, values if limits is None else limits.clip(values), limits)
    outcomes = []
    if not np.isnan(start).any():
        outcomes.append(
            refine_gauss_newton(
                objective, levenberg_marquardt(objective, objective.at(start), limits), limits
            )
        )
    if not np.isnan(start[program.nonlinear]).any():
        outcomes.append(refine_from(program, points, start, limits))
    # No descent moves a step, so its start leads nowhere.
    has_step = any(knot.is_step for knot in knots_of(program, points, np.nan_to_num(start)))
    if thorough or has_step or not outcomes or not best_of(objective, outcomes).converged:
        # A start that led nowhere is not held to.
        held = np.full(len(start), np.nan) if outcomes else start
        # A few rows may lead to a limit of the curve that more of them would rule out.
        for rows in (SEARCHED_ROWS, _MORE_ROWS):
            trials = _Search(program, points, held, limits, rows).run()
            outcomes += [finish_from(program, points, trial.values, limits) for trial in trials]
            if len(points.y) <= rows or best_of(objective, outcomes).converged:
                break
        leader = best_of(objective, outcomes).local.values
        if (moved := scan_knots(program, points, leader, limits)) is not None:
            outcomes.append(finish_from(program, points, moved.values, limits))
    best = best_of(objective, outcomes)
    if not best.converged:
        return best
    twin = choose_twin(program, points, best.local.values, start, limits)
    if twin is best.local.values:
        return best
    return best_of(objective, [finish_from(program, points, twin, limits), best])


def best_of(objective: Objective, outcomes: list[SolverResult]) -> SolverResult:
    """The least sum of squares; among equals, the first that converged."""
    least = min((outcome.local for outcome in outcomes), key=lambda local: local.norm)
    if least.norm == math.inf:
        return outcomes[0]
    reach = least.norm * (1 + _SAME / 100) + objective.rounding(least)
    equals = [each for each in outcomes if each.local.norm <= reach]
    return next((each for each in equals if each.converged), None) or min(
        equals, key=lambda each: each.local.norm
    )


def best_descent(
    program: Program,
    points: Points,
    starts: Floats,
    leaders: int,
    limits: BoxBounds | None,
    relabel: Callable[[Floats], Floats],
    is_feasible: Callable[[Floats], bool],
) -> SolverResult:
    """The best minimum that good guesses lead to. The first `leaders` are usually enough.

    `relabel` chooses among values that draw the same curve. Infeasible ones are a last resort.
    """
    few, objective = points.thin(_MORE_ROWS), in_memory(program, points)

    def ranked(trials: Iterable[Trial]) -> list[Floats]:
        named = [Trial(trial.squares, relabel(trial.values)) for trial in trials]
        named.sort(key=lambda trial: (not is_feasible(trial.values), trial.squares))
        return [trial.values for trial in named]

    def finish(near: Floats) -> SolverResult:
        outcome = refine_gauss_newton(objective, objective.at(near), limits, _PRECISION)
        return outcome if outcome.converged else settle_knots(objective, points, outcome, limits)

    first = starts[:leaders]
    logged = [at for at in program.nonlinear if limits and 0 <= limits.low[at] < min(first[:, at])]
    near = ranked(_descend_together(program, few, first, _QUICK_STEPS, None, logged))[0]
    if limits is None or limits.hold(near):
        if (outcome := finish(near)).converged and is_feasible(outcome.local.values):
            return outcome
        starts = np.vstack([near, starts])
    # Variable projection follows the long valleys in which those steps crawl.
    trials = [projected_descent(program, few, start, 40, 1e-9) for start in starts]
    is_kept = [
        trial.squares < math.inf and (limits is None or limits.hold(relabel(trial.values)))
        for trial in trials
    ]
    trials = list(compress(trials, is_kept))
    if not all(is_kept):
        trials += _descend_together(program, few, starts[~np.array(is_kept)], 60, limits, [])
    near = ranked(trials)[0]
    outcomes = [finish(near)]
    if not outcomes[0].converged:
        outcomes.append(refine_from(program, points, near, limits, 100))
    best = best_of(objective, outcomes)
    if (values := relabel(best.local.values)) is best.local.values:
        return best
    return best._replace(local=objective.at(values))


def _descend_together(
    program: Program,
    points: Points,
    starts: Floats,
    steps: int,
    limits: BoxBounds | None,
    logged: list[int],
) -> list[Trial]:
    """Where each row of `starts` leads. Many cost little more than one, if the rows are few.

    The `logged` parameters move by their logarithms, in which valleys tend to be straight.
    """
    outputs, size = (*program.slopes, program.value), len(points.y)
    is_weighted = (points.root_weights != 1).any()
    is_logged = np.array([at in logged for at in range(starts.shape[1])])
    origins = np.where(is_logged, np.log(starts), starts)

    def products(moved: Floats, _: object) -> Floats:
        values = list(moved if moved.ndim == 1 else moved[..., None])
        for at in logged:
            values[at] = np.exp(values[at])
        columns = program.run(outputs, values, points.inputs)
        for at in logged:
            columns[at] = columns[at] * values[at]
        table = stack_columns(columns, *moved.shape[1:], size)
        np.subtract(points.y, table[-1], out=table[-1])
        zero_nonfinite(table[:-1])
        if is_weighted:
            table *= points.root_weights
        table = table.swapaxes(0, -2)
        return (table @ table.mT).T

    start = origins[0] if len(starts) == 1 else origins.T  # scalars are quicker than arrays of one
    rounding = EXACT * np.hypot.reduce(points.y * points.root_weights)
    found = minimise_squares(
        products, start, steps, (0.9 * _PRECISION) ** 2 / size, rounding, limits
    )
    ends, squares = found.values.T.reshape(starts.shape), np.fmin(found.products[-1, -1], np.inf)
    ends = np.where(is_logged, np.exp(ends), ends)
    return list(map(Trial, squares.reshape(-1).tolist(), ends))


def finish_from(
    program: Program, points: Points, near: Floats, limits: BoxBounds | None
) -> SolverResult:
    """From a minimum that was found roughly, or on fewer rows."""
    objective = in_memory(program, points)
    outcome = refine_gauss_newton(objective, objective.at(near), limits)
    outcome = settle_knots(objective, points, outcome, limits)
    return outcome if outcome.converged else refine_from(program, points, near, limits)


def refine_from(
    program: Program, points: Points, start: Floats, limits: BoxBounds | None, steps: int = 300
) -> SolverResult:
    trial = _descent(program, points, start, limits, steps, 1e-13)
    objective = in_memory(program, points)
    outcome = minimise(objective, trial.values, limits, steps)
    return settle_knots(objective, points, outcome, limits)


def _descent(
    program: Program,
    points: Points,
    start: Floats,
    limits: BoxBounds | None,
    steps: int,
    tolerance: float,
) -> Trial:
    trial = projected_descent(program, points, start, steps, tolerance)
    if limits is None or limits.hold(trial.values):
        return trial
    objective = in_memory(program, points)
    starts = np.array([limits.clip(np.nan_to_num(each)) for each in (start, trial.values)])
    nearest = starts[screen_candidates(program, points, starts, limits).argmin()]
    local = levenberg_marquardt(objective, objective.at(nearest), limits, steps // 2)
    return Trial(local.norm * local.norm, local.values)


class _Search:
    """Many guesses are screened at once, and the best descend. Then the leader is varied."""

    def __init__(
        self, program: Program, points: Points, start: Floats, limits: BoxBounds | None, rows: int
    ) -> None:
        self.program, self.points, self.limits = program, points.thin(rows), limits
        self.guesses = Guesses(program, points, start, limits)
        self.trials: list[Trial] = []
        self._floor = 1e-26 * float(np.sum((self.points.y * self.points.root_weights) ** 2))

    def run(self) -> list[Trial]:
        count = len(self.program.nonlinear)
        draws, descents = min(500 * count, 2000), min(3 + 3 * count, 16)
        self._descend_from(self.guesses.fresh(draws), descents)
        # Where nearly every guess leads to one minimum, there is less reason to expect another.
        patience = 1 if self._agreement() >= _UNANIMOUS else min(count, 3)
        idle = 0
        for _ in range(_ROUNDS):
            leader = self.trials[0]
            if leader.squares <= self._floor or idle >= patience:
                break
            self._descend_from(self.guesses.varied(leader.values, draws // 2), descents)
            self._descend_from(self.guesses.fresh(draws // 2), descents // 3)
            idle = 0 if self.trials[0].squares < leader.squares * (1 - 1e-4) else idle + 1
        return self._finalists()

    def _descend_from(self, candidates: Floats, descents: int) -> None:
        squares = screen_candidates(self.program, self.points, candidates, self.limits)
        squares[self.guesses.too_fast(candidates)] = np.inf
        # The winners of separate heats differ more than the best few of all would, and those of
        # small heats most of all.
        for number, whole in enumerate(np.array_split(np.arange(len(candidates)), descents)):
            heat = whole[:: 8 if number % 2 else 1]
            start = candidates[heat[squares[heat].argmin()]]
            trial = _descent(self.program, self.points, start, self.limits, 60, 1e-9)
            if self.guesses.too_fast(trial.values[None])[0]:
                trial = Trial(float(squares[heat].min()), start)
            self.trials.append(trial)
        self.trials.sort(key=lambda trial: trial.squares)

    def _agreement(self) -> float:
        """The share of the descents that ended as low as the leader."""
        reach = self.trials[0].squares * (1 + _SAME)
        return sum(trial.squares < reach for trial in self.trials) / len(self.trials)

    def _finalists(self) -> list[Trial]:
        """The leader, and other minima that are close enough to overtake it."""
        finalists = self.trials[:1]
        for trial in self.trials:
            if finalists[-1].squares * (1 + _SAME) < trial.squares < 1.2 * finalists[0].squares:
                finalists.append(trial)
        return finalists[:_FINALISTS]
