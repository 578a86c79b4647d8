"""The server's answers with rows left out, weights, families, named curves and log axes."""

import json
import math

import pytest
from web.test_answers import D, ask, reply_to, table
from web.test_remedies import assert_same_fit, fit_of, run_python

from goodfit.estimators.curves.menu import CURVES
from goodfit.web import jobs

DOSES = table(
    {
        "x": [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100],
        "y": [4, 2, 9, 14, 38, 63, 91, 93, 101],
        "the sd": [2, 2, 3, 3, 5, 5, 4, 4, 3],
        "g": "ababababa",
    }
)
OUTCOMES = [0, 0, 1, 0, 0, 1, 0, 1, 1, 1]


def yes_no(no, yes):
    return table({"x": range(1, 11), "y": [yes if each else no for each in OUTCOMES]})


STATES = [
    *(DOSES | {"curve": name, "exclude": [0]} for name in CURVES),
    DOSES | {"curve": "4pl", "sigma": 2, "logx": True, "logy": True},
    DOSES | {"curve": "best", "weights": 2, "exclude": [3]},
    DOSES | {"curve": "power", "calculator": True},
    DOSES | {"curve": "best", "calculator": True},
    DOSES | {"method": "robust", "logx": True},
    DOSES | {"family": "poisson", "errors": "HC3", "exclude": [8]},
    DOSES | {"predictors": [0, 2, 3], "weights": "1/x", "exclude": [1], "logx": True},
    DOSES | {"curve": "formula", "formula": "log(y) ~ log(x)", "exclude": [1], "logx": True},
    yes_no(0, 1) | {"family": "binomial", "exclude": [2]},
    yes_no("no", "yes") | {"exclude": [2], "logx": True},
    yes_no("FALSE", "TRUE") | {"exclude": [2]},
    table({"x": range(6), "y": [1, 3, "2.O", 5, 4, 7]}) | {"exclude": [2]},
]


@pytest.mark.parametrize("state", STATES)
def test_the_python_gives_the_pages_fit(state):
    scene = ask("fit", state)
    assert scene.get("error") is None
    fit = run_python(ask("panel", state, topic="python")["code"])
    assert fit.equation == scene["result"]["equation"]
    assert_same_fit(fit, fit_of(state))
    assert "error" not in ask("verdict", state)


@pytest.mark.slow
@pytest.mark.parametrize("state", STATES[len(CURVES) :])
def test_a_figure_is_made_in_each_state(state):
    assert b"<svg" in reply_to("download", state, topic="fit.svg")


def test_the_downloads_follow_the_page():
    state = table({"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 90]}) | {"exclude": [4]}
    assert b"1.1" in reply_to("download", state, topic="report.html")
    plain, logged = (reply_to("download", DOSES, topic="fit.png", logx=on) for on in (False, True))
    assert plain != logged
    plain, logged = (
        reply_to("download", DOSES, topic="report.html", logx=on) for on in (False, True)
    )
    assert plain != logged


@pytest.mark.parametrize(
    ("formula", "x", "y"), [("y ~ x", 5, 90), ("log(y) ~ x", 5, math.log(90)), ("y ~ g", 2, 90)]
)
def test_a_row_that_is_left_out_keeps_its_place(formula, x, y):
    cells = table({"x": [1, 5, 2, 3, 4], "y": [1, 90, 3, 2, 5], "g": "aaabb"})
    picture = ask("fit", cells, curve="formula", formula=formula, exclude=[1])["picture"]
    assert picture["rows"] == [0, 1, 2, 3, 4]
    assert (picture["x"][1], picture["y"][1]) == pytest.approx((x, y))
    assert (picture["fitted"][1], picture["count"]) == (None, 4)


@pytest.mark.parametrize("chosen", [{"exclude": [4]}, {"exclude": ["1"]}, {"sigma": 2}])
def test_a_row_or_column_outside_the_table_is_refused(chosen):
    assert jobs.run("fit", json.dumps(table(D) | chosen).encode(), {}).status == 400


def test_my_own_line_is_weighted_as_the_fit_is():
    cells = table(D | {"w": [1, 1, 1, 4]})
    own = ask("fit", cells, weights=2, own_line=[0, 0, 1, 1])["own_line"]
    assert own["ss_res"]["value"] == pytest.approx(0 + 1 + 1 + 4 * 1)


def test_a_yes_no_outcome_has_its_probability():
    state = yes_no("no", "yes") | {"exclude": [2]}
    picture = ask("fit", state)["picture"]
    assert picture["y_axis"]["label"] == "probability that y is yes"
    assert picture["y"] == OUTCOMES
    # The outcomes are symmetric about the middle.
    html = ask("predict", yes_no("no", "yes"), inputs={"x": "5.5"})["forward"]["html"]
    assert "probability that y is yes ≈ 0.5" in html
    assert "x ≈ 5.5" in ask("predict", yes_no("no", "yes"), target="0.5")["backward"]["html"]


def test_a_named_curve_has_its_derived_values():
    cells = table({"x": range(8), "y": [1 + 8 / 2 ** (x / 2) for x in range(8)]})
    rows = {name: rest for name, *rest in ask("verdict", cells, curve="decay")["parameters"]}
    assert list(rows) == ["plateau", "span", "k", "half_life"]
    assert float(rows["half_life"][0]) == pytest.approx(2)


def test_a_log_axis_is_not_given_to_negative_values():
    picture = ask("fit", table(D | {"y": [-1, 3, 2, 5]}), logx=True, logy=True)["picture"]
    assert (picture["x_axis"]["is_log"], picture["y_axis"]["is_log"]) == (True, False)


def test_a_time_is_predicted_as_a_time():
    cells = table({"x": [1, 2, 3, 4], "y": ["9:10", "9:30", "9:20", "9:50"]})
    assert "y ≈ 9:55:00" in ask("predict", cells, inputs={"x": "5"})["forward"]["html"]
    swapped = ask("predict", cells, response=0, predictors=[1], inputs={"y": "9:00"}, target="2.5")
    assert "y ≈ 9:27:30" in swapped["backward"]["html"]


def test_a_prediction_takes_the_new_observations_error():
    cells = table(D | {"sd": [10] * 4}) | {"sigma": 2}
    assert [box["name"] for box in ask("fit", cells)["inputs"]] == ["x", "sd"]
    reply = ask("predict", cells, inputs={"x": "2.5", "sd": "12"}, target="3")
    # 2.75 ± 1.96·√(10²/4 + 12²)
    assert "and 28.2" in reply["forward"]["html"]
    assert "error" not in reply["backward"]


def test_a_bad_error_bar_is_marked():
    assert ask("fit", table(D | {"sd": [1, 0, 1, 1]}), sigma=2)["bad_columns"] == [2]


@pytest.mark.parametrize("calculator", [False, True])
def test_unranked_curves_are_set_apart(calculator):
    cells = table({"x": range(1, 9), "y": [1, 2, 3, 5, 9, 17, 40, 120]})
    html = ask("panel", cells, topic="curves", calculator=calculator)["html"]
    ranked, apart = html.split("Not ranked")
    assert "Exponential" in ranked and "Logistic" not in ranked and "Median" not in ranked
    assert "Logistic: y =" in apart and "has a pole" in apart


def test_a_large_tables_file_has_the_weights_and_the_rows_left_out(tmp_path, monkeypatch):
    x = range(1, 1001)
    cells = table({"x": x, "y": [k + k * k % 97 for k in x], "sd": [1 + k % 3 for k in x]})
    state = cells | {"sigma": 2, "exclude": [0, 500]}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.parquet").write_bytes(reply_to("download", state, topic="table.parquet"))
    python = ask("panel", state, topic="python")
    assert python["needs_file"]
    assert_same_fit(run_python(python["code"]), fit_of(state))
