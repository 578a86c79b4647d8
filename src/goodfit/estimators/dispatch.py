"""The one way from a ModelSpec and a source to a fitted model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from goodfit.data.memory import MemorySource
from goodfit.data.source import Source
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.calculator import advising_for_calculator, resolve_calculator
from goodfit.estimators.least_squares import LeastSquares
from goodfit.estimators.out_of_scope import refuse_out_of_scope
from goodfit.model.covariance import CLASSICAL, COVARIANCES, CovarianceKind
from goodfit.model.estimator import ESTIMATORS, Estimator
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec, column_names

ERROR_OPTIONS = frozenset({"errors", "cluster", "order", "lags"})
ROW_OPTIONS = frozenset({"weights", "where", "exclude", "id"})


def solve(spec: ModelSpec, source: Source) -> FittedModel:
    if spec.calculator:
        with advising_for_calculator(spec):
            return solve(resolve_calculator(spec), source)
    given = spec.given()
    if not given and not spec.parsed.absorbed:
        solution, kept = LeastSquares.solve(spec, source)
        return fitted_model(spec, solution, kept, source)
    spec = own_copy(spec, source)
    covariance = None if given.keys().isdisjoint(ERROR_OPTIONS) else _covariance_kind(spec)
    solution, kept = estimator_for(spec).solve(spec, source)
    fitted = fitted_model(spec, solution, kept, source)
    return fitted if covariance is None else _with_covariance(fitted, covariance)


def fitted_model(spec: ModelSpec, solution: Solution, kept: Source, source: Source) -> FittedModel:
    """`kept` is what the estimator made of `source`."""
    row_filter = solution.row_filter
    # The fit's own copies, since the caller may edit or use up the originals.
    spec = spec.with_listed_weights(row_filter, slice(None))
    if row_filter.exclude is not None:
        spec = replace(spec, exclude=row_filter.exclude.tolist())
    if readings := kept.readings(row_filter.reads):
        for name in solution.function.label_columns():
            if (spellings := kept.check_labels(name)) is not None:
                readings[name] = replace(readings[name], labels=tuple(spellings.values()))
        solution = replace(solution, readings=readings)
    table = kept if isinstance(kept, MemorySource) else source
    return FittedModel(solution, kept.in_fixed_order(), spec, table)


def refit(fitted: FittedModel, changes: Mapping[str, object]) -> FittedModel:
    """The same model with these keywords changed. New `errors` alone need no new fit."""
    if "errors" in changes:  # the old kind's own options go with it
        changes = {**dict.fromkeys(ERROR_OPTIONS), **changes}
    spec = fitted.spec.with_changes(changes)
    if changes.keys() <= ERROR_OPTIONS:
        spec = own_copy(spec, fitted.table)
        return _with_covariance(replace(fitted, spec=spec), _covariance_kind(spec))
    return solve(spec, fitted.table)


def estimator_for(spec: ModelSpec) -> type[Estimator]:
    spec = resolve_calculator(spec)
    refuse_out_of_scope(spec.method, spec.family)
    options = spec.given().keys() - ROW_OPTIONS - ERROR_OPTIONS - {"method"}
    if spec.parsed.absorbed:
        options.add("absorb")
    estimator: type[Estimator] = LeastSquares
    if spec.method is not None:
        estimator = ESTIMATORS.require(spec.method)
    elif not options <= LeastSquares.options:
        estimator = next((e for e in ESTIMATORS.values() if options & e.chosen_by), estimator)
    for name in sorted(options - estimator.options):
        raise GoodfitError(Option(name), f" does not apply to {estimator.title}. Leave it out.")
    return estimator


def own_copy(spec: ModelSpec, source: Source) -> ModelSpec:
    """With the columns that its options name checked, and no list that the caller can edit."""
    changes: dict[str, object] = {}
    for key, value in spec.given().items():
        if key in ("cluster", "order", "id"):
            names = tuple(map(source.require, column_names(getattr(spec, key))))
            changes[key] = names[0] if len(names) == 1 else names
        elif key in ("start", "bounds", "fixed", "vary") and isinstance(value, Mapping):
            changes[key] = dict(value)
        elif key in ("exclude", "absorb") and isinstance(value, Iterable):
            changes[key] = value if isinstance(value, str) else list(value)
    return spec.with_changes(changes)


def _covariance_kind(spec: ModelSpec) -> CovarianceKind:
    """With no `errors`, the kind that takes the options given, as `cluster` alone implies."""
    options = (spec.given().keys() & ERROR_OPTIONS) - {"errors"}
    implied = (name for name, kind in COVARIANCES.items() if options and options <= kind.options)
    name = next(implied, CLASSICAL) if spec.errors is None else spec.errors
    kind = COVARIANCES.require(name)
    for option in sorted(options - kind.options):
        raise GoodfitError(Option(option), f" does not apply to {name} errors. Leave it out.")
    return kind


def _with_covariance(fitted: FittedModel, kind: CovarianceKind) -> FittedModel:
    return replace(fitted, solution=replace(fitted.solution, errors=kind.estimate(fitted)))
