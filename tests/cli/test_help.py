"""The help: its order, its width, and that each of its examples runs."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from command_line import output_of

import goodfit as gf
from goodfit.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = main.list_commands(None)


def help_of(*command):
    return CliRunner().invoke(main, [*command, "--help"], terminal_width=78).output


@pytest.fixture
def tables(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    shutil.copy("calculator.csv", "points.csv")
    shutil.copy("forecasts.csv", "test.csv")
    pl.read_csv("plants.csv").with_row_index("id").write_csv("new.csv")
    price, noise = np.random.default_rng(0).normal(10, 1, (2, 40))
    sales = pl.DataFrame({"week": range(40), "price": price, "sales": 50 - 3 * price + noise})
    sales.write_csv("sales.csv")
    sales.rename({"sales": "Units sold", "price": "Price"}).write_excel("sales.xlsx")
    sales.write_excel("results.xlsx", worksheet="Run 2")
    Path("export.txt").write_text("day;y\n03/04/2020;1,5\n04/04/2020;2,5\n")
    for name, model in {"model": "water + soil", "first": "water", "second": "."}.items():
        gf.fit(f"height ~ {model}", "plants.csv").save(f"{name}.json")


@pytest.mark.parametrize("command", ["", *(name for name in COMMANDS if name != "serve")])
def test_each_example_runs(tables, command):
    examples = re.findall(r"^    goodfit (.+?)(?:  .*)?$", help_of(*command.split()), re.MULTILINE)
    assert examples
    for example in examples:
        done = CliRunner().invoke(main, shlex.split(example))
        is_gate = done.exit_code == 1 and re.search("--strict|--min-|--max-", example)
        assert done.exit_code == 0 or is_gate, f"{example}\n{done.output}"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_names_every_option(command):
    flags = {flag for each in main.get_command(None, command).params for flag in each.opts}
    named = set(re.findall(r"--[a-z0-9-]+", help_of(command)))
    assert {flag for flag in flags if flag.startswith("--")} <= named


def test_a_newcomer_meets_the_common_commands_and_options_first():
    first = help_of().partition("Start with:")[2].partition("More commands:")[0]
    assert re.findall(r"^  (\w+)", first, re.MULTILINE) == ["fit", "check", "improve", "serve"]
    options = re.findall(r"^  (--[\w-]+)", help_of("fit").partition("Options:")[2], re.MULTILINE)
    assert options[:3] == ["--curve", "--at", "--confint"]


def test_a_section_that_is_only_named_is_explained_where_it_says():
    assert "`goodfit columns --help` explains" in help_of("fit")
    assert "A workbook's sheet" in help_of("columns")


@pytest.mark.parametrize("kind", ["coefficients", "shares"])
def test_a_saved_model_is_drawn_as_its_fit_is(tables, kind):
    output_of("plot", "model.json", "--kind", kind, "-o", "saved.png")
    output_of("plot", "plants.csv", "height ~ water + soil", "--kind", kind, "-o", "fitted.png")
    assert Path("saved.png").read_bytes() == Path("fitted.png").read_bytes()


@pytest.mark.parametrize("kind", ["fit", "curves"])
def test_a_saved_model_has_no_rows_to_draw(tables, kind):
    done = CliRunner().invoke(main, ["plot", "model.json", "--kind", kind, "-o", "a.png"])
    assert done.exit_code == 2
    assert "--kind is coefficients or shares" in done.output


def test_a_table_in_json_is_not_taken_for_a_saved_model(tables):
    pl.read_csv("points.csv").write_json("points.json")
    output_of("plot", "points.json", "-o", "a.png")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
