"""Other values that draw the same curve, and which of them to report."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np

from goodfit.errors import Note, Option
from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.start_values import angles_of
from goodfit.estimators.solvers.subsample import Points
from goodfit.estimators.solvers.variable_projection import screen_candidates
from goodfit.formula.derivatives import Program
from goodfit.model.nonlinear_function import stack_columns
from goodfit.numerics.arrays import Floats, Integers

_ROWS = 64
_SAME = 1e-7  # as a share of the curve's spread
_MOST_NONLINEAR = 24
_LONGEST_RUN = 4
_MOST_FLIPS = 3
# Names that state an order, the greater first.
_ORDERS = (
    ("top", "bottom"),
    ("top", "bot"),
    ("max", "min"),
    ("upper", "lower"),
    ("high", "low"),
    ("hi", "lo"),
    ("ka", "ke"),
    ("ka", "kel"),
    ("kfast", "kslow"),
)


def choose_twin(
    program: Program, points: Points, values: Floats, start: Floats, limits: BoxBounds | None
) -> Floats:
    """The twin nearest `start`, which is NaN where there is none.

    Ties go to the order that the names state, then the fewest minus signs, the least shifts,
    places in rising order, and the rest in falling order. The search's path has no say, so like
    data sets get like labels.
    """
    twins = _Twins(program, points, values, start, limits)
    for _ in range(2 * len(program.nonlinear)):
        best = min([values, *twins.neighbours(values)], key=twins.rank)
        if best is values:
            break
        values = best
    return values


def twin_notes(
    program: Program, points: Points, values: Floats, start: Floats, limits: BoxBounds | None
) -> tuple[Note, ...]:
    """With no start to choose by, the next best twin that is more than a change of sign."""
    if not np.isnan(start).all():
        return ()
    twins = _Twins(program, points, values, start, limits)
    others = [
        other
        for other in twins.neighbours(values, shifted=False)
        if not np.allclose(np.abs(other), np.abs(values), rtol=1e-4, atol=0)
    ]
    if not others:
        return ()
    other = min(others, key=twins.rank)
    changes = ", ".join(
        f"{name} = {value:.6g}"
        for name, value, own in zip(program.parameters, other, values, strict=True)
        if not math.isclose(value, own, rel_tol=1e-6)
    )
    said = f"The same curve is also given by {changes}, and the data cannot choose."
    return (Note(said, " For those values, give them as ", Option("start"), ".", kind="twin"),)


class _Twins:
    """Changes to the nonlinear parameters are tried at once, and the linear ones follow."""

    def __init__(
        self,
        program: Program,
        points: Points,
        values: Floats,
        start: Floats,
        limits: BoxBounds | None,
    ) -> None:
        self._program, self._start, self._limits = program, start, limits
        few = points.thin(_ROWS + 2 * len(values))
        self._inputs = few.inputs
        curve = stack_columns(program.run((program.value,), values, few.inputs), len(few.y))[0]
        self._curve = few._replace(y=curve, root_weights=np.ones(len(curve)))
        # Distances are ratios, and a start of 0 has no size of its own.
        self._floors = np.abs(np.where(start == 0, values, start)) / 1000
        self._places = _places(program)
        # Where each shift would best be: a phase at 0, and a place at the near end of the data.
        self._homes = np.zeros(len(values))
        for index, (column, sign) in self._places.items():
            x = points.inputs[column]
            self._homes[index] = sign * np.clip(0, x.min(), x.max())
        self._periodic = [index for index, _ in self._half_periods(values)]
        self._scalers = list(self._find_scalers(values))

    def rank(self, values: Floats) -> tuple[float, ...]:
        program, periodic = self._program, self._periodic
        # Squared, so that like terms keep the order of their starts.
        ratios = (np.abs(values) + self._floors) / (np.abs(self._start) + self._floors)
        distance = float(np.nansum(np.log(ratios) ** 2 + (values * self._start < 0)))
        misnamed = sum(values[high] < values[low] for high, low in _named_orders(program))
        minus_signs = (values < 0) * 2
        minus_signs[program.linear] //= 2
        minus_signs[periodic] = 0
        shifts = float(np.abs(values - self._homes)[periodic].sum())
        order = [sign * values[index] for index, (_, sign) in self._places.items()]
        order += [-values[index] for index in program.nonlinear]
        # Rounded, so that rounding errors break no tie.
        sizes = (float(f"{each:.6g}") for each in (shifts, *order))
        return round(distance, 6), misnamed, int(minus_signs.sum()), *sizes

    def neighbours(self, values: Floats, shifted: bool = True) -> Floats:
        """The twins that are one change away, a row for each."""
        program, curve = self._program, self._curve.y
        if not 0 < len(program.nonlinear) <= _MOST_NONLINEAR or not np.ptp(curve) > 0:
            return np.empty((0, len(values)))
        sources, signs, powers = _changes(program)
        rows = signs * values[sources] ** powers
        if shifted:
            rows = np.vstack([rows, *self._shift(values)])
        rows = np.vstack([rows, *self._rescale(rows)])
        squares = screen_candidates(program, self._curve, rows)
        same = squares <= (_SAME * np.ptp(curve)) ** 2 * len(curve)
        if self._limits is not None:
            same &= (self._limits.clip(rows) == rows).all(axis=1)
        return rows[same]

    def _half_periods(self, values: Floats) -> Iterator[tuple[int, float]]:
        """Each parameter that turns an angle alike on every row, and the change that adds π."""
        program = self._program
        for angle in angles_of(program):
            for index in sorted(program.steps[angle].parameters):
                moved, step = values.copy(), abs(values[index]) or 1.0
                moved[index] += step
                before, after = (program.run((angle,), v, self._inputs)[0] for v in (values, moved))
                turn = np.mean(after - before)
                if program.steps[angle].inputs and np.ptp(after - before) < 1e-9 * abs(turn):
                    yield index, float(math.pi * step / abs(turn))

    def _shift(self, values: Floats) -> Iterator[Floats]:
        for index, half in self._half_periods(values):
            home = self._homes[index] if np.isnan(self._start[index]) else self._start[index]
            turns = np.round((home - values[index]) / half) + np.arange(-1, 2)
            rows = np.tile(values, (3, 1))
            rows[:, index] += turns * half
            yield rows

    def _find_scalers(self, values: Floats) -> Iterator[tuple[int, float, float]]:
        """Each nonlinear p that only scales the curve f, with d ln f/dp and d ln p/d ln f."""
        program, curve = self._program, self._curve.y
        slopes = stack_columns(program.run(program.slopes, values, self._inputs), len(curve))
        for index in program.nonlinear:
            rate = slopes[index] @ curve / (curve @ curve)
            if np.abs(slopes[index] - rate * curve).max() < _SAME * np.abs(slopes[index]).max():
                yield index, float(rate), float(np.round(1 / (rate * values[index]), 9))

    def _rescale(self, rows: Floats) -> Iterator[Floats]:
        """With a scaler, such as a volume or its logarithm, set to restore the curve's height."""
        program, curve = self._program, self._curve.y
        for index, rate, power in self._scalers:
            fitted = program.run((program.value,), rows.T[:, :, None], self._inputs)[0]
            ratio = np.sum(fitted * curve, axis=-1) / np.sum(fitted * fitted, axis=-1)
            as_power, as_exponent = rows.copy(), rows.copy()
            as_power[:, index] *= ratio**power
            as_exponent[:, index] += np.log(ratio) / rate
            yield from (as_power, as_exponent)


@lru_cache(maxsize=128)
def _changes(program: Program) -> tuple[Integers, Floats, Floats]:
    """Rows of sources, signs and powers, for which signs·values[sources]^powers may be a twin.

    They negate a few parameters, perhaps inverting an exponential's multiplier, or exchange two
    runs of parameters, as those of two like terms are.
    """
    count, rest = len(program.parameters), program.nonlinear
    changes = []
    for size in range(1, _MOST_FLIPS + 1):
        for flipped in combinations(rest, size):
            for inverted in ([], *([at] for at in program.multipliers if size == 1)):
                signs, powers = np.ones((2, count))
                signs[list(flipped)], powers[inverted] = -1, -1
                changes.append((np.arange(count), signs, powers))
    for length in range(1, _LONGEST_RUN + 1):
        for first, second in combinations(range(len(rest) - length + 1), 2):
            if first + length <= second:
                one, other = rest[first : first + length], rest[second : second + length]
                sources = np.arange(count)
                sources[one + other] = other + one
                changes.append((sources, np.ones(count), np.ones(count)))
    sources, signs, powers = map(np.array, zip(*changes, strict=True))
    return sources, signs, powers


def _places(program: Program) -> dict[int, tuple[int, int]]:
    """Each parameter p in x − p or x + p: the input, and the sign that puts p on its scale."""
    places, steps = {}, program.own_steps
    for operation, arguments, *_ in steps:
        if operation in ("+", "-"):
            for own, other in (arguments, arguments[::-1]):
                if own in program.nonlinear and steps[other].operation == "input":
                    places[own] = min(steps[other].inputs), 1 if operation == "-" else -1
    return dict(sorted(places.items()))


@lru_cache(maxsize=128)
def _named_orders(program: Program) -> list[tuple[int, int]]:
    """Pairs such as ymax and ymin, whose names differ by words that state their order."""
    names = [re.sub(r"[\W_]", "", name.casefold()) for name in program.parameters]
    return [
        (index, names.index(name.replace(greater, lesser)))
        for index, name in enumerate(names)
        for greater, lesser in _ORDERS
        if greater in name and name.replace(greater, lesser) in names
    ]
