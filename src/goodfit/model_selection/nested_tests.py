"""Chooses the test of one model within another: Wald's, the estimator's own, or the usual F."""

from __future__ import annotations

import math
from collections.abc import Iterable

from goodfit.estimators.dispatch import ERROR_OPTIONS, refit, solve
from goodfit.estimators.fitted_weights import with_weights_of
from goodfit.model.estimator import NestedTest
from goodfit.model.hypothesis import needs_wald, wald_note
from goodfit.model.linear_predictor import as_linear
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model_selection.nesting import nested_wald_test
from goodfit.numerics.distributions import f_upper


def why_untestable(small: FittedModel, large: FittedModel) -> str:
    """The end of a sentence; empty if the two have a test, should they be nested."""
    pair = small.solution, large.solution
    for each in pair:
        if not each.supports("least_squares") and not (each.supports("anova") and as_linear(each)):
            return "that needs least squares on y"
    if len({(each.estimator.distribution, each.estimator.link_name) for each in pair}) > 1:
        return "they differ in method, family or link"
    if pair[0].sums.absorbed != pair[1].sums.absorbed and any(each.errors for each in pair):
        return "they absorb different factors, whose effects have only classical errors"
    return ""


def under_same_weights(small: FittedModel, large: FittedModel) -> FittedModel:
    """`small`, refitted with the large model's final weights if those use `fitted`."""
    if large.solution.row_filter.mean is None:
        return small
    tables = (large.table, small.table)
    reads = {*small.solution.row_filter.reads, *large.solution.row_filter.reads}
    table = max(tables, key=lambda each: len(reads.intersection(each.names)))
    return solve(with_weights_of(small.spec, large), table)


def name_of_test(solutions: Iterable[Solution]) -> str:
    """What to call the test that these models would have."""
    is_known = all(math.isinf(each.covariance.df) for each in solutions)
    return "χ² test" if is_known else "F test"


def nested_test(small: FittedModel, large: FittedModel) -> tuple[NestedTest, list[str]]:
    """With its notes. The errors are the large model's, unless only the small one chose any."""
    if small.solution.errors and not large.solution.errors:
        large = refit(large, {name: getattr(small.spec, name) for name in ERROR_OPTIONS})
    below, above = small.solution, large.solution
    if not above.errors and (own := above.estimator.nested_test(below, above)):
        return own, []
    if needs_wald(above):
        wald = nested_wald_test(small, large)
        name, times = ("chi2", wald.df) if math.isinf(wald.df_denominator) else ("F", 1)
        return NestedTest(name, wald.f * times, wald.df, wald.p, wald.f), [wald_note(above)]
    sums, df = above.sums, below.sums.df_resid - above.sums.df_resid
    f = squares_gained(below, above) / df / sums.variance if sums.ss_res else math.nan
    return NestedTest("F", f, df, float(f_upper(f, df, sums.df_resid))), []


def squares_gained(small: Solution, large: Solution) -> float:
    """The fall in SSres. Least squares cannot lose, but other estimators can."""
    below, above = small.sums, large.sums
    gain = below.ss_res - above.ss_res
    if below.additive and above.additive and above.ss_reg < above.ss_res:
        gain = above.ss_reg - below.ss_reg  # the smaller sums cancel less
    return max(gain, 0.0) if large.estimator.distribution == "normal" else gain
