"""The delta method, for one fit or, with a last axis of groups, for many."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from goodfit.formula.derivatives import program_of
from goodfit.formula.syntax import Binary, Call, Expr, Name, bare, names_in, with_children
from goodfit.model.measures import CoefficientTests
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import t_multiplier, t_two_sided


class Linearised(NamedTuple):
    """Estimates, and how they move with the whitened coefficients.

    `root` has a row for each name. `errors_of` turns any such rows into standard errors, on `df`.
    """

    names: Sequence[str]
    estimates: Floats
    root: Floats
    errors_of: Callable[[Floats], Floats]
    df: Any

    @np.errstate(all="ignore")
    def gradient(self, node: Expr) -> tuple[Floats, Floats]:
        """The function's value, and its row of the root. The row is NaN unless both are finite."""
        used = names_in(node)
        places = [self.names.index(name) for name in used]
        program = program_of(node, used)
        value, *slopes = program.run((program.value, *program.slopes), self.estimates[places], ())
        row = np.zeros(self.root.shape[1:])
        for slope, place in zip(slopes, places, strict=True):
            # A parameter that is held has no error, whatever the slope.
            row += np.where(self.root[place] == 0, 0, slope * self.root[place])
        value = value + np.zeros(self.estimates.shape[1:])
        return value, np.where(np.isfinite(row + value), row, np.nan)

    @np.errstate(all="ignore")
    def tests(self, node: Expr, level: float) -> CoefficientTests:
        """A power such as exp(b) is a ratio: it is tested against 1, on the log scale.

        a[B]/a[A] is tested against 1 too, as a[B] = a[A], so it is no matter which is on top.
        """
        logarithm = _logarithm(bare(node))
        value, row = self.gradient(logarithm or node)
        tests = coefficient_tests(value, self.errors_of(row[None])[0], self.df, level)
        if sides := _like_sides(bare(node)):
            gap, row = self.gradient(Binary("-", *sides))
            gap *= np.sign(self.gradient(sides[1])[0])
            equality = coefficient_tests(gap, self.errors_of(row[None])[0], self.df, None)
            return tests._replace(t=equality.t, p=equality.p)
        if logarithm is None:
            return tests
        ratio, low, high = self.gradient(node)[0], np.exp(tests.ci_low), np.exp(tests.ci_high)
        return CoefficientTests(ratio, ratio * tests.std_error, tests.t, tests.p, low, high)


def coefficient_tests(
    estimates: Floats, errors: Floats, df: Any, level: float | None, null: Floats | float = 0.0
) -> CoefficientTests:
    """With no `level`, the limits are the estimates."""
    t = (estimates - null) / np.where(errors > 0, errors, np.nan)
    reach = 0.0
    if level is not None:
        distinct, places = np.unique(df, return_inverse=True)
        reach = np.array([t_multiplier(level, each) for each in distinct])[places] * errors
    p = t_two_sided(t, df)
    return CoefficientTests(estimates, errors, t, p, estimates - reach, estimates + reach)


def null_value(node: Expr) -> int:
    """What `Linearised.tests` tests it against."""
    return 1 if _logarithm(bare(node)) or _like_sides(bare(node)) else 0


def _like_sides(node: Expr) -> tuple[Expr, Expr] | None:
    """Those of a quotient, if they are one quantity at different levels of a factor."""
    match node:
        case Binary("/", top, bottom) if _without_levels(top) == _without_levels(bottom):
            return top, bottom
    return None


def _without_levels(node: Expr) -> Expr:
    if isinstance(node := bare(node), Name):
        return Name(node.name.partition("[")[0] if node.name.endswith("]") else node.name)
    return with_children(node, _without_levels)


def _logarithm(node: Expr) -> Expr | None:
    match node:
        case Call("exp", (exponent,)):
            return exponent
        case Binary("^", base, exponent) if names_in(exponent) and not names_in(base):
            return Binary("*", Call("log", (base,)), exponent)
    return None
