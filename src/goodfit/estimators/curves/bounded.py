"""A curve fitted as a typed equation: when its best fit breaks bounds, or its search cannot run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from goodfit.estimators.curves.axis import Origin, UnitAxis, framed_as, in_x
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.nls import fit_expression
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.estimators.solvers.multistart import Search, best_fit
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import Solution


def within_bounds(
    free: Solution,
    family: Curve,
    data: CurveData,
    hints: StartAndBounds,
    frame: Origin,
    logged: bool = False,
    natural: Mapping[str, tuple[float, float]] | None = None,
) -> Solution:
    """`free` is the fit without bounds. `natural` ones hold for letters that the user left open."""
    limits = hints.limits(family.letters)
    if limits is None or (limits.hold(free.estimates) and not hints.n_fixed):
        return free
    start = np.nan_to_num(limits.clip(free.estimates)).tolist()
    hints = StartAndBounds(
        dict(zip(family.letters, start, strict=True)), {**(natural or {}), **hints.bounds}
    )
    search = partial(best_fit, thorough=natural is None)
    return as_equation(family, data, hints, frame, logged, search)


def as_equation(
    family: Curve,
    data: CurveData,
    hints: StartAndBounds,
    frame: Origin,
    logged: bool,
    search: Search,
) -> Solution:
    expression, names = in_x(family.form, family.letters, frame.of(data.x), data)
    shown = in_x(family.form, family.letters, frame.of(data.shown), data)[0]
    own = dict(zip(family.letters, names, strict=True))
    start = {own[letter]: value for letter, value in hints.start.items()}
    bounds = {own[letter]: pair for letter, pair in hints.bounds.items()}
    solution = fit_expression(
        data.setting,
        expression,
        shown,
        names,
        StartAndBounds(start, bounds),
        search,
        family.letters,
    )
    form = as_nonlinear(solution)
    assert form is not None
    equation = framed_as(form.written.text, data, UnitAxis.of(data, logged), frame)
    form = replace(form, written=equation)
    return replace(solution, function=form)
