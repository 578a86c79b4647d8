"""A saved model stands for FILE and MODEL wherever no rows are needed."""

from contextlib import suppress

import pytest

import goodfit as gf
from goodfit.cli import main

TABLE = "g,x,y\na,1,2\na,2,5\na,3,4\nb,1,7\nb,2,6\nb,4,11\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)
    gf.fit("y ~ g + x", "t.csv").save("m.json")

    def run(*words):
        with suppress(SystemExit):
            main(list(words))
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "words", [("anova", "--type", "3"), ("fit", "--test", "gb", "--format", "csv"), ("means",)]
)
def test_it_gives_what_the_table_does(run, words):
    command, *options = words
    assert (
        run(command, "m.json", *options).out == run(command, "t.csv", "y~g+x", *options).out != ""
    )


@pytest.mark.parametrize("command", ["check", "rows", "explain", "curves", "columns", "subsets"])
def test_the_others_say_what_it_is(run, command):
    assert "is a saved model, which holds no rows" in run(command, "m.json").err


def test_standardised_coefficients_have_headings(run):
    out = run("fit", "t.csv", "y ~ x", "--family", "poisson", "--standardised").out
    assert out.split("Standardised")[1].splitlines()[1].split() == [
        "Estimate",
        "Std.",
        "Error",
        "Lower",
        "Upper",
        "z",
        "value",
        "Pr(>|z|)",
    ]


def test_its_summary_needs_no_residuals(run):
    assert "gb = 0" in run("fit", "m.json", "--test", "gb").out


def test_a_calculator_advises_no_equation(run):
    assert "or leave out --calculator" in run("fit", "t.csv", "y ~ .", "--calculator").err
