"""`fit` and `fit_xy`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Unpack

from numpy.typing import ArrayLike

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text, predictor_columns, require_model_first
from goodfit.api.keywords import (
    CurveName,
    Errors,
    FamilyName,
    LinkName,
    Method,
    ModelOptions,
    TableLike,
)
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.estimators.dispatch import solve
from goodfit.formula.syntax import quoted
from goodfit.model.spec import BoundsByName, ColumnNames, ModelSpec, Weights


def fit(
    model: str | None,
    data: TableLike,
    *,
    weights: Weights = None,
    sigma: Weights = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
    curve: CurveName | None = None,
    log_fit: bool = False,
    calculator: bool = False,
    start: Mapping[str, float] | None = None,
    bounds: BoundsByName | None = None,
    fixed: Mapping[str, float] | None = None,
    vary: Mapping[str, str] | None = None,
    ratio: float | None = None,
    method: Method | None = None,
    family: FamilyName | None = None,
    link: LinkName | None = None,
    absorb: ColumnNames = None,
    errors: Errors | None = None,
    cluster: ColumnNames = None,
    order: str | None = None,
    lags: int | None = None,
    id: str | None = None,
) -> Fit:
    """Fit a model to data. A row with a missing value is dropped, and `notes` says so.

    Parameters
    ----------
    model : str or None
        An R formula; or with `=` an equation, whose names are columns or else parameters. None fits
        the second of two columns on the first.
    data : path, dict or frame
        A file or a pattern of files, a dict of columns, or a pandas, Polars, Arrow or Dask frame.
    weights : str or array, optional
        Inverse variances: a column, an expression, or one number for each row. An expression may
        use the fitted values, as in "1/fitted^2".
    sigma : str, float or array, optional
        The known standard deviation of each row's left side, in place of `weights`. Standard errors
        then follow from it alone, and `chi2` tests the fit.
    where : str, optional
        Use only the rows that meet this condition.
    exclude : list of int, optional
        Leave out these rows, counted from 1.
    curve : str, optional
        Fit this curve from the menu to `y ~ x`.
    log_fit : bool
        Fit an exponential or a power to ln y, as calculators do.
    calculator : bool
        Fit `curve`, or else a line, as a graphing calculator does. The fit then prints only what
        a calculator shows, which is its `screen`.
    start : dict, optional
        Starting values for a curve or an equation, which seldom needs them.
    bounds : dict, optional
        (low, high) for a parameter, with None for an open side.
    fixed : dict, optional
        Hold these parameters of a curve or an equation at these values.
    vary : dict, optional
        For a curve, the column by whose levels a parameter differs, as in {"ec50": "drug"}. The
        others are shared. In an equation, write `ec50[drug]`.
    ratio : float, default 1
        For the "deming" curve: the variance of y's error over that of x's.
    method : {"least_squares", "robust"}, optional
        "robust" is MM-estimation, which outliers cannot sway.
    family : {"binomial", "poisson", "quasipoisson", "negative_binomial", "gamma"}, optional
        Fit a generalised linear model, for yes/no outcomes, counts or positive amounts.
    link : str, optional
        The family's link, if not R's default.
    absorb : str or list of str, optional
        Factors whose levels each get an intercept that is not reported, as in `y ~ x | firm`.
    errors : {"classical", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"}, optional
        The standard errors. The HC kinds allow for an uneven spread, "cluster" for rows that are
        alike within units, and "HAC" for rows that are alike in time.
    cluster : str or list of str, optional
        The column that names the units, or two.
    order : str, optional
        For HAC errors, the column of times. By default the rows are in order.
    lags : int, optional
        For HAC errors, Newey and West's number of lags.
    id : str, optional
        A column that names the rows in messages and tables.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import goodfit as gf
    >>> round(gf.fit("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).coef["x"], 6)
    1.1
    >>> gf.fit("y ~ x", {"x": [0, 1, 2], "y": [3, 6, 12]}, curve="exponential").equation
    'y = 3*2^x'
    """
    require_model_first(model, data, "fit('y ~ x', data)")
    source = open_source(data)
    with offering_respelling(model, source.names):
        spec = ModelSpec(
            model_text(model, source),
            weights=weights,
            where=where,
            exclude=exclude,
            curve=curve,
            log_fit=log_fit,
            calculator=calculator,
            start=start,
            bounds=bounds,
            method=method,
            family=family,
            link=link,
            absorb=absorb,
            errors=errors,
            cluster=cluster,
            order=order,
            lags=lags,
            id=id,
            sigma=sigma,
            fixed=fixed,
            ratio=ratio,
            vary=vary,
        )
        return Fit(solve(spec, source), calculator=calculator)


def fit_xy(
    X: TableLike, y: ArrayLike, *, intercept: bool = True, **options: Unpack[ModelOptions]
) -> Fit:
    """Fit `y` on `X`, which are arrays or lists with one row for each observation.

    Parameters
    ----------
    X : array, list or frame
        The terms are called `x` if it is 1-D, and `x1`, `x2`, … if it is 2-D. A frame keeps its
        names.
    y : array or list
        The response.
    intercept : bool
        Whether the model has one.
    **options
        Keywords of `fit`.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import goodfit as gf
    >>> round(gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5]).rse, 6)
    1.161895
    """
    columns = predictor_columns(X)
    response = "y"
    while response in columns:
        response += "_"
    terms = [*([] if intercept else ["0"]), *map(quoted, columns)]
    model = f"{response} ~ {' + '.join(terms) or 1}"
    return fit(model, columns | {response: y}, **options)
