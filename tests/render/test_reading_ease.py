"""Output that was correct, and misled or was hard to read."""

import numpy as np
import pytest

import goodfit as gf
from goodfit.render.dispatch import render_document
from goodfit.render.group_tables import present_groups

POINTS = {"x": [2, 4, 6, 8, 10, 12], "y": [20, 9, 6, 11, 21, 30]}


def test_compared_curves_are_not_lined_up_by_letter():
    text = str(gf.compare("linear", "quadratic", data=POINTS))
    assert "Coefficients" not in text
    assert "- Model 2: y = 0.678571*x^2 - 8.2*x + 32.4" in text
    mixed = str(gf.compare("y ~ x", "y ~ x + x^2", "power", data=POINTS))
    assert "Coefficients" in mixed and "- Model 3: y = " in mixed and "- Model 1" not in mixed


def test_a_long_equation_is_broken_between_terms_and_never_in_a_name():
    values = np.random.default_rng(0).normal(size=(13, 40))
    fit = gf.fit("y ~ .", {f"a + b - {at}": values[at] for at in range(12)} | {"y": values[12]})
    lines = str(fit).partition("\n\n")[0].split("\n")
    assert len(lines) > 1 and all(len(line) <= 80 and line.count("`") % 2 == 0 for line in lines)
    assert " ".join(map(str.strip, lines)) == fit.equation


def test_a_curve_is_left_out_in_one_sentence():
    text = str(gf.rank_curves("y ~ x", {"x": [-1, 0, 1, 2], "y": [1, -3, 2, 5]}))
    assert "- power, logarithmic: It needs x above 0.\n" in text
    assert "- quartic: It needs at least 5 different values of x, and the data has 4.\n" in text


def test_a_groups_p_is_never_shown_as_zero():
    x = np.arange(400.0)
    groups = gf.fit_groups("y ~ x", {"x": x, "y": x + np.sin(x), "g": ["a"] * 400}, by="g")
    assert render_document(present_groups(groups), "text").endswith("<2e-16")


def test_the_median_median_line_shows_no_correlation():
    assert "NaN" not in str(gf.fit_xy(POINTS["x"], POINTS["y"], curve="median_median"))


def test_results_with_rows_offer_a_table():
    fit = gf.fit("y ~ x", POINTS)
    assert fit.anova().table["ss"].to_list() == pytest.approx([118.3, 292.533333])
    assert fit.anova().table["f"][-1] is None
    assert fit.check().table.columns == ["name", "status", "statistic", "p", "message"]
    assert gf.rank_curves("y ~ x", POINTS).table["model"][0] == "quadratic"
