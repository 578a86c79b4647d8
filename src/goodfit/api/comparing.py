"""`compare`."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from goodfit.api.entrants import ModelLike, entrants_of
from goodfit.api.fit_result import Fit
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.errors import GoodfitError
from goodfit.model_selection.compare import compare_fits
from goodfit.results.comparison import Comparison


def compare(
    *models: ModelLike,
    data: TableLike = None,
    on: str | None = None,
    **options: Unpack[ModelOptions],
) -> Comparison:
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
    **options
        Keywords of `fit`, for every model. `start`, `bounds`, `fixed` and `vary` serve each model
        that has the parameter.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import goodfit as gf
    >>> table = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
    >>> round(gf.compare("y ~ x", "y ~ x + x^2", data=table).f, 6)
    0.102041
    """
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = tuple(models[0])
    if len(models) < 2:
        raise GoodfitError("There is nothing to compare. Give two models or more.")
    entrants, notes = entrants_of(models, data, on, options)
    comparison = compare_fits(entrants, notes)
    rows = (
        replace(row, kind=each.solution.kind, equation=Fit(each.solution).equation)
        for row, each in zip(comparison.rows, entrants, strict=True)
    )
    return replace(comparison, rows=tuple(rows))
