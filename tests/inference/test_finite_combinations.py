"""Under separation, every result agrees on which combinations have a finite estimate."""

import math

import pytest

import goodfit as gf

COUNTS = {"g": list("aaaabbbbcccc"), "y": [0, 0, 0, 0, 2, 3, 1, 4, 9, 7, 8, 11]}
# The log of a ratio of Poisson totals, 35 and 10, has variance 1/35 + 1/10.
LOG_RATIO, VARIANCE = math.log(3.5), 1 / 35 + 1 / 10


@pytest.fixture(params=["fitted", "saved"])
def fit(request, tmp_path):
    fit = gf.fit("y ~ g", COUNTS, family="poisson")
    fit.save(tmp_path / "model.json")
    return fit if request.param == "fitted" else gf.load(tmp_path / "model.json")


def test_means_and_pairs(fit):
    means = fit.means("g")
    assert means.table["mean"].to_list() == pytest.approx([None, 2.5, 8.75])
    assert "separation" in means.rows[0].reason
    assert means.pairs()["t"].to_list() == pytest.approx([None, None, -LOG_RATIO / VARIANCE**0.5])


def test_a_finite_contrast_of_infinite_coefficients(fit):
    assert fit.test("gb = gc").f == pytest.approx(LOG_RATIO**2 / VARIANCE)
    assert fit.derive("gc - gb").row(0)[1:3] == pytest.approx((LOG_RATIO, VARIANCE**0.5))
    with pytest.raises(gf.GoodfitError, match="separation"):
        fit.test("gb")


@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_limits_of_predictions(fit, interval):
    table = fit.predict({"g": list("abc")}, interval)
    assert table["high"].is_null().to_list() == [True, False, False]


def test_two_unbounded_means_may_differ_finitely():
    data = {"g": list("aabbbb"), "h": list("uvuvuv"), "y": [0, 0, 4, 20, 6, 15]}
    means = gf.fit("y ~ g + h", data, family="poisson").means("h")
    assert means.table["mean"].is_null().all() and "NA for every row. It" in means.to_text()
    assert means.pairs()["t"][0] == pytest.approx(-LOG_RATIO / VARIANCE**0.5)


@pytest.mark.parametrize("kind", ["effects", "coefficients"])
def test_figures_say_so(kind):
    from matplotlib.text import Text

    figure = gf.fit("y ~ g", COUNTS, family="poisson").plot(kind)
    assert any("Separation" in text.get_text() for text in figure.findobj(Text))
