"""Every family of the menu, fitted to the same rows."""

from __future__ import annotations

from goodfit.errors import GoodfitError
from goodfit.fitting.curves.family import CurveData
from goodfit.fitting.families import menu
from goodfit.fitting.nonlinear.guidance import Guidance
from goodfit.fitting.solution import Solution


def fit_every_family(data: CurveData) -> tuple[dict[str, Solution], dict[str, str]]:
    """The solutions by name, and for each other family, why it has none."""
    if not data.gathered.totals.ss_tot:
        raise GoodfitError(
            f"{data.setting.response.label} is constant, so there is no variation for one curve "
            "to explain better than another."
        )
    solutions, reasons = {}, {}
    for name, family in menu().items():
        try:
            solution = family.fit(data, Guidance({}, {}))
        except GoodfitError as error:
            reasons[name] = str(error)
            continue
        if solution.converged:
            solutions[name] = solution
        else:
            reasons[name] = solution.notes[0].partition(". ")[0] + "."
    if not solutions:
        raise GoodfitError(next(iter(reasons.values())))
    return solutions, reasons
