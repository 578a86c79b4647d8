"""Orders fitted curves by AICc, and says what the order is worth."""

from __future__ import annotations

import math
from collections.abc import Mapping

from goodfit.errors import listed
from goodfit.results.ranking import RankedCurve
from goodfit.results.summary import Estimates

_INDISTINGUISHABLE = 2.0
_WITH_LIKELIHOOD = ("least_squares", "log")
_LOGISTICS = ("logistic", "logistic_d")
_ROUNDING = 9  # decimals of AICc that count; a closer pair keeps the menu's order


def rank_by_aicc(curves: Mapping[str, Estimates]) -> tuple[RankedCurve, ...]:
    """A curve that is not ranked has no AICc, and follows those that are."""
    names = sorted(curves, key=lambda name: _sort_key(name, curves[name]))
    aicc = {name: math.nan if why_unranked(name, fit) else fit.aicc for name, fit in curves.items()}
    return tuple(
        RankedCurve(
            name,
            fit.equation,
            len(fit.coefficients),
            fit.r2,
            fit.adj_r2,
            fit.rse,
            aicc[name],
            max(aicc[name] - aicc[names[0]], 0.0),
            fit.chi2,
            fit.chi2_p,
        )
        for name in names
        for fit in [curves[name]]
    )


def why_unranked(name: str, fit: Estimates) -> str:
    if fit.estimator not in _WITH_LIKELIHOOD:
        return "it is not fitted by least squares, so it has no AICc"
    if name in _LOGISTICS and fit.coefficients[0].estimate < 0:
        return "its a is negative, so it is not S-shaped and has a pole outside the data"
    return ""


def verdict(
    rows: tuple[RankedCurve, ...], curves: Mapping[str, Estimates]
) -> tuple[tuple[str, ...], list[str]]:
    """The curves that tie for first place, and the notes on the order."""
    reasons = {name: why for name, fit in curves.items() if (why := why_unranked(name, fit))}
    ranked = tuple(row for row in rows if row.model not in reasons)
    tied, notes = _judge(ranked, curves[rows[0].model].n) if ranked else ((), [])
    return tied, [*notes, *(f"'{name}' is not ranked: {why}." for name, why in reasons.items())]


def _judge(rows: tuple[RankedCurve, ...], n: int) -> tuple[tuple[str, ...], list[str]]:
    first, notes = rows[0], []
    untested = [row.model for row in rows if n <= row.n_coefficients + 1]
    tied = [row.model for row in rows if row.delta_aicc < _INDISTINGUISHABLE]
    if first.model in untested:
        return (), [
            "There are too few rows for AICc, which needs two more than a curve has coefficients. "
            "The simplest curves come first, and the order says nothing of which is right."
        ]
    if is_exact := math.isnan(first.aicc):
        exact = [row for row in rows if row.rse == 0 and row.model not in untested]
        tied = [row.model for row in exact if row.n_coefficients == first.n_coefficients]
        notes.append(
            f"An exact fit has no AICc, and comes first, the simplest at the top: "
            f"{listed((row.model for row in exact), 12)}."
        )
    if len(tied) > 1:
        why = "" if is_exact else f": their AICc differ by less than {_INDISTINGUISHABLE:g}"
        notes.append(
            f"{listed(tied, 12)} cannot be told apart by these data{why}. Choose by what you know "
            "of the subject."
        )
    if first.model == "sinusoidal" and first.adj_r2 < 0.5:
        notes.append(
            "The sinusoid's frequency was the best of many, which AICc does not allow for: a weak "
            "one can be found in noise."
        )
    if untested:
        notes.append(f"Too few rows for AICc, and so not ranked: {listed(untested, 12)}.")
    return (tuple(tied) if len(tied) > 1 else ()), notes


def _sort_key(name: str, fit: Estimates) -> tuple[float, ...]:
    count, unexplained = len(fit.coefficients), round(fit.ss_res / fit.ss_tot, _ROUNDING)
    is_unranked = bool(why_unranked(name, fit))
    if fit.n <= count + 1:
        return 3, is_unranked, count, unexplained
    if is_unranked:
        return 2, count, unexplained
    return (0, count) if math.isnan(fit.aicc) else (1, round(fit.aicc, _ROUNDING))
