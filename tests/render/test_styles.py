"""Each style keeps the user's text as typed, and inert."""

import csv
import io
import math
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from goodfit.errors import GoodfitError
from goodfit.numerics.digits import percent, significant
from goodfit.render import document as doc
from goodfit.render.dispatch import STYLES, render_document
from goodfit.render.formats import latex
from goodfit.render.numbers import number_column, text_column

NAMES = [
    *["<script>x</script>", "$x_1$", "[bold](a)", "50%_a", "=1+1", "_a_", "*a*", "a|b", "`a`"],
    *["# a", "- a", "1. a", "---", "a &amp; b", "~~a~~", "a\\", "![a](b)", '"a"'],
]


def everywhere(name):
    table = doc.DocumentTable([text_column(name, [name])], caption=name, footer=[name])
    return [
        *[doc.Heading(name), doc.Paragraph(name), doc.Lines([name, name]), doc.Verbatim(name)],
        *[doc.Maths(name, "", name, name), doc.Notes([name], name), table],
        doc.Findings([doc.Finding("warn", name, name)]),
    ]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def page(name, style):
    markup = render_document(everywhere(name), style)
    if style == "markdown":
        markup = MarkdownIt().enable(["table", "strikethrough"]).render(markup)
    return Page(markup.rpartition("</style>")[2])


@pytest.mark.parametrize("style", ["html", "markdown"])
@pytest.mark.parametrize("name", NAMES)
def test_markup_shows_a_name_as_typed_and_gains_no_element(name, style):
    plain, odd = page("NAME", style), page(name, style)
    assert odd.tags == plain.tags
    assert odd.text == plain.text.replace("NAME", name)


@pytest.mark.parametrize("style", STYLES)
def test_control_characters_are_spelled_out(style):
    shown = render_document(everywhere("a\x1b[2J\x9b\r\u202eb"), style)
    assert not set(shown) & set("\x1b\x9b\r\u202e")
    assert "x1b" in shown


def test_latex_escapes_its_specials():
    assert latex.escape("50%_a & $x$ #{}") == r"50\%\_a \& \$x\$ \#\{\}"
    assert (
        latex.escape(r"\input ^~") == r"\textbackslash{}input \textasciicircum{}\textasciitilde{}"
    )
    assert latex.escape("R² ≤ 1") == r"R${}^{2}$ $\leq$ 1"
    assert r"\input" not in render_document(everywhere(r"\end{verbatim}\input{a}"), "latex")


def test_latex_for_maths_mode():
    assert latex.symbol("x") == "x"
    assert latex.symbol("a_b <$") == r"\mathrm{a\_b\ {<}\$}"
    assert latex.maths_number("-1.5e-07") == r"-1.5 \times 10^{-7}"


def test_csv_disarms_formulas_and_leaves_numbers():
    table = doc.DocumentTable(
        [
            text_column("=head", ["=1+1", "+a", " @a", "-a", "-2.5", 'a,"b"']),
            number_column("n", [-1.5, 0.1 + 0.2, math.nan, None, -3, 1e-300]),
        ]
    )
    assert list(csv.reader(io.StringIO(render_document([table], "csv")))) == [
        ["'=head", "n"],
        ["'=1+1", "-1.5"],
        ["'+a", "0.30000000000000004"],
        ["' @a", ""],
        ["'-a", ""],
        ["-2.5", "-3"],
        ['a,"b"', "1e-300"],
    ]


def test_text_lines_up_points_and_wide_characters():
    columns = [
        text_column("name", ["温度", "e\u0301", "sum"]),
        number_column("v", [1.25, -30, 0.5]),
    ]
    assert render_document([doc.DocumentTable(columns, totals=1)], "text").split("\n") == [
        "name       v",
        "温度    1.25",
        "e\u0301     -30",
        "------------",
        "sum     0.5",
    ]


def test_an_unknown_style_is_refused():
    with pytest.raises(GoodfitError, match="Did you mean 'latex'"):
        render_document([], "latx")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        *[(0.95743812, "0.957438"), (1234567.8, "1234570"), (1.5e-7, "1.5e-07"), (-0.0, "0")],
        *[(2.5e12, "2.5e+12"), (math.nan, "undefined")],
    ],
)
def test_six_significant_figures(value, shown):
    assert significant(value) == shown


def test_a_percentage_never_rounds_up_to_the_whole():
    assert [percent(share) for share in (0.9574, 0.999758, 1.0)] == ["95.7%", "99.98%", "100%"]
