"""Remedies in the page's terms."""

import pytest
from web.test_answers import ask, table

from goodfit.errors import Invocation
from goodfit.web.controls import steps_for

SLIP = table({"x": range(1, 11), "y": [2.1, 3.9, 6.2, 8.0, 9.8, 21.0, 14.1, 16.0, 17.9, 20.2]})


def test_only_the_full_verdict_has_remedies():
    assert "remedies" not in ask("fit", SLIP)["verdict"]
    verdict = ask("verdict", SLIP)
    first = verdict["remedies"][0]
    assert first["how"] == "Correct or remove row 6 in the table."
    assert first["text"].endswith("The verdict is then adequate.")
    assert "Without it" in first["text"] and "Without it" not in verdict["text"]


def test_the_panel_of_checks_names_the_same_control():
    html = ask("panel", SLIP, topic="checks")["html"]
    assert "remove row 6 in the table" in html and "exclude" not in html


@pytest.mark.parametrize(
    ("keywords", "words", "code"),
    [
        ({}, "'Formula'", "y ~ x"),
        ({"curve": "power"}, "the power curve for", "y ~ x"),
        ({"curve": "power", "log_fit": True}, "'Fit ln y'", "y ~ x"),
        ({"curve": "linear", "exclude": [2, 7]}, "rows 2 and 7", ""),
        ({"curve": "linear", "errors": "HC3"}, "'Python'", "fit.refit()"),
    ],
)
def test_each_change_has_its_steps(keywords, words, code):
    how, typed = steps_for(Invocation("fit.refit()", "y ~ x", keywords))
    assert words in how and typed == code
