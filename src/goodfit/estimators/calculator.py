"""The fit that a graphing calculator makes."""

from __future__ import annotations

from dataclasses import replace

from goodfit.errors import GoodfitError, Option, listed
from goodfit.formula.syntax import Binary
from goodfit.model.spec import ModelSpec

CALCULATOR_OPTIONS = frozenset(
    {"calculator", "curve", "log_fit", "start", "weights", "where", "exclude", "id"}
)


def resolve_calculator(spec: ModelSpec) -> ModelSpec:
    """With the curve and the log fit that `calculator` stands for, in place of it."""
    if not spec.calculator:
        return spec
    from goodfit.estimators.curves.curve import STANDARD
    from goodfit.estimators.curves.menu import CURVES

    leave_out = (" or leave out ", Option("calculator"), ".")
    for name in sorted(spec.given().keys() - CALCULATOR_OPTIONS):
        raise GoodfitError("A calculator has no ", Option(name), ". Do without it,", *leave_out)
    model = spec.parsed
    if model.is_equation or model.absorbed or isinstance(model.right, Binary):
        raise GoodfitError(
            "A calculator fits a curve from its menu to one predictor. Write the model as 'y ~ x' "
            "and choose the form with ",
            Option("curve"),
            ",",
            *leave_out,
        )
    curve = CURVES.require("linear" if spec.curve is None else spec.curve)
    if curve.menu != STANDARD:
        menu = listed((name for name, each in CURVES.items() if each.menu == STANDARD), 20)
        raise GoodfitError(
            f"{curve.subject} is not on a calculator.", f" Choose among {menu},", *leave_out
        )
    log_fit = spec.log_fit or curve.has_log_fit
    return replace(spec, calculator=False, curve=curve.name, log_fit=log_fit)
