"""A user's names come out as typed, and do nothing, in every output of every result."""

import csv
import io
import shutil
import subprocess
from functools import cache
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest
from command_line import invoke
from matplotlib.text import Text
from render.every_result import results, table, written

import goodfit as gf
from goodfit.formula.syntax import quoted

SCRIPT, MATHS, MARKUP, PERCENT, FORMULA = "<script>a</script>", "$x_1$", "[bold]", "50%_a", "=1+1"
ESCAPE, BAD_MATHS = "a\x1b[2Jb", "$\\oops{$"
PRINTABLE = [SCRIPT, MATHS, MARKUP, PERCENT, FORMULA]
ALL_AT_ONCE = '<b>$x_1$ [bold] 50%_a</b> {{7*7}} --> "'


@pytest.fixture(scope="module")
def every(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inert")
    return cache(lambda name: results(name, folder / f"{name.encode().hex()}.csv"))


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def runs_in_a_spreadsheet(text):
    cells = (cell.strip() for row in csv.reader(io.StringIO(text)) for cell in row)
    return [cell for cell in cells if cell.startswith(("=", "+", "@"))]


@pytest.mark.parametrize("name", PRINTABLE)
def test_text_and_html_show_the_name_as_typed(every, name):
    for kind, result in every(name).items():
        page = Page(result.to_html())
        assert name in result.to_text(), kind
        assert name in page.text and "script" not in page.tags, kind
        assert "mathjax_ignore" in result.to_html(), kind


def test_markdown_holds_no_tag_of_the_users(every):
    for kind, result in every(SCRIPT).items():
        assert "<script" not in result.to_markdown().replace("\\<", ""), kind


def test_no_style_passes_a_terminal_escape_on(every):
    for kind, result in every(ESCAPE).items():
        assert "a\\x1b[2Jb" in result.to_text(), kind
        for style in ("text", "markdown", "latex", "csv", "html"):
            assert "\x1b" not in getattr(result, f"to_{style}")(), (kind, style)


def test_no_csv_cell_is_a_formula(every):
    texts = [result.to_csv() for result in every(FORMULA).values()]
    assert any("'=1+1" in text for text in texts)
    assert not runs_in_a_spreadsheet("\n".join(texts))


def test_latex_is_escaped(every):
    for kind, result in every(PERCENT).items():
        latex = result.to_latex()
        assert r"50\%\_a" in latex and "%" not in latex.replace(r"\%", ""), kind


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(every, tmp_path):
    names = (MATHS, PERCENT, MARKUP, BAD_MATHS)
    body = "\n\n".join(result.to_latex() for name in names for result in every(name).values())
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


@pytest.mark.parametrize("name", [MARKUP, ESCAPE, FORMULA])
def test_every_command_shows_the_name_and_does_not_act_on_it(tmp_path, name):
    path, model = str(written(name, tmp_path / "t.csv")), f"y ~ {quoted(name)} + g"
    saved, shown = str(tmp_path / "m.json"), name.replace("\x1b", "\\x1b")
    for arguments in (
        ["fit", path, model, "--save", saved],
        ["fit", path, f"y ~ {quoted(name)}", "--by", "g"],
        *([command, path, model] for command in ("anova", "check", "explain")),
        ["compare", path, "y ~ g", model],
        ["curves", path, f"y ~ {quoted(name)}"],
        ["score", path, "--observed", "y", "--predicted", name],
        ["predict", saved, path, "--keep", "g"],
        ["columns", path],
    ):
        text = invoke(*arguments, color=True)
        assert text.exit_code == 0 and shown in text.output, (arguments, text.output)
        cells = invoke(*arguments, "--format", "csv", color=True)
        assert cells.exit_code == 0 and not runs_in_a_spreadsheet(cells.stdout), arguments
        assert "\x1b" not in text.output + cells.output, arguments
    error = invoke("fit", path, "y ~ absent", color=True)
    assert error.exit_code == 2 and shown in error.output and "\x1b" not in error.output


def figures(name):
    data, column = table(name), quoted(name)
    fit, turned = gf.fit(f"y ~ {column} + g", data), gf.fit(f"{column} ~ g", data)
    yield from (fit.plot(), fit.plot("shares"), turned.plot("squares"), turned.plot("diagnostics"))
    yield gf.fit(f"y ~ {column}", data, curve="exponential").plot()
    yield gf.rank_curves(f"y ~ {column}", data).plot()
    yield gf.score("y", name, data, by="g").plot()


@pytest.mark.parametrize("name", [BAD_MATHS, ESCAPE, "_hidden"])
def test_matplotlib_is_told_to_leave_the_name_alone(name):
    for figure in figures(name):
        texts = [t for t in figure.findobj(Text) if name.replace("\x1b", "\\x1b") in t.get_text()]
        assert texts and not any(t.get_parse_math() and "$" in name for t in texts)
        assert not any("\x1b" in text.get_text() for text in figure.findobj(Text))


def test_svg_holds_the_name_as_text():
    name = "<b>$x_1$--></b>"
    for figure in figures(name):
        file = io.BytesIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(file, format="svg")
        elements = list(ElementTree.fromstring(file.getvalue()).iter())
        assert not any(element.tag.endswith("}b") for element in elements)
        # Had Matplotlib taken any for maths, x and 1 would be in separate spans.
        texts = ["".join(e.itertext()) for e in elements if e.tag.endswith("}text")]
        assert any(name in text for text in texts)
        assert all("$x_1$" in text for text in texts if "<b>$" in text.replace(" ", ""))
        assert not any(e.tag.endswith("}tspan") for e in elements)


def test_the_report_shows_the_name_as_typed():
    name = ALL_AT_ONCE
    fit = gf.fit(f"y ~ {quoted(name)} + g", table(name))
    page = Page(fit.report(title=f"{SCRIPT}{ESCAPE}"))
    assert page.text.count(name) >= 5 and SCRIPT in page.text and "\x1b" not in page.text
    assert not page.tags & {"script", "b"}
