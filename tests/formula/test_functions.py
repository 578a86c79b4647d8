import math

import numpy as np
import pytest

import goodfit as gf
from goodfit.formula.parser import parse_model
from goodfit.formula.syntax import deparse

X = np.linspace(-2, 6, 41)
DATA = {"x": X, "y": np.cos(X), "g": ["a", "b"] * 20 + ["a"]}


@pytest.mark.parametrize(
    ("right", "curve"),
    [
        ("min(a*x, b)", lambda x: min(2 * x, 3.1)),
        ("pmax(a*x, b, x + 2)", lambda x: max(2 * x, 3.1, x + 2)),
        ("ifelse(x > 0, a*log(x) + x^b, a)", lambda x: 2 * math.log(x) + x**3.1 if x > 0 else 2),
        ("ifelse(x < b, a*x, a*b)", lambda x: 2 * min(x, 3.1)),
        ("a*erf(x/b) + sign(x - 0.1)", lambda x: 2 * math.erf(x / 3.1) + math.copysign(1, x - 0.1)),
        ("a*gamma(b + x/4)", lambda x: 2 * math.gamma(3.1 + x / 4)),
        ("a*pow(x + 3, b)", lambda x: 2 * (x + 3) ** 3.1),
    ],
)
def test_equations_recover_their_parameters(right, curve, tmp_path):
    fit = gf.fit(f"y = {right}", {"x": X, "y": [curve(x) for x in X]}, start={"a": 1.8, "b": 2.9})
    assert fit.coef == pytest.approx({"a": 2, "b": 3.1})
    fit.save(tmp_path / "m.json")
    rows = gf.load(tmp_path / "m.json").predict({"x": [-1, 5]}).to_dicts()
    assert [row["predicted"] for row in rows] == pytest.approx([curve(-1), curve(5)])


def test_a_function_s_name_can_still_name_a_parameter():
    fit = gf.fit("y = min + gamma*x", {"x": X, "y": 1 + 2 * X})
    assert fit.coef == pytest.approx({"min": 1, "gamma": 2})


def test_an_option_can_fill_its_own_gaps():
    data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "w": [2, None, 1, 3]}
    filled = gf.fit("y ~ x", data, weights="ifelse(is.na(w), 1, w)")
    assert filled.coef == pytest.approx(gf.fit("y ~ x", data, weights=[2, 1, 1, 3]).coef)


@pytest.mark.parametrize(
    ("term", "remedy"),
    [
        ("lag(x, 1)", "as a column first"),
        ('Q("floor area")', "backticks"),
        ('C(g, Treatment("b"))', "relevel"),
        ("C(g, Sum)", "treatment contrasts"),
        ("i(g, x)", "factor(g):x"),
        ("s(x, bs = 'cr')", "ns(x, 4)"),
        ("cr(x, df = 4)", "ns(x, 4)"),
        ("np.log(x)", "without 'np.'"),
        ("np.where(x > 0, 1, 0)", "ifelse"),
        ("splines::ns(x, 3)", "package's name"),
        ("data$x", "by itself"),
        ("I(x - mean(x))", "scale(x, scale = FALSE)"),
        ("I(x - min(x))", "two or more values"),
        ("ifelse(is.na(x), 0, x)", "Fill the gaps"),
        ("ifelse(x > 0, 'a', 1)", "text in both"),
        ("ifelse(x > 0, log(x - 1), log(-1 - x))", "log needs a value above 0"),
        ("gamma(x)", "negative whole number"),
        ("x + (1 | g)", "no random effects"),
        ("x | g | x ~ y", "instrumental"),
        ("x | g - x", "joined by +"),
        ("x or g", "inside I()"),
    ],
)
def test_what_cannot_be_fitted_gets_its_remedy(term, remedy):
    with pytest.raises(gf.GoodfitError) as caught:
        gf.fit(f"y ~ {term}", DATA)
    assert remedy in str(caught.value) and "Did you mean" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "right", "absorbed"),
    [
        ("y ~ x + z | firm + year", "x + z", ["firm", "year"]),
        ("y ~ 1 | firm:year", "1", ["firm:year"]),
        ("y ~ I(a | b)", "I(a | b)", []),
        ("y = a | b", "a | b", []),
    ],
)
def test_the_terms_after_a_bar_are_absorbed(text, right, absorbed):
    model = parse_model(text)
    assert (deparse(model.right), list(map(deparse, model.absorbed))) == (right, absorbed)
