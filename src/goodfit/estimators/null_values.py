"""The value that a coefficient's test is against, where that is not 0."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from goodfit.errors import Note, listed
from goodfit.formula.syntax import Binary, Expr, Name, bare, names_in, walk
from goodfit.model.solution import Solution


def null_values_of(form: Expr, labels: Mapping[str, str]) -> dict[str, float]:
    """The b of b^x has no effect at 1. `labels` are the coefficients' names, by those in `form`."""
    nodes = list(walk(form))
    bases = [
        bare(node.left)
        for node in nodes
        if isinstance(node, Binary)
        and node.operator == "^"
        and names_in(node.right) - labels.keys()
    ]
    return {
        label: 1.0
        for name, label in labels.items()
        if Name(name) in bases and bases.count(Name(name)) == nodes.count(Name(name))
    }


def with_null_values(
    solution: Solution, form: Expr, labels: Mapping[str, str] | None = None
) -> Solution:
    found = null_values_of(form, labels or {name: name for name in solution.names})
    if not found or solution.null_values:
        return solution
    note = Note(
        f"The p-values test {listed(found)} against 1, which is no growth.", kind="null_values"
    )
    return replace(solution, null_values=found, notes=(*solution.notes, note))
