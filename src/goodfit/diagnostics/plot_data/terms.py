"""Which of a model's predictors or coefficients a figure shows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from goodfit.design.design_matrix import ColumnGroup, Design
from goodfit.errors import GoodfitError, Option, suggestion
from goodfit.formula.syntax import names_in
from goodfit.model.linear_predictor import design_of
from goodfit.model.measures import tests_of
from goodfit.model.solution import Solution

MOST_PANELS = 12
Terms = str | Iterable[str] | None
_Shown = TypeVar("_Shown")


def columns_in(design: Design, group: ColumnGroup) -> tuple[str, ...]:
    """The table's columns that a group of the design's is made from."""
    return names_in(
        *(design.bases[index].expression for index, _ in group.powers),
        *(design.factors[index].expression for index, _ in group.factors),
    )


def coefficients_by_name(solution: Solution) -> dict[str, list[int]]:
    """The coefficients that each name stands for: a column's, a term's, or its own."""
    named: dict[str, list[int]] = {}
    if design := _own_design(solution):
        for group in design.column_groups:
            for column in columns_in(design, group):
                named.setdefault(column, []).extend(group.columns)
        named |= {term.label: list(term.columns) for term in design.terms}
    else:
        for index, name in enumerate(solution.names):
            named.setdefault(name.partition("[")[0], []).append(index)
    return named | {name: [index] for index, name in enumerate(solution.names)}


def slopes_of(solution: Solution) -> list[int]:
    """The coefficients that were estimated, without the intercept."""
    design = _own_design(solution)
    first = 1 if design and design.intercept else 0
    is_known = ~np.isnan(solution.estimates) & solution.root.any(axis=1)
    return [index for index in np.flatnonzero(is_known).tolist() if index >= first]


def t_sizes(solution: Solution) -> list[float]:
    return [float(t) for t in np.nan_to_num(np.abs(tests_of(solution).t))]


def largest(sizes: Mapping[_Shown, float], most: int) -> list[_Shown]:
    """The `most` largest, in the order given."""
    kept = set(sorted(sizes, key=lambda key: -sizes[key])[:most])
    return [key for key in sizes if key in kept]


def choose(terms: Terms, named: Mapping[str, Sequence[_Shown]], most: int) -> list[_Shown]:
    """What the user's `terms` stand for, in their order. Spaces and backticks do not matter."""
    names = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    if not names or not all(isinstance(name, str) for name in names):
        raise GoodfitError(Option("terms"), " is the name of a term, or a list of them.")
    loose = {_squeeze(name): found for name, found in named.items()}
    chosen: dict[_Shown, None] = {}
    for name in map(str, names):
        if not (found := named.get(name) or loose.get(_squeeze(name))):
            hint = suggestion(name, named, "terms")
            raise GoodfitError(f"There is no term '{name}' to draw. {hint}")
        chosen |= dict.fromkeys(found)
    if len(chosen) > most:
        raise GoodfitError(
            Option("terms"), f" asks for {len(chosen):,}, and this figure holds {most}. Name fewer."
        )
    return list(chosen)


def _squeeze(name: str) -> str:
    return name.replace("`", "").replace(" ", "")


def _own_design(solution: Solution) -> Design | None:
    """A curve from the menu may have a design too, but reports letters of its own."""
    design = design_of(solution)
    return design if design and design.names == solution.names else None
