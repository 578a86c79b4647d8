"""The menu of curves. A module in this package adds its own to CURVES."""

from __future__ import annotations

from goodfit.data.source import Source
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.estimator import Estimator
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.registry import Registry

CURVES = Registry[Curve](__name__, "curve", "curves")


def add_curves(*curves: Curve) -> None:
    for curve in curves:
        CURVES.add(curve.name, curve, curve.place)


def prepare_curve(
    spec: ModelSpec, source: Source, estimator: Estimator
) -> tuple[Curve, CurveData, StartAndBounds]:
    hints = StartAndBounds.of(spec.start, spec.bounds, spec.fixed)
    curve = CURVES.require(spec.curve)
    hints.confirm(curve.letters)
    return curve, CurveData(spec, source, estimator), hints


def solve_curve(spec: ModelSpec, source: Source, estimator: Estimator) -> tuple[Solution, Source]:
    curve, data, hints = prepare_curve(spec, source, estimator)
    return curve.fit(data, hints), data.setting.source
