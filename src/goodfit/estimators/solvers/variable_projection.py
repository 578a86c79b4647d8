"""Variable projection: the linear parameters are solved exactly for any values of the rest."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.derivatives import Program
from goodfit.model.nonlinear_function import stack_columns, zero_nonfinite
from goodfit.numerics.arrays import Floats

_SCREENED_CELLS = 60_000
_RIDGE = 1e-13
_DEPENDENT = 1e-14
# A curve that tends to a limit gets there by huge terms that cancel. Past this it fits rounding.
_CANCELLING = 1e-8
_FAR = 1e148  # the residual that sends a solver back from where the function is undefined
_HUGE = 1e305  # a parameter that runs off is stopped here, where an axis can still hold it


class Trial(NamedTuple):
    """Values of every parameter, and their sum of squares."""

    squares: float
    values: Floats


def screen_candidates(
    program: Program, points: Points, candidates: Floats, limits: BoxBounds | None = None
) -> Floats:
    """The sum of squares of each row of `candidates`, whose linear parameters are filled in."""
    linear, size = program.linear, len(points.y)
    outputs = (*(program.slopes[index] for index in linear), program.value)
    squares = np.empty(len(candidates))
    candidates[:, linear] = 0
    length = max(_SCREENED_CELLS // size, 1)
    for start in range(0, len(candidates), length):
        part = candidates[start : start + length]
        table = stack_columns(
            program.run(outputs, part.T[:, :, None], points.inputs), len(part), size
        )
        np.subtract(points.y, table[-1], out=table[-1])
        table *= points.root_weights
        residuals = table[-1]
        if linear:
            basis = table[:-1].transpose(1, 0, 2)
            products = np.vecdot(basis[:, :, None], table.transpose(1, 0, 2)[:, None])
            sizes = np.sqrt(products.diagonal(0, 1, 2))
            sizes[sizes == 0] = 1
            products /= sizes[:, :, None]
            products[:, :, :-1] /= sizes[:, None]
            products[~np.isfinite(products).all(axis=(1, 2))] = 0
            gram = products[:, :, :-1] + _RIDGE * np.eye(len(linear))
            solved = np.linalg.solve(gram, products[:, :, -1:])[:, :, 0] / sizes
            if limits is not None:
                solved = solved.clip(limits.low[linear], limits.high[linear])
            part[:, linear] = solved
            residuals = residuals - (solved[:, None] @ basis)[:, 0]
        squares[start : start + length] = np.vecdot(residuals, residuals)
    squares[np.isnan(squares)] = np.inf
    return squares


class _Projected:
    """The residuals as a function of the nonlinear parameters alone, with Kaufman's Jacobian.

    A multiplier of an exponential moves by its logarithm, which straightens the valley that
    a·exp(b·x) makes when x is far from zero.
    """

    def __init__(self, program: Program, points: Points, start: Floats) -> None:
        self.program, self.points = program, points
        self._start = start[program.nonlinear]
        multipliers = program.multipliers
        self._logged = [
            place for place, at in enumerate(program.nonlinear) if at in multipliers and start[at]
        ]
        self.origin = self._start.copy()
        self.origin[self._logged] = 0
        self._basis = (*(program.slopes[index] for index in program.linear), program.value)
        self._slopes = tuple(program.slopes[index] for index in program.nonlinear)
        self._last: tuple[bytes, Any] = (b"?", None)
        self._floor: float | None = None

    def solve(self, rest: Floats) -> tuple[Floats, Floats, Floats]:
        """Every parameter, the residuals, and an orthonormal basis of the linear part."""
        if self._last[0] != rest.tobytes():
            self._last = rest.tobytes(), self._project(rest)
        return self._last[1]  # type: ignore[no-any-return]

    def _project(self, rest: Floats) -> tuple[Floats, Floats, Floats]:
        program, points = self.program, self.points
        values = np.zeros(len(program.parameters))
        if self._logged:
            rest = rest.copy()
            rest[self._logged] = self._start[self._logged] * np.exp(rest[self._logged])
        values[program.nonlinear] = rest
        table = stack_columns(program.run(self._basis, values, points.inputs), len(points.y))
        np.subtract(points.y, table[-1], out=table[-1])
        table *= points.root_weights
        sizes = np.abs(table).max(axis=1)
        if not (sizes.max() < math.inf and sizes[-1] < _FAR):
            return self._out_of_range(values)
        if not program.linear:
            return values, table[-1], table[:0]
        sizes = np.maximum(sizes[:-1], 1e-300)
        basis, spread, turn = np.linalg.svd(table[:-1].T / sizes, full_matrices=False)
        least = spread[-1] / spread[0]
        if self._floor is None:
            self._floor = _CANCELLING if least >= _CANCELLING else 0.0
        if least < self._floor:
            return self._out_of_range(values)
        rank = np.count_nonzero(spread > _DEPENDENT * spread[0])
        basis = basis.T[:rank]
        effects = basis @ table[-1]
        values[program.linear] = (effects / spread[:rank]) @ turn[:rank] / sizes
        if max(map(abs, values.tolist())) > _HUGE:
            return self._out_of_range(values)
        return values, table[-1] - effects @ basis, basis

    def _out_of_range(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        size = len(self.points.y)
        return values, np.full(size, _FAR), np.empty((0, size))

    def residuals(self, rest: Floats) -> Floats:
        return self.solve(rest)[1].copy()

    def jacobian(self, rest: Floats) -> Floats:
        values, residuals, basis = self.solve(rest)
        slopes = stack_columns(
            self.program.run(self._slopes, values, self.points.inputs), len(residuals)
        )
        for place in self._logged:
            slopes[place] *= values[self.program.nonlinear[place]]
        slopes = zero_nonfinite(slopes * self.points.root_weights)
        return (slopes @ basis.T) @ basis - slopes


def projected_descent(
    program: Program, points: Points, start: Floats, steps: int, tolerance: float
) -> Trial:
    """Levenberg–Marquardt on the nonlinear parameters. No steps solves the linear ones alone.

    A search runs this dozens of times, and took up to twice as long with `minimise_squares` in
    place of MINPACK's compiled steps.
    """
    problem = _Projected(program, points, start)
    rest = problem.origin
    if steps and 0 < len(rest) <= len(points.y):
        from scipy.optimize import leastsq

        rest = leastsq(
            problem.residuals,
            rest,
            Dfun=problem.jacobian,
            col_deriv=True,
            full_output=True,
            ftol=tolerance,
            xtol=tolerance,
            maxfev=steps,
            factor=1.0,
        )[0]
    values, residuals, _ = problem.solve(rest)
    defined = residuals[0] != _FAR and np.isfinite(values).all()
    return Trial(float(residuals @ residuals) if defined else math.inf, values)
