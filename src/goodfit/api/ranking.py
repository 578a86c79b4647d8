"""`rank_curves`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text, require_model_first
from goodfit.api.keywords import TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.estimators.curves.curve import CurveData
from goodfit.estimators.curves.fit_all import fit_all_curves
from goodfit.estimators.dispatch import fitted_model
from goodfit.estimators.least_squares import LeastSquares
from goodfit.model.spec import ModelSpec, Weights
from goodfit.model_selection.ranking import rank_by_aicc, verdict
from goodfit.results.ranking import CurveRanking, LeftOut


def rank_curves(
    model: str | None,
    data: TableLike,
    *,
    curves: str | Iterable[str] = "standard",
    weights: Weights = None,
    where: str | None = None,
    exclude: Iterable[int] | None = None,
) -> CurveRanking:
    """Fit every curve of a menu to `y ~ x`, and order them by AICc on y's own scale.

    R² alone always favours the quartic.

    Parameters
    ----------
    model, data, weights, where, exclude
        As in `fit`.
    curves : str or list of str, default "standard"
        Curves by name, or whole menus: "standard" is the calculator's, "lab" has the named curves
        such as "4pl" and "decay", and "all" is both.

    Returns
    -------
    CurveRanking
        `best` is the first row's `Fit`, and `fits` has them all by name. A curve that does not
        apply or does not converge is in `left_out`, with the reason.

    Examples
    --------
    >>> import goodfit as gf
    >>> gf.rank_curves("y ~ x", {"x": [0, 1, 2, 3, 4], "y": [3, 6, 12, 24, 48]}).best.equation
    'y = 3*2^x'
    """
    require_model_first(model, data, "rank_curves('y ~ x', data)")
    source = open_source(data)
    with offering_respelling(model, source.names):
        spec = ModelSpec(model_text(model, source), weights, where, exclude)
        points = CurveData(spec, source, LeastSquares())
    solutions, reasons = fit_all_curves(points, curves)
    fits = {
        name: Fit(fitted_model(replace(spec, curve=name), solution, points.setting.source, source))
        for name, solution in solutions.items()
    }
    estimates = {name: fit.estimates for name, fit in fits.items()}
    rows = rank_by_aicc(estimates)
    tied, notes = verdict(rows, estimates)
    return CurveRanking(
        points.setting.text,
        points.gathered.tally.used,
        rows,
        tied,
        tuple(LeftOut(*each) for each in reasons.items()),
        (*notes, *points.setting.notes_on(points.gathered)),
        {row.model: fits[row.model] for row in rows},
    )
