"""`fit` and `fit_xy`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_for, predictor_columns, require_model_first
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.estimators.dispatch import solve_model
from goodfit.formula.syntax import quoted


def fit(
    model: str | None,
    data: Any,
    *,
    curve: str | None = None,
    log_fit: bool = False,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    weights: Any = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
) -> Fit:
    """Fit `model` to `data` by least squares.

    `model` is an R formula; None fits the second of two columns on the first. `data` is a path,
    a dict of columns, or a frame. `weights` are inverse variances: a column, an expression or an
    array. `where` keeps the rows that meet a condition, and `exclude` leaves out rows by their
    numbers, from 1. A row with a missing value is dropped, and `notes` says so.

    `curve` fits a family from the menu to `y ~ x`, and `log_fit` fits an exponential or a power
    to ln y, as calculators do. A model with `=` is an equation, whose names are columns or else
    parameters. Neither needs `start`; `bounds` gives a parameter (low, high), with None for open.

    >>> round(fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).coef["x"], 6)
    1.1
    >>> fit("y ~ x", {"x": [0, 1, 2], "y": [3, 6, 12]}, curve="exponential").equation
    'y = 3*2^x'
    """
    require_model_first(model, data, "fit('y ~ x', data)")
    source = open_source(data)
    with offering_respelling(model, source.names):
        solver = partial(
            solve_model,
            model_for(model, source),
            curve=curve,
            log_fit=log_fit,
            start=start,
            bounds=bounds,
            where=where,
        )
        solution, kept = solver(source, weights=weights, exclude=exclude)
        return Fit(solution, kept.in_fixed_order(), solver)


def fit_xy(
    X: Any,
    y: Any,
    *,
    intercept: bool = True,
    weights: Any = None,
    curve: str | None = None,
    log_fit: bool = False,
) -> Fit:
    """Fit `y` on `X`: arrays or lists, with one row for each observation.

    The terms are called `x` for a 1-D `X`, and `x1`, `x2`, … for a 2-D one. A frame keeps its own.
    `curve` and `log_fit` are those of `fit`.

    >>> round(fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).rse, 6)
    1.161895
    """
    columns = predictor_columns(X)
    response = "y"
    while response in columns:
        response += "_"
    terms = [*([] if intercept else ["0"]), *map(quoted, columns)]
    model = f"{response} ~ {' + '.join(terms) or 1}"
    return fit(model, columns | {response: y}, weights=weights, curve=curve, log_fit=log_fit)
