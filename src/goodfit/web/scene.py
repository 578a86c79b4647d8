"""Everything that follows a dragged point: the picture, R², the equation and the verdict."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

import goodfit as gf
from goodfit.api.fit_result import Fit
from goodfit.data.files.numbers import is_missing_mark
from goodfit.errors import GoodfitError, Note, RowError
from goodfit.estimators.curves.menu import CURVES
from goodfit.formula.syntax import quoted
from goodfit.formula.writing import signed_sum
from goodfit.numerics.digits import significant
from goodfit.render.meaning import meaning
from goodfit.render.records.calculator import screen_lines
from goodfit.render.trend import describe_trend
from goodfit.results.scores import Score
from goodfit.web.choice import call_for, has_words, is_yes_no, picked_model, ranking, takes_curves
from goodfit.web.controls import describe_error
from goodfit.web.grid import column_kind, reading_json, table_of
from goodfit.web.own_model import OWN
from goodfit.web.parameters import parameter_rows
from goodfit.web.picture import PagePlot, plot_of_fit, plot_without_fit
from goodfit.web.prediction import is_invertible, weight_columns
from goodfit.web.question import Question
from goodfit.web.verdict import quick_verdict


def scene_of(question: Question) -> dict[str, object]:
    """A model that cannot be fitted is an ordinary state of the page: it has an `error`."""
    scene: dict[str, object] = {"takes_curves": True, "is_yes_no": False, "family": question.family}
    scene["suggestions"] = _suggestions(question)
    scene["picked"] = {"response": question.response, "predictors": question.predictors}
    try:
        scene["takes_curves"] = takes_curves(question)
        scene["is_yes_no"] = is_yes_no(question)
        scene["has_words"] = has_words(question)
        with suppress(GoodfitError):
            scene["picked_model"] = picked_model(question)
        call = call_for(question)
        curve = call.keywords.get("curve")
        picture = plot_of_fit(call.fit, question)
        scene |= {
            "picture": picture.to_dict(),
            "curve": curve,
            "family": call.keywords.get("family", ""),
            "result": _result(call.fit, call.table.source.notes(call.table.names)),
            "verdict": quick_verdict(call.fit),
            "invertible": picture.y_axis.label if is_invertible(call.fit) else None,
            "inputs": [
                _input(question, name) for name in (*call.fit.predictors, *weight_columns(call.fit))
            ],
        }
        if question.curve == "best" and scene["takes_curves"] and not question.family:
            scene["best"] = _about_best(question)
        if question.own_line and picture.x_axis.column is not None:
            scene["own_line"] = _own_line(picture, question.own_line)
    except GoodfitError as error:
        scene |= {"error": describe_error(error), "picture": _without_a_fit(question)}
        if isinstance(error, RowError):
            scene["bad_columns"] = _bad_columns(question, error)
    with suppress(GoodfitError):
        table = table_of(question)
        scene["reading"] = reading_json(table.reading())
        scene["notes"] = table.source.notes(_picked_names(question))
    return scene


def _about_best(question: Question) -> dict[str, str]:
    """Its title, and why a typed formula has given way to it."""
    curves = ranking(question)
    best = curves.rows[0].model
    if best == OWN:
        return {"title": "your formula"}
    why: list[str] = [
        Note("Your formula is not ranked. ", c.reason) for c in curves.left_out if c.model == OWN
    ]
    why += [
        "Your formula fits just as well."
        if round(row.delta_aicc, 2) == 0
        else f"Your formula (R² = {r2_text(row.r2)}) is number {place} by AICc, which charges for "
        "each coefficient. See Compare curves."
        for place, row in enumerate(curves.rows, 1)
        if row.model == OWN
    ]
    return {"title": CURVES[best].title, "note": Note(*why)}


def _picked_names(question: Question) -> list[str]:
    return [question.names[at] for at in (*question.predictors, question.response)]


def _bad_columns(question: Question, error: RowError) -> list[int]:
    """The cell that cannot be read; or else those of the model that the problem names."""
    faults = table_of(question).bad_cells(question.names)
    names = [name for name, fault in faults.items() if fault.problem == error.problem]
    picked = _picked_names(question)
    named = [
        name for name in picked if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", error.problem)
    ]
    for at in (question.weights, question.sigma):
        if isinstance(at, int) and not (names or named):
            weight = table_of(question).readable(question.names[at])[error.row - 1]
            if not 0 < weight < math.inf:
                return [at]
    return [question.names.index(name) for name in names or named or picked]


def r2_text(r2: float) -> str:
    """Four decimals, and more where four would claim a perfect fit."""
    if math.isnan(r2) or r2 <= -1000:
        return significant(r2, 4).replace("-", "−")
    places = next((p for p in range(4, 9) if round(r2, p) < 1), None)
    if places is None:
        return "1" if r2 == 1 else "0.99999999…"
    return f"{round(r2, places) + 0.0:.{places}f}".replace("-", "−")


def _suggestions(question: Question) -> list[str]:
    """A formula and an equation to start from, in the user's own columns."""
    y, x = (quoted(question.names[at]) for at in (question.response, *question.predictors[:1]))
    return [f"{y} ~ {x} + {x}^2", f"{y} = a*{x}^b + c"]


def _sum_of_squares(value: float) -> dict[str, object]:
    text = f"{value:,.0f}" if 1e4 <= value < 1e10 else significant(value, 5)
    return {"value": value, "text": text}


def _result(fit: Fit, reading_notes: Sequence[str]) -> dict[str, object]:
    facts = {"Points": f"{fit.n:,}", "Adjusted R²": r2_text(fit.adj_r2)}
    headline = "R² =", r2_text(fit.r2)
    shown = fit.screen.statistics if fit.screen else {}
    if "r²" in shown:
        headline = "r² =", r2_text(shown["r²"])
    if "r²" in shown and not math.isnan(fit.r2_log):
        facts["R² on the scale of y"] = r2_text(fit.r2)
    elif not math.isnan(fit.r2_log):
        facts["Calculator's R²"] = r2_text(fit.r2_log)
    elif not math.isnan(fit.r2_uncentered):
        facts["Uncentred R²"] = r2_text(fit.r2_uncentered)
    if not math.isnan(fit.chi2):
        facts["χ²"] = f"{significant(fit.chi2, 4)} on {fit.df_resid} df"
    if not math.isnan(fit.estimates.auc):
        facts["AUC"] = r2_text(fit.estimates.auc)
    return {
        "r2": r2_text(fit.r2),
        "headline": headline,
        "r": _correlation(fit),
        "equation": fit.equation,
        "trend": describe_trend(fit.estimates),
        "screen": fit.screen and [fit.screen.form, *screen_lines(fit.screen)],
        "parameters": parameter_rows(fit),
        "is_weighted": fit.estimates.weighted,
        "meaning": meaning(fit.estimates),
        "mean": fit.estimates.mean_response,
        "ss_res": _sum_of_squares(fit.ss_res),
        "ss_tot": _sum_of_squares(fit.ss_tot),
        "facts": list(facts.items()),
        "converged": fit.converged,
        "notes": [note for note in fit.notes if note not in reading_notes],
    }


def _correlation(fit: Fit) -> str:
    """Only a line has an r with a sign."""
    if math.isnan(fit.r) or not (fit.estimates.is_line or fit.estimates.trend):
        return ""
    size = f"{'−' if fit.r < 0 else ''}{r2_text(abs(fit.r))}"
    return f"{'r' if math.isnan(fit.r2_log) else 'r of ln y'} = {size}"


def _input(question: Question, name: str) -> dict[str, object]:
    """A box for a prediction: its label, and the levels to choose from if it takes text."""
    table, at = table_of(question), question.names.index(name)
    cells = (row[at].strip() for row in question.rows)
    if column_kind(table, name) == "text":
        return {"name": name, "levels": sorted(map(str, set(table.values(name)) - {None}))}
    return {"name": name, "example": next((c for c in cells if not is_missing_mark(c)), "")}


def _own_line(picture: PagePlot, ends: Sequence[float]) -> dict[str, object] | None:
    x1, y1, x2, y2 = ends
    if x1 == x2:
        return None
    slope = (y2 - y1) / (x2 - x1)
    x, y, weights = picture.points["x"], picture.points["y"], picture.points.get("weight")
    score = gf.score(y, y1 + slope * (x - x1), weights=weights)
    assert isinstance(score, Score)
    terms = [(slope, quoted(picture.x_axis.label)), (y1 - slope * x1, "")]
    # Far from zero, as in years, the intercept cancels most of the digits.
    digits = 4 + int(np.log10(max(1, abs(x1 / (x2 - x1)))))
    return {
        "r2": r2_text(score.r2),
        "is_negative": score.r2 < 0,
        "ss_res": _sum_of_squares(score.ss_res),
        "equation": f"{picture.y_axis.label} = {signed_sum(terms, digits)}",
    }


def _without_a_fit(question: Question) -> dict[str, object] | None:
    with suppress(GoodfitError):
        if len(question.predictors) == 1 and question.response not in question.predictors:
            picture = plot_without_fit(table_of(question), *_picked_names(question))
            return picture.with_log_axes(question).to_dict() if picture else None
    return None
