"""Each remedy's button gives the fit that was tried, and the copied Python gives it too."""

import json

import numpy as np
import pytest
from web.test_answers import ask, table

from goodfit.web.choice import call_for, with_formula_columns
from goodfit.web.question import question_of

SLIP = table({"x": range(1, 11), "y": [2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2]})


def faulty_tables():
    """For each kind of remedy, columns and choices that call for it."""
    rng = np.random.default_rng(0)
    x, noise = np.linspace(1, 10, 80).round(3), rng.normal(0, 1, 80)
    skewed, g = rng.lognormal(0, 1.5, 80).round(4), np.resize(["a", "b"], 80)
    fan = {"x": x, "y": (3 * x - 15 + x * noise).round(3)}
    cases = {
        "rows": ({"x": x, "y": (2 * x + noise + 15 * (x == x[40])).round(3)}, {}),
        "transform": ({"x": skewed, "y": (skewed**0.7 * np.exp(0.4 * noise)).round(4)}, {}),
        "curve": ({"x": x, "y": ((x - 5) ** 2 - 5 + noise).round(3)}, {}),
        "interaction": (
            {"x": x, "y": (np.where(g == "a", x, -x) + noise).round(3), "g": g},
            {"predictors": [0, 2]},
        ),
        "family": ({"x": x, "y": (x + 2 * noise > 5).astype(int)}, {}),
        "errors": (fan, {}),
        "weights": (fan, {}),
        "simplify": (
            {"x": x, "y": (x + noise).round(3), "twice": ["", *(2 * x[1:])]},
            {"predictors": [0, 2]},
        ),
    }
    return {kind: table(columns) | chosen for kind, (columns, chosen) in cases.items()}


def fit_of(state):
    return call_for(with_formula_columns(question_of(json.dumps(state).encode()))).fit


def run_python(code):
    exec(code, names := {})
    return names["fit"]


def assert_same_fit(fit, other):
    assert (fit.equation, fit.n) == (other.equation, other.n)
    errors = [[row.std_error for row in each.estimates.coefficients] for each in (fit, other)]
    assert errors[0] == pytest.approx(errors[1], nan_ok=True)


def assert_every_button_works(state):
    offered = ask("verdict", state)["remedies"]
    for button, remedy in zip(offered, fit_of(state).check().remedies, strict=True):
        after = state | button["choices"]
        assert ask("fit", after)["result"]["equation"] == remedy.fit.equation
        assert_same_fit(fit_of(after), remedy.fit)
        assert_same_fit(run_python(ask("panel", after, topic="python")["code"]), remedy.fit)
    return offered


@pytest.mark.parametrize(("kind", "state"), faulty_tables().items())
def test_each_kind_of_remedy_has_a_button(kind, state):
    assert kind in [button["kind"] for button in assert_every_button_works(state)]


def test_a_curve_can_be_fitted_to_a_formulas_sides():
    x = np.linspace(1, 10, 40)
    y = np.exp(5 / (1 + np.exp(11 - 2 * x)) + np.random.default_rng(0).normal(0, 0.05, 40))
    state = table({"x": x, "y": y}) | {"curve": "formula", "formula": "log(y) ~ x"}
    assert any(button["choices"]["formula_curve"] for button in assert_every_button_works(state))


@pytest.mark.parametrize(
    "chosen",
    [{"curve": "best", "calculator": True}, {"calculator": True}, {"exclude": [0]}, {"weights": 0}],
)
def test_a_remedy_keeps_what_is_in_force(chosen):
    assert assert_every_button_works(SLIP | chosen)


def test_only_the_full_verdict_has_remedies():
    assert "remedies" not in ask("fit", SLIP)["verdict"]
    verdict = ask("verdict", SLIP)
    first = verdict["remedies"][0]
    assert first["label"] == "Leave out row 6"
    assert first["text"].endswith("The verdict is then adequate.")
    assert "Without it" in first["text"] and "Without it" not in verdict["text"]


def test_the_panel_of_checks_names_the_same_control():
    html = ask("panel", SLIP, topic="checks")["html"]
    assert "What helps" in html and "exclude" not in html
