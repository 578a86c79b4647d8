"""Held parameters and known errors. Expected values are from R's lm and nls."""

import numpy as np
import polars as pl
import pytest
from command_line import as_json, output_of
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.threads import tuned

BOD = {"Time": [1, 2, 3, 4, 5, 7], "demand": [8.3, 10.3, 19, 16, 15.6, 19.8]}
RISE = "demand = A*(1 - exp(-k*Time))"


def errors(fit):
    return fit.coefficients["std_error"].to_numpy()


@pytest.fixture
def bars(shared):
    return shared / "reported" / "error_bars.csv"


def test_a_fixed_parameter_is_not_estimated():
    fit = gf.fit(RISE, BOD, fixed={"A": 20}, start={"A": 3})
    assert fit.coef == pytest.approx({"A": 20, "k": 0.4758317113}) and fit.df_resid == 5
    assert_allclose(errors(fit), [np.nan, 0.07905126706], rtol=1e-6)
    assert fit.refit(fixed=None).df_resid == 4


def test_a_curve_takes_fixed():
    fit = gf.fit("y ~ x", {"x": [1, 2, 3], "y": [2, 5, 5]}, curve="linear", fixed={"b": 0})
    assert fit.coef == pytest.approx({"m": 27 / 14, "b": 0}) and fit.df_resid == 2


def test_known_errors_give_absolute_standard_errors(bars):
    table = pl.read_csv(bars)
    for options in (
        {"sigma": "sigma"},
        {"sigma": "sqrt(sigma^2)"},
        {"sigma": table["sigma"].to_numpy()},
        {"sigma": 0.05},
        {"sigma": "sigma", "method": "least_squares"},
    ):
        with tuned(block_rows=3):
            fit = gf.fit("y ~ x", table.lazy(), **options).refit(where="x > 0")
        assert_allclose(errors(fit), [0.034156502553, 0.005504818826])
        assert (fit.chi2, fit.aic) == pytest.approx((656.3878788, 618.852004))
        assert fit.f == pytest.approx(132576.4 - 656.3878788) and fit.f_p < 1e-15
    line = gf.fit("y ~ x", table, curve="linear", sigma="sigma")
    assert_allclose(errors(line), [0.005504818826, 0.034156502553])
    assert fit.anova().rows[0].f == pytest.approx(fit.f)


def test_an_equation_with_known_errors(tmp_path):
    gf.fit(RISE, BOD, sigma="1 + Time/4").save(tmp_path / "model.json")
    fit = gf.load(tmp_path / "model.json")
    assert_allclose(errors(fit), [2.151667673, 0.139466272], rtol=1e-6)
    assert (fit.chi2, fit.chi2_p) == pytest.approx((8.19981716689, 0.08452685633))
    # Far along the plateau the mean is A, and a new reading there has a sigma of 26.
    (row,) = fit.predict(100, "prediction").to_dicts()
    assert row["high"] - row["predicted"] == pytest.approx(1.959964 * np.hypot(2.151667673, 26))


def test_known_errors_need_no_residuals():
    fit = gf.fit("y ~ x", {"x": [0, 1], "y": [1, 3]}, sigma=0.5)
    assert_allclose(errors(fit), [0.5, 0.5**0.5])
    assert fit.chi2 == 0 and np.isnan(fit.chi2_p)


def test_nested_models_are_tested_by_the_fall_in_chi2(bars):
    comparison = gf.compare("y ~ x", "y ~ x + I(x^2)", data=bars, sigma="sigma")
    assert comparison.p == pytest.approx(0.16373, abs=1e-4)  # χ² of 1.939394 on 1 df


def test_each_group_takes_its_own_sigmas():
    table = {"g": list("aabb"), "x": [0, 1, 0, 1], "y": [1, 3, 2, 5], "s": [1, 1, 2, 2]}
    for sigma in ("s", table["s"]):
        groups = gf.fit_groups("y ~ x", table, by="g", sigma=sigma)
        assert_allclose(groups["x_std_error"], [2**0.5, 8**0.5])


@pytest.mark.parametrize(
    ("model", "options", "said"),
    [
        (RISE, {"fixed": {"B": 1}}, "fixed names 'B'"),
        (RISE, {"fixed": {"A": "x"}}, "finite number"),
        ("demand ~ Time", {"fixed": {"Time": 1}}, "offset"),
        (RISE, {"sigma": "Time - 3"}, "sigma is -2"),
        (RISE, {"sigma": [1, 1, 0, 1, 1, 1]}, "sigma is 0"),
        (RISE, {"sigma": [1, 1]}, "2 values of sigma"),
        (RISE, {"sigma": 1, "weights": "Time"}, "Leave out weights"),
        (RISE, {"sigma": 1, "method": "robust"}, "does not apply"),
        ("demand ~ Time", {"sigma": 1, "family": "gamma"}, "does not apply"),
        ("demand ~ Time", {"sigma": 1, "curve": "median_median"}, "weights"),
    ],
)
def test_refusals(model, options, said):
    with pytest.raises(gf.GoodfitError, match=said):
        gf.fit(model, BOD, **options)


def test_a_missing_sigma_drops_its_row():
    assert gf.fit(RISE, BOD, sigma=[1, None, 1, 1, -1, 1], exclude=[5]).n == 4


def test_the_command_line(bars, shared):
    assert "Chi-squared: 656.4 on 8" in output_of("fit", bars, "y ~ x", "--sigma", "sigma")
    held = as_json("fit", shared / "casebook" / "BOD.csv", RISE, "--fixed", "A=20")
    assert held["coefficients"][1]["estimate"] == pytest.approx(0.4758317113)


def test_the_f_line_has_hotellings_degrees_of_freedom(shared):
    fit = gf.fit("level ~ poly(year, 2)", shared / "casebook" / "LakeHuron.csv", errors="HAC")
    assert f"on 2 and {fit.estimates.df_errors - 1:.0f} DF" in str(fit.summary())


def test_chi2_is_a_check(bars):
    def check(**options):
        adequacy = gf.fit("y ~ x", bars, **options).check()
        return adequacy, {each.name: each.status for each in adequacy.checks}.get("chi2")

    adequacy, status = check(sigma="sigma")
    assert (adequacy.verdict, adequacy.cause, status) == ("inadequate", "chi2", "fail")
    assert [check(sigma=sigma)[1] for sigma in (0.45, 5, None)] == ["pass", "warn", None]


def test_no_remedy_moves_y_off_the_scale_of_sigma():
    x = np.linspace(1, 5, 40)
    table = {"x": x, "y": np.exp(x) + np.random.default_rng(0).normal(0, 1, 40)}
    remedies = gf.fit("y ~ x", table, sigma=1).check().remedies
    assert remedies and all(each.fit.estimates.response == "y" for each in remedies)


def test_a_fixed_parameter_needs_no_dose_and_costs_no_degree_of_freedom():
    doses = {"x": [1, 2, 4], "y": [20, 50, 80]}
    fit = gf.fit("y ~ x", doses, curve="4pl", fixed={"bottom": 0, "top": 100})
    assert fit.coef == pytest.approx({"bottom": 0, "top": 100, "ec50": 2, "hill": 2})
    exact = {"x": [1, 2, 3], "y": [2, 4, 6]}
    assert gf.fit("y ~ x", exact, curve="linear", fixed={"b": 0}).df_resid == 2
