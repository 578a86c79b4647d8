"""Compares finished fits. What cannot be verified is not tested."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from goodfit.errors import Note, counted, joined, listed
from goodfit.inference.coefficients import levels_by_parameter
from goodfit.metrics.press import predicted_r2_of
from goodfit.model.estimator import NestedTest
from goodfit.model.linear_predictor import as_linear
from goodfit.model.measures import NAN, measures_of
from goodfit.model.nonlinear_function import as_nonlinear
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model_selection.nested_tests import (
    name_of_test,
    nested_test,
    squares_gained,
    under_same_weights,
    why_untestable,
)
from goodfit.model_selection.nesting import contains
from goodfit.model_selection.scales import Scales, response_scales
from goodfit.results.comparison import ComparedModel, Comparison

_SIGNIFICANT = 0.05
_WORTHWHILE = 0.01  # of what the smaller model leaves unexplained
_CLOSE_AICC = 2.0
DISCRETE = frozenset({"binomial", "poisson", "negative_binomial"})
_NOT_NESTED = "it is not nested"
_NO_ROWS = Scales("a saved model holds no rows, so nothing shows that the models share theirs.")


class Entrant(NamedTuple):
    """A saved model has no rows, and so no `fitted`. `where` is the user's own condition."""

    label: str
    solution: Solution
    fitted: FittedModel | None
    where: str | None = None


def compare_fits(entrants: Sequence[Entrant], notes: Sequence[str] = ()) -> Comparison:
    rows, notes = list(map(_row, entrants)), list(notes)
    for number, (_, solution, *_) in enumerate(entrants, 1):
        if not solution.converged:
            notes.append(Note(f"Model {number}: ", solution.notes[0]))
    fits = [each.fitted for each in entrants if each.fitted is not None]
    scales = response_scales(fits) if len(fits) == len(entrants) else _NO_ROWS
    name = name_of_test(each.solution for each in entrants)
    if scales.obstacle:
        notes.append(f"There is no {name} and no ranking by AICc: {scales.obstacle}")
        return Comparison(tuple(rows), False, NAN, NAN, (), tuple(notes))

    conclusions: list[str] = []
    for later in range(1, len(fits)):
        reasons = []
        for earlier in range(later - 1, -1, -1):
            small, large = sorted((earlier, later), key=lambda at: rows[at].n_coefficients)
            if scales.groups[small] != scales.groups[large]:
                continue
            reason = why_untestable(fits[small], fits[large])
            reasons.append(reason or _NOT_NESTED)
            if reason or not contains(fits[large], fits[small]):
                continue
            if rows[small].n_coefficients == rows[large].n_coefficients:
                notes.append(
                    f"Models {earlier + 1} and {later + 1} are one model, written two ways."
                )
                reasons.pop()
                continue
            pair = under_same_weights(fits[small], fits[large]), fits[large]
            test, remarks = nested_test(*pair)
            rows[later] = _with_test(rows, small, large, test, _rise(*pair))
            conclusions.append(_conclusion(pair, small, large, test))
            notes += remarks
            if pair[0] is not fits[small]:
                notes.append(
                    "The weights use the fitted values, so for a test the smaller model is "
                    "refitted with the larger one's final weights."
                )
            if as_linear(fits[large].solution) is None:
                own = "χ²" if test.name == "chi2" else "F"
                notes.append(f"Model {large + 1} is not linear, so its {own} test is approximate.")
            break
        else:
            notes += [_why_untested(later, reasons, name)] if reasons else []
    tests = [row for row in rows if row.against]
    rows = _ranked(rows, fits, scales, notes)
    if len(rows) > 2 or not tests:
        conclusions += _aicc_conclusions(rows)
    if unpredicted := [at for at, row in enumerate(rows, 1) if math.isnan(row.predicted_r2)]:
        notes.append(
            f"Predicted R² is undefined for {_models(unpredicted)}: it needs a least-squares fit "
            "of a varying response, in which no row alone decides a coefficient."
        )
    f, p = (tests[-1].f, tests[-1].p) if tests else (NAN, NAN)
    return Comparison(tuple(rows), True, f, p, tuple(conclusions), tuple(dict.fromkeys(notes)))


def _row(entrant: Entrant) -> ComparedModel:
    label, solution, fitted, _ = entrant
    measures = measures_of(solution)
    return ComparedModel(
        model=label,
        n=measures.n,
        n_coefficients=solution.sums.n_coefficients,
        df_resid=measures.df_resid,
        r2=measures.r2,
        adj_r2=measures.adj_r2,
        predicted_r2=NAN if fitted is None else predicted_r2_of(fitted),
        rse=measures.rse,
        ss_res=measures.ss_res,
        aic=measures.aic,
        aicc=measures.aicc,
        coef=dict(zip(solution.names, solution.estimates.tolist(), strict=True)),
        fit_chi2=measures.chi2,
        fit_chi2_p=measures.chi2_p,
    )


def _ranked(
    rows: list[ComparedModel], fits: Sequence[FittedModel], scales: Scales, notes: list[str]
) -> list[ComparedModel]:
    """With `delta_aicc` for the models whose likelihoods can be set against each other."""
    if unranked := [number for number, row in enumerate(rows, 1) if math.isnan(row.aicc)]:
        if lacking := [at for at in unranked if _lacks_likelihood(fits[at - 1].solution)]:
            notes.append(f"AICc is undefined for {_models(lacking)}: there is no likelihood.")
        if others := [at for at in unranked if at not in lacking]:
            notes.append(
                f"AICc is undefined for {_models(others)}: it needs two more rows than "
                "coefficients, and a fit that is not exact."
            )
    if scales.column:
        notes.append(
            f"AICc is on the scale of {scales.column} itself, by each transform's Jacobian. R² and "
            "RSE are on each model's own scale, and models on different scales have no test."
        )
        shifts = [-2 * each if math.isfinite(each) else NAN for each in scales.log_jacobians]
        if steep := [number for number, shift in enumerate(shifts, 1) if math.isnan(shift)]:
            notes.append(
                f"AICc is undefined for {_models(steep)}: the transform gives no density where "
                f"{scales.column} is at the end of its range. Add a constant, as in sqrt(y + 1)."
            )
        rows = [
            replace(row, aic=row.aic + shift, aicc=row.aicc + shift)
            for row, shift in zip(rows, shifts, strict=True)
        ]
    discrete = {
        fit.solution.estimator.distribution in DISCRETE
        for fit, row in zip(fits, rows, strict=True)
        if not math.isnan(row.aicc)
    }
    if len(discrete) > 1:
        notes.append(
            "There is no ranking by AICc: the likelihood of a count or of a yes or no is a "
            "probability, and that of a measurement is a density. Compare their predicted R²."
        )
        return rows
    least = min((row.aicc for row in rows if not math.isnan(row.aicc)), default=NAN)
    return [replace(row, delta_aicc=row.aicc - least) for row in rows]


def _lacks_likelihood(solution: Solution) -> bool:
    return solution.sums.ss_res > 0 and math.isnan(solution.estimator.log_likelihood(solution.sums))


def _why_untested(at: int, reasons: Sequence[str], name: str) -> str:
    others = "model 1" if at == 1 else "any earlier model"
    if _NOT_NESTED in reasons:
        return f"Model {at + 1} has no {name}: {_NOT_NESTED} with {others}."
    return f"Model {at + 1} has no {name} against {others}: {reasons[0]}."


def _rise(small: FittedModel, large: FittedModel) -> float:
    """In R²."""
    return squares_gained(small.solution, large.solution) / (large.solution.sums.ss_tot or NAN)


def _with_test(
    rows: Sequence[ComparedModel],
    small: int,
    large: int,
    test: NestedTest,
    rise: float,
) -> ComparedModel:
    """The later of the two rows."""
    return replace(
        rows[max(small, large)],
        against=min(small, large) + 1,
        delta_r2=rise if large > small else -rise,
        df=test.df,
        f=test.statistic if test.name == "F" else test.wald_f,
        chi2=test.statistic if test.name == "chi2" else NAN,
        p=test.p,
    )


def _conclusion(
    pair: tuple[FittedModel, FittedModel], small: int, large: int, test: NestedTest
) -> str:
    below, above = (each.solution for each in pair)
    gain, rise, p = squares_gained(below, above), _rise(*pair), test.p
    subject = f"Model {large + 1} adds {_added_terms(below, above, test.df)} to model {small + 1}"
    if varied := _varied_parameters(below, above, test.df):
        subject = f"Model {large + 1} lets {varied}, unlike model {small + 1}"
    if not above.sums.df_resid and math.isnan(p):
        return f"{subject}, which leaves no rows to test it with."
    if not above.sums.ss_res and math.isnan(p):
        return f"{subject}, {'which makes the fit exact' if gain else 'which was already exact'}."
    if math.isnan(p):
        return (
            f"{subject}, which the {above.covariance.name} errors cannot test: they do not give a "
            "variance for every combination of what is added."
        )
    if p >= _SIGNIFICANT:
        verdict = "That does not earn its place: chance alone often gains as much"
    elif above.estimator.distribution == "normal" and gain < _WORTHWHILE * below.sums.ss_res:
        verdict = "The gain is more than chance, but under 1% of what was unexplained"
    else:
        verdict = "That earns its place: chance alone seldom gains as much"
    chance = f"p = {p:.2g}" if p >= 1e-16 else "p < 1e-16"
    change = f"{'falls' if rise < 0 else 'rises'} by {abs(rise):.3g}"
    return f"{subject}, and R² {change}. {verdict} ({chance})."


def _varied_parameters(small: Solution, large: Solution, df: int) -> str:
    """As in "Vmax differ by state". Empty unless that is all that the large model adds."""
    function = as_nonlinear(large)
    varied = {n: own for n, own in levels_by_parameter(large.names).items() if n in small.names}
    if function is None or df != sum(len(levels) - 1 for levels in varied.values()):
        return ""
    by_factor: dict[str, list[str]] = {}
    for name, levels in varied.items():
        labels = [each.label for each in function.factors if set(each.levels) == set(levels)]
        by_factor.setdefault(labels[0] if len(labels) == 1 else "group", []).append(name)
    return joined(f"{joined(names)} differ by {label}" for label, names in by_factor.items())


def _added_terms(small: Solution, large: Solution, df: int) -> str:
    same_effects = small.sums.absorbed == large.sums.absorbed
    if (
        same_effects
        and small.kind == large.kind == "formula"
        and set(small.names) <= set(large.names)
    ):
        known, form = set(small.names), as_linear(large)
        if form and known >= set(large.names[: form.design.intercept]):
            terms = form.design.terms
            return listed(
                t.label for t in terms if any(large.names[c] not in known for c in t.columns)
            )
    return counted(df, "coefficient")


def _aicc_conclusions(rows: Sequence[ComparedModel]) -> list[str]:
    ranked = sorted((r.aicc, at) for at, r in enumerate(rows, 1) if not math.isnan(r.delta_aicc))
    if len(ranked) < 2:
        return []
    (least, best), (second, _) = ranked[:2]
    if close := sorted(at for aicc, at in ranked[1:] if aicc - least < _CLOSE_AICC):
        return [f"AICc is lowest for model {best}, but too near {_models(close)} to choose."]
    return [f"AICc prefers model {best}, by {second - least:,.1f}."]


def _models(numbers: Sequence[int]) -> str:
    return f"model{'s' * (len(numbers) > 1)} {listed(numbers)}".replace("'", "")
