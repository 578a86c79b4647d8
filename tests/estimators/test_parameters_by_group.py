"""Parameters that differ by a factor. Expected values are from R's nls."""

import numpy as np
import polars as pl
import pytest
from command_line import as_json
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.threads import tuned

SHARED = "rate = Vm[state]*conc/(K + conc)"
EXPECTED = {"Vm[treated]": 208.63007, "Vm[untreated]": 166.6040966, "K": 0.05797183}


@pytest.fixture
def enzyme(shared):
    return pl.read_csv(shared / "casebook" / "Puromycin.csv")


def test_an_equation(enzyme):
    with tuned(block_rows=5):
        fit = gf.fit(SHARED, enzyme.lazy())
    assert fit.coef == pytest.approx(EXPECTED) and list(fit.coef) == list(EXPECTED)
    assert_allclose(fit.coefficients["std_error"], [5.80399294, 5.80742959, 0.005910176], rtol=1e-6)
    assert gf.fit(fit.equation, enzyme).r2 == pytest.approx(fit.r2)


def test_shared_against_separate(enzyme):
    separate = "rate = Vm[state]*conc/(K[state] + conc)"
    curve = gf.fit("rate ~ conc", enzyme, curve="michaelis_menten", vary={"Vmax": "state"})
    for comparison in (
        gf.compare(SHARED, separate, data=enzyme),
        gf.compare(curve, curve.refit(vary={"Vmax": "state", "Km": "state"})),
    ):
        assert (comparison.f, comparison.p) == pytest.approx((1.718169, 0.205552), rel=1e-5)
    assert gf.compare(curve.refit(vary=None), curve).p < 1e-4


def test_a_named_curve_by_a_numeric_column(shared):
    options = ("--curve", "4pl", "--vary", "ec50=Run", "--where", "Run <= 3")
    fit = as_json("fit", shared / "casebook" / "DNase.csv", "density ~ conc", *options)
    found = {row["term"]: row["estimate"] for row in fit["coefficients"]}
    levels = {"ec50[1]": 5.865992523, "ec50[2]": 4.648145538, "ec50[3]": 4.517730626}
    rest = {"bottom": 0.01702098488, "top": 2.644831942, "hill": 0.9532452871}
    assert found == pytest.approx(levels | rest, rel=1e-5)


def test_a_saved_model_knows_its_levels(enzyme, tmp_path):
    gf.fit(SHARED, enzyme).save(tmp_path / "model.json")
    fit = gf.load(tmp_path / "model.json")
    predicted = fit.predict({"conc": 0.05797183, "state": ["untreated", "treated"]})["predicted"]
    assert_allclose(predicted, [166.6040966 / 2, 208.63007 / 2], rtol=1e-6)
    with pytest.raises(gf.GoodfitError, match="knows only"):
        fit.predict({"conc": 1, "state": "other"})


def test_fixed_holds_one_level_or_all(enzyme):
    one = gf.fit(SHARED, enzyme, fixed={"Vm[treated]": 208.63007})
    assert one.coef == pytest.approx(EXPECTED) and one.df_resid == 21
    assert gf.fit(SHARED, enzyme, fixed={"Vm": 200}).df_resid == 22


@pytest.mark.parametrize("levels", [(True, False), (-1.5, 2.0), ('a"b', "c`]")])
def test_any_levels(levels, tmp_path):
    table = {"g": [*levels] * 3, "x": [0, 0, 1, 1, 2, 2], "y": [1, 4, 3, 6, 5, 8]}
    gf.fit("y = a[g] + b*x", table).save(tmp_path / "model.json")
    assert_allclose(gf.load(tmp_path / "model.json").predict(table)["predicted"], table["y"])


@pytest.mark.parametrize("seed", range(4))
def test_groups_that_are_far_apart(seed):
    rng = np.random.default_rng(seed)
    g, x = np.repeat(np.arange(4), 40), np.tile(np.linspace(0, 100, 40), 4)
    centers = rng.uniform(10, 90, 4)
    y = 1 + 5 * np.exp(-((x - centers[g]) ** 2) / 32) + rng.normal(0, 0.1, 160)
    table = {"g": g, "x": x, "y": y}
    for fit in (
        gf.fit("y ~ x", table, curve="gaussian", vary={"center": "g"}),
        gf.fit("y = b + h*exp(-(x - center[g])^2/w)", table),
    ):
        assert_allclose([fit.coef[f"center[{level}]"] for level in range(4)], centers, atol=0.3)


@pytest.mark.parametrize(
    ("curve", "letter"), [("linear", "b"), ("exponential", "a"), ("power", "a")]
)
def test_the_calculators_curves(curve, letter, enzyme):
    fit = gf.fit("rate ~ conc", enzyme, curve=curve, vary={letter: "state"})
    right = {"linear": "m*conc + b[state]", "exponential": "a[state]*b^conc"}
    typed = gf.fit(f"rate = {right.get(curve, 'a[state]*conc^b')}", enzyme)
    assert fit.coef == pytest.approx(typed.coef, rel=1e-6)


def test_the_figure_has_a_curve_for_each_group(enzyme):
    axes = gf.fit(SHARED, enzyme).plot().axes[0]
    ends = sorted(line.get_ydata()[-1] for line in axes.lines if len(line.get_ydata()) > 100)
    # Each curve lies between its two prediction limits.
    assert_allclose(ends[1::3], np.array([166.6040966, 208.63007]) * 1.1 / 1.15797183, rtol=1e-6)


def test_each_group_is_inverted(enzyme):
    found = gf.fit(SHARED, enzyme).invert(100)
    assert found["state"].to_list() == ["treated", "untreated"]
    assert_allclose(found["x"], 5.797183 / np.array([108.63007, 66.6040966]), rtol=1e-6)


@pytest.mark.parametrize(
    ("model", "options", "said"),
    [
        ("rate = Vm[stat]*conc", {}, "not a parameter and a column"),
        ("rate = a*conc[state]", {}, "not a parameter and a column"),
        ("rate = Vm[state]*conc + Vm", {}, "both alone"),
        ("rate = Vm[state]*conc + Vm[conc]", {}, "only one column"),
        ("rate ~ conc[state]", {}, "backticks"),
        (SHARED, {"fixed": {"Vm[other]": 1}}, "not a parameter"),
        (SHARED, {"vary": {"K": "state"}}, "curve from the menu"),
        ("rate ~ conc", {"curve": "4pl", "vary": {"EC": "state"}}, "not a parameter"),
        ("rate ~ conc", {"curve": "4pl", "vary": "state"}, "a column for each"),
        ("rate ~ conc", {"curve": "4pl", "vary": {"top": "drug"}}, "no column"),
    ],
)
def test_refusals(model, options, said, enzyme):
    with pytest.raises(gf.GoodfitError, match=said):
        gf.fit(model, enzyme, **options)
