"""Every family against R's nls, and log fits against lm. See record_curves.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.estimators.curves.menu import CURVES

R = json.loads(Path(__file__).with_name("curves.json").read_text(encoding="utf-8"))


def table(name):
    return {"x": R["x"], "w": R["w"], "y": R["curves"][name]["y"]}


@pytest.mark.parametrize("weighting", ["plain", "weighted"])
@pytest.mark.parametrize("name", R["curves"])
def test_a_family_agrees_with_nls(name, weighting):
    expected = R["curves"][name][weighting]
    fit = gf.fit("y ~ x", table(name), curve=name, weights="w" if weighting != "plain" else None)
    assert list(fit.coef) == list(expected["estimate"])
    assert fit.coef == pytest.approx(expected["estimate"], rel=1e-6)
    assert_allclose(fit.coefficients["std_error"], expected["std_error"], rtol=1e-6)
    assert_allclose([fit.rse, fit.aic, fit.bic], [expected[k] for k in ("rse", "aic", "bic")], 1e-9)
    if weighting == "plain":
        assert_allclose(fit.with_errors("HC0").coefficients["std_error"], expected["hc0"], 1e-5)


@pytest.mark.parametrize("name", R["curves"])
def test_a_family_typed_out_is_the_same_fit(name):
    chosen = gf.fit("y ~ x", table(name), curve=name, weights="w")
    typed = gf.fit(f"y = {CURVES[name].form}", table(name), weights="w")
    assert typed.rse == pytest.approx(R["curves"][name]["weighted"]["rse"], rel=1e-9)
    assert typed.ss_reg == pytest.approx(chosen.ss_reg, rel=1e-7)
    assert_allclose(typed.rows().to_numpy(), chosen.rows().to_numpy(), rtol=1e-5)
    intervals = [fit.predict([1, 11], "confidence").to_numpy() for fit in (typed, chosen)]
    assert_allclose(*intervals, rtol=1e-6)


@pytest.mark.parametrize("name", R["logs"])
def test_a_log_fit_carries_over_the_regression_of_ln_y(name):
    expected = {key: np.array(value) for key, value in R["logs"][name].items()}
    fit = gf.fit("y ~ x", table("exponential"), curve=name, log_fit=True, weights="w")
    raised = np.array([True, name == "exponential"])
    estimates = np.where(raised, np.exp(expected["estimate"]), expected["estimate"])
    limits = np.where(raised[:, None], np.exp(expected["limits"]), expected["limits"])
    assert_allclose(list(fit.coef.values()), estimates, rtol=1e-10)
    assert_allclose(fit.coefficients["ci_low", "ci_high"].to_numpy(), limits, rtol=1e-10)
    assert fit.r2_log == pytest.approx(expected["r2"], rel=1e-10)
    for column in ("leverage", "std_residual", "cooks_d"):
        assert_allclose(fit.rows()[column], expected[column], rtol=1e-9)
    predicted = fit.predict([2, 12], "confidence")["predicted", "low", "high"]
    assert_allclose(predicted.to_numpy(), expected["confidence"], rtol=1e-10)
    robust = fit.with_errors("HC3").coefficients["std_error"]
    assert_allclose(robust, expected["hc3"] * np.where(raised, estimates, 1), rtol=1e-9)
