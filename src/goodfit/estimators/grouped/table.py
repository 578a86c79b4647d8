"""The numbers of many groups' fits, as columns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from goodfit.errors import GoodfitError
from goodfit.model.measures import measures_of, tests_of, undefined_notes
from goodfit.model.solution import Solution
from goodfit.numerics.arrays import Floats, Integers

MEASURES = ("r2", "adj_r2", "rse")
PER_TERM = ("estimate", "std_error", "p")
# The dropped rows have a column of their own, and the others are no warning.
UNWANTED_NOTES = ("rows_left_out", "calculator_fit", "absorbed_factors", "singletons", "twin")


@dataclass
class GroupFits:
    """Filled in as the groups are fitted. `terms` holds, for each, PER_TERM by group.

    `measures` gains `r2_uncentered`, `x0` or an estimator's own once any group has one.
    """

    n: Integers
    n_dropped: Integers
    measures: dict[str, Floats]
    terms: dict[str, Floats] = field(default_factory=dict)
    notes: dict[int, list[str]] = field(default_factory=dict)
    failures: int = 0

    @classmethod
    def blank(cls, groups: int) -> GroupFits:
        measures = {name: np.full(groups, np.nan) for name in MEASURES}
        return cls(np.zeros(groups, np.int64), np.zeros(groups, np.int64), measures)

    def measure(self, name: str) -> Floats:
        if name not in self.measures:
            self.measures[name] = np.full(len(self.n), np.nan)
        return self.measures[name]

    def term(self, name: str) -> Floats:
        if name not in self.terms:
            self.terms[name] = np.full((len(PER_TERM), len(self.n)), np.nan)
        return self.terms[name]

    def record(self, group: int, solution: Solution, notes: list[str]) -> None:
        measures, tests = dict(vars(measures_of(solution))), tests_of(solution)._asdict()
        self.n[group] = solution.sums.n
        if solution.kind != "formula":
            # A curve's coefficients may be about an origin, and mean nothing without it.
            measures["x0"] = solution.function.equation(solution).x0
        for name in (*MEASURES, "r2_uncentered", *solution.own_measures, "x0"):
            if not math.isnan(value := measures.get(name, math.nan)):
                self.measure(name)[group] = value
        for index, name in enumerate(solution.names):
            self.term(name)[:, group] = [tests[each][index] for each in PER_TERM]
        if said := [*notes, *undefined_notes(solution, aicc=False)]:
            self.notes[group] = said

    def refuse(self, group: int, error: GoodfitError, rows: int) -> None:
        self.n[group] = rows
        self.notes[group] = [error.note]
        self.failures += 1
