"""The numbers of many groups' fits, as columns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np

from goodfit.errors import GoodfitError
from goodfit.model.delta_method import Linearised, coefficient_tests
from goodfit.model.measures import CoefficientTests, measures_of, tests_of, undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.numerics.arrays import Floats, Integers

MEASURES = ("r2", "adj_r2", "rse")
PER_TERM, LIMITS = ("estimate", "std_error", "p"), ("ci_low", "ci_high")
# The dropped rows have a column of their own, and the others are no warning.
UNWANTED_NOTES = ("rows_left_out", "calculator_fit", "absorbed_factors", "singletons", "twin")


NamedTests: TypeAlias = tuple[str, CoefficientTests]


class Report(Protocol):
    """What is wanted beside the coefficients. `level` is None for no limits."""

    level: float | None
    derives: bool
    may_profile: bool

    def limits(self, fitted: FittedModel) -> tuple[Floats, Floats]: ...
    def of_one(self, fitted: FittedModel) -> Iterator[NamedTests]: ...
    def of_many(self, fits: Linearised) -> Iterator[NamedTests]: ...


@dataclass
class GroupFits:
    """Filled in as the groups are fitted. `terms` and `derived` hold `per_term` by group.

    `measures` gains `r2_uncentered`, `x0` or an estimator's own once any group has one.
    """

    report: Report
    n: Integers
    n_dropped: Integers
    measures: dict[str, Floats]
    terms: dict[str, Floats] = field(default_factory=dict)
    derived: dict[str, Floats] = field(default_factory=dict)
    notes: dict[int, list[str]] = field(default_factory=dict)
    failures: int = 0

    @classmethod
    def blank(cls, groups: int, report: Report) -> GroupFits:
        measures = {name: np.full(groups, np.nan) for name in MEASURES}
        return cls(report, np.zeros(groups, np.int64), np.zeros(groups, np.int64), measures)

    def measure(self, name: str) -> Floats:
        if name not in self.measures:
            self.measures[name] = np.full(len(self.n), np.nan)
        return self.measures[name]

    @property
    def per_term(self) -> tuple[str, ...]:
        return PER_TERM if self.report.level is None else PER_TERM + LIMITS

    def term(self, name: str, is_derived: bool = False) -> Floats:
        terms = self.derived if is_derived else self.terms
        if name not in terms:
            terms[name] = np.full((len(self.per_term), len(self.n)), np.nan)
        return terms[name]

    def record_terms(
        self,
        names: Iterable[str],
        at: Integers,
        estimates: Floats,
        errors: Floats,
        df: Integers,
        null: Floats | float = 0,
    ) -> None:
        """`estimates` and `errors` have a row for each name, and a column for each of `at`."""
        tests = coefficient_tests(estimates, errors, df, self.report.level, null)
        columns = np.stack([getattr(tests, each) for each in self.per_term], axis=1)
        for name, values in zip(names, columns, strict=True):
            self.term(name)[:, at] = values

    def record_derived(self, at: Integers, fits: Linearised) -> None:
        self._put(self.report.of_many(fits), at, is_derived=True)

    def _put(
        self, terms: Iterable[NamedTests], at: Integers | int, is_derived: bool = False
    ) -> None:
        for name, tests in terms:
            self.term(name, is_derived)[:, at] = [getattr(tests, each) for each in self.per_term]

    def record(self, group: int, fitted: FittedModel, notes: list[str]) -> None:
        solution = fitted.solution
        measures, tests = dict(vars(measures_of(solution))), np.array(tests_of(solution))
        if self.report.level is not None:
            tests[-2:] = self.report.limits(fitted)
        self.n[group] = solution.sums.n
        if solution.kind != "formula":
            # A curve's coefficients may be about an origin, and mean nothing without it.
            measures["x0"] = solution.equation.x0
        for name in (*MEASURES, "r2_uncentered", *solution.own_measures, "x0"):
            if not math.isnan(value := measures.get(name, math.nan)):
                self.measure(name)[group] = value
        self._put(zip(solution.names, map(CoefficientTests._make, tests.T), strict=True), group)
        self._put(self.report.of_one(fitted), group, is_derived=True)
        if said := [*notes, *undefined_notes(solution, aicc=False)]:
            self.notes[group] = said

    def refuse(self, group: int, error: GoodfitError, rows: int) -> None:
        self.n[group] = rows
        self.notes[group] = [error.note]
        self.failures += 1
