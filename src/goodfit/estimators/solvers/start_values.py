"""Random values for an equation's parameters, on the scales that their places in it suggest."""

from __future__ import annotations

import math

import numpy as np

from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.scales import balance_scales
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.derivatives import Program
from goodfit.numerics.arrays import Flags, Floats

_WAVES = ("sin", "cos", "tan")
_BY_ROLE = 0.75
_MOST_HALF_CYCLES = 400

# How a parameter meets the data, and which input it meets: -1 is the response.
_Role = tuple[str, int]


class Guesses:
    """A parameter is a `place` in x - p, a `rate` in p*x, a `width` in x/p, or else a `shape`."""

    def __init__(
        self, program: Program, points: Points, start: Floats, limits: BoxBounds | None
    ) -> None:
        self._program, self._start, self._limits = program, start, limits
        self._random = np.random.default_rng(0)
        self._inputs, self._offsets = points.inputs, _offsets(program)
        self._columns = [*points.inputs, points.y]
        self._angles = angles_of(program)
        self._roles = _roles(program, self._angles)
        self._any_role = [("shape", -1), ("any", -1), ("width", -1), ("place", -1)] + [
            (role, index)
            for index in range(len(points.inputs))
            for role in ("place", "rate", "width", "shape")
        ]
        distinct = max((len(np.unique(column)) for column in points.inputs), default=1)
        self._half_cycles = max(distinct - 1, 1)
        ends = [pick(column) for column in points.inputs for pick in (np.argmin, np.argmax)]
        self._ends = points.inputs[:, ends]

    def fresh(self, count: int) -> Floats:
        candidates = np.zeros((count, len(self._start)))
        for index in self._program.nonlinear:
            given = self._start[index]
            candidates[:, index] = self._drawn(index, count) if math.isnan(given) else given
        if self._inputs.size:
            self._anchor(candidates[::2])
            free = [index for index in self._program.nonlinear if math.isnan(self._start[index])]
            balance_scales(self._program, self._inputs, candidates[1::2], free)
        return candidates

    def _anchor(self, candidates: Floats) -> None:
        """Make a·exp(b·x) and exp(q + b·x) about 1 at some row, however far x is from zero."""
        program = self._program
        row = self._inputs[:, self._random.integers(self._inputs.shape[1], size=len(candidates))]
        for index, slot in (*program.multipliers.items(), *self._offsets.items()):
            if math.isnan(self._start[index]):
                moved = candidates.T.copy()
                moved[index] = 0
                (rest,) = program.run((slot,), moved, row)
                if index in program.multipliers:
                    values = np.sign(candidates[:, index]) / rest
                else:
                    moved[index] = 1
                    values = rest / (rest - program.run((slot,), moved, row)[0])
                usable = np.isfinite(values)
                if self._limits is not None:
                    usable &= values == values.clip(*(end[index] for end in self._limits))
                candidates[usable, index] = values[usable]

    def varied(self, values: Floats, count: int) -> Floats:
        """`values` with a few parameters drawn again: a run of one to three, by turns."""
        rest = self._program.nonlinear
        first = np.arange(count) * len(rest) // count
        length = self._random.integers(1, 4, count)
        candidates, drawn = np.tile(values, (count, 1)), self.fresh(count)
        for place, index in enumerate(rest):
            again = (place - first) % len(rest) < length
            candidates[again, index] = drawn[again, index]
        return candidates

    def too_fast(self, candidates: Floats) -> Flags:
        """Where a wave turns more than half a cycle per point, and so could fit anything."""
        fast = np.zeros(len(candidates), dtype=bool)
        if self._angles and self._ends.size and np.isnan(self._start).all():
            for angle in self._program.run(self._angles, candidates.T[:, :, None], self._ends):
                fast |= np.ptp(angle, axis=1) > math.pi * self._half_cycles
        return fast

    def _drawn(self, index: int, count: int) -> Floats:
        random, own = self._random, self._roles[index] or [("shape", -1)]
        roles = own + self._any_role
        shares = [_BY_ROLE / len(own)] * len(own)
        shares += [(1 - _BY_ROLE) / len(self._any_role)] * len(self._any_role)
        counts = random.multinomial(count, shares)
        values = np.concatenate([self._of(*role, n) for role, n in zip(roles, counts, strict=True)])
        random.shuffle(values)
        if self._limits is not None:
            low, high = self._limits.low[index], self._limits.high[index]
            if math.isfinite(high - low):
                inside = random.uniform(low, high, count)
            else:
                inside = low + np.abs(values) if low > -math.inf else high - np.abs(values)
            values = np.where((low <= values) & (values <= high), values, inside)
        return values

    def _of(self, role: str, index: int, count: int) -> Floats:
        random, column = self._random, self._columns[index]
        size = float(np.abs(column).max()) or 1.0
        span = float(np.ptp(column)) or size

        def spread(low: float, high: float, negative: float = 0.3) -> Floats:
            signs = np.where(random.random(count) < negative, -1, 1)
            return signs * 10 ** random.uniform(low, high, count)

        def either(first: Floats, second: Floats, share: float = 0.5) -> Floats:
            return np.where(random.random(count) < share, first, second)

        scale = either(np.full(count, span), np.full(count, size), 0.7)
        match role:
            case "place":
                among = random.choice(column, count) + span * random.normal(0, 0.03, count)
                among *= either(np.ones(count), -np.ones(count), 0.8)
                return either(among, scale * spread(-2.5, 1), 0.6)
            case "rate":
                return spread(-1, 2, 0.4) / scale
            case "width":
                return scale * spread(-2, 1, 0.15)
            case "phase":
                return random.uniform(-math.pi, math.pi, count)
            case "frequency" | "period":
                most = min(self._half_cycles, _MOST_HALF_CYCLES)
                turns = either(random.uniform(0.5, most, count), most ** random.random(count))
                # The 2π may be on the parameter's side, as in 2*pi*f*x.
                rate = turns * either(np.full(count, math.pi), np.full(count, 0.5), 0.7) / span
                return rate if role == "frequency" else 1 / rate
            case "any":
                return spread(-8, 8)
        return spread(-1, 1.2)


def angles_of(program: Program) -> tuple[int, ...]:
    """The steps that are arguments of waves, and hold parameters."""
    steps = program.own_steps
    return tuple(s.arguments[0] for s in steps if s.operation in _WAVES and s.parameters)


def _offsets(program: Program) -> dict[int, int]:
    """Each parameter that is added to the rest of an exponent, and the exponent's step."""
    steps, found = program.own_steps, {}
    for exponent in (step.arguments[0] for step in steps if step.operation == "exp"):
        pending = [exponent] * bool(steps[exponent].inputs)
        while pending:
            slot = pending.pop()
            if steps[slot].operation in ("+", "-", "negative"):
                pending += steps[slot].arguments
            elif slot in program.nonlinear:
                found[slot] = exponent
    return found


def _roles(program: Program, angles: tuple[int, ...]) -> list[list[_Role]]:
    steps = program.own_steps
    in_angle = set(angles)
    for slot in reversed(range(len(steps))):
        if slot in in_angle:
            in_angle.update(steps[slot].arguments)
    roles: list[list[_Role]] = [[] for _ in program.parameters]
    for slot, (operation, arguments, *_) in enumerate(steps):
        if len(arguments) != 2:
            continue
        for own, other in (arguments, arguments[::-1]):
            if steps[own].inputs:
                continue
            wave = slot in in_angle
            if operation == "*":
                found = ["frequency"] if wave else ["rate", "rate", "shape"]
            elif operation == "/":
                found = ["period" if wave else "width"]
            elif operation == "^":
                found = ["shape"]
            elif steps[other].operation == "input" and slot not in angles:
                found = ["place"]
            else:
                found = ["phase"] if wave else ["shape", "place"]
            for index in steps[own].parameters:
                roles[index] += [(role, at) for role in found for at in steps[other].inputs]
    return roles
