"""A seeded search for an equation's parameters, when the user gives no start or half of one."""

from __future__ import annotations

import math
from collections.abc import Callable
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
from goodfit.numerics.arrays import Floats

Search: TypeAlias = Callable[[Program, Points, Floats, BoxBounds | None], SolverResult]

SEARCHED_ROWS = 400
_MORE_ROWS = 4000
_SAME = 1e-7
_NEAR, _THERE = 1e-12, 1e-23  # shares of the sum of squares that a step would still gain
_ROUNDS = 10
_FINALISTS = 3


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


def descend_fully(
    program: Program,
    points: Points,
    start: Floats,
    limits: BoxBounds | None,
    relabel: Callable[[Floats], Floats],
) -> SolverResult:
    """From a guess to its minimum. `relabel` chooses among values that draw the same curve."""
    few = points.thin(_MORE_ROWS)
    near = _gauss_newton(program, few, start)
    near = relabel(
        projected_descent(program, few, start, 60, 1e-9).values if near is None else near
    )
    outcome = finish_from(program, points, near, None)
    values = relabel(outcome.local.values)
    if limits is not None and not limits.hold(values):
        near = _descent(program, few, start, limits, 60, 1e-9).values
        return finish_from(program, points, near, limits)
    if np.array_equal(values, outcome.local.values):
        return outcome
    return outcome._replace(local=in_memory(program, points).at(values))


def _gauss_newton(program: Program, points: Points, start: Floats) -> Floats | None:
    """Undamped steps on the normal equations: the cheapest way down from a good guess.

    None, once a step fails to halve the next.
    """
    from scipy.linalg.lapack import dposv

    values: Floats = start
    last, outputs = math.inf, (*program.slopes, program.value)
    while True:
        table = stack_columns(program.run(outputs, values, points.inputs), len(points.y))
        np.subtract(points.y, table[-1], out=table[-1])
        zero_nonfinite(table[:-1])
        table *= points.root_weights
        products = table @ table.T
        _, step, failed = dposv(products[:-1, :-1], products[-1, :-1])
        gain, squares = step @ products[-1, :-1], products[-1, -1]
        if failed or not gain < last / 4:
            return values if not failed and gain < _NEAR * squares else None
        values, last = np.add(values, step), gain
        if gain <= _THERE * squares:
            return np.asarray(values)


def finish_from(
    program: Program, points: Points, near: Floats, limits: BoxBounds | None
) -> SolverResult:
    """From a minimum that was found roughly, or on fewer rows."""
    objective = in_memory(program, points)
    outcome = refine_gauss_newton(objective, objective.at(near), limits)
    outcome = settle_knots(objective, points, outcome, limits)
    return outcome if outcome.converged else refine_from(program, points, near, limits)


def refine_from(
    program: Program, points: Points, start: Floats, limits: BoxBounds | None
) -> SolverResult:
    trial = _descent(program, points, start, limits, 300, 1e-13)
    objective = in_memory(program, points)
    return settle_knots(objective, points, minimise(objective, trial.values, limits), limits)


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
        idle = 0
        for _ in range(_ROUNDS):
            leader = self.trials[0]
            if leader.squares <= self._floor or idle >= min(count, 3):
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

    def _finalists(self) -> list[Trial]:
        """The leader, and other minima that are close enough to overtake it."""
        finalists = self.trials[:1]
        for trial in self.trials:
            if finalists[-1].squares * (1 + _SAME) < trial.squares < 1.2 * finalists[0].squares:
                finalists.append(trial)
        return finalists[:_FINALISTS]
