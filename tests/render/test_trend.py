"""The opening of a fit with one predictor: r, R², and what the slope and intercept mean."""

import datetime as dt

import pytest

import goodfit as gf
from goodfit.render.meaning import meaning
from goodfit.render.trend import describe_trend

LINE = {"hours": [1, 2, 3, 4], "test score": [1, 3, 2, 5]}
X = [1, 2, 4, 8]
EXACT = {
    "x": X,
    "tripling": [5 * 3**x for x in X],
    "halving": [64 * 0.5**x for x in X],
    "square": [7 * x**2 for x in X],
    "down": [10, 7, 4, 1],
    "narrow": [100, 110, 120, 130],
    "tiny": [x / 1000 for x in X],
    "day": [dt.date(2024, 1, x) for x in X],
    "time": [dt.datetime(2024, 1, 1, x) for x in X],
    "g": list("abab"),
}


def said(model, data=EXACT, **options):
    return describe_trend(gf.fit(model, data, **options).estimates)


def test_a_line_opens_in_its_own_words_and_rs_block_follows():
    text = gf.fit("`test score` ~ hours", LINE).summary().to_text()
    _, measures, sentences, residuals, *_ = text.split("\n\n")
    assert measures == "r = 0.831522,  R² = 0.691429"
    assert " ".join(sentences.split()) == (
        "For each increase of 1 in hours, the predicted test score rises by 1.1 (the slope). "
        "Where hours is 0, the predicted test score is 0 (the intercept), but that is an "
        "extrapolation: in the data, hours runs from 1 to 4."
    )
    assert residuals.startswith("Residuals:")


@pytest.mark.parametrize(
    ("model", "options", "slope", "intercept"),
    [
        ("log(tripling) ~ x", {}, "typical tripling is multiplied by 3.", "tripling is 5,"),
        ("log10(tripling) ~ x", {}, "is multiplied by 3.", "x is 0, the typical tripling is 5,"),
        ("log(halving, 3) ~ x", {}, "is multiplied by 0.5", "is 64,"),
        ("log(square) ~ log2(x)", {}, "doubling of x, the typical square is multiplied by 4", "7."),
        ("down ~ log(x)", {}, "doubling of x, the predicted down falls by 3.", "x is 1"),
        ("down ~ x", {"curve": "logarithmic"}, "falls by 3.", "down is 10 (the intercept)."),
        ("square ~ x", {"curve": "power"}, "predicted square is multiplied by 4.", "is 7."),
        ("tripling ~ x", {"curve": "exponential", "log_fit": True}, "by 3.", "tripling is 5,"),
        ("tripling ~ x", {"family": "poisson"}, "predicted tripling is multiplied by 3.", "is 5,"),
        ("log(tripling) ~ tiny", {}, "increase of 0.001 in tiny", "is 5,"),
        ("log(narrow) ~ log(narrow2)", {}, "1% in narrow2, the typical narrow is", "extrapolation"),
    ],
)
def test_logarithms_are_undone(model, options, slope, intercept):
    text = said(model, EXACT | {"narrow2": [200, 220, 240, 260]}, **options)
    first, second = text.split(" Where ")
    assert slope in first
    assert intercept in second


def test_odds():
    data = {"x": [0] * 3 + [1] * 4, "y": [1, 0, 0, 1, 1, 1, 0]}  # odds of 1/2 and 3
    assert said("y ~ x", data, family="binomial") == (
        "For each increase of 1 in x, the odds are multiplied by 6. Where x is 0, the predicted "
        "probability is 0.333333."
    )


def test_time_has_no_intercept_and_nor_has_a_line_through_the_origin():
    assert said("x ~ day") == "For each day later in day, the predicted x rises by 1 (the slope)."
    assert said("x ~ time") == "For each hour later in time, the predicted x rises by 1."
    assert "Where" not in said("down ~ 0 + x")


@pytest.mark.parametrize(
    "right", ["I(1/x)", "x + x^2", "scale(x)", "g", "x + offset(x^2)", "x + narrow", "1"]
)
def test_it_is_silent_where_no_one_slope_holds(right):
    assert said(f"square ~ {right}") == ""


def test_a_curves_parameters_come_first():
    text = gf.fit("down ~ x", EXACT, curve="exponential").summary().to_text()
    assert text.split("\n\n")[1].startswith("Coefficients")
    assert "is multiplied by" in text.split("\n\n")[2]


def test_r_has_the_slopes_sign_in_logarithms_too(tmp_path):
    assert gf.fit("down ~ x", EXACT, curve="logarithmic").r == pytest.approx(-1)
    for curve, term in (("exponential", "x"), ("power", "log(x)")):
        fit = gf.fit("down ~ x", EXACT, curve=curve, log_fit=True)
        assert fit.r == pytest.approx(gf.fit(f"log(down) ~ {term}", EXACT).r)
        fit.save(tmp_path / "model.json")
        loaded = gf.load(tmp_path / "model.json")
        assert (loaded.r, loaded.estimates.trend) == (fit.r, fit.estimates.trend)


@pytest.mark.parametrize("weight", [1e-6, 1, 400])
def test_the_typical_miss_does_not_depend_on_the_weights_units(weight):
    fit = gf.fit("`test score` ~ hours", LINE, weights=[weight] * 4)
    assert "test score of average weight by about 1.162" in meaning(fit.estimates)
