"""The default estimator, for a formula, a curve from the menu or an equation."""

from __future__ import annotations

from dataclasses import dataclass

from goodfit.data.source import Source
from goodfit.design.model_frame import ModelFrame
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.ols import solve_formula
from goodfit.model.estimator import ALL_CAPABILITIES, ESTIMATORS, Estimator
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec


@dataclass(frozen=True, eq=False)
class LeastSquares(Estimator):
    name = "least_squares"
    title = "a least-squares fit"
    supports = ALL_CAPABILITIES
    options = frozenset({"curve", "start", "bounds"})

    @classmethod
    def solve(cls, spec: ModelSpec, source: Source) -> tuple[Solution, Source]:
        if spec.curve is not None:
            from goodfit.estimators.curves.menu import solve_curve

            return solve_curve(spec, source, cls())
        if spec.parsed.is_equation:
            from goodfit.estimators.nls import solve_equation

            return solve_equation(spec, source, cls())
        frame = formula_frame(spec, source)
        return solve_formula(frame, cls()), frame.source


def formula_frame(spec: ModelSpec, source: Source) -> ModelFrame:
    if spec.start is not None or spec.bounds is not None:
        raise GoodfitError(
            Option("start"),
            " and ",
            Option("bounds"),
            " are for a curve or an equation, and a formula has no parameters to name. Type "
            "it as an equation, such as 'y = a*x + b'.",
        )
    return spec.model_frame(source)


ESTIMATORS.add(LeastSquares.name, LeastSquares, place=0)
