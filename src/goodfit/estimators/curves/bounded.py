"""A curve fitted as a typed equation: when its best fit breaks bounds, or its search cannot run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from goodfit.estimators.curves.axis import Axis, Frame, framed_as, in_x
from goodfit.estimators.curves.curve import CurveData, Family
from goodfit.estimators.nls import fit_expression
from goodfit.estimators.solvers.bounds import Guidance
from goodfit.model.nonlinear_function import NonlinearForm
from goodfit.model.solution import Solution


def within_bounds(
    free: Solution,
    family: Family,
    data: CurveData,
    guidance: Guidance,
    frame: Frame,
    logged: bool = False,
    natural: Mapping[str, tuple[float, float]] | None = None,
) -> Solution:
    """`free` is the fit without bounds. `natural` ones hold for letters that the user left open."""
    limits = guidance.limits(family.letters)
    if limits is None or limits.hold(free.estimates):
        return free
    start = np.nan_to_num(limits.clipped(free.estimates)).tolist()
    guidance = Guidance(
        dict(zip(family.letters, start, strict=True)), {**(natural or {}), **guidance.bounds}
    )
    return as_equation(family, data, guidance, frame, logged, thorough=natural is None)


def as_equation(
    family: Family, data: CurveData, guidance: Guidance, frame: Frame, logged: bool, thorough: bool
) -> Solution:
    expression, names = in_x(family.form, family.letters, frame.of(data.x), data)
    shown = in_x(family.form, family.letters, frame.of(data.shown), data)[0]
    own = dict(zip(family.letters, names, strict=True))
    start = {own[letter]: value for letter, value in guidance.start.items()}
    bounds = {own[letter]: pair for letter, pair in guidance.bounds.items()}
    solution = fit_expression(
        data.setting, expression, shown, names, Guidance(start, bounds), thorough
    )
    form = solution.form
    assert isinstance(form, NonlinearForm)
    equation = framed_as(form.written.text, data, Axis.of(data, logged), frame)
    notes = solution.notes
    if names != family.letters:
        for letter, name in own.items():
            notes = tuple(note.replace(f"'{name}'", f"'{letter}'") for note in notes)
    form = replace(form, written=equation)
    return replace(solution, names=family.letters, form=form, notes=notes)
