"""`fit` and `fit_xy`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from goodfit.api.inputs import model_for, predictor_columns
from goodfit.api.model import Fit
from goodfit.design.specification import specify
from goodfit.errors import GoodfitError
from goodfit.fitting.linear import solve
from goodfit.formula.syntax import quoted
from goodfit.sources.opening import open_source


def fit(
    model: str | None,
    data: Any,
    *,
    weights: Any = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
) -> Fit:
    """Fit `model` to `data` by least squares.

    `model` is an R formula; None fits the second of two columns on the first. `data` is a path,
    a dict of columns, or a frame. `weights` are inverse variances: a column, an expression or an
    array. `where` keeps the rows that meet a condition, and `exclude` leaves out rows by their
    numbers, from 1. A row with a missing value is dropped, and `notes` says so.

    >>> round(fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).coef["x"], 6)
    1.1
    """
    if not isinstance(model, str | None):
        raise GoodfitError("The model comes first, as text: fit('y ~ x', data).")
    source = open_source(data)
    specification = specify(model_for(model, source), source, weights, where, exclude)
    return Fit(solve(specification), specification.source)


def fit_xy(X: Any, y: Any, *, intercept: bool = True, weights: Any = None) -> Fit:
    """Fit `y` on `X`: arrays or lists, with one row for each observation.

    The terms are called `x` for a 1-D `X`, and `x1`, `x2`, … for a 2-D one. A frame keeps its names.

    >>> round(fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).rse, 6)
    1.161895
    """
    columns = predictor_columns(X)
    response = "y"
    while response in columns:
        response += "_"
    terms = [*([] if intercept else ["0"]), *map(quoted, columns)]
    model = f"{response} ~ {' + '.join(terms) or 1}"
    return fit(model, columns | {response: y}, weights=weights)
