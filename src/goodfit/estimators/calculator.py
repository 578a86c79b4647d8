"""The fit that a graphing calculator makes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from goodfit.errors import GoodfitError, Note, Option, RowError, listed
from goodfit.formula.syntax import Binary
from goodfit.model.spec import ModelSpec

CALCULATOR_OPTIONS = frozenset(
    {"calculator", "curve", "log_fit", "start", "weights", "where", "exclude", "id"}
)
_LEAVE_OUT = (" or leave out ", Option("calculator"), ".")
_ONE_PREDICTOR = Note(
    "A calculator fits a curve from its menu to one predictor. Write the model as 'y ~ x' and "
    "choose the form with ",
    Option("curve"),
    ",",
    *_LEAVE_OUT,
)


@contextmanager
def advising_for_calculator(spec: ModelSpec) -> Iterator[None]:
    """An error's advice names the option that was given, and not those that it stands for."""
    try:
        yield
    except GoodfitError as error:
        if spec.calculator and error.note.kind == "one_predictor":
            raise GoodfitError(_ONE_PREDICTOR) from None
        if spec.calculator and not spec.log_fit and isinstance(error, RowError):
            parts = Note(error.remedy).parts
            remedy = Note(*(Option("calculator") if p == Option("log_fit") else p for p in parts))
            raise RowError(error.problem, error.row, remedy, error.place) from None
        raise


def resolve_calculator(spec: ModelSpec) -> ModelSpec:
    """With the curve and the log fit that `calculator` stands for, in place of it."""
    if not spec.calculator:
        return spec
    from goodfit.estimators.curves.curve import STANDARD
    from goodfit.estimators.curves.menu import CURVES

    for name in sorted(spec.given().keys() - CALCULATOR_OPTIONS):
        raise GoodfitError("A calculator has no ", Option(name), ". Do without it,", *_LEAVE_OUT)
    model = spec.parsed
    if model.is_equation or model.absorbed or isinstance(model.right, Binary):
        raise GoodfitError(_ONE_PREDICTOR)
    curve = CURVES.require("linear" if spec.curve is None else spec.curve)
    if curve.menu != STANDARD:
        menu = listed((name for name, each in CURVES.items() if each.menu == STANDARD), 20)
        raise GoodfitError(
            f"{curve.subject} is not on a calculator.", f" Choose among {menu},", *_LEAVE_OUT
        )
    log_fit = spec.log_fit or curve.has_log_fit
    return replace(spec, calculator=False, curve=curve.name, log_fit=log_fit)
