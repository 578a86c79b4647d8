"""The delta method, for one fit or, with a last axis of groups, for many."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from goodfit.formula.derivatives import program_of
from goodfit.formula.syntax import Binary, Call, Expr, bare, names_in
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
        """A power such as exp(b) is a ratio: it is tested against 1, on the log scale."""
        logarithm = _logarithm(bare(node))
        value, row = self.gradient(logarithm or node)
        tests = coefficient_tests(value, self.errors_of(row[None])[0], self.df, level)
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


def _logarithm(node: Expr) -> Expr | None:
    match node:
        case Call("exp", (exponent,)):
            return exponent
        case Binary("^", base, exponent) if names_in(exponent) and not names_in(base):
            return Binary("*", Call("log", (base,)), exponent)
    return None
