"""From nearby values to the minimum, to full precision, and whether it was reached."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.objective import Local, Objective
from goodfit.model.sums import EXACT
from goodfit.numerics.arrays import Flags, Floats
from goodfit.numerics.damped_least_squares import minimise_squares

# What is left of the way to the minimum, in standard errors.
_CONVERGED, _WORTH_A_PASS, _WORTH_A_STEP = 1e-4, 1e-5, 1e-11
_UNSEEN = 1e-7  # of the residuals' norm: a step this short changes their squares only by rounding
# The share of the way that a step leaves: below the first it needs no correction, and above the
# second the points that corrected it are stale.
_QUICK, _STALLED = 0.05, 0.8
_NEARBY = 1.01  # a failed step that raises the norm by less still shows which way to go
_DEPENDENT = 1e-13
_STEPS, _PASSES = 1500, 40
_POLISHES, _BLIND_STEPS, _RETRIES = 60, 4, 2


class JacobianSpaces(NamedTuple):
    """J·`whitener` is orthonormal. J cannot see `blind`'s columns; both are in units of `sizes`."""

    whitener: Floats
    blind: Floats
    sizes: Floats
    effects: Floats  # of the residuals along the whitened columns

    @property
    def step(self) -> Floats:
        """Gauss–Newton's."""
        return self.whitener @ self.effects / self.sizes

    @property
    def offset(self) -> float:
        """How far that step would move the fitted values."""
        return math.hypot(*self.effects.tolist())


class SolverResult(NamedTuple):
    """`stationary` says that no step within the limits would lower the sum of squares."""

    local: Local
    stationary: bool
    determined: bool

    @property
    def converged(self) -> bool:
        return self.stationary and self.determined


def directions(
    objective: Objective, local: Local, limits: BoxBounds | None = None, least: float = 0.0
) -> JacobianSpaces:
    """A parameter is held if it presses against `limits`, or its column is at most `least` long."""
    sizes, values = local.sizes, local.values
    # A nonlinear parameter that could double without moving the curve has no say.
    idle = sizes * np.maximum(np.abs(values), 1) <= _DEPENDENT * objective.y_norm
    idle[objective.program.linear] = False
    idle |= sizes <= least
    if limits is not None and at_limits(values, limits).any():
        pull = local.triangle[:, -1] @ (local.triangle[:, :-1] / np.where(idle, 1.0, sizes))
        pressed = ((values <= limits.low) & (pull <= 0)) | ((values >= limits.high) & (pull >= 0))
        return _decompose(local, idle.tobytes(), (idle | pressed).tobytes())
    return _decompose(local, idle.tobytes(), idle.tobytes())


@lru_cache(maxsize=1)  # the standard errors ask for the last step's again
def _decompose(local: Local, unscaled: bytes, left_out: bytes) -> JacobianSpaces:
    sizes = np.where(np.frombuffer(unscaled, bool), 1.0, local.sizes)
    used = ~np.frombuffer(left_out, bool)
    basis, spread, turn = np.linalg.svd(local.triangle[:, :-1] / sizes * used, full_matrices=False)
    rank = np.count_nonzero(spread > _DEPENDENT)
    whitener, effects = (turn[:rank] * used).T / spread[:rank], local.triangle[:, -1] @ basis
    return JacobianSpaces(whitener, turn[rank:].T, sizes, effects[:rank])


def at_limits(values: Floats, limits: BoxBounds | None) -> Flags:
    if limits is None:
        return np.zeros(len(values), dtype=bool)
    return (values <= limits.low) | (values >= limits.high)


def minimise(
    objective: Objective, start: Floats, limits: BoxBounds | None = None, steps: int = _STEPS // 5
) -> SolverResult:
    """Gauss–Newton steps are enough from a good start. Damped ones take over where they are not."""
    outcome = refine_gauss_newton(objective, objective.at(start), limits)
    if outcome.stationary or outcome.local.norm == math.inf:
        return outcome
    if objective.costly and limits is None:
        for local in _along_valley(objective, outcome.local):
            if (outcome := refine_gauss_newton(objective, local)).stationary:
                return outcome
    steps = _PASSES if objective.costly else steps
    return refine_gauss_newton(
        objective, levenberg_marquardt(objective, outcome.local, limits, steps), limits
    )


def _along_valley(objective: Objective, local: Local) -> Iterator[Local]:
    """Variable projection by passes: after each step, the linear parameters are solved again.

    It yields where it ends, and before that the first point within a standard error of the floor.
    """
    linear = objective.program.linear

    def projected(at: Local) -> tuple[float, Floats]:
        """The least norm that the linear parameters can give, and the values that give it."""
        if at.norm == math.inf:
            return math.inf, at.values
        sizes = np.where(at.sizes[linear] > 0, at.sizes[linear], 1.0)
        columns, residuals = at.triangle[:, linear] / sizes, at.triangle[:, -1]
        change, values = np.linalg.lstsq(columns, residuals)[0], at.values.copy()
        values[linear] += change / sizes
        return math.hypot(*(residuals - columns @ change).tolist()), values

    share, step, is_near = 1.0, directions(objective, local).step, False
    for _ in range(_PASSES // 2):
        norm, values = projected(objective.at(local.values + share * step))
        if norm < local.norm and (trial := objective.at(values)).norm < local.norm:
            local, share = trial, min(2 * share, 1.0)
            ways = directions(objective, local)
            step = ways.step
            error = local.norm / math.sqrt(objective.rows)
            if ways.offset <= _CONVERGED * error:
                break
            if ways.offset < error and not is_near:
                is_near = True
                yield local
        elif (share := share / 4) < 1e-3:
            break
    yield local


def refine_gauss_newton(
    objective: Objective,
    local: Local,
    limits: BoxBounds | None = None,
    precision: float = _WORTH_A_STEP,
) -> SolverResult:
    """The sum of squares is flat in its last half of the digits, so this follows the gradient.

    Where each step costs a pass, the `others` that were visited correct it.
    """
    if local.norm == math.inf:
        return SolverResult(local, False, False)
    ways, root_rows = directions(objective, local, limits), math.sqrt(objective.rows)
    others: list[tuple[Floats, JacobianSpaces]] = []
    retries = _RETRIES if objective.costly else 0

    def is_stationary() -> bool:
        share = max(_CONVERGED / root_rows, _UNSEEN)
        return ways.offset <= share * local.norm + objective.rounding(local)

    for _ in range(_PASSES if objective.costly else _POLISHES):
        goal = precision * local.norm / root_rows
        if objective.costly:
            goal = _WORTH_A_PASS * local.norm / root_rows + objective.rounding(local) / 20
        if ways.offset <= goal:
            break
        values = _anderson(local, ways, others) if others else local.values + ways.step
        trial = objective.at(values if limits is None else limits.clip(values))
        is_lower = trial.norm <= local.norm + objective.rounding(local)
        if not (is_lower or (retries and trial.norm < _NEARBY * local.norm)):
            break
        onward = directions(objective, trial, limits)
        if is_lower and onward.offset < ways.offset:
            if onward.offset > _STALLED * ways.offset:
                others.clear()
            if objective.costly and (others or onward.offset > _QUICK * ways.offset):
                others.append((local.values, ways))
            local, ways = trial, onward
        elif retries and not is_stationary():
            others.append((trial.values, onward))
            retries -= 1
        else:
            break
        del others[: -len(values)]
    for _ in range(_BLIND_STEPS if objective.lopsided else 0):
        # Progress cannot be seen under the heavy rows' rounding, but the steps are still sound.
        if not _CONVERGED * local.norm / root_rows < ways.offset <= objective.rounding(local):
            break
        values = local.values + ways.step
        trial = objective.at(values if limits is None else limits.clip(values))
        if not trial.norm <= local.norm + objective.rounding(local):
            break
        local, ways = trial, directions(objective, trial, limits)
    held = np.count_nonzero(at_limits(local.values, limits))
    return SolverResult(local, is_stationary(), ways.blind.shape[1] <= held)


def _anderson(
    local: Local, ways: JacobianSpaces, others: list[tuple[Floats, JacobianSpaces]]
) -> Floats:
    """Anderson's acceleration: the mix of these points' steps that leaves the least to do.

    Where the curve suits the data badly, Gauss–Newton's own steps creep or overshoot.
    """
    jacobian, step = local.triangle[:, :-1], ways.step
    changes = np.array([other.step - step for _, other in others])
    moves = np.array([values - local.values for values, _ in others])
    shares = np.linalg.lstsq(jacobian @ changes.T, -jacobian @ step)[0]
    return local.values + step + shares @ (moves + changes)  # type: ignore[no-any-return]


def levenberg_marquardt(
    objective: Objective, start: Local, limits: BoxBounds | None, steps: int = _STEPS
) -> Local:
    """Damped steps, as near to a minimum as cross-products can tell."""
    if start.norm == math.inf:
        return start
    best = start
    # Powers of two keep the squares in range, and a value on a limit exactly there.
    sizes = np.ldexp(1.0, np.frexp([*start.sizes, start.norm])[1])
    units = sizes[-1] / sizes[:-1]

    def products(scaled: Floats, _: object) -> Floats:
        nonlocal best
        values = scaled * units
        local = best if np.array_equal(values, best.values) else objective.at(values)
        best = local if local.norm <= best.norm * (1 + 1e-13) else best  # the later of equals
        triangle: Floats = local.triangle / sizes
        return triangle.T @ triangle

    bounds = None if limits is None else (limits.low / units, limits.high / units)
    rounding = EXACT * objective.y_norm / sizes[-1]
    tolerance = 1e-12 if objective.costly else 1e-15
    minimise_squares(products, start.values / units, steps, tolerance, rounding, bounds)
    return best
