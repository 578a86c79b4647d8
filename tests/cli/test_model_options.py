"""Each keyword of `fit` is an option, on every command that fits."""

import inspect
from pathlib import Path

import pytest
from command_line import as_json, goodfit

import goodfit as gf
from goodfit.cli.commands import fit as fit_command

PLANTS, MODEL = Path(__file__).parents[2] / "examples" / "plants.csv", "height ~ water"


@pytest.fixture
def petersen(shared):
    return shared / "casebook" / "PetersenCL.csv"


def test_every_keyword_has_an_option():
    options = {parameter.name for parameter in fit_command.command.params}
    assert inspect.signature(gf.fit).parameters.keys() - options == {"model", "data"}


@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        ("--cluster firm,year", {"cluster": ["firm", "year"]}),
        ("--cluster firm --cluster year", {"cluster": ["firm", "year"]}),
        ("--absorb firm,year --cluster firm", {"absorb": ["firm", "year"], "cluster": "firm"}),
        ("--errors HAC --order year --lags 0", {"errors": "HAC", "order": "year", "lags": 0}),
    ],
)
def test_the_options_are_the_keywords(petersen, words, keywords):
    fit = gf.fit("y ~ x", petersen, **keywords)
    found = as_json("fit", petersen, "y ~ x", *words.split())["coefficients"]
    assert found == fit.to_dict()["coefficients"]
    assert as_json("anova", petersen, "y ~ x", *words.split()) == fit.anova().to_dict()
    models = ("y ~ x", "y ~ x + x^2")
    expected = gf.compare(*models, data=petersen, **keywords).p
    assert as_json("compare", petersen, *models, *words.split())["p"] == expected


def test_groups_get_them_too(petersen):
    rows = as_json("fit", petersen, "y ~ x", "--by", "year", "--cluster", "firm")["rows"]
    alone = gf.fit("y ~ x", petersen, where="year == 1", errors="HC1")
    assert rows[0]["x_std_error"] == pytest.approx(alone.coefficients["std_error"][1])


@pytest.mark.parametrize("errors", ["classical", "HC3", "HAC"])
def test_a_reports_order_reaches_the_fit_only_with_hac_errors(errors):
    words = ("report", PLANTS, MODEL, "--order", "water", "--errors", errors, "-o", "-")
    assert ("Standard errors are HAC" in goodfit(*words).stdout) == (errors == "HAC")


def test_scale(shared, tmp_path):
    mammals, saved = shared / "casebook" / "mammals.csv", tmp_path / "model.json"
    words = ("fit", mammals, "log(brain) ~ log(body)", "--scale", "response")
    found = as_json(*words, "--at", 10, "--save", saved)["predictions"][0]["predicted"]
    assert found == pytest.approx(61.6442, abs=5e-5)
    (tmp_path / "new.csv").write_text("body\n10\n")
    (row,) = as_json("predict", saved, tmp_path / "new.csv", "--scale", "response")["rows"]
    assert row["predicted"] == found
    assert "--scale needs --at" in goodfit(*words, status=2).stderr


@pytest.mark.parametrize(
    "words", ["--method lasso", "--method lmer", "--family Cox", "--method ARIMA"]
)
def test_models_that_are_out_of_scope_say_so(words):
    assert "out of scope" in goodfit("fit", PLANTS, MODEL, *words.split(), status=2).stderr
