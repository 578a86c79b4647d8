"""Weights from the fitted values. Expected values are from R's nls, refitted, and quasi glm."""

import polars as pl
import pytest
from command_line import as_json
from numpy.testing import assert_allclose

import goodfit as gf

RELATIVE = "1/fitted^2"


@pytest.fixture
def treated(shared):
    return pl.read_csv(shared / "casebook" / "Puromycin.csv").head(12)


@pytest.mark.parametrize(
    ("model", "curve"), [("rate = Vm*conc/(K + conc)", None), ("rate ~ conc", "michaelis_menten")]
)
def test_a_curve(model, curve, treated):
    fit = gf.fit(model, treated, curve=curve, weights=RELATIVE)
    expected = [[202.539891, 13.0550194], [0.0507426729, 0.00859879544]]
    assert_allclose(fit.coefficients["estimate", "std_error"], expected, rtol=1e-6)
    assert fit.rse == pytest.approx(0.136539991) and len(fit.rows()) == 12


def test_a_formula_and_its_saved_prediction_limits(treated, tmp_path):
    gf.fit("rate ~ conc", treated, weights=RELATIVE).save(tmp_path / "model.json")
    fit = gf.load(tmp_path / "model.json")
    expected = [[91.91499944, 10.77210602], [151.64189446, 37.93084373]]
    assert_allclose(fit.coefficients["estimate", "std_error"], expected, rtol=1e-6)
    limits = fit.predict(0.5, "prediction")["low", "high"]
    assert_allclose(limits, [[67.70617039, 267.76572296]], rtol=1e-6)
    # The upper limit at 0.5 is the highest reading that is consistent with 0.5.
    assert fit.invert(267.76572296)["low"][0] == pytest.approx(0.5, rel=1e-5)


def test_groups_and_the_command_line(shared):
    path = shared / "casebook" / "Puromycin.csv"
    for model in ("rate ~ conc", "rate = a + b*conc"):
        groups = gf.fit_groups(model, path, by="state", weights=RELATIVE)
        assert groups["conc" if "~" in model else "b"][0] == pytest.approx(151.64189446)
    fit = as_json("fit", path, "rate ~ conc", "--weights", RELATIVE, "--exclude", "13-23")
    assert fit["coefficients"][1]["estimate"] == pytest.approx(151.64189446)


def test_a_column_called_fitted_is_a_column(treated):
    fit = gf.fit("rate ~ conc", treated.with_columns(fitted=1), weights=RELATIVE)
    assert fit.coef == pytest.approx(gf.fit("rate ~ conc", treated).coef)


def test_a_prediction_takes_its_weight_from_the_predicted_response(shared):
    model = "conc = a*exp(-b*time) + c*exp(-d*time)"
    fit = gf.fit(
        model, shared / "casebook" / "Indometh.csv", where="Subject == 1", weights="1/conc^2"
    )
    assert_allclose(fit.predict(6, "prediction")["low", "high"], [[0.058, 0.082]], atol=5e-4)


def test_refusals(treated):
    for options in ({"method": "robust"}, {"family": "gamma"}):
        with pytest.raises(gf.GoodfitError, match="can use 'fitted'"):
            gf.fit("rate ~ conc", treated, weights=RELATIVE, **options)
    with pytest.raises(gf.GoodfitError, match="fitted value is 0"):
        gf.fit("y ~ 0 + x", {"x": [0, 1, 2], "y": [0, 1, 3]}, weights=RELATIVE)


@pytest.mark.parametrize("curve", ["power", "michaelis_menten"])
def test_limits_and_figures(curve, shared):
    fit = gf.fit(
        "rate ~ conc", shared / "casebook" / "Puromycin.csv", curve=curve, weights=RELATIVE
    )
    assert "profile limits" in str(fit.summary())
    assert fit.plot().axes[0].lines and fit.plot(by="state").axes[0].lines
