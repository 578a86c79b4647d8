"""Clustered and HAC errors: known answers, kinds of key, and what is refused."""

import datetime as dt
import math

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.inference.covariance import score_sums

N = 120


def table():
    rng = np.random.default_rng(1)
    unit, x, z = rng.integers(12, size=N), rng.normal(size=N), rng.normal(size=N)
    y = x + rng.normal(size=12)[unit] + rng.normal(size=N)
    return pl.DataFrame({"y": y, "x": x, "z": z, "unit": unit, "time": rng.permutation(N)})


DATA = table()


def error_of(fit):
    return fit.coefficients["std_error"][1]


def test_the_known_answers(shared):
    petersen = gf.fit("y ~ x", shared / "casebook" / "PetersenCL.csv", cluster="firm")
    assert error_of(petersen) == pytest.approx(0.050596, abs=5e-7)
    two_way = petersen.with_errors("cluster", cluster=["firm", "year"])
    assert error_of(two_way) == pytest.approx(0.053558, abs=5e-7)
    lake = gf.fit("level ~ year", shared / "casebook" / "LakeHuron.csv", errors="HAC", lags=4)
    assert error_of(lake) == pytest.approx(0.0071783, abs=5e-8)
    model = "conformity ~ fcategory * partner.status"
    rows = gf.fit(model, shared / "casebook" / "Moore.csv", errors="HC3").anova(2).rows[:-1]
    assert [row.f for row in rows] == pytest.approx([0.376606, 14.04544, 2.829362], rel=2e-6)


@pytest.mark.parametrize(
    "label",
    [
        lambda unit: f"site {unit}",
        lambda unit: unit / 7,
        lambda unit: float(unit - 5),
        lambda unit: unit * 10**9,
        lambda unit: 2**62 + unit,
        lambda unit: dt.date(2020, 1, 1) + dt.timedelta(unit),
    ],
)
def test_any_labels_give_the_same_clusters(label, tmp_path, monkeypatch):
    expected = gf.fit("y ~ x", DATA, cluster=["unit", "time"]).vcov
    data = DATA.with_columns(unit=pl.Series([label(unit) for unit in DATA["unit"]]))
    data.write_csv(tmp_path / "data.csv")
    monkeypatch.setattr(score_sums, "_PENDING_CELLS", 30)
    for source in (data, data.lazy(), tmp_path / "data.csv"):
        with tuned(block_rows=7):
            assert_allclose(gf.fit("y ~ x", source, cluster=["unit", "time"]).vcov, expected)


def test_a_cluster_for_each_row_is_hc1():
    fit = gf.fit("y ~ x", DATA, cluster="time")
    assert_allclose(fit.vcov, fit.with_errors("HC1").vcov)
    assert_allclose(fit.vcov, fit.with_errors("HAC", lags=0).vcov)


def test_the_default_hac_is_the_cosine_estimate_with_hotellings_test():
    fit, ordered = gf.fit("y ~ x + z", DATA, errors="HAC", order="time"), DATA.sort("time")
    X, y = np.column_stack([np.ones(N), ordered["x"], ordered["z"]]), ordered["y"].to_numpy()
    coefficients = np.linalg.lstsq(X, y)[0]
    count = 9  # 0.4 · 120^⅔ is 9.7
    cosines = np.cos(np.pi * np.outer(np.arange(1, count + 1), np.arange(N) + 0.5) / N)
    half = cosines @ (X * (y - X @ coefficients)[:, None]) @ np.linalg.inv(X.T @ X)
    expected = 2 / count * half.T @ half * N / (N - 3)
    assert_allclose(fit.vcov, expected)
    t = coefficients[2] / math.sqrt(expected[2, 2])
    assert fit.coefficients["p"][2] == pytest.approx(2 * stats.t.sf(abs(t), count))
    wald = coefficients[1:] @ np.linalg.solve(expected[1:, 1:], coefficients[1:])
    f = wald / 2 * (count - 1) / count
    comparison = gf.compare(gf.fit("y ~ 1", DATA), fit)
    assert (fit.f, comparison.f) == pytest.approx((f, f))
    assert comparison.p == pytest.approx(stats.f.sf(f, 2, count - 1))


def test_more_terms_than_clusters_have_no_joint_test():
    data = DATA.with_columns(half=pl.col("unit") % 2)
    fit = gf.fit("y ~ x + z", data, cluster="half")
    assert math.isnan(fit.f) and error_of(fit) > 0
    assert "cannot test" in gf.compare(gf.fit("y ~ 1", data), fit).conclusions[0]


def test_a_negative_variance_is_no_standard_error():
    data = DATA.with_columns(period=pl.col("time") % 5)
    fit = gf.fit("y ~ x + factor(period) + factor(unit)", data, cluster=["unit", "period"])
    negative = fit.vcov.diagonal() < 0
    assert negative.any() and "negative variance" in fit.notes[-1]
    assert fit.coefficients["std_error"].is_null().to_list() == negative.tolist()


def test_the_errors_of_either_model_reach_their_comparison():
    small, large = gf.fit("y ~ x", DATA), gf.fit("y ~ x + z", DATA)
    clustered = large.with_errors("cluster", cluster="unit")
    expected = pytest.approx(clustered.coefficients["p"][2])
    assert gf.compare(small, clustered).p == expected
    assert gf.compare(large, small.with_errors("cluster", cluster="unit")).p == expected
    assert gf.compare(small, clustered.refit("y ~ I(x + z) + I(x - z)")).p == expected


def test_a_curve_is_tested_with_its_errors_as_the_formula_is():
    options = {"data": DATA, "errors": "HC3"}
    curves = gf.compare("y = a*x", "y = a*x + b*z + c", **options)
    assert curves.f == pytest.approx(gf.compare("y ~ 0 + x", "y ~ x + z", **options).f)
    bent = gf.fit("y = exp(a)*x + b", **options).anova().rows[0]
    assert bent.f == pytest.approx(gf.fit("y ~ x", **options).f)


@pytest.mark.parametrize("options", [{}, {"errors": "HC1"}])
def test_absorbed_factors_give_the_tests_of_their_indicators(options):
    absorbed = gf.fit("y ~ x + z", DATA, absorb="unit", **options)
    written = gf.fit("y ~ factor(unit) + x + z", DATA, **options).anova(2).rows[1:3]
    assert [row.p for row in absorbed.anova(2).rows[:2]] == pytest.approx([r.p for r in written])
    assert gf.compare(absorbed.refit("y ~ x"), absorbed).p == pytest.approx(written[1].p)


def test_absorbed_factors_are_tested_as_their_indicators_are():
    options = {
        "data": DATA.with_columns(g=pl.col("time") % 4, w=pl.col("time") + 9),
        "weights": "w",
    }
    absorbed = gf.compare("y ~ x", "y ~ x | unit", "y ~ x + z | unit + g", **options)
    written = ("y ~ x", "y ~ x + factor(unit)", "y ~ x + z + factor(unit) + factor(g)")
    for row, expected in zip(
        absorbed.rows[1:], gf.compare(*written, **options).rows[1:], strict=True
    ):
        assert (row.df, row.f, row.aicc) == pytest.approx((expected.df, expected.f, expected.aicc))
    assert math.isnan(gf.compare("y ~ z", "y ~ x | unit", **options).f)
    assert math.isnan(gf.compare("y ~ x | g", "y ~ x | unit", **options).f)
    assert math.isnan(gf.compare("y ~ x", "y ~ x | unit", errors="HC1", **options).f)
    assert "two ways" in gf.compare(written[1], "y ~ x | unit", **options).notes[0]


def test_a_robust_fit_is_tested_with_its_own_errors():
    small, large = (gf.fit(model, DATA, method="robust") for model in ("y ~ x", "y ~ x + z"))
    expected = pytest.approx(large.coefficients["p"][2])
    assert gf.compare(small, large).p == expected
    assert large.anova(1).rows[1].p == expected and large.anova(2).rows[1].p == expected


def test_a_gap_in_a_row_that_is_left_out_does_not_matter():
    data = DATA.with_columns(DATA["unit"].scatter(4, None))
    with pytest.raises(gf.GoodfitError, match="The cluster, 'unit', has no value in row 5"):
        gf.fit("y ~ x", data, cluster="unit")
    with pytest.raises(gf.GoodfitError, match="The order, 'unit', has no value in row 5"):
        gf.fit("y ~ x", data, errors="HAC", order="unit")
    fit = gf.fit("y ~ x", data, cluster="unit", where="!is.na(unit)")
    assert_allclose(fit.vcov, gf.fit("y ~ x", data.drop_nulls(), cluster="unit").vcov)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y ~ x", {"errors": "cluster"}, "Give it as cluster"),
        ("y ~ x", {"cluster": []}, "Give it as cluster"),
        ("y ~ x", {"cluster": "unit", "where": "unit == 3"}, "two clusters or more"),
        ("y ~ factor(unit)", {"cluster": "unit"}, "no variation between clusters"),
        ("y ~ x", {"errors": "HAC", "order": "name"}, "is text"),
        ("y ~ x", {"errors": "HAC", "order": ["unit", "time"]}, "one column"),
        ("y ~ x", {"errors": "HAC", "order": "unit", "where": "unit < 2"}, "among 2 times"),
        *(("y ~ x", {"errors": "HAC", "lags": k}, "from 0 to 119") for k in (-1, 2.5, True, N)),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, DATA.with_columns(name=pl.col("time").cast(str)), **options)
