"""Every family of the menu, fitted to the same rows."""

from __future__ import annotations

from goodfit.errors import GoodfitError, Note, RowError
from goodfit.estimators.curves.curve import NOT_POSITIVE, CurveData
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.solution import Solution


def fit_all_curves(data: CurveData) -> tuple[dict[str, Solution], dict[str, str]]:
    """The solutions by name, and for each other family, why it has none."""
    if not data.gathered.totals.ss_tot:
        raise GoodfitError(
            f"{data.setting.response.label} is constant, so there is no variation for one curve "
            "to explain better than another."
        )
    solutions: dict[str, Solution] = {}
    failures: dict[str, GoodfitError] = {}
    for name, family in CURVES.items():
        try:
            solution = family.fit(data, StartAndBounds({}, {}))
        except GoodfitError as error:
            failures[name] = error
            continue
        if solution.converged:
            solutions[name] = solution
        else:
            failures[name] = GoodfitError(solution.notes[0])
    if not solutions:
        raise next(iter(failures.values()))
    return solutions, {name: _cause(error) for name, error in failures.items()}


def _cause(error: GoodfitError) -> str:
    """A curve's refusal gives its cause as its first part. The remedies after it are left out."""
    if isinstance(error, RowError):
        is_domain = error.note.kind == NOT_POSITIVE
        return (
            str(Note(error.remedy).parts[0])
            if is_domain
            else f"{error.problem} in row {error.row}."
        )
    return str(error.note.parts[0])
