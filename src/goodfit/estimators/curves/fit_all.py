"""Every family of the menu, fitted to the same rows."""

from __future__ import annotations

from goodfit.errors import GoodfitError
from goodfit.estimators.curves.curve import CurveData
from goodfit.estimators.curves.menu import menu
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.solution import Solution


def fit_all_curves(data: CurveData) -> tuple[dict[str, Solution], dict[str, str]]:
    """The solutions by name, and for each other family, why it has none."""
    if not data.gathered.totals.ss_tot:
        raise GoodfitError(
            f"{data.setting.response.label} is constant, so there is no variation for one curve "
            "to explain better than another."
        )
    solutions, failures = {}, {}
    for name, family in menu().items():
        try:
            solution = family.fit(data, StartAndBounds({}, {}))
        except GoodfitError as error:
            failures[name] = str(error)
            continue
        if solution.converged:
            solutions[name] = solution
        else:
            failures[name] = solution.notes[0]
    if not solutions:
        raise GoodfitError(next(iter(failures.values())))
    return solutions, {name: _cause(name, message) for name, message in failures.items()}


def _cause(name: str, message: str) -> str:
    """One sentence, without the remedies, which are for someone who asked for this curve."""
    before, needs, after = message.partition(f"The {name} curve needs ")
    cause = f"It needs {after}" if needs else before.replace(" to one answer:", ":")
    return cause.partition(". ")[0].removesuffix(".") + "."
