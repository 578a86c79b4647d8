"""Every family of the menu, fitted to the same rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from goodfit.errors import GoodfitError, Note, Option, RowError, suggestion
from goodfit.estimators.curves.curve import LAB, NOT_POSITIVE, STANDARD, Curve, CurveData
from goodfit.estimators.curves.menu import CURVES
from goodfit.estimators.curves.nonlinear import NonlinearCurve
from goodfit.estimators.solvers.bounds import StartAndBounds
from goodfit.model.solution import Solution


def choose_curves(names: str | Iterable[str]) -> dict[str, Curve]:
    """Each name is a curve's, a menu's or "all". Text may list several, with commas."""
    if not isinstance(names, Iterable):
        names = str(names)
    chosen: dict[str, Curve] = {}
    for name in names.split(",") if isinstance(names, str) else map(str, names):
        key = name.strip().casefold()
        menus = (STANDARD, LAB) if key == "all" else (key,)
        members = {own: curve for own, curve in CURVES.items() if curve.menu in menus}
        if not members and key not in CURVES:
            hint = suggestion(key, [STANDARD, LAB, "all", *CURVES], "choices")
            raise GoodfitError(
                Option("curves"), f" has {name!r}, which is no curve or menu. {hint}"
            )
        chosen |= members or {CURVES[key].name: CURVES[key]}
    if not chosen:
        raise GoodfitError(Option("curves"), " is empty. Name a curve or a menu, such as 'lab'.")
    return chosen


def fit_all_curves(
    data: CurveData,
    names: str | Iterable[str] = STANDARD,
    fit: Callable[[Curve], Solution] | None = None,
) -> tuple[dict[str, Solution], dict[str, str]]:
    """The solutions by name, and for each other family, why it has none.

    `fit` replaces plain least squares on `data`.
    """
    curves = choose_curves(names)
    if not data.gathered.totals.ss_tot:
        raise GoodfitError(
            f"{data.setting.response.label} is constant, so there is no variation for one curve "
            "to explain better than another."
        )
    data.is_shared = sum(isinstance(curve, NonlinearCurve) for curve in curves.values()) > 1
    solutions: dict[str, Solution] = {}
    failures: dict[str, GoodfitError] = {}
    for name, family in curves.items():
        try:
            solution = fit(family) if fit else family.fit(data, StartAndBounds({}, {}))
        except GoodfitError as error:
            failures[name] = error
            continue
        if solution.converged:
            solutions[name] = solution
        else:
            failures[name] = GoodfitError(solution.notes[0])
    if not solutions:
        raise next(iter(failures.values()))
    return solutions, {name: _cause(curves[name], error) for name, error in failures.items()}


def _cause(curve: Curve, error: GoodfitError) -> str:
    """A refusal's first part, without the remedies. It names no curve, so that several share it."""
    if not isinstance(error, RowError):
        cause = str(error.note.parts[0])
    elif error.note.kind == NOT_POSITIVE:
        cause = str(Note(error.remedy).parts[0])
    else:
        cause = f"{error.problem} in row {error.row}."
    return cause.replace(curve.subject, "It", 1)
