"""What the names of a fit's coefficients stand for."""

from __future__ import annotations

from collections.abc import Iterable

from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.solution import Solution


def fixed_parameters(solution: Solution) -> set[str]:
    """The coefficients that were given, not estimated."""
    function = as_nonlinear(solution)
    if function is None or len(function.parameters) == len(solution.names):
        return set()
    # A curve's letter has underscores added where a column has its name.
    estimated = {name.rstrip("_") for name in function.parameters}
    return {name for name in solution.names if name.rstrip("_") not in estimated}


def levels_by_parameter(names: Iterable[str]) -> dict[str, list[str]]:
    """For coefficients such as Vm[treated], each parameter's levels."""
    levels: dict[str, list[str]] = {}
    for name in names:
        parameter, _, level = name.partition("[")
        if level.endswith("]"):
            levels.setdefault(parameter, []).append(level[:-1])
    return levels
