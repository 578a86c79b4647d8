"""Compares finished fits. What cannot be verified is not tested."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from goodfit.errors import Note, counted, listed
from goodfit.metrics.press import predicted_r2_of
from goodfit.model.linear_predictor import as_linear
from goodfit.model.measures import NAN, measures_of
from goodfit.model.residuals import FittedModel
from goodfit.model.solution import Solution
from goodfit.model_selection.nesting import contains
from goodfit.model_selection.same_rows import why_different
from goodfit.numerics.distributions import f_upper
from goodfit.results.comparison import ComparedModel, Comparison

_SIGNIFICANT = 0.05
_WORTHWHILE = 0.01  # of what the smaller model leaves unexplained
_CLOSE_AICC = 2.0


class Entrant(NamedTuple):
    """A saved model has no rows, and so no `fitted`."""

    label: str
    solution: Solution
    fitted: FittedModel | None


def compare_fits(entrants: Sequence[Entrant], notes: Sequence[str] = ()) -> Comparison:
    rows, notes = list(map(_row, entrants)), list(notes)
    for number, (_, solution, _) in enumerate(entrants, 1):
        if not solution.converged:
            notes.append(Note(f"Model {number}: ", solution.notes[0]))
    fits = [each.fitted for each in entrants if each.fitted is not None]
    if obstacle := _obstacle(fits, len(entrants)):
        notes.append(f"There is no F test and no ranking by AICc: {obstacle}")
        return Comparison(tuple(rows), False, NAN, NAN, (), tuple(notes))

    conclusions: list[str] = []
    for later in range(1, len(fits)):
        for earlier in range(later - 1, -1, -1):
            small, large = sorted((earlier, later), key=lambda at: rows[at].n_coefficients)
            if not (_least_squares(fits[small]) and _least_squares(fits[large])):
                continue
            if not contains(fits[large], fits[small]):
                continue
            if rows[small].n_coefficients == rows[large].n_coefficients:
                notes.append(
                    f"Models {earlier + 1} and {later + 1} are one model, written two ways."
                )
                continue
            rows[later], sentence = _f_test(fits, rows, small, large)
            conclusions.append(sentence)
            if as_linear(fits[large].solution) is None:
                notes.append(f"Model {large + 1} is not linear, so its F test is approximate.")
            break
        else:
            notes.append(_why_untested(fits, later))
    tests = [row for row in rows if row.against]
    if tests and any(fit.solution.errors for fit in fits):
        notes.append("The F tests assume constant variance; they ignore the robust errors.")
    if len(rows) > 2 or not tests:
        conclusions += _aicc_conclusions(rows)
    if unranked := [number for number, row in enumerate(rows, 1) if math.isnan(row.aicc)]:
        notes.append(
            f"AICc is undefined for {_models(unranked)}: it needs two more rows than coefficients, "
            "and a fit that is not exact."
        )
    if unpredicted := [at for at, row in enumerate(rows, 1) if math.isnan(row.predicted_r2)]:
        notes.append(
            f"Predicted R² is undefined for {_models(unpredicted)}: it needs a least-squares fit "
            "of a varying response, in which no row alone decides a coefficient."
        )
    least = min((row.aicc for row in rows if not math.isnan(row.aicc)), default=NAN)
    rows = [replace(row, delta_aicc=row.aicc - least) for row in rows]
    f, p = (tests[-1].f, tests[-1].p) if tests else (NAN, NAN)
    return Comparison(tuple(rows), True, f, p, tuple(conclusions), tuple(dict.fromkeys(notes)))


def _row(entrant: Entrant) -> ComparedModel:
    label, solution, fitted = entrant
    measures = measures_of(solution)
    return ComparedModel(
        model=label,
        n=measures.n,
        n_coefficients=solution.sums.rank,
        df_resid=measures.df_resid,
        r2=measures.r2,
        adj_r2=measures.adj_r2,
        predicted_r2=NAN if fitted is None else predicted_r2_of(fitted),
        rse=measures.rse,
        ss_res=measures.ss_res,
        aic=measures.aic,
        aicc=measures.aicc,
        coef=dict(zip(solution.names, solution.estimates.tolist(), strict=True)),
    )


def _obstacle(fits: Sequence[FittedModel], count: int) -> str:
    if len(fits) < count:
        return "a saved model holds no rows, so nothing shows that the models share theirs."
    for number, fit in enumerate(fits[1:], 2):
        if reason := why_different(fits[0], fit):
            return f"models 1 and {number} {reason}"
    return ""


def _least_squares(fit: FittedModel) -> bool:
    return fit.solution.supports("least_squares")


def _why_untested(fits: Sequence[FittedModel], at: int) -> str:
    others = "model 1" if at == 1 else "any earlier model"
    if not _least_squares(fits[at]) or not any(map(_least_squares, fits[:at])):
        return f"Model {at + 1} has no F test against {others}: that needs least squares on y."
    return f"Model {at + 1} has no F test: it is not nested with {others}."


def _f_test(
    fits: Sequence[FittedModel], rows: Sequence[ComparedModel], small: int, large: int
) -> tuple[ComparedModel, str]:
    """The later of the two rows with the test added, and what it shows."""
    below, above = fits[small].solution.sums, fits[large].solution.sums
    df, gain = above.rank - below.rank, max(below.ss_res - above.ss_res, 0.0)
    if below.additive and above.additive and above.ss_reg < above.ss_res:
        gain = max(above.ss_reg - below.ss_reg, 0.0)  # the smaller sums cancel less
    f = gain / df / above.variance if above.ss_res else NAN
    p, rise = float(f_upper(f, df, above.df_resid)), gain / (above.ss_tot or NAN)
    row = replace(
        rows[max(small, large)],
        against=min(small, large) + 1,
        delta_r2=rise if large > small else -rise,
        df=df,
        f=f,
        p=p,
    )
    added = _added_terms(fits[small].solution, fits[large].solution, df)
    subject = f"Model {large + 1} adds {added} to model {small + 1}"
    if not above.df_resid:
        return row, f"{subject}, which leaves no rows to test it with."
    if not above.ss_res:
        outcome = "which makes the fit exact" if gain else "which was already exact"
        return row, f"{subject}, {outcome}."
    if p >= _SIGNIFICANT:
        verdict = "That does not earn its place: chance alone often gains as much"
    elif gain < _WORTHWHILE * below.ss_res:
        verdict = "The gain is more than chance, but under 1% of what was unexplained"
    else:
        verdict = "That earns its place: chance alone seldom gains as much"
    chance = f"p = {p:.2g}" if p >= 1e-16 else "p < 1e-16"
    return row, f"{subject}, and R² rises by {rise:.3g}. {verdict} ({chance})."


def _added_terms(small: Solution, large: Solution, df: int) -> str:
    if small.kind == large.kind == "formula" and set(small.names) <= set(large.names):
        known, form = set(small.names), as_linear(large)
        if form and known >= set(large.names[: form.design.intercept]):
            terms = form.design.terms
            return listed(
                t.label for t in terms if any(large.names[c] not in known for c in t.columns)
            )
    return counted(df, "coefficient")


def _aicc_conclusions(rows: Sequence[ComparedModel]) -> list[str]:
    ranked = sorted((row.aicc, at) for at, row in enumerate(rows, 1) if not math.isnan(row.aicc))
    if len(ranked) < 2:
        return []
    (least, best), (second, _) = ranked[:2]
    if close := sorted(at for aicc, at in ranked[1:] if aicc - least < _CLOSE_AICC):
        return [f"AICc is lowest for model {best}, but too near {_models(close)} to choose."]
    return [f"AICc prefers model {best}, by {second - least:,.1f}."]


def _models(numbers: Sequence[int]) -> str:
    return f"model{'s' * (len(numbers) > 1)} {listed(numbers)}".replace("'", "")
