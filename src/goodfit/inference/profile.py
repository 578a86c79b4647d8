"""The coefficients' confidence limits: from the profile likelihood, or Wald's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from goodfit.design.row_filter import fold_rows
from goodfit.design.rows import Rows
from goodfit.errors import GoodfitError, listed
from goodfit.estimators.generalised.scoring import scoring_at
from goodfit.estimators.glm import Glm
from goodfit.estimators.solvers.bounds import BoxBounds
from goodfit.estimators.solvers.objective import in_memory, over_source
from goodfit.estimators.solvers.start_values import Guesses
from goodfit.estimators.solvers.subsample import gather
from goodfit.estimators.solvers.variable_projection import screen_candidates
from goodfit.formula.derivatives import program_of
from goodfit.inference.parameterisation import parameterisation_of
from goodfit.model.measures import tests_of
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel, whitened_runs
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import checked_level, t_multiplier
from goodfit.numerics.profile import Profile, Quadratic
from goodfit.reducers.fold import Sum, Together

METHODS = ("profile", "wald")
_GUESSES, _HEATS, _SCREENED_ROWS = 400, 3, 128


class Limits(NamedTuple):
    low: Floats
    high: Floats
    method: str

    @property
    def title(self) -> str:
        return "Wald" if self.method == "wald" else self.method


def has_profile(solution: Solution) -> bool:
    """Whether it is a kind of model whose profile limits differ from Wald's."""
    is_curve = as_nonlinear(solution) is not None and solution.supports("least_squares")
    return is_curve or isinstance(solution.estimator, Glm)


def coefficient_limits(
    solution: Solution, fitted: FittedModel | None, level: float = 0.95, method: str | None = None
) -> Limits:
    """With no `method`, profile limits wherever they can be had."""
    if method is not None and method not in METHODS:
        raise GoodfitError(f"There are no {method!r} limits. The methods are {listed(METHODS)}.")
    tests = tests_of(solution, checked_level(level))
    wald = Limits(tests.ci_low, tests.ci_high, "wald")
    obstacle = _obstacle(solution, fitted)
    if obstacle and method == "profile":
        raise GoodfitError(f"Profile limits need {obstacle}. Ask for Wald's instead.")
    if obstacle or method == "wald" or not has_profile(solution) or not solution.dispersion > 0:
        return wald
    assert fitted is not None
    profiles = _of_glm if isinstance(solution.estimator, Glm) else _of_curve
    ends = np.full((2, len(solution.names)), np.nan)
    with np.errstate(all="ignore"):
        for place, pair in profiles(fitted, level):
            ends[:, place] = pair
    return Limits(ends[0], ends[1], "profile")


def _obstacle(solution: Solution, fitted: FittedModel | None) -> str:
    if not solution.covariance.is_classical:
        return f"the model's own variance, which {solution.covariance.name} errors do not trust"
    if not has_profile(solution):
        is_exact = solution.supports("least_squares") or solution.estimator.name == "log"
        return "" if is_exact else f"a likelihood, and this is {solution.estimator.title}"
    if fitted is None:
        return "the rows that were fitted, and a saved model holds none"
    if as_nonlinear(solution) and parameterisation_of(fitted) is None:
        return "coefficients that reproduce the curve, and on this scale they cannot"
    return "" if solution.converged else "a fit that converged"


def _of_curve(fitted: FittedModel, level: float) -> Iterator[tuple[int, list[float]]]:
    solution, form = fitted.solution, parameterisation_of(fitted)
    assert form is not None
    program, values = program_of(form.expression, form.names), solution.estimates[form.places]
    rows = fitted.source, solution.row_filter, solution.response.expression
    gathered = gather(*rows, program.inputs)
    objective = in_memory(program, gathered.points)
    if not gathered.whole:
        objective = over_source(*rows, form.expression, form.names, gathered, objective.at(values))
    unit = math.sqrt(solution.covariance.scale)

    def evaluate(point: Floats) -> Quadratic:
        if any(point[greater] < point[lesser] for greater, lesser in form.ordered):
            return Quadratic(point, math.inf, np.empty(0))
        local = objective.at(point)
        return Quadratic(point, float(np.square(local.norm / unit)), local.triangle / unit)

    fitted.fold(Together(()))  # refuses rows that have changed
    best, cutoff = evaluate(values), solution.quantile(level)
    limits, few = BoxBounds(form.low, form.high), gathered.points.thin(_SCREENED_ROWS)
    guesses = Guesses(program, few, np.full(len(values), np.nan), limits)
    # Twins often differ in signs, which are therefore kept for half of the guesses.
    drawn = guesses.varied(values, _GUESSES) if program.nonlinear else np.empty((0, len(values)))
    drawn[::2] = limits.clip(np.copysign(drawn[::2], values))

    def rivals(held: int, point: Floats) -> list[Floats]:
        """The best guesses of separate heats, with the held value of `point`."""
        if not set(program.nonlinear) - {held}:
            return []  # the others have one minimum
        starts = drawn.copy()
        starts[:, held] = point[held]
        squares = screen_candidates(program.holding(held), few, starts, limits)
        is_infeasible = guesses.too_fast(starts)
        for greater, lesser in form.ordered:
            is_infeasible |= starts[:, greater] < starts[:, lesser]
        squares[is_infeasible] = np.inf
        heats = np.array_split(np.arange(len(starts)), _HEATS)
        return [
            starts[heat[squares[heat].argmin()]] for heat in heats if squares[heat].min() < np.inf
        ]

    for held, place in enumerate(form.places):
        profile = Profile(evaluate, best, held, form.low, form.high, partial(rivals, held))
        yield place, [profile.limit(cutoff, way) for way in (-1, 1)]


def _of_glm(fitted: FittedModel, level: float) -> Iterator[tuple[int, list[float]]]:
    """As in R, the cutoff is the normal's, and the dispersion and θ keep their estimates."""
    solution, rank = fitted.solution, fitted.solution.sums.rank
    fitted.fold(Together(()))  # refuses rows that have changed
    at, cutoff = _glm_sums(fitted), t_multiplier(level, math.inf)
    origin, unbounded = np.zeros(rank), np.full(rank, np.inf)
    at_best = at(origin)
    for place, row in enumerate(solution.root):
        if not np.isfinite(row).all():
            continue
        # Turned so that the first whitened coordinate alone moves this coefficient.
        turn, (size, *_) = np.linalg.qr(row[:, None], mode="complete")

        def evaluate(point: Floats, turn: Floats = turn) -> Quadratic:
            return _quadratic(point, turn, at(turn @ point))

        profile = Profile(evaluate, _quadratic(origin, turn, at_best), 0, -unbounded, unbounded)
        ends = (profile.limit(cutoff, way) * size[0] for way in (-1, 1))
        yield place, sorted(solution.estimates[place] + end for end in ends)


def _glm_sums(fitted: FittedModel) -> Callable[[Floats], Floats]:
    solution = fitted.solution

    def at(change: Floats) -> Floats:
        fold = Sum(partial(_Scoring(solution), change), np.zeros((len(change) + 1,) * 2))
        return np.asarray(fold_rows(fitted.source, solution.row_filter, fold)[1])

    return at


@dataclass(frozen=True)
class _Scoring:
    """The cross-products of the weighted [J r] at a change in the whitened coefficients, with the
    deviance in the last corner; all over the dispersion."""

    solution: Solution

    @np.errstate(all="ignore")
    def __call__(self, change: Floats, rows: Rows) -> Floats:
        solution, glm = self.solution, self.solution.estimator
        assert isinstance(glm, Glm)
        y, (eta, derive) = rows.values(solution.response.expression), solution.function.at(rows)
        jacobian = derive()
        eta = eta + solution.function.baseline + jacobian.times(solution.whitener @ change)
        mu = glm.inverse_link(eta)
        scoring = scoring_at(glm.family, glm.link_name, y, eta, mu, rows.weights, newton=True)
        roots = np.sqrt(scoring.weights)
        sums = np.zeros((len(change) + 1,) * 2)
        for part, whitened in whitened_runs(solution, jacobian):
            whitened *= roots[part]
            sums[:-1, :-1] += whitened @ whitened.T
            sums[:-1, -1] += whitened @ (roots[part] * scoring.residuals[part])
        sums[-1, -1] = glm.family.deviance(y, mu, rows.weights) + scoring.lost_deviance
        return sums / solution.dispersion


def _quadratic(point: Floats, turn: Floats, sums: Floats) -> Quadratic:
    if not np.isfinite(sums).all():
        return Quadratic(point, math.inf, sums[:-1])
    values, vectors = np.linalg.eigh(sums[:-1, :-1])
    roots = np.sqrt(np.maximum(values, 1e-14 * values[-1]))
    table = np.column_stack([roots[:, None] * vectors.T @ turn, sums[:-1, -1] @ vectors / roots])
    return Quadratic(point, float(sums[-1, -1]), table)
