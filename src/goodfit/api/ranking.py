"""`rank_curves`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from goodfit.api.fit_result import Fit
from goodfit.api.inputs import model_text, require_model_first
from goodfit.api.keywords import ModelOptions, TableLike
from goodfit.api.respelling import offering_respelling
from goodfit.data.opening import open_source
from goodfit.errors import GoodfitError, Option
from goodfit.estimators.calculator import advising_for_calculator, resolve_calculator
from goodfit.estimators.curves.curve import Curve, CurveData
from goodfit.estimators.curves.fit_all import fit_all_curves
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.dispatch import ROW_OPTIONS, estimator_for, fitted_model, own_copy, solve
from goodfit.estimators.fitted_weights import first_round
from goodfit.estimators.least_squares import LeastSquares
from goodfit.model.solution import Solution
from goodfit.model.spec import ModelSpec
from goodfit.model_selection.ranking import rank_by_aicc, verdict
from goodfit.results.ranking import CurveRanking, LeftOut

_OPTIONS = ROW_OPTIONS | {"sigma", "log_fit", "calculator"}
_OWN_WEIGHTS = (
    "Each curve is weighted by its own fitted values. AICc allows for that, but R² and RSE cannot "
    "be compared from one curve to another."
)
_ON_LOGS = (
    "The exponential and the power are fitted to ln y, and a calculator's r² for them is of ln y. "
    "The order is by AICc, which judges every curve on y itself and charges for each letter."
)


def rank_curves(
    model: str | None,
    data: TableLike,
    *,
    curves: str | Iterable[str] = "standard",
    **options: Unpack[ModelOptions],
) -> CurveRanking:
    """Fit every curve of a menu to `y ~ x`, and order them by AICc on y's own scale.

    R² alone always favours the quartic.

    Parameters
    ----------
    model, data
        As in `fit`.
    curves : str or list of str, default "standard"
        Curves by name, or whole menus: "standard" is the calculator's, "lab" has the named curves
        such as "4pl" and "decay", and "all" is both.
    **options
        These keywords of `fit`: `weights`, `sigma`, `where`, `exclude`, `id`, `calculator`, and
        `log_fit`, which applies to the exponential and the power.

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
        spec = own_copy(ModelSpec(model_text(model, source)).with_changes(options), source)
        first = first_round(spec, source)
        is_reweighted = first.weights is not spec.weights
        _check_options(spec, is_reweighted)
        with advising_for_calculator(spec):
            points = CurveData(first, source, LeastSquares())

    def spec_for(curve: Curve) -> ModelSpec:
        own = replace(spec, curve=curve.name, log_fit=spec.log_fit and curve.has_log_fit)
        return resolve_calculator(own)

    def fit_alone(curve: Curve) -> Solution:
        with advising_for_calculator(spec):
            return solve(spec_for(curve), points.setting.source).solution

    # Plain least squares lets the curves share their first pass.
    is_plain = spec.given().keys() <= ROW_OPTIONS and not is_reweighted
    solutions, reasons = fit_all_curves(points, curves, None if is_plain else fit_alone)
    fits = {
        name: Fit(
            fitted_model(spec_for(CURVES[name]), solution, points.setting.source, source),
            calculator=spec.calculator,
        )
        for name, solution in solutions.items()
    }
    estimates = {name: fit.estimates for name, fit in fits.items()}
    rows = rank_by_aicc(estimates)
    tied, notes = verdict(rows, estimates)
    if is_reweighted:
        notes.append(_OWN_WEIGHTS)
    if any(fit.estimator == "log" for fit in estimates.values()):
        notes.append(_ON_LOGS)
    fits = {row.model: fits[row.model] for row in rows}
    return CurveRanking(
        points.setting.text,
        points.gathered.tally.used,
        rows,
        tied,
        tuple(LeftOut(*each) for each in reasons.items()),
        (*notes, *points.setting.notes_on(points.gathered)),
        fits,
        {name: fit.screen for name, fit in fits.items() if fit.screen},
    )


def _check_options(spec: ModelSpec, is_reweighted: bool) -> None:
    if spec.curve is not None:
        raise GoodfitError("A ranking fits several curves. Name them with ", Option("curves"), ".")
    for name in sorted(spec.given().keys() - _OPTIONS):
        raise GoodfitError(
            Option(name),
            " does not apply to a ranking, which compares least-squares curves as the menu has "
            "them. Leave it out, and give it when you fit the curve that you choose.",
        )
    if is_reweighted and (spec.calculator or spec.log_fit):
        raise GoodfitError(
            Option("calculator" if spec.calculator else "log_fit"),
            " fits ln y, which takes no weights that use 'fitted'. Leave out one of them.",
        )
    estimator_for(spec)  # refuses options that do not go together
