"""A typed formula's place in the ranking of the curves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from goodfit.api.fit_result import Fit
from goodfit.errors import GoodfitError
from goodfit.model_selection.ranking import rank_by_aicc, verdict
from goodfit.results.ranking import CurveRanking, LeftOut

OWN = "Your formula"


def with_own_model(curves: CurveRanking, fit_own: Callable[[], Fit]) -> CurveRanking:
    """It is ranked if its AICc can be compared with theirs, and else left out with the reason."""
    try:
        own = fit_own()
        _require_comparable(own, curves.best)
    except GoodfitError as error:
        return replace(curves, left_out=(LeftOut(OWN, error.note), *curves.left_out))
    estimates = {name: fit.estimates for name, fit in curves.fits.items()}
    _, stale = verdict(curves.rows, estimates)
    rows = rank_by_aicc(estimates := estimates | {OWN: own.estimates})
    tied, notes = verdict(rows, estimates)
    notes += [note for note in curves.notes if note not in stale]
    fits = {row.model: curves.fits.get(row.model, own) for row in rows}
    screens = {name: fit.screen for name, fit in fits.items() if fit.screen}
    return replace(curves, rows=rows, tied=tied, notes=tuple(notes), fits=fits, screens=screens)


def _require_comparable(own: Fit, curve: Fit) -> None:
    fitted, wanted = own.estimates.response, curve.estimates.response
    if fitted != wanted:
        raise GoodfitError(f"It fits {fitted}, and its AICc cannot be compared with {wanted}'s.")
    if not own.predictors.keys() <= curve.predictors.keys():
        raise GoodfitError("It uses other columns.")
    if own.n != curve.n:
        raise GoodfitError(f"It uses {own.n:,} rows, and the curves use {curve.n:,}.")
    if not own.converged:
        raise GoodfitError("It did not converge.")
