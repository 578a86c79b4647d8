"""Parameters at which an equation bends or jumps, so that its sum of squares is not smooth."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.levenberg_marquardt import (
    SolverResult,
    at_limits,
    directions,
    minimise,
    refine_gauss_newton,
)
from goodfit.estimators.solvers.objective import Local, Objective
from goodfit.estimators.solvers.subsample import Points
from goodfit.estimators.solvers.variable_projection import Trial, screen_candidates
from goodfit.formula.derivatives import Program
from goodfit.formula.functions import EXTREMES
from goodfit.numerics.arrays import Floats

_SWITCHES = frozenset({"<", "<=", ">", ">=", "abs", "sign", *EXTREMES})
_SCANNED = 200
_SWEEPS = 4
_MOST_HELD = 3
_PULL = 1e-7  # the least cosine, between a slope and the residuals, that is not rounding


class Knot(NamedTuple):
    """`crossings` are the values, in order, at which a row changes sides.

    Between them, a `step` does not move the fitted values at all.
    """

    position: int
    crossings: Floats
    is_step: bool

    def gap(self, value: float) -> tuple[float, float]:
        above = int(np.clip(np.searchsorted(self.crossings, value), 1, len(self.crossings) - 1))
        return float(self.crossings[above - 1]), float(self.crossings[above])


def knots_of(program: Program, points: Points, values: Floats) -> list[Knot]:
    """The parameters that alone decide a switch, and enter it linearly, as k does x > k."""
    knots = []
    for index, switches in _switches(program).items():
        unit, found = abs(values[index]) or 1.0, []
        probes = values[:, None, None].repeat(3, axis=1)
        probes[index, :, 0] = 0, unit, 2 * unit
        for arguments in switches:
            first, *second = program.run(arguments, probes, points.inputs)
            at_zero, at_one, at_two = first - sum(second)
            if (np.abs(at_two - 2 * at_one + at_zero) <= 1e-6 * np.abs(at_one - at_zero)).all():
                slope = _round_slope((at_zero - at_one) / unit)
                found.append(at_zero / slope)
        crossings = np.unique(found)
        if len(crossings := crossings[np.isfinite(crossings)]) > 1:
            is_step = not program.steps[program.slopes[index]].inputs
            knots.append(Knot(index, crossings, is_step))
    return knots


def scan_knots(
    program: Program, points: Points, values: Floats, limits: BoxBounds | None
) -> Trial | None:
    """Each knot moved in turn to its best gap, which descent cannot find. None, if none gains."""
    knots = knots_of(program, points, values)
    if not knots:
        return None
    best = first = Trial(screen_candidates(program, points, values[None].copy(), limits)[0], values)
    for _ in range(_SWEEPS if len(knots) > 1 else 1):
        for knot in knots:
            places = (knot.crossings[1:] + knot.crossings[:-1]) / 2
            if limits is not None:
                places = places.clip(limits.low[knot.position], limits.high[knot.position])
            while True:
                stride = len(places) // _SCANNED + 1
                rows = np.tile(best.values, (len(places[::stride]), 1))
                rows[:, knot.position] = places[::stride]
                squares = screen_candidates(program, points, rows, limits)
                at = int(squares.argmin())
                if squares[at] < best.squares * (1 - 1e-9):
                    best = Trial(squares[at], rows[at])
                if stride == 1:
                    break
                places = places[max(at - 2, 0) * stride : (at + 2) * stride]
    return None if best is first else best


def settle_knots(
    objective: Objective, points: Points, outcome: SolverResult, limits: BoxBounds | None
) -> SolverResult:
    """A minimum that the gradient cannot show: with a step in a gap, or a bend on a row."""
    local = outcome.local
    if not _switches(objective.program) or local.norm == np.inf:
        return outcome
    knots = knots_of(objective.program, points, local.values)
    steps = [knot for knot in knots if knot.is_step]
    bends = [knot for knot in knots if not knot.is_step]
    if outcome.converged:
        return (
            outcome
            if steps or objective.costly
            else _look_across(objective, outcome, bends, limits)
        )
    for knot in steps if objective.costly else ():
        local = _slide(objective, local, knot, limits)
    for count in range(0 if steps else 1, _MOST_HELD + 1):
        for held in combinations(bends, count):
            values = local.values.copy()
            for knot in held:
                distances = np.abs(knot.crossings - values[knot.position])
                values[knot.position] = knot.crossings[distances.argmin()]
            for knot in () if objective.costly else steps:
                values[knot.position] = np.mean(knot.gap(values[knot.position]))
            values = values if limits is None else limits.clip(values)
            found = _minimise_rest(objective, values, [*steps, *held], limits)
            if (
                found is not None
                and found.norm <= local.norm * (1 + 1e-9) + objective.rounding(local)
                and all(_is_corner(objective, found, knot) for knot in held)
            ):
                return SolverResult(found, stationary=True, determined=True)
    return outcome


@lru_cache(maxsize=128)
def _switches(program: Program) -> dict[int, list[tuple[int, ...]]]:
    switches: dict[int, list[tuple[int, ...]]] = {}
    for operation, arguments, parameters, inputs in program.own_steps:
        if operation in _SWITCHES and inputs and len(parameters) == 1:
            switches.setdefault(min(parameters), []).append(arguments)
    return switches


def _round_slope(slopes: Floats) -> Floats:
    """A slope of ±1 but for rounding is made exact, so that the crossings are the rows' own x."""
    return np.where(np.abs(np.abs(slopes) - 1) < 1e-6, np.sign(slopes), slopes)


def _minimise_rest(
    objective: Objective, values: Floats, held: list[Knot], limits: BoxBounds | None
) -> Local | None:
    """None, unless the other parameters converge."""
    positions = [knot.position for knot in held]

    def at(trial: Floats) -> Local:
        trial = trial.copy()
        trial[positions] = values[positions]
        local = objective.at(trial)
        triangle = local.triangle.copy()
        triangle[:, positions] = 0
        return replace(local, triangle=triangle)

    rest = objective._replace(at=at)
    local, stationary, _ = minimise(rest, values, limits)
    if not stationary:
        return None
    still = at_limits(local.values, limits)
    still[positions] = True
    is_determined = directions(rest, local, limits).blind.shape[1] <= np.count_nonzero(still)
    return objective.at(local.values) if is_determined else None


def _look_across(
    objective: Objective, outcome: SolverResult, bends: list[Knot], limits: BoxBounds | None
) -> SolverResult:
    """A bend on a row may be the edge of a flat valley, which the slope on one side cannot see."""
    local = outcome.local
    for at, crossings, _ in bends:
        nudge = 1e-4 * np.diff(crossings).min()
        if np.abs(crossings - local.values[at]).min() >= nudge:
            continue
        for side in (-1, 1):
            values = local.values.copy()
            values[at] += side * nudge
            if limits is None or limits.hold(values):
                beside = refine_gauss_newton(objective, objective.at(values), limits)
                reach = local.norm * (1 + 1e-9) + objective.rounding(local)
                is_flat = beside.stationary and not beside.determined
                if is_flat and beside.local.norm <= reach:
                    return beside
    return outcome


def _is_corner(objective: Objective, local: Local, knot: Knot) -> bool:
    """Whether the sum of squares rises on both sides of the knot."""
    at = knot.position
    nudge = max(1e-9 * np.ptp(knot.gap(local.values[at])), 8 * np.spacing(abs(local.values[at])))
    for side in (-1, 1):
        values = local.values.copy()
        values[at] += side * nudge
        beside = objective.at(values)
        pull = beside.triangle[:, at] @ beside.triangle[:, -1]
        if not -side * pull > _PULL * beside.sizes[at] * beside.norm:
            return False
    return True


def _slide(objective: Objective, local: Local, knot: Knot, limits: BoxBounds | None) -> Local:
    """A compass search by passes, for the rows that lie between those of the sample."""
    gap = float(np.ptp(knot.gap(local.values[knot.position])))
    reach, least = 4 * gap, gap * len(knot.crossings) / objective.rows / 8
    while reach > max(least, gap / 4096):
        moves = np.outer([-reach, reach], np.arange(len(local.values)) == knot.position)
        trials = local.values + moves if limits is None else limits.clip(local.values + moves)
        best = min(map(objective.at, trials), key=lambda each: each.norm)
        if best.norm < local.norm * (1 - 1e-13):
            local = best
        else:
            reach /= 2
    return local
