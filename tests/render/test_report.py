"""The report, and the commands that write it and the figures."""

import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command_line import output_of

import goodfit as gf

EXAMPLES = Path(__file__).parents[2] / "examples"
CALCULATOR = EXAMPLES / "calculator.csv"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "r.html"
    output_of("report", EXAMPLES / "thermal_expansion.csv", "--title", "Steel", "-o", path)
    return path.read_text(encoding="utf-8")


def test_the_verdict_comes_first_and_the_rest_in_order(page):
    assert re.findall("<h[12]>(.*)</h", page) == [
        *("Steel", "The model is inadequate", "Equation", "Figures"),
        *("Summary", "ANOVA", "Checks", "The working"),
    ]
    assert all(said in page for said in ("+ 0.00938679·temperature", "0.978334", "0.185897"))


def test_it_needs_nothing_else(page):
    images = re.findall('src="data:image/svg\\+xml;base64,([^"]*)"', page)
    assert len(images) == page.count("src=") == 4
    assert all(ElementTree.fromstring(base64.b64decode(i)).tag.endswith("svg") for i in images)
    assert all(f'id="{link[1:]}"' in page for link in re.findall('href="([^"]*)"', page))
    assert not re.search(r"<script|<link|@import|url\(|https?:", page)


def test_a_curve_gets_a_report_too_and_no_path_gives_the_text():
    data = {"x": [10, 11, 12, 13, 14], "y": [140, 153, 162, 169, 173]}
    page = gf.fit("y ~ x", data, curve="logistic").report()
    assert "30.6677·e<sup>−0.46527x</sup>" in page and "Too few points" in page


@pytest.mark.parametrize(
    ("name", "kind", "start"),
    [("f.PNG", "fit", b"\x89PNG"), ("f.svg", "curves", b"<?xml"), ("f.pdf", "squares", b"%PDF")],
)
def test_the_ending_sets_a_figures_format(tmp_path, name, kind, start):
    output_of("plot", CALCULATOR, "--kind", kind, "--dpi", 40, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "name", "said"),
    [
        (["plot"], "f.bmp", "'png', 'svg' and 'pdf'"),
        (["plot", "--kind", "square"], "f.png", "squares"),
        (["plot", "--kind", "curves", "--curve", "cubic"], "f.png", "every curve"),
        (["plot"], "absent/f.png", "Cannot write"),
        (["report"], "r.pdf", "print it from a browser"),
        (["report"], "absent/r.html", "Cannot write"),
        (["report", "--order", "week"], "r.html", "no column 'week'"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(tmp_path, arguments, name, said):
    assert said in output_of(*arguments, CALCULATOR, "-o", tmp_path / name, status=2)
    assert not list(tmp_path.iterdir())
