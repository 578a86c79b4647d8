"""One way in for every kind of model: a formula, a curve from the menu, or an equation."""

from __future__ import annotations

from typing import Any

from goodfit.data.source import Source
from goodfit.design.model_frame import build_model_frame
from goodfit.errors import GoodfitError
from goodfit.estimators.ols import solve
from goodfit.formula.parser import ParsedModel
from goodfit.model.solution import Solution


def solve_model(
    model: ParsedModel,
    source: Source,
    *,
    curve: str | None = None,
    log_fit: bool = False,
    start: Any = None,
    bounds: Any = None,
    weights: Any = None,
    where: Any = None,
    exclude: Any = None,
) -> tuple[Solution, Source]:
    """The solution, and the source that it should keep. The options are those of `gf.fit`."""
    if curve is None and log_fit:
        raise GoodfitError("log_fit goes with the exponential or the power curve. Choose one.")
    if curve is None and not model.is_equation:
        if start is not None or bounds is not None:
            raise GoodfitError(
                "start and bounds are for a curve or an equation, and a formula has no parameters "
                "to name. Type it as an equation, such as 'y = a*x + b'."
            )
        specification = build_model_frame(model, source, weights, where, exclude)
        return solve(specification), specification.source

    from goodfit.estimators.solvers.bounds import StartAndBounds

    hints = StartAndBounds.of(start, bounds)
    if curve is None:
        from goodfit.estimators.nls import solve_equation

        return solve_equation(model, source, hints, weights, where, exclude)

    from goodfit.estimators.curves.curve import CurveData
    from goodfit.estimators.curves.menu import curve_named

    family = curve_named(curve)
    hints.confirm(family.letters)
    if log_fit and hints.bounds:
        raise GoodfitError(
            "A log fit is solved exactly and takes no bounds. Leave out one of them."
        )
    data = CurveData(model, source, weights, where, exclude)
    return family.fit_log(data) if log_fit else family.fit(data, hints), data.setting.source
