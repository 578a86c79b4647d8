"""Turns terms into columns, with R's rules for contrasts, order and names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from goodfit import limits
from goodfit.design.basis import Basis
from goodfit.design.design_matrix import BaseVariable, ColumnGroup, Design, Term, kept_levels
from goodfit.design.factors import Factor
from goodfit.design.variables import Numeric, Power
from goodfit.errors import GoodfitError, Option
from goodfit.formula.syntax import Expr

INTERCEPT = "(Intercept)"
Variable = Factor | Numeric


def build_design(
    terms: Sequence[tuple[int, ...]],
    variables: dict[int, Variable],
    intercept: bool,
    offset: Expr | None,
    base_of: Callable[[Power], BaseVariable],
) -> Design:
    """The factors have their levels. `base_of` is asked once for each quantity."""
    factors = {index: each for index, each in variables.items() if isinstance(each, Factor)}
    factor_numbers = {index: number for number, index in enumerate(factors)}
    base_numbers: dict[tuple[Expr, Basis | None], int] = {}
    bases: list[BaseVariable] = []

    def index_powers(powers: Sequence[Power]) -> tuple[tuple[int, int], ...]:
        """Pairs of a base's index and a degree. Plain powers of one base are multiplied out."""
        plain: Counter[int] = Counter()
        of_bases = []
        for power in powers:
            number = base_numbers.setdefault((power.expression, power.basis), len(bases))
            if number == len(bases):
                bases.append(base_of(power))
            if power.basis:
                of_bases.append((number, power.degree))
            else:
                plain[number] += power.degree
        return tuple(sorted([*plain.items(), *of_bases]))

    names = [INTERCEPT] if intercept else []
    column_groups = [ColumnGroup((), (), (0,))] if intercept else []
    design_terms = []
    for term, skips in zip(terms, _skipped_levels(terms, factors, intercept), strict=True):
        label = ":".join(variables[index].label for index in term)
        choices = [_variable_columns(variables[index], skips.get(index, 0)) for index in term]
        first = len(names)
        check_width(first + prod(map(len, choices)), label)
        columns: dict[tuple[Power, ...], list[int]] = {}
        # As in R, the first variable's columns vary fastest.
        for backwards in product(*reversed(choices)):
            powers = tuple(power for _, part in reversed(backwards) for power in part)
            columns.setdefault(powers, []).append(len(names))
            names.append(":".join(name for name, _ in reversed(backwards)))
        coding = tuple((factor_numbers[index], skip) for index, skip in skips.items())
        column_groups += [
            ColumnGroup(index_powers(key), coding, tuple(at)) for key, at in columns.items()
        ]
        design_terms.append(Term(label, term, tuple(range(first, len(names)))))
    return Design(
        _make_unique(names),
        tuple(design_terms),
        tuple(column_groups),
        tuple(bases),
        tuple(factors.values()),
        intercept,
        offset,
    )


def _skipped_levels(
    terms: Sequence[tuple[int, ...]], factors: dict[int, Factor], intercept: bool
) -> list[dict[int, int]]:
    """For each factor of each term: 1 if its reference level is skipped, and 0 if not.

    It is skipped where an earlier term contains the rest of this one (R's marginality rule).
    Without an intercept, the first factor met keeps all its levels.
    """
    terms_with: dict[int, set[int]] = {}
    skips = []
    for place, term in enumerate(terms):
        skips.append(
            {i: int(_is_covered(set(term) - {i}, terms_with)) for i in term if i in factors}
        )
        for index in term:
            terms_with.setdefault(index, set()).add(place)
    if not intercept and (first := next(filter(None, skips), None)):
        first[next(iter(first))] = 0
    return skips


def _is_covered(rest: set[int], terms_with: dict[int, set[int]]) -> bool:
    return not rest or bool(set.intersection(*(terms_with.get(index, set()) for index in rest)))


def _variable_columns(variable: Variable, skip: int) -> Sequence[tuple[str, tuple[Power, ...]]]:
    """The name and the powers of each column that a variable brings to a term."""
    if isinstance(variable, Numeric):
        return variable.columns
    return [(variable.label + level, ()) for level in kept_levels(variable, skip)]


def _make_unique(names: list[str]) -> tuple[str, ...]:
    """A column `g1` and level 1 of `g` would share a name, and so a key of `coef`."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)


def check_width(columns: int, label: str) -> None:
    if columns > limits.DESIGN_COLUMNS:
        raise GoodfitError(
            f"With '{label}' the model would have more than {limits.DESIGN_COLUMNS:,} "
            "coefficients. If it names rows rather than groups, leave it out; to fit each group "
            "apart, use ",
            Option("by", function="gf.fit_groups"),
            ".",
        )
