"""Least squares for a typed equation."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodfit import limits as sizes
from goodfit.data.source import Source
from goodfit.design.basis import write_out_bases
from goodfit.design.model_frame import Response, locating_errors, response_of, time_notes
from goodfit.design.row_filter import RowFilter
from goodfit.design.schema import Schema
from goodfit.errors import GoodfitError, Note, Option, listed
from goodfit.estimators.by_group import (
    GroupedParameters,
    factor_types,
    search_from,
    without_indices,
)
from goodfit.estimators.expression_text import (
    digits_for,
    fitted_at,
    substitute,
    text_of,
    without_rounding,
)
from goodfit.estimators.nls_solution import (
    NonlinearProblem,
    Parameters,
    confirm_enough_rows,
    errors_of,
    solution_of,
    sums_of,
)
from goodfit.estimators.null_values import with_null_values
from goodfit.estimators.parameter_names import misspelling_hint, naming_notes, sorted_names
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.knots import settle_knots
from goodfit.estimators.solvers.levenberg_marquardt import directions, minimise
from goodfit.estimators.solvers.multistart import SEARCHED_ROWS, Search, best_fit
from goodfit.estimators.solvers.objective import in_memory
from goodfit.estimators.solvers.start_values import Guesses
from goodfit.estimators.solvers.subsample import Points, Subsample
from goodfit.estimators.solvers.twins import twin_notes
from goodfit.estimators.solvers.variable_projection import projected_descent
from goodfit.estimators.steps import allow_for_steps
from goodfit.formula.derivatives import Program, program_of
from goodfit.formula.syntax import Expr, Name, Number, deparse, names_in
from goodfit.formula.writing import about
from goodfit.model.estimator import Estimator
from goodfit.model.nonlinear_function import NonlinearFunction, as_nonlinear
from goodfit.model.solution import Equation, Solution
from goodfit.model.spec import ModelSpec
from goodfit.model.sums import Sums

_PROBES = 24
_MATERIAL = 1e-10
_SPANNED = 1e-26  # the share of a vector's squares that rounding leaves outside a span


class UndeterminedError(GoodfitError):
    """No response could settle these parameters."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


class TypedEquation(NamedTuple):
    """An equation that is ready to fit. `written` is `expression` as it is to be printed."""

    setting: NonlinearProblem
    expression: Expr
    written: Expr
    parameters: tuple[str, ...]
    hints: StartAndBounds
    groups: GroupedParameters | None = None

    def solve(self, row_filter: RowFilter, source: Source) -> Solution:
        setting = replace(self.setting, row_filter=row_filter, source=source)
        try:
            if self.groups is not None:
                return self._solve_by_group(setting, self.groups)
            return fit_expression(
                setting, self.expression, self.written, self.parameters, self.hints
            )
        except UndeterminedError as error:
            raise GoodfitError(error.note, f" {misspelling_hint(error.names, source)}") from None

    def _solve_by_group(self, setting: NonlinearProblem, groups: GroupedParameters) -> Solution:
        pooled = self._replace(hints=groups.pooled(self.hints), groups=None)

        def estimates(row_filter: RowFilter) -> dict[str, float]:
            solution = pooled.solve(row_filter, setting.source)
            return dict(zip(solution.names, solution.estimates.tolist(), strict=True))

        solution = fit_expression(
            setting,
            groups.expand(self.expression),
            groups.expand(self.written),
            groups.names,
            groups.spread(self.hints),
            partial(search_from, groups.starts(estimates, setting.row_filter)),
        )
        form = as_nonlinear(solution)
        assert form is not None
        return replace(solution, function=replace(form, factors=groups.factors))


def solve_equation(
    spec: ModelSpec, source: Source, estimator: Estimator
) -> tuple[Solution, Source]:
    equation = prepare_equation(spec, source, estimator)
    setting = equation.setting
    return equation.solve(setting.row_filter, setting.source), setting.source


def prepare_equation(spec: ModelSpec, source: Source, estimator: Estimator) -> TypedEquation:
    model, hints = spec.parsed, StartAndBounds.of(spec.start, spec.bounds, spec.fixed)
    with locating_errors(model.text, source):
        right, by = without_indices(model.right, source)
        model = replace(model, right=right)
        names = sorted_names(model, source, [*hints.start, *hints.bounds, *by])
        parameters = names.parameters
        schema = Schema.of(source, (*names_in(model.left), *names.columns))
        response = response_of(model.left, schema)
        euler = {"e": Number(math.e)} if names.euler else {}
        free = (*parameters, *euler)
        written = schema.resolve(model.right, free)
        expression = schema.number(substitute(written, euler))
        predictors = {n: schema.types[n] for n in names_in(expression) if n not in parameters}
        predictors |= factor_types(by, source)
        types = predictors | {n: schema.types[n] for n in names_in(response.expression)}
        row_filter = spec.row_filter(source, RowFilter.of(types))
        notes = naming_notes(names, source) + time_notes(types)
        notes += schema.respellings(
            model.left, substitute(model.right, dict.fromkeys(free, Number(0)))
        )
        source = row_filter.view_of(source).keep(row_filter.reads)
        groups = GroupedParameters.learn(parameters, by, row_filter, source)
        _vet(groups.names, bool(predictors), source)
        groups.spread(hints).confirm(groups.names)
        response = Response(response.label, write_out_bases(response.expression, source, notes))
        expression = write_out_bases(expression, source, notes, parameters)
        program_of(expression, parameters)
    setting = NonlinearProblem(
        model.text, "equation", response, predictors, row_filter, source, (*notes,), estimator
    )
    return TypedEquation(setting, expression, written, parameters, hints, groups if by else None)


def _vet(parameters: tuple[str, ...], uses_columns: bool, source: Source) -> None:
    if len(parameters) > sizes.PARAMETERS:
        raise GoodfitError(
            f"The equation has {len(parameters)} parameters, and the limit is {sizes.PARAMETERS}. "
            "If it is linear in them, write it as a formula, with ~."
        )
    if len(parameters) > 1 and not uses_columns:
        raise GoodfitError(
            f"The right side uses no column, so the data cannot determine {listed(parameters)}. "
            + misspelling_hint(parameters, source)
        )


@np.errstate(all="ignore")
def fit_expression(
    setting: NonlinearProblem,
    expression: Expr,
    written: Expr,
    names: tuple[str, ...],
    hints: StartAndBounds,
    search: Search = best_fit,
    labels: tuple[str, ...] | None = None,
) -> Solution:
    """`written` is `expression` as it is to be printed. Equal bounds fix a parameter.

    `labels` are what the result and its notes call the parameters, if not by their `names`.
    """
    label_of = dict(zip(names, labels or names, strict=True))
    fixed = {name: low for name, (low, high) in hints.bounds.items() if low == high}
    if numbers := {name: Number(value) for name, value in fixed.items()}:
        expression, written = substitute(expression, numbers), substitute(written, numbers)
    parameters = tuple(name for name in names if name not in fixed)
    program, limits = program_of(expression, parameters), hints.limits(parameters)
    gathered = setting.gather(program.inputs)
    confirm_enough_rows(gathered, parameters)
    points = gathered.points
    start = np.array([hints.start.get(name, np.nan) for name in parameters])
    outcome = search(program, points, start, limits)
    near = outcome.local.values
    objective = setting.objective(gathered, expression, parameters, program, points, near)
    if objective.costly:
        outcome = minimise(objective, near, limits)
    elif limits is None and (tidy := without_rounding(program, near, points)) is not near:
        outcome = outcome._replace(local=objective.at(tidy))
    outcome = settle_knots(objective, points, outcome, limits)
    values = outcome.local.values
    if outcome.local.norm == math.inf:
        raise GoodfitError(
            "The equation has no finite value on some rows"
            + ", at any values of its parameters that were tried" * bool(parameters)
            + ". Check its logarithms, roots and divisions"
            + (", or give start." if parameters else ".")
            + "".join(f" {hint}" for hint in _origin_hints(program, gathered))
        )

    letters = Parameters(
        labels or names,
        np.array([fixed[n] if n in fixed else values[parameters.index(n)] for n in names]),
        np.eye(len(values)),
    )
    errors = errors_of(
        objective,
        outcome,
        letters._replace(names=tuple(label_of[n] for n in parameters), values=values),
        limits,
    )
    errors = allow_for_steps(errors, program, gathered, outcome)
    advice = _origin_hints(program, gathered) if errors.loose else ()
    if setting.kind == "equation" and not errors.loose:
        advice = twin_notes(program, points, values, start, limits)
    if errors.loose and not outcome.determined and _never_determined(program, points):
        raise UndeterminedError(
            Note(
                f"The data cannot determine {listed(errors.loose)}: different values give the same "
                "curve. Remove a parameter, or hold it with ",
                Option("fixed"),
                "." + "".join(f" {hint}" for hint in advice),
            ),
            errors.loose,
        )
    root = np.full((len(names), errors.root.shape[1]), np.nan)
    root[[names.index(name) for name in parameters]] = errors.root
    sums = sums_of(gathered, outcome.local, root.shape[1])
    if _is_regression(program, points) and not errors.notes:
        sums = _additive(sums)
    elif _is_through_origin(program, points) and not errors.notes:
        ss_model = max(sums.raw_squares - sums.ss_res, 0.0)
        sums = sums._replace(ss_model=ss_model, df_model=sums.rank, through_origin=True)
    few = points.thin(SEARCHED_ROWS)
    digits = digits_for(program, values, few, fitted_at(program, values, few), sums)
    text = f"{setting.response.label} = {text_of(written, parameters, values, digits)}"
    form = NonlinearFunction(expression, parameters, values, Equation(text))
    held = Note(f"Fixed, and not estimated: {listed(map(label_of.get, fixed))}.", kind="fixed")
    notes = (held, *advice) if fixed else advice
    solution = solution_of(
        setting, gathered, form, letters, errors._replace(root=root), sums, notes
    )
    solution = with_null_values(solution, expression, {n: label_of[n] for n in parameters})
    return replace(solution, slope=_slope(program, points, values)) if sums.additive else solution


def _origin_hints(program: Program, gathered: Subsample) -> tuple[str, ...]:
    ranges = zip(program.inputs, gathered.totals.low, gathered.totals.high, strict=True)
    return tuple(
        f"'{node.name}' is far from zero for its range: try {about(deparse(node), low)} for it."
        for node, low, high in ranges
        if isinstance(node, Name) and 0 < 10 * (high - low) < abs(low)
    )


def _never_determined(program: Program, points: Points) -> bool:
    """Whether the fault is the equation's own, and not that of the values that were reached."""
    count = len(program.parameters)
    probes = Guesses(program, points, np.full(count, np.nan), None).fresh(_PROBES)
    probes[:, program.linear] = np.random.default_rng(0).uniform(1, 2, len(program.linear))
    objective = in_memory(program, points.thin(SEARCHED_ROWS))._replace(y_norm=0.0)
    usable = [local for local in map(objective.at, probes) if local.norm < math.inf]
    return bool(usable) and all(directions(objective, local).blind.size for local in usable)


def _is_regression(program: Program, points: Points) -> bool:
    """Whether it is a constant plus multiples of columns, for which R² and F are the usual ones."""
    if program.nonlinear or all(program.steps[slot].inputs for slot in program.slopes):
        return False
    return np.ptp(fitted_at(program, np.zeros(len(program.parameters)), points)) == 0  # type: ignore[no-any-return]


def _is_through_origin(program: Program, points: Points) -> bool:
    """Whether it is multiples of columns and nothing else, and these cannot give a constant."""
    zeros = np.zeros(len(program.parameters))
    if program.nonlinear or not len(zeros) or np.any(fitted_at(program, zeros, points)):
        return False
    ones = points._replace(y=np.ones(len(points.y)))
    missed = projected_descent(program, ones, zeros, 0, 0).squares
    return bool(missed > _SPANNED * (points.root_weights @ points.root_weights))


def _additive(sums: Sums) -> Sums:
    ss_reg = sums.ss_reg if sums.rank > 1 and sums.ss_tot else 0.0
    if ss_reg and sums.rounding**2 > _MATERIAL * sums.ss_tot:
        # A heavy row's fitted value has brought its rounding into SSreg.
        ss_reg = max(sums.ss_tot - sums.ss_res, 0.0)
    ss_tot = ss_reg + sums.ss_res if sums.ss_tot else 0.0
    return sums._replace(ss_reg=ss_reg, ss_tot=ss_tot, ss_model=ss_reg, additive=True)


def _slope(program: Program, points: Points, values: Any) -> float:
    if len(program.parameters) != 2 or len(program.inputs) != 1:
        return math.nan
    ends = points.take([points.inputs[0].argmin(), points.inputs[0].argmax()])
    return float(np.diff(fitted_at(program, values, ends))[0] / np.diff(ends.inputs[0])[0])
