"""Families that need a search. Each is solved on u, from 0 to 1, and then put in its letters."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from goodfit.errors import GoodfitError, RowError
from goodfit.estimators.curves.axis import Lettering, UnitAxis, express_curve, in_x
from goodfit.estimators.curves.binning import BINS
from goodfit.estimators.curves.bounded import within_bounds
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.expression_text import fitted_at
from goodfit.estimators.nls_solution import errors_of, solution_of, sums_of
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.levenberg_marquardt import (
    SolverResult,
    directions,
    minimise,
    refine_gauss_newton,
)
from goodfit.estimators.solvers.multistart import finish_from
from goodfit.estimators.solvers.objective import Objective, in_memory
from goodfit.estimators.solvers.subsample import Points
from goodfit.estimators.solvers.variable_projection import (
    Trial,
    projected_descent,
    screen_candidates,
)
from goodfit.formula.derivatives import Program, program_of
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import Call, Name
from goodfit.model.nonlinear_function import NonlinearFunction
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers

_SCREENED_ROWS = 256
_SAME, _CLOSE = 1e-9, 1.002
_FAR = 0.04  # of the residuals' norm; chance alone puts a sample's minimum about half as far


class SearchData(NamedTuple):
    """What a family looks at to choose its starts. `points` are on u, and may be bins' means."""

    points: Points
    axis: UnitAxis
    hints: StartAndBounds
    data: CurveData
    condensed: bool = False

    def squares(self, shape: WorkingForm, candidates: Floats, rows: int = _SCREENED_ROWS) -> Floats:
        """The sum of squares for each row of values of the shape's nonlinear parameters."""
        return screen_candidates(shape.program, self.points.thin(rows), shape.padded(candidates))

    def norm(self, shape: WorkingForm, values: Floats) -> float:
        """Of the residuals at these values of all its parameters."""
        return in_memory(shape.program, self.points).at(values).norm


@dataclass(frozen=True)
class WorkingForm:
    """A working form in u. `starts` gives rows of values of its nonlinear parameters.

    `allowed` says whether values belong to the family. A shape with a `caution` is a last resort,
    tried only if the others reach no minimum. `anchor` is a u at which the letters are moderate.
    """

    text: str
    parameters: tuple[str, ...]
    starts: Callable[[WorkingForm, SearchData], Floats]
    lettering: Lettering
    allowed: Callable[[Floats, SearchData], bool] = lambda *_: True
    anchor: Callable[[Floats], float] = lambda _: 1.0
    caution: str = ""

    @cached_property
    def program(self) -> Program:
        program = program_of(parse_expression(self.text), self.parameters)
        assert program.inputs == (Name("u"),), "a shape is given u alone, not u - 1 or u^2"
        return program

    def padded(self, candidates: Floats) -> Floats:
        values = np.zeros((len(candidates), len(self.parameters)))
        values[:, self.program.nonlinear] = candidates
        return values


@dataclass(frozen=True, kw_only=True)
class NonlinearCurve(Curve):
    """`logged` puts u on ln x. Starts descend on at most `rows` rows, and the best on all.

    `natural` bounds keep the letters in their conventional ranges when the user sets others.
    """

    shapes: tuple[WorkingForm, ...]
    logged: bool = False
    rows: int = BINS
    natural: Mapping[str, tuple[float, float]] | None = None

    def remarks(self, data: CurveData, ground: SearchData, trials: list[Trial]) -> list[str]:
        """Notes on the minima that the search met, best first."""
        return []

    def axis(self, data: CurveData) -> UnitAxis:
        if self.logged and data.lacks_logarithm:
            try:
                data.setting.gather((Call("log", (data.x,)),))
            except RowError as error:
                raise data.not_positive(self, error) from None
        data.confirm_enough_values(self)
        return UnitAxis.of(data, self.logged)

    @np.errstate(all="ignore")
    def fit(self, data: CurveData, hints: StartAndBounds) -> Solution:
        axis, gathered = self.axis(data), data.gathered
        ground = SearchData(axis.standardised(gathered.points), axis, hints, data)
        searches = [self._best(ground)]
        first = searches[0][1]
        # A sample's minimum in a flat valley is its noise's, and many passes from the table's.
        is_loose = first.converged and not gathered.whole and not first.local.is_well_conditioned
        if is_loose or (not first.converged and gathered.tally.used > BINS):
            means = axis.standardised(data.condensed)
            on_means = self._best(ground._replace(points=means, condensed=True))
            # Two searches that run off to the same limit need only one pass between them.
            is_same = not (gathered.whole or on_means[1].converged) and (
                ground.norm(on_means[0], on_means[1].local.values) < _CLOSE * first.local.norm
            )
            searches = [on_means] if is_loose or is_same else [*searches, on_means]
        attempts = []
        for shape, outcome, trials in searches:
            near = outcome.local.values
            working = in_x(shape.text, shape.parameters, axis.expression(data.x), data)
            objective = data.setting.objective(
                gathered, *working, shape.program, ground.points, near
            )
            # Passes are not spent on following a curve that is on its way to a limit.
            if outcome.converged:
                outcome = _minimise_all_rows(objective, shape, ground, near)
            elif not (gathered.whole or is_loose):
                outcome = outcome._replace(local=objective.at(near))
            else:
                outcome = refine_gauss_newton(objective, objective.at(near))
            attempts.append((outcome, shape, trials, objective, *working))
        outcome, shape, trials, objective, expression, names = min(
            attempts, key=lambda attempt: attempt[0].local.norm
        )
        if outcome.local.norm == math.inf:
            raise self._overflow(data)
        program = shape.program
        values = outcome.local.values
        sums = sums_of(gathered, outcome.local, len(directions(objective, outcome.local).effects))
        lettering, fitted = partial(shape.lettering, values), partial(fitted_at, program, values)
        letters, equation, frame = express_curve(
            self, data, axis, lettering, fitted, sums, shape.anchor(values)
        )
        notes = (*filter(None, [shape.caution]), *self.remarks(data, ground, trials))
        form = NonlinearFunction(expression, names, values, equation)
        errors = errors_of(objective, outcome, letters)
        free = solution_of(data.setting, gathered, form, letters, errors, sums, notes)
        return within_bounds(free, self, data, hints, frame, self.logged, self.natural)

    def _best(self, ground: SearchData) -> tuple[WorkingForm, SolverResult, list[Trial]]:
        best = self._among([shape for shape in self.shapes if not shape.caution], ground)
        if best is None:
            raise self._overflow(ground.data)
        if not best[1].converged:
            other = self._among([shape for shape in self.shapes if shape.caution], ground)
            if other and other[1].converged and other[1].local.norm < best[1].local.norm:
                return other
        return best

    def _among(
        self, shapes: list[WorkingForm], ground: SearchData
    ) -> tuple[WorkingForm, SolverResult, list[Trial]] | None:
        points, found = ground.points.thin(self.rows), []
        for shape in shapes:
            for start in shape.padded(shape.starts(shape, ground)):
                trial = projected_descent(shape.program, points, start, 40, 1e-8)
                if not shape.allowed(trial.values, ground):
                    trial = projected_descent(shape.program, points, start, 0, 0)
                if trial.squares < math.inf:
                    found.append((shape, trial))
        if not found:
            return None
        # Among equals, the family's own order of starts decides.
        tie = min(trial.squares for _, trial in found) * (1 + _SAME)
        tie += 1e-24 * float(np.sum((points.y * points.root_weights) ** 2))
        found.sort(key=lambda each: max(each[1].squares, tie))
        shape, trial = found[0]
        outcome = finish_from(shape.program, ground.points, trial.values, None)
        if shape.caution and not shape.allowed(outcome.local.values, ground):
            return None
        return shape, outcome, [trial for _, trial in found]

    def _overflow(self, data: CurveData) -> GoodfitError:
        return GoodfitError(
            f"No {self.name} curve was found that has a finite value on every row. Look for a "
            f"stray value of {data.label}, or express the columns in other units."
        )


def _minimise_all_rows(
    objective: Objective, shape: WorkingForm, ground: SearchData, near: Floats
) -> SolverResult:
    """From the sample's minimum, by way of the bins' if they are shared or the sample misled."""
    data = ground.data
    if not data.is_large or not (data.is_shared or _is_far(objective, near)):
        return minimise(objective, near)
    means = ground.axis.standardised(data.summary)
    rough = projected_descent(shape.program, means, near, 100, 1e-13)
    found = minimise(in_memory(shape.program, means), rough.values, steps=10)
    values = found.local.values
    # Bins of one width are too coarse where x is very skewed, or the curve very quick.
    is_close = ground.norm(shape, values) < _CLOSE * ground.norm(shape, near)
    if not is_close and objective.at(near).norm < objective.at(values).norm:
        return minimise(objective, near)
    if not found.converged:
        return found._replace(local=objective.at(values))
    return minimise(objective, values)


def _is_far(objective: Objective, values: Floats) -> bool:
    local = objective.at(values)
    return local.norm < math.inf and directions(objective, local).offset > _FAR * local.norm


def valleys(squares: Floats, most: int) -> Integers:
    """The positions of the lowest local minima, lowest first."""
    walls = np.concatenate([[np.inf], squares, [np.inf]])
    places = np.flatnonzero((squares < walls[:-2]) & (squares <= walls[2:]))
    return places[np.argsort(squares[places], kind="stable")[:most]]
