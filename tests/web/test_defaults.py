"""What the page chooses and says before it is told otherwise."""

import numpy as np
import pytest
from web.test_answers import ask, read, table

from goodfit import limits
from goodfit.web.controls import reword

X = np.arange(1.0, 13)
# No curve of the menu has this shape.
WAVE = table({"x": X, "y": np.round(X + 3 * np.sin(X) + 0.01 * (-1) ** X, 3)})
LOGS = table({"x": np.exp([0, 1, 2, 3]), "y": np.exp([1, 3, 2, 5])})
LOG_LOG = {"curve": "formula", "formula": "log(y) ~ log(x)"}


@pytest.mark.parametrize(
    ("text", "y", "x"),
    [
        ("x,y,sd / 1,2.1,.2 / 2,3.9,.3 / 3,6.3,.4 / 4,7.7,.5", "y", "x"),
        ("t,v,v_err / 1,2.1,.2 / 2,3.9,.3 / 3,6.3,.4 / 4,7.7,.5", "v", "t"),
        ("id,zip,x,y / 1,02134,1,2 / 2,10001,2,5 / 3,60601,3,4 / 4,94103,4,9", "y", "x"),
        ("pupilID,zip,age,cm / 1,02134,1,2 / 2,10001,2,5 / 3,60601,3,4 / 4,94103,4,9", "cm", "age"),
        ("y,x / 1,2 / 2,5 / 3,4", "y", "x"),
        ("h,status / 1,dead / 2,alive / 3,dead / 4,NA", "status", "h"),
        ("cm,sex / 170,f / 180,m / 160,f", "cm", "sex"),
        ("mean,sd / 1,2 / 2,5 / 3,4", "sd", "mean"),
    ],
)
def test_the_first_columns(text, y, x):
    cells = read(text.replace(" / ", "\n").encode())
    names, picked = cells["names"], cells["picked"]
    assert [names[at] for at in (picked["response"], *picked["predictors"])] == [y, x]


def test_a_column_is_not_its_own_error_bars():
    assert "“Error bars” needs another column" in ask("fit", WAVE, sigma=1)["error"]["message"]


def test_best_keeps_a_better_formula_and_the_ranking_shows_it():
    chosen = {"curve": "best", "formula": "y ~ x + sin(x)"}
    scene = ask("fit", WAVE, **chosen)
    assert scene["best"] == {"title": "your formula"} and "sin(x)" in scene["result"]["equation"]
    html = ask("panel", WAVE, **chosen, topic="curves")["html"]
    assert html.index("Your formula") < html.index("Line")
    assert "median_median" not in html and "Median-median" in html


@pytest.mark.parametrize(
    ("formula", "why"), [("y ~ I(1/x)", "by AICc"), ("log(y) ~ x", "It fits log(y)")]
)
def test_best_says_why_a_formula_gave_way(formula, why):
    assert why in ask("fit", WAVE, curve="best", formula=formula)["best"]["note"]


def test_a_line_of_logs_is_drawn_straight():
    picture = ask("fit", LOGS, **LOG_LOG)["picture"]
    assert (picture["x_axis"]["label"], picture["x_axis"]["decimal"]) == ("log(x)", None)
    x, y = np.array(picture["curves"][0])
    assert y == pytest.approx(1.1 + 1.1 * x)
    assert ask("fit", LOGS, **LOG_LOG, exclude=[2])["picture"]["x"] == pytest.approx([0, 1, 2, 3])


def test_a_prediction_is_on_the_columns_own_scale():
    html = ask("predict", LOGS, **LOG_LOG, inputs={"x": "1"})["forward"]["html"]
    mean = np.exp(1.1) * np.exp([-0.1, 0.8, -1.3, 0.6]).mean()  # Duan's smearing
    assert f"y ≈ {mean:.6g}" in html and "log(y) ≈ 1.1." in html


def test_a_third_word_in_an_outcome_is_marked():
    cells = table({"x": range(7), "y": ["no", "yse", "no", "yes", "no", "yes", "yes"]})
    scene = ask("fit", cells)
    assert "has 'no' and 'yes', but also 'yse' in row 2" in scene["error"]["message"]
    assert scene["bad_columns"] == [1]
    assert ask("fit", cells, exclude=[1])["family"] == "binomial"


def test_messages_use_the_pages_own_words(monkeypatch):
    cells = table({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "sd": [1, 1, 0, 1]})
    assert "“Error bars” is 0 in row 3" in ask("fit", cells, sigma=2)["error"]["message"]
    refusal = ask("fit", cells, weights=0, curve="median_median")["error"]["message"]
    assert "Median-median line" in refusal and "bounds" not in refusal
    monkeypatch.setattr(limits, "PAGE_CELLS", 4)
    assert "1 column. The page takes up to 2 rows" in read(b"y\n1\n2\n4")["error"]["message"]


@pytest.mark.parametrize(
    ("note", "reworded"),
    [
        ("Use “A” set to 1; if not, “A” set to 2.", "Set “A” to 1; if not, set “A” to 2."),
        ("Choose, as in “A” set to 1.", "Choose: for example, set “A” to 1."),
        ("Fit one with “A” set to 1.", "Fit one: set “A” to 1."),
        ("“A” set to 1 takes no weights.", "“A” set to 1 takes no weights."),
    ],
)
def test_an_option_with_a_value_becomes_an_instruction(note, reworded):
    assert reword(note) == reworded


def test_a_formula_for_the_best_curve_is_not_called_worse():
    cells = table({"x": [2, 4, 6, 8, 10, 12], "y": [20, 9, 6, 11, 21, 30]})
    best = ask("fit", cells, curve="best", formula="y ~ x + x^2")["best"]
    assert best == {"title": "Quadratic", "note": "Your formula fits just as well."}
