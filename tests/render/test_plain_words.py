"""Results call things what the user and the field call them."""

import numpy as np
import pytest

import goodfit as gf

RANDOM = np.random.default_rng(1)
DATA = {
    "g": list("abc") * 12,
    "h": list("uv") * 18,
    "k": [1, 1, 2, 2] * 9,
    "x": RANDOM.uniform(1, 5, 36),
    "y": RANDOM.poisson(9, 36),
}


def test_a_robust_fits_errors_are_a_sandwich():
    fit = gf.fit("y ~ g + x", DATA, method="robust")
    for result in (fit.means("g"), fit.test("x"), gf.compare(fit, paper=True)):
        assert "MM sandwich" in result.to_text() and "classical" not in result.to_text()


def test_terms_and_interactions_in_a_test():
    fit = gf.fit("y ~ g*h", DATA)
    assert fit.test("hv:gb = 0").f == fit.test("gb:hv").f
    assert fit.test("g").f == fit.test(["gb", "gc"]).f
    assert fit.test("h:g = 0").f == pytest.approx(fit.anova().rows[2].f)
    with pytest.raises(gf.GoodfitError, match="Did you mean 'gb:hv'"):
        fit.test("gb:hvv")


def test_a_columns_label_reaches_its_functions():
    labels = {"k": "Kind", "x": "Dose", "y": "Count"}
    table = gf.compare("log(y) ~ factor(k) + x + I(x^2)", data=DATA, labels=labels)
    (model,) = table.models
    assert [row.label for row in model.estimates[1:]] == ["Kind: 2", "Dose", "Dose^2"]
    assert model.response == "log(Count)"


def test_a_paper_has_no_backticks_or_working_notes(tmp_path):
    (path := tmp_path / "t.csv").write_text("my x,my y\n1,2\n2,NA\n3,5\n4,4\n5,9\n")
    with pytest.warns(gf.GoodfitWarning, match="missing"):
        text = gf.compare("`my y` ~ `my x`", data=path, paper=True).to_text()
    assert "`" not in text and "missing" not in text


def test_a_known_dispersion_gives_chi_squared():
    table = gf.fit("y ~ g + x", DATA, family="poisson").anova(3)
    text = table.to_text()
    assert "Pr(>Chisq)" in text and "F value" not in text and "Residuals" not in text
    assert float(text.split("\ng ")[1].split()[1]) == pytest.approx(2 * table.rows[0].f, abs=1e-4)


def test_the_working_has_no_rounding_where_x_is_its_mean():
    assert "e-" not in gf.fit_xy([1, 2, 3, 4, 5], [52, 60, 61, 75, 79]).explain().to_text()


def test_a_calculators_ranking_shows_what_orders_it():
    assert "Lowest AICc is best" in gf.rank_curves("y ~ x", DATA, calculator=True).to_text()


def test_a_calculators_log_fit_names_the_option_given():
    with pytest.raises(gf.GoodfitError) as caught:
        gf.fit_xy([0, 1, 2, 3], [0, 2, 4.5, 9], curve="exponential", calculator=True)
    assert [option.name for option in caught.value.note.options] == ["calculator"]


def test_an_infinite_value_is_not_undefined():
    fit = gf.fit("y = a*exp(-r*x)", DATA, fixed={"r": 0})
    assert "exp" not in fit.equation
    with pytest.warns(gf.GoodfitWarning, match="no standard error"):
        assert fit.derive("ln(2)/r")["estimate"][0] == np.inf


def test_rivals_with_the_same_predictions_differ_by_exactly_nothing():
    tie = list(gf.score("y", ["x", "1*x"], DATA))[1]
    assert (tie.verdict, tie.gap_low, tie.gap_high) == ("tie", 0, 0)


def test_a_continued_latex_table_repeats_every_key():
    from goodfit.render.document import DocumentTable, TableColumn
    from goodfit.render.formats.latex import render

    keys = [TableColumn(name, ["a"], align="left") for name in ("group", "contrast")]
    latex = render([DocumentTable(keys + [TableColumn("n", ["1234.5678"])] * 12)])
    assert latex.count("group & contrast") == latex.count(r"\begin{tabular}") > 1
