import csv
import json
from pathlib import Path

import pytest
from command_line import invoke

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(command, file, *options):
    return invoke(command, EXAMPLES / f"{file}.csv", *options)


@pytest.mark.parametrize(
    ("file", "options", "status"),
    [
        ("thermal_expansion", [], 0),
        ("thermal_expansion", ["--strict"], 1),
        ("calculator", ["--strict"], 1),
        ("plants", ["height ~ .", "--strict"], 0),
        ("plants", ["height ~ .", "--order", "day"], 2),
        ("plants", ["height ~ .", "--field", "art"], 2),
    ],
)
def test_exit_status(file, options, status):
    assert run("check", file, *options).exit_code == status


def test_check_as_json_and_csv():
    options = ("--field", "science", "--order", "temperature")
    found = json.loads(run("check", "thermal_expansion", *options, "--json").stdout)
    checks = {check["name"]: check for check in found["checks"]}
    assert found["verdict"] == "inadequate"
    assert checks["independence"]["status"] == "fail"
    assert checks["lack_of_fit"]["statistic"] is None
    assert "science" in checks["r2"]["message"]
    table = run("check", "thermal_expansion", *options, "--format", "csv").stdout.splitlines()
    rows = [(row["name"], row["status"]) for row in csv.DictReader(table)]
    assert rows == [(name, check["status"]) for name, check in checks.items()]


def test_explain_as_json():
    work = json.loads(
        run("explain", "calculator", "--curve", "quadratic", "--rows", "4", "--json").stdout
    )
    assert [row["row"] for row in work["rows"]] == [1, 2, 5, 6]
    assert work["ss_res"] == pytest.approx(17.4857, abs=5e-5)


@pytest.mark.parametrize("command", ["check", "explain"])
@pytest.mark.parametrize(
    ("style", "start"), [("markdown", "## "), ("latex", "\\subsection"), ("html", "<")]
)
def test_styles(command, style, start):
    assert run(command, "thermal_expansion", "--format", style).stdout.startswith(start)
