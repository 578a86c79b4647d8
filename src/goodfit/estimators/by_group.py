"""Parameters that take one value for each level of a factor, as in `Vm[state]`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from goodfit import limits as sizes
from goodfit.data.number_labels import to_show
from goodfit.data.source import ColumnType, Source
from goodfit.design.factors import Factor, LevelCounts, TooManyLevels
from goodfit.design.row_filter import RowFilter, fold_rows
from goodfit.errors import GoodfitError
from goodfit.estimators.expression_text import substitute
from goodfit.estimators.solvers.bounds import BoxBounds, StartAndBounds
from goodfit.estimators.solvers.levenberg_marquardt import (
    SolverResult,
    levenberg_marquardt,
    refine_gauss_newton,
)
from goodfit.estimators.solvers.multistart import best_fit, best_of
from goodfit.estimators.solvers.objective import in_memory
from goodfit.estimators.solvers.subsample import Points
from goodfit.formula.derivatives import Program
from goodfit.formula.syntax import (
    BACKTICKS,
    INDEX,
    Binary,
    Call,
    Expr,
    Group,
    Name,
    SpotError,
    deparse,
    with_children,
)
from goodfit.numerics.arrays import Floats

# The parameters' values on some rows, with none of them by group.
PooledFit: TypeAlias = Callable[[RowFilter], Mapping[str, float]]


def without_indices(right: Expr, source: Source) -> tuple[Expr, dict[str, str]]:
    """`right` with `Vm` for `Vm[state]`, and the column by which each such parameter differs."""
    columns: dict[str, str] = {}
    plain: set[str] = set()

    def strip(node: Expr) -> Expr:
        match node:
            case Call(function, (Name(name) as parameter, Name(index))) if function == INDEX:
                if name in source.names or not (column := source.find(index)):
                    raise SpotError(
                        f"{deparse(node)} is not a parameter and a column, as in Vm[state]. If it "
                        "is a column's name, put it in backticks.",
                        node.span,
                        BACKTICKS,
                    )
                if columns.setdefault(name, column) != column:
                    raise SpotError(f"'{name}' can differ by only one column.", node.span)
                return parameter
            case Name(name):
                plain.add(name)
        return with_children(node, strip)

    stripped = strip(right)
    for name in sorted(plain & columns.keys()):
        raise GoodfitError(
            f"'{name}' appears both alone and as {name}[{columns[name]}]. Write it the same way "
            "throughout, or give one of them another name."
        )
    return stripped, columns


def factor_types(columns: Mapping[str, str], source: Source) -> dict[str, ColumnType]:
    types = {column: source.column_type(column) for column in columns.values()}
    for column, each in types.items():
        if each.kind not in ("text", "number", "boolean"):
            raise GoodfitError(
                f"Groups are named by text or numbers, and '{column}' holds neither. Convert it."
            )
    return types


@dataclass(frozen=True, eq=False)
class GroupedParameters:
    """`shared` names every parameter once, and `by` has the factor of each that differs."""

    shared: tuple[str, ...]
    by: dict[str, Factor]

    @classmethod
    def learn(
        cls,
        parameters: tuple[str, ...],
        columns: Mapping[str, str],
        row_filter: RowFilter,
        source: Source,
    ) -> Self:
        factors = {}
        for column, each in factor_types(columns, source).items():
            factor = Factor(column, Name(column), each.kind, each.declared_levels or ())
            try:
                present = fold_rows(source, row_filter, LevelCounts(factor))[1]
            except TooManyLevels as error:
                present = error.args[1]
            if len(present) > sizes.PARAMETERS:
                raise GoodfitError(
                    f"'{column}' has more levels than the limit of {sizes.PARAMETERS} parameters. "
                    "Fit each group alone, or choose a column with fewer levels."
                )
            levels = [level for level in factor.learn(present).levels if level in present]
            factors[column] = replace(factor, levels=tuple(levels)).spelt(
                to_show(source.check_labels(column))
            )
        return cls(parameters, {name: factors[column] for name, column in columns.items()})

    @property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(self.by.values()))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(member for name in self.shared for member in self.members(name))

    def members(self, name: str) -> list[str]:
        return [f"{name}[{level}]" for level in self.by[name].levels] if name in self.by else [name]

    def expand(self, node: Expr) -> Expr:
        """With each level's value times its indicator, which keeps a linear parameter linear."""
        sums: dict[str, Expr] = {}
        for name, factor in self.by.items():
            pairs = zip(self.members(name), map(factor.condition, factor.levels), strict=True)
            sums[name] = Group(_sum([Binary("*", Name(m), Group(test)) for m, test in pairs]))
        return substitute(node, sums)

    def spread(self, hints: StartAndBounds) -> StartAndBounds:
        """What is given for `Vm` holds for each level that has nothing of its own."""
        start = {m: value for name, value in hints.start.items() for m in self.members(name)}
        bounds = {m: pair for name, pair in hints.bounds.items() for m in self.members(name)}
        start |= {name: value for name, value in hints.start.items() if name not in self.by}
        bounds |= {name: pair for name, pair in hints.bounds.items() if name not in self.by}
        return StartAndBounds(start, bounds)

    def pooled(self, hints: StartAndBounds) -> StartAndBounds:
        """Without what is given for single levels."""
        return StartAndBounds(
            {name: value for name, value in hints.start.items() if name in self.shared},
            {name: pair for name, pair in hints.bounds.items() if name in self.shared},
        )

    def starts(self, fit: PooledFit, row_filter: RowFilter) -> Iterator[dict[str, float]]:
        """From each level's own fit, and then from one fit to all the rows."""
        pooled = _attempt(fit, row_filter)
        alone = {
            factor: [_attempt(fit, _only(row_filter, factor, level)) for level in factor.levels]
            for factor in self.factors
        }
        fits = [each for levels in alone.values() for each in levels if each]
        if fits:
            typical = {name: float(np.median([each[name] for each in fits])) for name in fits[0]}
            yield typical | {
                member: (own or typical)[name]
                for name, factor in self.by.items()
                for member, own in zip(self.members(name), alone[factor], strict=True)
            }
        if pooled:
            yield {m: value for name, value in pooled.items() for m in self.members(name)}


def search_from(
    starts: Iterator[dict[str, float]],
    program: Program,
    points: Points,
    start: Floats,
    limits: BoxBounds | None,
) -> SolverResult:
    """The best descent from the user's `start` and from `starts`; failing those, a full search."""
    objective, outcomes = in_memory(program, points), []
    if program.nonlinear:
        guesses = [np.array([each[name] for name in program.parameters]) for each in starts]
        if not np.isnan(start).all():
            guesses.insert(0, np.where(np.isnan(start), guesses[0] if guesses else 1.0, start))
        for guess in guesses:
            first = objective.at(guess if limits is None else limits.clip(guess))
            near = levenberg_marquardt(objective, first, limits)
            outcomes.append(refine_gauss_newton(objective, near, limits))
    if not outcomes or not best_of(objective, outcomes).converged:
        outcomes.append(best_fit(program, points, start, limits))
    return best_of(objective, outcomes)


def _attempt(fit: PooledFit, row_filter: RowFilter) -> Mapping[str, float]:
    with suppress(GoodfitError):  # a group may have too few rows to be fitted alone
        return fit(row_filter)
    return {}


def _only(row_filter: RowFilter, factor: Factor, level: str) -> RowFilter:
    test, where = factor.condition(level), row_filter.where
    return replace(row_filter, where=test if where is None else Binary("&", where, test))


def _sum(terms: list[Expr]) -> Expr:
    """In halves, so that many levels do not nest deeply."""
    half = (len(terms) + 1) // 2
    return Binary("+", _sum(terms[:half]), _sum(terms[half:])) if len(terms) > 1 else terms[0]
