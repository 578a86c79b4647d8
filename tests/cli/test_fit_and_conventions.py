"""fit, anova and rows, and the conventions that all commands share."""

import csv
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import polars as pl
import pytest
from command_line import as_json, goodfit

import goodfit as gf
from goodfit.cli import main, values

EXAMPLES = Path(__file__).parents[2] / "examples"
PLANTS, CALCULATOR = str(EXAMPLES / "plants.csv"), str(EXAMPLES / "calculator.csv")
PROCESS = [sys.executable, "-m", "goodfit"]


@pytest.fixture
def d(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y,g,w\n1,1,a,1\n2,3,a,1\n3,2,b,1\n4,5,b,5\n")
    return path


def test_fit_prints_the_equation_the_summary_and_a_sentence(d):
    text = goodfit("fit", d, "y ~ x").stdout
    assert text == f"{gf.fit('y ~ x', d).summary()}\n"
    assert text.startswith("y = ") and "Multiple R-squared:  0.6914," in text
    assert "explains 69.1% of the variation in y" in text and "1.162" in text


def test_json_is_the_fits_dict(d):
    assert as_json("fit", d, "y ~ x") == gf.fit("y ~ x", d).to_dict()
    assert as_json("fit", d, "y ~ x + I(2*x)")["coefficients"][2]["estimate"] is None


def test_two_columns_need_no_model():
    assert as_json("fit", CALCULATOR) == as_json("fit", CALCULATOR, "y ~ x")


def test_options_reach_the_library():
    options = ["--weights", "1/water", "--where", "light > 5", "--exclude", "2,4-6", "--exclude", 9]
    fit = gf.fit(
        "height ~ .", PLANTS, weights="1/water", where="light > 5", exclude=[2, 4, 5, 6, 9]
    )
    printed = as_json("fit", PLANTS, "height ~ .", *options, "--errors", "hc3")
    expected = fit.with_errors("HC3").to_dict()
    assert "left out by --exclude" in printed.pop("notes")[0]
    assert "left out by exclude" in expected.pop("notes")[0]
    assert printed == expected


def test_robust_errors_are_named(d):
    assert "HC1 robust standard errors" in goodfit("fit", d, "y ~ x", "--errors", "HC1").stdout


def test_at_a_list_of_numbers(d):
    rows = as_json("fit", d, "y ~ x", "--at", "-1,2.5", "--interval", "confidence")["predictions"]
    assert [row["predicted"] for row in rows] == pytest.approx([-1.1, 2.75])
    # At the mean of x the half-width is t(0.975, 2) · RSE / √4.
    assert rows[1]["high"] - 2.75 == pytest.approx(4.302653 * 1.161895 / 2, rel=1e-6)


def test_at_named_values(d):
    rows = as_json("fit", d, "y ~ x + g", "--at", "x=1,2,g=b")["predictions"]
    assert [row["at"] for row in rows] == [{"x": 1, "g": "b"}, {"x": 2, "g": "b"}]
    assert [row["predicted"] for row in rows] == pytest.approx([-2.75, -0.25])


@pytest.mark.parametrize(
    ("model", "at", "mean"),
    [
        ("y ~ g", "b", 3.5),
        ("y ~ g", "g=a", 2),
        ("y ~ factor(w)", "w=5", 5),
        ("y ~ factor(w)", "1", 2),
    ],
)
def test_at_a_level(d, model, at, mean):
    assert as_json("fit", d, model, "--at", at)["predictions"][0]["predicted"] == pytest.approx(
        mean
    )


def test_anova(d):
    sequential = as_json("anova", d, "y ~ x + g")["rows"]
    assert [(row["term"], round(row["ss"], 9)) for row in sequential] == [
        ("x", 6.05),
        ("g", 2.45),
        ("Residuals", 0.25),
    ]
    assert as_json("anova", d, "y ~ x + g", "--type", 2)["rows"][0]["ss"] == pytest.approx(6.25)


def test_rows_to_stdout_and_to_a_file(d, tmp_path):
    rows = as_json("rows", d, "y ~ x")["rows"]
    assert [row["residual"] for row in rows] == pytest.approx([-0.1, 0.8, -1.3, 0.6])
    assert goodfit("rows", d, "y ~ x", "-o", tmp_path / "rows.parquet").stdout == ""
    assert pl.read_parquet(tmp_path / "rows.parquet").to_dicts() == rows


@pytest.mark.parametrize(
    ("command", "header", "count"),
    [
        ("fit", "term estimate std_error t p ci_low ci_high", 3),
        ("anova", "term df ss ms f p", 2),
        ("rows", "row observed fitted residual std_residual leverage cooks_d x", 4),
    ],
)
def test_csv_is_one_table_and_notes_go_to_stderr(d, command, header, count):
    result = goodfit(command, d, "y ~ x + I(2*x)", "--format", "csv")
    first, *rows = csv.reader(io.StringIO(result.stdout))
    assert first == header.split()
    assert [len(row) for row in rows] == [len(first)] * count
    assert "Note:" in result.stderr


@pytest.mark.parametrize("command", ["fit", "anova", "rows"])
@pytest.mark.parametrize(
    ("style", "mark"), [("markdown", "| --: |"), ("latex", r"\end{tabular}"), ("html", "</table>")]
)
def test_every_format_serves_every_table(d, command, style, mark):
    assert mark in goodfit(command, d, "y ~ x", "--format", style).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "absent.csv"], "absent.csv"),
        (["fit", PLANTS], "model"),
        (["fit", PLANTS, "height ~ watr"], "water"),
        (["fit", PLANTS, "height ~ `\x1b[2J`"], "\\x1b"),
        (["fit", PLANTS, "height ~ soil", "--at", "soil=peat"], "peat"),
        (["fit", PLANTS, "height ~ .", "--at", "12"], "water"),
        (["fit", CALCULATOR, "--at", "twelve"], "twelve"),
        (["fit", CALCULATOR, "--at", "inf"], "finite"),
        (["fit", CALCULATOR, "--at", "x=1,z=2"], "'z'"),
        (["fit", CALCULATOR, "--at", "1", "--interval", "prediction", "--level", "95"], "0.95"),
        (["fit", CALCULATOR, "--interval", "prediction"], "--at"),
        (["fit", CALCULATOR, "--exclude", "9-5"], "9-5"),
        (["fit", CALCULATOR, "--start", "a"], "a=1"),
        (["fit", CALCULATOR, "--json", "--format", "csv"], "not both"),
        (["rows", CALCULATOR, "-o", "rows.doc"], ".csv"),
        (["anva"], "Did you mean 'anova'"),
        ([CALCULATOR], "goodfit fit"),
    ],
)
def test_bad_input_is_a_short_message_and_status_2(arguments, message):
    result = goodfit(*arguments, status=2)
    assert result.stdout == ""
    assert message in result.stderr and "Traceback" not in result.stderr


def test_values_of_options():
    inf = float("inf")
    assert values.starts(None, None, ["a=1, b=-2e3", "c=0"]) == {"a": 1, "b": -2000, "c": 0}
    assert values.bounds(None, None, ["a=0:,b=:-1"]) == {"a": (0, inf), "b": (-inf, -1)}
    assert values.points(None, None, ['`a, b`=1,g="x=1,y"']) == {"a, b": ["1"], "g": ["x=1,y"]}
    with pytest.raises(click.BadParameter, match="one value or 3"):
        values.points(None, None, ["x=1,2,3,z=1,2"])


def test_every_command_has_help_with_an_example():
    for name in main.list_commands(None):
        assert f"  goodfit {name}" in goodfit(name, "--help").stdout


def test_a_small_fit_on_an_ascii_console_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROCESS[1:], "fit", CALCULATOR],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        encoding="ascii",
        check=True,
    )
    assert "R^2 = " in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "matplotlib", "scipy.stats", "rich", "jinja2", "dask"}


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize(("stop", "status"), [("close", 141), ("interrupt", 130)])
def test_a_closed_pipe_and_ctrl_c_are_quiet(stop, status, tmp_path):
    path = tmp_path / "long.csv"
    pl.DataFrame({"x": range(20_000), "y": [1, 5, 2, 3] * 5_000}).write_csv(path)
    with subprocess.Popen(
        [*PROCESS, "rows", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A background job inherits Ctrl-C as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"leverage" in process.stdout.readline()
        if stop == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_at_reads_each_value_as_its_column_was_read(tmp_path):
    path = tmp_path / "dated.csv"
    path.write_text("day,on,y\n2024-01-01,true,1\n2024-01-02,false,12\n2024-01-03,true,5\n")
    (row,) = as_json("fit", path, "y ~ day + on", "--at", "Day=2024-01-05,on=false")["predictions"]
    assert row["at"] == {"day": "2024-01-05", "on": False}
    assert (row["predicted"], row["extrapolated"]) == (pytest.approx(18), True)


def test_a_warning_is_a_plain_note(d):
    result = goodfit("fit", d, "y ~ x", "--weights", "w", "--at", 9, "--interval", "prediction")
    assert "outside the fitted range" in result.stdout
    assert result.stderr.startswith("Note: ") and ".py" not in result.stderr
