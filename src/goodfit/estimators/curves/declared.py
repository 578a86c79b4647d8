"""A curve that is only a declaration, and is fitted in its own parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from goodfit.design.evaluation import evaluate
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.curves.axis import Origin, UnitAxis
from goodfit.estimators.curves.bounded import as_equation
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.solvers.bounds import BoxBounds, StartAndBounds
from goodfit.estimators.solvers.knots import scan_knots
from goodfit.estimators.solvers.levenberg_marquardt import SolverResult
from goodfit.estimators.solvers.multistart import (
    SEARCHED_ROWS,
    best_descent,
    best_fit,
    best_of,
    finish_from,
)
from goodfit.estimators.solvers.objective import in_memory
from goodfit.estimators.solvers.subsample import Points
from goodfit.estimators.solvers.variable_projection import screen_candidates
from goodfit.formula.derivatives import Program
from goodfit.formula.parser import parse_expression
from goodfit.model.nonlinear_function import stack_columns
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Flags, Floats, Integers

Values: TypeAlias = Mapping[str, Floats | float]

FAR_FROM_ZERO = 10  # in ranges of x
_MOST_DESCENTS = 4


@dataclass(frozen=True, kw_only=True)
class DeclaredCurve(Curve):
    """`parameters` orders the coefficients, and `constraints` bound them.

    `start` gives guesses from x and y, as numbers or as arrays that broadcast to a grid; linear
    parameters need none. The grid's first axis is cut into bands, and the best points of at least
    `descents` bands are followed to a minimum. The first of the `ordered` pair is the greater.
    `twin` gives, as expressions, the other values that draw the same curve. With `needs_origin`,
    the parameters overflow where x is far from zero. The user's bounds replace the curve's.
    """

    parameters: tuple[str, ...] = ()
    constraints: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    start: Callable[[Floats, Floats], Values] | None = None
    descents: int = 1
    ordered: tuple[str, str] | None = None
    twin: Mapping[str, str] = field(default_factory=dict)
    needs_origin: bool = False
    allows_negative_x: bool = True

    @cached_property
    def letters(self) -> tuple[str, ...]:
        return self.parameters or super().letters

    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        data.confirm_enough_values(self, hints.n_fixed)
        axis, frame = UnitAxis.of(data), Origin()
        if axis.low < 0 and not self.allows_negative_x:
            raise GoodfitError(
                f"{self.subject} needs {data.label} of 0 or more.",
                f" If {data.label} is a logarithm, undo it, as in I(10^{data.label}); otherwise "
                "leave out the other rows with ",
                Option("where"),
                ".",
            )
        if self.needs_origin and abs(axis.low) > FAR_FROM_ZERO * axis.span:
            frame = axis.first_origin()
        points = data.gathered.points.thin(SEARCHED_ROWS)
        guesses = (
            {} if self.start is None else self.start(points.inputs[0] - frame.origin, points.y)
        )
        bounded = hints._replace(bounds={**self.constraints, **hints.bounds})
        search = partial(self._search, guesses, bounded)
        solution = as_equation(self, data, bounded, frame, logged=False, search=search)
        if self.ordered and (held := hints.bounds.keys() & self.twin.keys() - {*self.ordered}):
            self._confirm_order(solution, sorted(held), hints)
        return solution

    def _confirm_order(self, solution: Solution, held: list[str], hints: StartAndBounds) -> None:
        """A limit on one parameter can shut out the twin whose labels are right."""
        first, second = self.ordered or ("", "")
        values = dict(zip(solution.names, solution.estimates.tolist(), strict=True))
        if hints.bounds.keys().isdisjoint((first, second)) and values[first] < values[second]:
            raise GoodfitError(
                f"With {held[0]} held as it is, {first} comes out below {second}: the curve runs "
                f"the other way. Reverse the sign of {held[0]} in ",
                Option("fixed"),
                " or ",
                Option("bounds"),
                ".",
            )

    def canonical(self, values: Values) -> dict[str, Floats]:
        """Each set of values, or its twin where that is the one with the right labels."""
        own = {name: np.asarray(value) for name, value in values.items()}
        twin = {name: evaluate(parse_expression(text), own) for name, text in self.twin.items()}
        keep = self._faults(values) <= self._faults({**values, **twin})
        return {name: np.where(keep, own[name], twin.get(name, own[name])) for name in own}

    def is_canonical(self, values: Values) -> Flags:
        return np.asarray(self._faults(values) == 0)

    def _faults(self, values: Values) -> Integers:
        """How many conventions are broken. The user's bounds may allow some."""
        count = 1 - self._is_ordered(values)
        for name, (low, high) in self.constraints.items():
            count = count + 1 - ((low <= values[name]) & (values[name] <= high))
        return count

    def _is_ordered(self, values: Values) -> Flags:
        if self.ordered is None:
            return np.array(True)
        return np.greater_equal(values[self.ordered[0]], values[self.ordered[1]])

    def _search(
        self,
        guesses: Values,
        hints: StartAndBounds,
        program: Program,
        points: Points,
        start: Floats,
        limits: BoxBounds | None,
    ) -> SolverResult:
        """`program` has the letters that equal bounds do not fix."""
        fixed = {name: low for name, (low, high) in hints.bounds.items() if low == high}
        free = [name for name in self.letters if name not in fixed]

        def by_name(values: Floats) -> Values:
            return {**fixed, **dict(zip(free, values.T, strict=True))}

        def relabel(values: Floats) -> Floats:
            if self.is_canonical(by_name(values)):
                return values
            named = self.canonical(by_name(values))
            other = np.array([named[name] for name in free])
            keeps_fixed = all(named[name] == value for name, value in fixed.items())
            return other if keeps_fixed and (limits is None or limits.hold(other)) else values

        if not program.nonlinear or any(free[at] not in guesses for at in program.nonlinear):
            return best_fit(program, points, start, limits)
        columns = [guesses.get(name, 0.0) for name in free]
        shape = np.broadcast([0.0], *columns).shape
        grid = stack_columns(columns, *shape).reshape(len(free), -1).T
        grid = grid if limits is None else limits.clip(grid)
        few = points.thin(SEARCHED_ROWS)
        squares = screen_candidates(program, few, grid, limits)
        if (is_ordered := self._is_ordered(by_name(grid)) & (squares < np.inf)).any():
            squares[~is_ordered] = np.inf
        bands = squares.reshape(shape[0], -1)
        winners = bands.argmin(axis=1) + bands.shape[1] * np.arange(len(bands))
        starts = list(grid[winners[squares[winners].argsort()][: _MOST_DESCENTS + self.descents]])
        is_guided = not np.isnan(start[program.nonlinear]).all()
        if is_guided:
            given = relabel(np.where(np.isnan(start), starts[0], start))
            starts.insert(0, given if limits is None else limits.clip(given))

        def is_feasible(values: Floats) -> bool:
            return bool(self._is_ordered(by_name(values)))

        leaders = self.descents + is_guided
        best = best_descent(
            program, points, np.array(starts), leaders, limits, relabel, is_feasible
        )
        if len(few.y) < len(points.y):
            moved = scan_knots(program, points, best.local.values, limits)
            if moved is not None:
                other = finish_from(program, points, moved.values, limits)
                return best_of(in_memory(program, points), [best, other])
        return best
