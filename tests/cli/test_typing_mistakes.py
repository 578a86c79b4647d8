"""What people type by mistake, and what they are told."""

import json
import shutil
from pathlib import Path

import pytest
from command_line import output_of

import goodfit as gf
from goodfit.api.respelling import respell

EXAMPLES = Path(__file__).parents[2] / "examples"
D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}
SHEET = ["Week", "Ad spend ($)", "J-D", "2014", "Units sold", "Units"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in ("a.csv", "b.csv", "c.csv"):
        shutil.copy(EXAMPLES / "calculator.csv", tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("y = mx + b", "y = m*x + b"),
        ("y = 2x + 1", "y = 2*x + 1"),
        ("y = ax² + bx + c", "y = a*x^2 + b*x + c"),
        ("y = a(x - h)^2 + k", "y = a*(x - h)^2 + k"),
        ("y = a(x - p)(x - q)", "y = a*(x - p)*(x - q)"),
        ("y = ae^(bx)", "y = a*e^(b*x)"),
        ("y = a sin(bx + c) + d", "y = a*sin(b*x + c) + d"),
        ("y = a + b ln x", "y = a + b*ln(x)"),
        ("f(x) = a*x + b", "y = a*x + b"),
        ("a*x + b", "y = a*x + b"),
        ("y ~ a*x + b", "y = a*x + b"),
        ("y ~ x + x²", "y ~ x + x^2"),
    ],
)
def test_handwriting_is_refused_with_the_model_that_was_meant(typed, meant):
    with pytest.raises(gf.GoodfitError) as raised:
        gf.fit(typed, "a.csv")
    assert str(raised.value).endswith(f"\nTry: {meant}")
    assert gf.fit(meant, "a.csv").n == 6


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Units sold ~ Week + Ad spend ($)", "`Units sold` ~ Week + `Ad spend ($)`"),
        ("units SOLD ~ log(J-D)", "`Units sold` ~ log(`J-D`)"),
        ("'Units sold' ~ 2014", "`Units sold` ~ `2014`"),
        ("`Units sold` ~ Weak", None),
        ("Units ~ Week + z", None),
        ("Units ~ print(Week)", None),
        ("Units ~ (Week", None),
    ],
)
def test_names_get_their_backticks_and_nothing_else_is_guessed(typed, meant):
    assert respell(typed, SHEET) == meant


@pytest.mark.parametrize("command", [["curves"], ["compare", "y ~ 1"], ["fit", "--by", "x"]])
def test_every_command_offers_it(command):
    assert "Try: y ~ x^2" in output_of(command[0], "a.csv", "y ~ x²", *command[1:], status=2)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["fit", "a.csv", "y", "~", "x"], "Put the whole model in quotes"),
        (["fit", "a.csv", "b.csv", "c.csv", "y ~ x"], "give a pattern in quotes"),
        (["fit", "a.csv", "b.csv"], "give a pattern in quotes"),
        (["score", "a.csv", "b.csv", "--observed", "y", "--predicted", "x"], "a pattern in quotes"),
        (["fit", "y ~ x", "a.csv"], "The file comes first"),
        (["fit", "a.csv", " ~ x"], "single quotes"),
        (["fit", "a.csv", "--log-fit"], "Error: --log-fit goes with"),
        (["fit", "a.csv", "--exclude", "9"], "Error: --exclude names row 9"),
        (["fit", "a.csv", "--exclude", "0"], "no row 0"),
        (["fit", "a.csv", "power", "--bounds", "b=2:1"], "lower limit first"),
        (["fit", "a.csv", "--cross-validate", "1"], "Error: --cross-validate is 1"),
        (["fit", "a.csv", "--level", "0.9"], "--level needs"),
    ],
)
def test_the_remedy_is_one_for_a_shell(arguments, remedy):
    assert remedy in output_of(*arguments, status=2)


def test_swapped_arguments_are_named():
    with pytest.raises(gf.GoodfitError, match="The model comes first"):
        gf.fit("a.csv", "y ~ x")
    output_of("fit", "a.csv", "--save", "m.json")
    assert "The model comes first" in output_of("predict", "a.csv", "m.json", status=2)


def test_an_input_is_never_written_over():
    output_of("fit", "a.csv", "--save", "m.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments in (
        ["fit", "a.csv", "--save", "a.csv"],
        ["rows", "*.csv", "-o", "./b.csv"],
        ["predict", "m.json", "a.csv", "-o", "a.csv"],
        ["predict", "m.json", "a.csv", "-o", "m.json"],
    ):
        assert "is an input" in output_of(*arguments, status=2)
    with pytest.raises(gf.GoodfitError, match="is JSON"):
        gf.fit("y ~ x", D).save("a.csv")
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_json_is_also_a_format():
    assert output_of("fit", "a.csv", "--format", "json") == output_of("fit", "a.csv", "--json")


def test_a_level_without_quotes_is_told_to_have_them():
    with pytest.raises(gf.GoodfitError, match="put it in quotes: 'clay'"):
        gf.fit("height ~ water", EXAMPLES / "plants.csv", where="soil == clay")


def test_a_curves_name_serves_as_the_model():
    assert output_of("fit", "a.csv", "quadratic").startswith("y = 0.678571*x^2 - 8.2*x + 32.4\n")


@pytest.mark.parametrize(("command", "own"), [("score", "--observed"), ("fit", "--at")])
def test_help_lists_a_commands_own_options_first_and_the_readers_last(command, own):
    text = output_of(command, "--help").partition("Options:")[2]
    assert text.index(own) < text.index("--where") < text.index("--json") < text.index("--sheet")


def test_confint_is_rs():
    # confint(lm(y ~ x), level = 0.9): 1.3 ± 2.131847 × 1.022136
    found = json.loads(output_of("fit", "a.csv", "--confint", "--level", "0.9", "--json"))[
        "confint"
    ]
    assert (found[1]["low"], found[1]["high"]) == pytest.approx((-0.879037, 3.479037), abs=1e-6)
