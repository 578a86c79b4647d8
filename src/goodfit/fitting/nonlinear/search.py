"""A seeded search for an equation's parameters, when the user gives no start or half of one."""

from __future__ import annotations

import math

import numpy as np

from goodfit.fitting.nonlinear.descent import Outcome, descended, polished, settled
from goodfit.fitting.nonlinear.gathering import Points
from goodfit.fitting.nonlinear.guesses import Guesses
from goodfit.fitting.nonlinear.guidance import Limits
from goodfit.fitting.nonlinear.objective import Objective, in_memory
from goodfit.fitting.nonlinear.projection import Trial, projected_descent, screened
from goodfit.formula.derivatives import Program
from goodfit.numerics.arrays import Floats

SEARCHED_ROWS = 400
_SAME = 1e-7
_ROUNDS = 10
_FINALISTS = 3


def best_fit(
    program: Program, points: Points, start: Floats, limits: Limits | None, thorough: bool = False
) -> Outcome:
    """`start` is NaN where there is none. Unless `thorough`, one that leads to a minimum is it."""
    objective = in_memory(program, points)
    if not program.nonlinear:
        values = projected_descent(program, points, start, 0, 0).values
        return settled(objective, values if limits is None else limits.clipped(values), limits)
    outcomes = []
    if not np.isnan(start).any():
        outcomes.append(
            polished(objective, descended(objective, objective.at(start), limits), limits)
        )
    if not np.isnan(start[program.nonlinear]).any():
        outcomes.append(refined(program, points, start, limits))
    if thorough or not outcomes or not best_of(objective, outcomes).converged:
        # A start that led nowhere is not held to.
        held = np.full(len(start), np.nan) if outcomes else start
        trials = _Search(program, points, held, limits).run()
        outcomes += [refined(program, points, trial.values, limits) for trial in trials]
    return best_of(objective, outcomes)


def best_of(objective: Objective, outcomes: list[Outcome]) -> Outcome:
    """The least sum of squares; among equals, the first that converged."""
    least = min((outcome.local for outcome in outcomes), key=lambda local: local.norm)
    if least.norm == math.inf:
        return outcomes[0]
    reach = least.norm * (1 + _SAME / 100) + objective.rounding(least)
    equals = [each for each in outcomes if each.local.norm <= reach]
    return next((each for each in equals if each.converged), None) or min(
        equals, key=lambda each: each.local.norm
    )


def refined(program: Program, points: Points, start: Floats, limits: Limits | None) -> Outcome:
    trial = _descent(program, points, start, limits, 300, 1e-13)
    return settled(in_memory(program, points), trial.values, limits)


def _descent(
    program: Program,
    points: Points,
    start: Floats,
    limits: Limits | None,
    steps: int,
    tolerance: float,
) -> Trial:
    trial = projected_descent(program, points, start, steps, tolerance)
    if limits is None or limits.hold(trial.values):
        return trial
    objective = in_memory(program, points)
    starts = np.array([limits.clipped(np.nan_to_num(each)) for each in (start, trial.values)])
    nearest = starts[screened(program, points, starts, limits).argmin()]
    local = descended(objective, objective.at(nearest), limits, steps // 2)
    return Trial(local.norm * local.norm, local.values)


class _Search:
    """Many guesses are screened at once, and the best descend. Then the leader is varied."""

    def __init__(
        self, program: Program, points: Points, start: Floats, limits: Limits | None
    ) -> None:
        self.program, self.points, self.limits = program, points.thinned(SEARCHED_ROWS), limits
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
            self._descend_from(self.guesses.varied(leader.values, draws), descents // 2)
            self._descend_from(self.guesses.fresh(draws // 2), descents // 3)
            idle = 0 if self.trials[0].squares < leader.squares * (1 - 1e-4) else idle + 1
        return [self._positive(trial) for trial in self._finalists()]

    def _descend_from(self, candidates: Floats, descents: int) -> None:
        squares = screened(self.program, self.points, candidates, self.limits)
        squares[self.guesses.too_fast(candidates)] = np.inf
        # The winners of separate heats differ more than the best few of all would.
        for heat in np.array_split(np.arange(len(candidates)), descents):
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

    def _positive(self, trial: Trial) -> Trial:
        """Where a sign makes no difference, as for a width that is squared, it is +."""
        for index in self.program.nonlinear:
            if trial.values[index] < 0:
                values = trial.values.copy()
                values[index] *= -1
                other = projected_descent(self.program, self.points, values, 0, 0)
                allowed = self.limits is None or self.limits.hold(other.values)
                if allowed and other.squares <= trial.squares * (1 + _SAME) + self._floor:
                    trial = other
        return trial
