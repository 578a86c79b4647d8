"""Analysis of variance, from the small triangle alone."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from goodfit.errors import GoodfitError, Note, Option, listed
from goodfit.inference.term_hypotheses import TermHypothesis, term_hypotheses
from goodfit.model.hypothesis import WaldTest, f_test, needs_wald, wald_note, wald_tests
from goodfit.model.linear_predictor import LinearPredictor, as_linear
from goodfit.model.measures import undefined_notes
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model.sums import Sums, zero_if_rounding
from goodfit.numerics.arrays import Floats
from goodfit.numerics.distributions import f_upper
from goodfit.results.anova import Anova, AnovaRow, EffectSizeRow

TESTS = ("lr", "wald")


def anova_of(
    solution: Solution,
    type: int,
    fitted: FittedModel | None = None,
    test: str | None = None,
    effect_sizes: bool = False,
) -> Anova:
    _check_request(solution, type, test, effect_sizes)
    form, sums = as_linear(solution), solution.sums
    may_refit = not solution.errors and (test == "lr" or (test is None and type != 3))
    if may_refit and (own := solution.estimator.anova(solution, fitted, type)):
        return replace(own, notes=(*own.notes, *_type_3_notes(own, form)))
    if test == "lr":
        raise GoodfitError(
            Option("test", "lr"), " is for a GLM with classical errors. Leave it out."
        )
    notes = undefined_notes(solution, aicc=False)
    hypotheses = term_hypotheses(solution, form, type) if form else []
    if form:
        parts = [
            (term.label, len(effects), float(effects @ effects))
            for term, (_, effects, _) in zip(form.design.terms, hypotheses, strict=True)
        ]
    else:
        exact = not math.isnan(sums.ss_model)
        explained = sums.ss_model if exact else sums.ss_tot - sums.ss_res
        parts = [("Model", sums.df_model, explained)] * bool(sums.df_model)
        if not parts:
            notes.append("No line for the model: F against the mean needs two parameters or more.")
        elif not exact:
            notes.append(
                "The model is not linear with an intercept, so its line is SStot − SSres, and F "
                "against the mean is approximate."
            )
    rows = []
    for label, df, ss in parts:
        ss = ss if sums.ss_res else zero_if_rounding(ss, sums.raw_squares)
        f = ss / df / sums.variance if df and sums.ss_res and ss >= 0 else math.nan
        p = float(f_upper(f, df, sums.df_resid))
        rows.append(AnovaRow(label, df, ss, ss / (df or math.nan), f, p))
    if needs_wald(solution):
        if form:
            tests = wald_tests(solution, [_uncorrelated(solution, each) for each in hypotheses])
        else:
            tests = [_curve_test(solution, row.df) for row in rows]
        rows = [replace(row, f=each.f, p=each.p) for row, each in zip(rows, tests, strict=True)]
        notes += _wald_notes(rows, solution)
    if idle := [row.term for row in rows if not row.df]:
        notes.append(f"No line for {listed(idle)}: the other terms leave nothing to add.")
    rows = [row for row in rows if row.df]
    rows.append(AnovaRow("Residuals", sums.df_resid, sums.ss_res, sums.variance, *[math.nan] * 2))
    if solution.estimator.distribution != "normal":
        rows = [replace(row, ss=math.nan, ms=math.nan) for row in rows]
    if effect_sizes:
        last = EffectSizeRow(**asdict(rows[-1]), partial_r2=math.nan, partial_omega2=math.nan)
        rows = [*(_with_effect_sizes(row, sums) for row in rows[:-1]), last]
    statistic = "chi2" if math.isinf(solution.covariance.df) else "F"
    table = Anova(solution.response.label, type, tuple(rows), (), statistic)
    return replace(table, notes=(*notes, *_type_3_notes(table, form)))


def _check_request(solution: Solution, type: int, test: str | None, effect_sizes: bool) -> None:
    if type not in (1, 2, 3):
        raise GoodfitError(
            Option("type"),
            f" is {type!r}. It is 1 (terms in turn), 2 (each term after those that do not contain "
            "it) or 3 (each term after all the others).",
        )
    if test is not None and test not in TESTS:
        raise GoodfitError(Option("test"), f" is {test!r}. The choices are {listed(TESTS)}.")
    solution.estimator.require("anova")
    if effect_sizes and solution.estimator.distribution != "normal":
        raise GoodfitError(
            "Partial R² and ω² are shares of sums of squares, and this is "
            f"{solution.estimator.title}. Leave out ",
            Option("effect_sizes"),
            ".",
            kind="unsupported",
        )


def _with_effect_sizes(row: AnovaRow, sums: Sums) -> EffectSizeRow:
    r2 = row.ss / (row.ss + sums.ss_res or math.nan)
    total = row.ss + (sums.n - row.df) * sums.variance
    omega2 = (row.ss - row.df * sums.variance) / (total or math.nan)
    return EffectSizeRow(**asdict(row), partial_r2=r2, partial_omega2=omega2)


def _uncorrelated(solution: Solution, hypothesis: TermHypothesis) -> tuple[Floats, Floats]:
    """As in car, a type 2 hypothesis is made uncorrelated, under the chosen errors, with that of
    the terms that contain this one.
    """
    directions, effects, containing = hypothesis
    if containing and (count := len(containing.effects)):
        joint = solution.covariance.matrix(np.vstack([containing.directions, directions]))[:count]
        if np.isfinite(joint).all():
            among, between = np.hsplit(joint, [count])
            slopes = np.linalg.lstsq(among, between)[0].T
            directions = directions - slopes @ containing.directions
            effects = effects - slopes @ containing.effects
    return directions, effects


def _curve_test(solution: Solution, df: int) -> WaldTest:
    covariance = solution.covariance
    f = covariance.linearised_f if math.isnan(covariance.f) else covariance.f
    return f_test(covariance, f, df)


def _wald_notes(rows: list[AnovaRow], solution: Solution) -> list[str]:
    notes = [wald_note(solution)]
    if solution.sums.ss_res and (untested := [r.term for r in rows if r.df and math.isnan(r.f)]):
        notes.append(
            f"No test for {listed(untested)}: these errors do not give a variance for every "
            "combination of the coefficients, as with separation, or fewer clusters than "
            "coefficients."
        )
    return notes


def _type_3_notes(table: Anova, form: LinearPredictor | None) -> Iterator[str]:
    if table.type != 3 or form is None:
        return
    design, tested = form.design, {row.term: row.df for row in table.rows[:-1]}
    if not form.kept.all():
        short = [
            term.label for term in design.terms if tested.get(term.label, 0) < len(term.columns)
        ]
        yield Note(
            f"Fewer Df than columns for {listed(short)}: with an empty cell or a redundant "
            "column, type 3 tests only the comparisons that the data can estimate. ",
            Option("type", 2),
            " needs no empty cell's mean.",
        )
    present = {(powers, frozenset(dict(factors))) for powers, factors, _ in design.column_groups}
    at_zero = {
        base.label
        for powers, factors in present
        for power in powers
        if (base := design.bases[power[0]]).origin  # 0 is far from its mean
        and (factors or len(powers) > 1)
        and (tuple(other for other in powers if other != power), factors) in present
    }
    if at_zero:
        yield Note(
            f"A term that interacts with {listed(sorted(at_zero))} is tested where that is 0. "
            "To test it at the mean, put the variable in scale(); or use ",
            Option("type", 2),
            ".",
        )
