import math

import numpy as np
import pytest

import goodfit as gf
from goodfit.data.threads import tuned

D = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}


def test_the_calculators_working(shared):
    work = gf.fit("y ~ x", shared / "courses/calculator.csv", curve="quadratic").explain()
    assert work.rows[-1].fitted == pytest.approx(31.7143, abs=5e-5)
    text = work.to_text()
    for line in (
        "ȳ = Σy/n = 97/6 = 16.1667",
        "R² = 1 − SSres/SStot = 1 − 17.4857/410.833 = 0.957438",
        "4.26% of the variation",
        "df = n − k = 6 − 3 = 3",
    ):
        assert line in text
    assert all(symbol in text for symbol in ("Sr", "St", "RSS", "TSS", "SSE"))
    assert "The correlation" not in text


def test_a_line_by_hand():
    work = gf.fit("y ~ x", D).explain()
    assert [row.residual for row in work.rows] == pytest.approx([-0.1, 0.8, -1.3, 0.6])
    text = work.to_text()
    assert "SSres = Σ(y − ŷ)² = 0.01 + 0.64 + 1.69 + 0.36 = 2.7" in text
    assert "R² = SSreg/SStot = 6.05/8.75 = 0.691429" in text
    assert "RSE = √(SSres/df) = √(2.7/2) = 1.1619" in text
    assert "1 − (1 − 0.6914286) × 3/2 = 0.537143" in text
    assert "= −√0.691429 = -0.831522" in gf.fit("I(-y) ~ x", D).explain().to_text()
    assert r"\sqrt{\frac{2.7}{2}}" in work.to_latex()
    assert r"1 - \frac{2.7}{8.75}" in work.to_markdown()


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        ("I(y + 10) ~ 0 + x", {}, "no intercept"),
        ("y ~ x + offset(x^2)", {}, "offset"),
        ("y ~ x", {"curve": "exponential"}, "not linear"),
        ("y ~ x", {"curve": "exponential", "log_fit": True}, "ln y"),
        ("y ~ x", {"curve": "median_median"}, "not least squares"),
        ("y = 30 - 2*x", {}, "nothing was fitted"),
    ],
)
def test_it_says_when_and_why_the_two_routes_differ(model, options, reason):
    work = gf.fit(model, D, **options).explain()
    assert reason in work.why_unequal
    assert "This is not R² here" in work.to_text()
    cross = 2 * sum(row.residual * (row.fitted - work.mean) for row in work.rows)
    assert work.cross == pytest.approx(cross)
    assert work.totals.fitted == pytest.approx(sum(row.fitted for row in work.rows))


def test_weighted_columns_add_up_to_their_totals():
    work = gf.fit("y ~ x", D, weights=[1, 1, 1, 5]).explain()
    assert (work.mean, work.r2) == pytest.approx((31 / 8, 0.836877), abs=1e-6)
    for name in ("ss_res", "ss_tot", "ss_reg"):
        assert sum(getattr(row, name) for row in work.rows) == pytest.approx(getattr(work, name))
    assert "ȳ = Σwy/Σw = 31/8 = 3.875" in work.to_text()


@pytest.mark.parametrize("block_rows", [None, 1, 3, 64])
def test_a_long_table_is_shortened_and_its_totals_are_not(block_rows):
    x = np.arange(200.0)
    data = {"x": x, "g": ["a", "b"] * 100, "y": np.where(x == 1, np.nan, np.sin(x))}
    with tuned(block_rows=block_rows):
        work = gf.fit("y ~ x + g", data).explain(rows=5)
    assert [(row.row, row.x[1]) for row in work.rows] == list(
        zip([1, 3, 4, 199, 200], "aabab", strict=True)
    )
    assert work.n_hidden == 194
    assert work.totals.observed == pytest.approx(np.nansum(data["y"]))
    assert "⋮" in work.to_text()
    assert len(work.to_csv().splitlines()) == 7


def test_what_is_undefined_is_said_to_be():
    constant, two = gf.fit_xy([1, 2, 3], [0.1] * 3).explain(), gf.fit_xy([1, 3], [4, 10]).explain()
    assert math.isnan(constant.r2)
    assert "y is constant" in constant.to_text()
    assert {row.ss_tot for row in constant.rows} == {0}
    assert "√(0/0) = undefined" in two.to_text()


def test_an_r2_near_one_is_not_shown_as_one():
    text = gf.fit_xy([1, 2, 3, 4], [1, 2.0001, 3, 4]).explain().to_text()
    assert "= 0.9999999986\n" in text


@pytest.mark.parametrize("rows", [1, 2.5, "all", 10**6])
def test_the_number_of_rows_is_checked(rows):
    with pytest.raises(gf.GoodfitError, match="how many rows"):
        gf.fit("y ~ x", D).explain(rows=rows)
