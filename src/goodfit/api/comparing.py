"""`compare`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack, overload

from goodfit.api.entrants import ModelLike, entrants_of
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.errors import GoodfitError, Option
from goodfit.model_selection.compare import compare_fits
from goodfit.results.comparison import Comparison
from goodfit.results.regression_table import RegressionTable


class _TableAndModelOptions(ModelOptions, total=False):
    paper: bool
    digits: int | None
    labels: Mapping[str, str] | None
    names: Sequence[str] | None
    limits: bool
    level: float | None
    stars: Iterable[float] | bool | None


@overload
def compare(
    *models: ModelLike,
    data: TableLike = None,
    on: str | None = None,
    **options: Unpack[ModelOptions],
) -> Comparison: ...
@overload
def compare(
    *models: ModelLike,
    data: TableLike = None,
    on: str | None = None,
    **options: Unpack[_TableAndModelOptions],
) -> RegressionTable: ...
def compare(
    *models: ModelLike,
    data: TableLike = None,
    on: str | None = None,
    paper: bool = False,
    digits: int | None = None,
    labels: Mapping[str, str] | None = None,
    names: Sequence[str] | None = None,
    limits: bool = False,
    level: float | None = None,
    stars: Iterable[float] | bool | None = None,
    **options: Unpack[ModelOptions],
) -> Comparison | RegressionTable:
    """Set models side by side, with a test for each that is nested with an earlier one.

    The test uses the models' standard errors, or for a GLM with its own, the likelihood ratio. Left
    sides such as `y` and `log(y)` are ranked by AICc on y's own scale.

    Parameters
    ----------
    *models : Fit, str or dict
        Finished fits; or formulas, equations and curve names, which are fitted to the rows of
        `data` that they share. A dict gives one of those keywords of its own, as in
        `{"model": "4pl", "vary": {"ec50": "drug"}}`.
    data : path, dict or frame, optional
        As in `fit`.
    on : str, optional
        The formula that a named curve is fitted to. By default it is the first one given.
    paper : bool
        Give a paper's table in place of the tests: a column for each model, of any response or
        rows. One model is enough, and no data is read again. Each keyword below implies it.
    digits : int, optional
        Decimal places, 3 by default. An estimate has more if its error would round to 0.
    labels : dict, optional
        What to call a coefficient, a variable, a response or an absorbed factor.
    names : list of str, optional
        The columns' headings, in place of (1), (2) and so on.
    limits : bool
        Show Wald limits in place of standard errors.
    level : float, optional
        The level of those limits, 0.95 by default. It implies `limits`.
    stars : list of float or bool, optional
        The p values that earn a star each: 0.05, 0.01 and 0.001 by default. False gives none.
    **options
        Keywords of `fit`, for every model. `start`, `bounds`, `fixed` and `vary` serve each model
        that has the parameter.

    Returns
    -------
    Comparison, or for a paper RegressionTable

    Examples
    --------
    >>> import goodfit as gf
    >>> table = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> round(gf.compare("y ~ x", "y ~ x + x^2", data=table).f, 6)
    0.102041
    >>> paper = gf.compare("y ~ x", data=table, digits=2, labels={"x": "Dose"})
    >>> paper.to_markdown().splitlines()[4:6]
    ['| Dose | 1.10 |', '|  | (0.52) |']
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    layout: dict[str, Any] = {
        "digits": digits, "labels": labels, "names": names, "level": level, "stars": stars,
        "limits": limits or level is not None or None,
    }  # fmt: skip
    layout = {name: value for name, value in layout.items() if value is not None}
    if len(models) < (1 if paper or layout else 2):
        raise GoodfitError(
            "There is nothing to compare. Give two models or more, or one with ",
            Option("paper", True),
            ".",
        )
    entrants, notes = entrants_of(models, data, on, options)
    if paper or layout:
        from goodfit.model_selection.regression_table import regression_table

        return regression_table(entrants, notes, **layout)
    comparison = compare_fits(entrants, notes)
    rows = (
        replace(row, kind=each.solution.kind, equation=each.solution.equation.text)
        for row, each in zip(comparison.rows, entrants, strict=True)
    )
    return replace(comparison, rows=tuple(rows))
