"""A curve from the menu, some of whose parameters differ by a factor."""

from __future__ import annotations

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import partial

from goodfit.data.source import Source
from goodfit.design.row_filter import RowFilter
from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.estimators.by_group import GroupedParameters, factor_types, search_from
from goodfit.estimators.curves.axis import Origin, UnitAxis, framed_as, in_x
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.curves.declared import DeclaredCurve
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.curves.nonlinear import NonlinearCurve
from goodfit.estimators.nls import fit_expression
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.estimator import ESTIMATORS, Estimator
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec


def solve_varying(spec: ModelSpec, source: Source, estimator: Estimator) -> tuple[Solution, Source]:
    curve = CURVES.require(spec.curve)
    columns = _columns(spec.vary, curve, source)
    data = CurveData(spec, source, estimator)
    types = factor_types(columns, source)
    base = data.setting.row_filter
    wider = RowFilter.of(data.setting.predictors | types)
    row_filter = replace(
        base,
        numbers=tuple(dict.fromkeys((*base.numbers, *wider.numbers))),
        texts=tuple(dict.fromkeys((*base.texts, *wider.texts))),
    )
    kept = row_filter.view_of(source).keep(row_filter.reads)
    setting = replace(
        data.setting, predictors=data.setting.predictors | types, row_filter=row_filter, source=kept
    )
    labelled = GroupedParameters.learn(curve.letters, columns, row_filter, kept)
    hints = StartAndBounds.of(spec.start, spec.bounds, spec.fixed)
    labelled.spread(hints).confirm(labelled.names)

    def fit_pooled(rows: RowFilter) -> Solution:
        part = copy(data)
        part.line = replace(
            data.line, row_filter=replace(row_filter, where=rows.where), source=kept
        )
        part.setting = replace(data.setting, row_filter=part.line.row_filter, source=kept)
        return curve.fit(part, labelled.pooled(hints))

    pooled = fit_pooled(row_filter)
    x0 = _origin_of(pooled)
    is_logged = isinstance(curve, NonlinearCurve) and curve.logged
    frame = Origin(0, x0) if x0 and is_logged else Origin(x0)
    expression, own = in_x(curve.form, curve.letters, frame.of(data.x), data)
    shown = in_x(curve.form, curve.letters, frame.of(data.shown), data)[0]
    renamed = dict(zip(curve.letters, own, strict=True))
    groups = GroupedParameters(own, {renamed[name]: by for name, by in labelled.by.items()})

    def estimates(rows: RowFilter) -> dict[str, float]:
        solution = pooled if rows is row_filter else fit_pooled(rows)
        is_alike = _origin_of(solution) == x0
        return dict(zip(own, solution.estimates.tolist(), strict=True)) if is_alike else {}

    constraints = curve.constraints if isinstance(curve, DeclaredCurve) else {}
    start, bounds = labelled.spread(hints._replace(bounds={**constraints, **hints.bounds}))
    inner = dict(zip(labelled.names, groups.names, strict=True))
    solution = fit_expression(
        setting,
        groups.expand(expression),
        groups.expand(shown),
        groups.names,
        StartAndBounds(
            {inner[name]: value for name, value in start.items()},
            {inner[name]: pair for name, pair in bounds.items()},
        ),
        partial(search_from, groups.starts(estimates, row_filter)),
        labelled.names,
    )
    form = as_nonlinear(solution)
    assert form is not None
    equation = framed_as(form.written.text, data, UnitAxis(0, 1, is_logged), frame)
    return replace(solution, function=replace(form, written=equation, factors=groups.factors)), kept


def _origin_of(solution: Solution) -> float:
    x0 = solution.equation.x0
    return 0.0 if math.isnan(x0) else x0


def _columns(vary: object, curve: Curve, source: Source) -> dict[str, str]:
    if not isinstance(vary, Mapping) or not all(isinstance(each, str) for each in vary.values()):
        raise GoodfitError(
            Option("vary"), " gives a column for each parameter, such as {'ec50': 'drug'}."
        )
    if curve.name in ESTIMATORS:
        raise GoodfitError(
            f"{curve.subject} has a method of its own. Leave out ", Option("vary"), "."
        )
    for name in vary:
        if name not in curve.letters:
            hint = suggestion(str(name), curve.letters, "parameters")
            raise GoodfitError(Option("vary"), f" names '{name}', which is not a parameter. {hint}")
    return {name: source.require(column) for name, column in vary.items()}
