"""What the figures show, against R's coordinates and against the rows themselves."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtri

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.diagnostics.plot_data.panels import diagnostics_of
from goodfit.diagnostics.plot_data.scene import scene_of

ROOT = Path(__file__).parents[2]
PLANTS, THERMAL = ROOT / "examples/plants.csv", ROOT / "examples/thermal_expansion.csv"
R = json.loads((ROOT / "tests/reference/figures.json").read_text())


def scene(model, data, **options):
    return scene_of(gf.fit(model, data, **options)._fitted)


@pytest.mark.parametrize(
    ("name", "model", "data", "options"),
    [
        ("line", None, THERMAL, {}),
        ("weighted", "height ~ water + soil", PLANTS, {"weights": "light"}),
        ("few", "height ~ water", PLANTS, {"exclude": range(10, 31)}),
    ],
)
def test_the_four_panels_are_rs(name, model, data, options):
    shown, r = diagnostics_of(gf.fit(model, data, **options)._fitted), R["panels"][name]
    assert_allclose(shown.residuals.cloud[:2], [r["fitted"], r["residual"]], atol=1e-8)
    assert_allclose(shown.normal.cloud[:2], [r["normal"], sorted(r["standardised"])], atol=1e-8)
    assert_allclose(shown.normal.line[1], r["quartiles"], atol=1e-8)
    assert_allclose(shown.spread.cloud.y, np.sqrt(np.abs(r["standardised"])), atol=1e-8)
    assert_allclose(shown.influence.cloud[:2], [r["leverage"], r["standardised"]], atol=1e-8)
    for panel, trend in ((shown.residuals, r["trend"]), (shown.spread, r["spread_trend"])):
        assert_allclose(np.interp(trend["x"], *panel.line), trend["y"], atol=1e-6)
    assert shown.residuals.notable.rows["row"].tolist() == r["worst_residuals"]
    assert shown.influence.notable.rows["row"].tolist() == r["worst_cooks"]


@pytest.mark.parametrize(
    ("name", "model", "data", "options", "group"),
    [
        ("line", None, THERMAL, {}, 0),
        ("loam", "height ~ water * soil", PLANTS, {}, 1),
        ("weighted", "height ~ water", PLANTS, {"weights": "1/water"}, 0),
    ],
)
def test_the_bands_end_where_rs_do(name, model, data, options, group):
    trace = scene(model, data, **options).traces[group]
    for interval, expected in R["bands"][name].items():
        drawn = np.column_stack([trace.y, *getattr(trace, interval)])
        assert_allclose(drawn[[0, -1]], expected, rtol=1e-8)


def test_no_prediction_band_where_a_new_rows_weight_is_unknown():
    (trace,) = scene("height ~ water", PLANTS, weights="light").traces
    assert trace.confidence is not None and trace.prediction is None


@pytest.mark.parametrize(
    ("model", "x", "y", "traces"),
    [
        ("height ~ poly(water, 2)", "water", "height", 1),
        ("log(height) ~ log(water)", "log(water)", "log(height)", 1),
        ("height ~ water + I(water > 30)", "water", "height", 1),
        ("height ~ soil", "soil", "height", 3),
        ("height ~ water * relevel(soil, 'sand')", "water", "height", 3),
        ("height ~ water + light", "predicted height", "height", 1),
        ("height ~ I(soil == 'clay')", "predicted height", "height", 1),
        ("height ~ 1", "row", "height", 1),
    ],
)
def test_what_goes_on_each_axis(model, x, y, traces):
    shown = scene(model, PLANTS)
    assert (shown.x.name, shown.y.name, len(shown.traces)) == (x, y, traces)


@pytest.mark.parametrize(
    ("term", "g"),
    [("g", ["a", "a", "b", "b"]), ("factor(g)", [4, 4, 6, 6]), ("g", [False, False, True, True])],
)
def test_a_factors_traces_are_its_means(term, g):
    shown = scene(f"y ~ {term}", {"g": g, "y": [10, 12, 13, 15]})
    assert_allclose([trace.y for trace in shown.traces], [[11, 11], [14, 14]])
    assert np.round(shown.cloud.x).tolist() == [0, 0, 1, 1]


def test_the_curve_has_a_gap_where_it_is_undefined():
    (trace,) = scene("y ~ sqrt(x^2 - 1)", {"x": [-3, -2, 2, 3, 4], "y": [3, 2, 2, 3, 4]}).traces
    assert_array_equal(np.isnan(trace.y), np.abs(trace.x) < 1)


def test_notable_rows_keep_their_numbers_when_others_are_dropped():
    y = [None, 2.1, 2.9, 4.1, 15, 5.9, 7.1, 8]
    shown = diagnostics_of(gf.fit("y ~ x", {"x": range(1, 9), "y": y}, exclude=[2])._fitted)
    assert shown.residuals.notable.rows["row"][0] == 5


def test_a_log_fits_residuals_are_of_the_logs():
    x, y = np.arange(1, 7), np.array([15, 37, 52, 59, 83, 92])
    fit = gf.fit("y ~ x", {"x": x, "y": y}, curve="exponential", log_fit=True)
    expected = np.log(y) - np.polyval(np.polyfit(x, np.log(y), 1), x)
    assert_allclose(diagnostics_of(fit._fitted).residuals.cloud.y, expected)


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(5)
    x = np.sort(rng.normal(size=40_000))
    y = 2 * x + rng.standard_t(6, len(x))
    y[12_344] = 400
    return x, y, gf.fit("y ~ x", {"x": x, "y": y})


def test_many_rows_are_counted_and_the_extreme_ones_kept(large):
    x, y, fit = large
    shown = scene_of(fit._fitted)
    density = shown.cloud.density
    assert_array_equal(density.counts, np.histogram2d(x, y, density.counts.shape)[0])
    assert 12_345 in shown.cloud.rows["row"] and len(shown.cloud.x) <= 300
    # The rows are sorted, so a sample from the head of the table would all be on one side.
    assert 15 <= (shown.measured["x"] > 0).sum() <= 25


def test_the_picture_does_not_depend_on_the_blocks(large):
    whole = scene_of(large[2]._fitted)
    with tuned(block_rows=1_777, threads=2):
        pieces = scene_of(large[2]._fitted)
    assert_array_equal(pieces.cloud.density.counts, whole.cloud.density.counts)
    assert_array_equal(pieces.cloud.rows["row"], whole.cloud.rows["row"])
    assert_array_equal(pieces.measured["row"], whole.measured["row"])


def test_binned_quantiles_follow_the_exact_ones_despite_a_wild_row(large):
    fit = large[2]
    shown, rows = diagnostics_of(fit._fitted), fit.rows()
    exact = np.sort(rows["std_residual"])
    expected = ndtri((np.arange(fit.n) + 0.5) / fit.n)
    x, y, *_ = shown.normal.cloud
    assert 300 < len(x) < 2_200
    assert_allclose(y, np.interp(x, expected, exact), atol=0.01)
    assert_allclose(y[[0, -1]], exact[[0, -1]])
    worst = rows.sort("cooks_d", descending=True)["row"][:3].to_list()
    assert shown.influence.notable.rows["row"].tolist() == worst
