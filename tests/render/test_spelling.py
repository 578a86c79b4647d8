"""Each interface spells the options in a note its own way."""

import json
import math
import re
from importlib.resources import files

import pytest

from goodfit.cli.flags import spell_flag
from goodfit.cli.output import Output
from goodfit.errors import Note, Option
from goodfit.render.spelling import respell, spelling
from goodfit.results.columns import Columns, ColumnSummary
from goodfit.web import controls

NOTE = Note("It is unclear. Give ", Option("dates", "dmy", "gf.read"), ".", kind="order")
RECORD = Columns("a.csv", 1, (ColumnSummary("x", "date", 0),), (NOTE,))


@pytest.mark.parametrize(
    ("option", "typed"),
    [
        (Option("decimal", ",", "gf.read"), "--decimal ,"),
        (Option("missing", -9999), "--missing=-9999"),
        (Option("missing", []), "--missing ''"),
        (Option("missing", ["n/a", "1,5"]), "--missing n/a --missing 1,5"),
        (Option("keep_totals", True), "--keep-totals"),
        (Option("header", 0), "--header 0"),
        (Option("exclude", [3, 5]), "--exclude 3,5"),
        (Option("where", "x > 0"), "--where 'x > 0'"),
        (Option("start", {"a": 1, "b": 2}), "--start a=1,b=2"),
        (Option("bounds", {"a": (0, math.inf)}), "--bounds a=0:"),
        (Option("k"), "--cross-validate"),
        (Option("fit_groups"), "--by"),
    ],
)
def test_flags(option, typed):
    assert spell_flag(option) == typed


@pytest.mark.parametrize("style", ["text", "markdown", "latex", "csv", "html", "json"])
def test_every_format_is_respelled(style, capsys):
    with spelling(lambda option: f"SET{option.value}"):
        Output(False, style).emit(RECORD)
    printed = "".join(capsys.readouterr())
    assert "Give SETdmy." in printed and "gf.read" not in printed


def test_python_keeps_its_own_spelling():
    with spelling(spell_flag):
        assert respell(NOTE).kind == "order"
    assert "dates='dmy' in gf.read" in RECORD.to_text()
    assert "dates='dmy' in gf.read" in json.dumps(RECORD.to_dict())


@pytest.mark.parametrize(
    ("parts", "shown"),
    [
        (["It is 1.5. Use ", Option("where"), " on 2.5. Or not."], "It is 1.5. Or not."),
        (["It is odd. Use ", Option("where"), " or ", Option("exclude"), "."], "It is odd."),
        (["It is odd; use ", Option("where"), " if not. Look."], "It is odd. Look."),
        (["Make it text (with ", Option("as_text"), ")."], "Make it text."),
        ([Option("level"), " is 2. Give less."], "level is 2. Give less."),
        (["Odd. Give ", Option("decimal", ","), "."], "Odd. Set “Decimal mark” to 1,5."),
        (["Odd. Give ", Option("missing", []), "."], "Odd. Set “Missing mark” to nothing."),
    ],
)
def test_the_page_names_its_controls_and_drops_other_advice(parts, shown):
    with spelling(controls.spell_reading_control, controls.reword):
        assert respell(Note(*parts)) == shown


def test_the_labels_are_those_on_the_page():
    page = (files("goodfit.web") / "static" / "index.html").read_text(encoding="utf-8")
    labelled = re.findall(r'<label>([^<]+) <\w+ name="(\w+)"', page)
    shown = {name: label for label, name in labelled}.items()
    every = controls.READING_LABELS | controls._MODEL_LABELS
    assert controls.READING_LABELS.items() <= shown <= every.items()
    for choices in controls.CHOICE_LABELS.values():
        assert all(f'<option value="{value}">{label}<' in page for value, label in choices.items())
