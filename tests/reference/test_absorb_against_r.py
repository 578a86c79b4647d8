"""Absorbed factors against R's lm() with indicators, and fixest's standard errors."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf

RECORDED = json.loads(Path(__file__).with_name("absorb.json").read_text())
DATA = pl.DataFrame(RECORDED["data"], strict=False)
ERRORS = {
    **{kind: {"kind": kind} for kind in ("classical", "HC0", "HC1")},
    **{
        by: {"kind": "cluster", "cluster": by.split("+")}
        for by in ("firm", "state", "wide", "firm+year")
    },
}


def label(case):
    return f"{case['terms'][0]} | {'+'.join(case['absorb'])}" + ", weighted" * case["weighted"][0]


def assert_agrees(ours, recorded):
    assert_allclose(np.array(ours, dtype=float), np.array(recorded, dtype=float), rtol=1e-7)


@pytest.fixture(scope="module", params=RECORDED["cases"], ids=label)
def both(request):
    case = request.param
    weights = "w" if case["weighted"][0] else None
    return gf.fit(f"y ~ {case['terms'][0]}", DATA, absorb=case["absorb"], weights=weights), case


def test_estimates_and_measures(both):
    fit, case = both
    assert list(fit.coef) == case["names"]
    assert_agrees(list(fit.coef.values()), case["estimates"])
    measures = fit.n, fit.df_resid, fit.r2, fit.r2_within, fit.rse, fit.aic, fit.bic, fit.ss_reg
    assert_agrees(measures, case["measures"])
    assert_agrees([row.ss for row in fit.anova().rows], case["anova"])


def test_standard_errors(both):
    fit, case = both
    estimated = ~np.isnan(list(fit.coef.values()))
    for name in ERRORS.keys() & case.keys():
        errors = fit.with_errors(**ERRORS[name]).coefficients["std_error"].to_numpy()
        assert_agrees(errors if name == "classical" else errors[estimated], case[name])


def test_fitted_values(both):
    fit, case = both
    assert_agrees(fit.rows()["fitted"][[0, 1, 2, -1]], case["fitted"])
    assert_agrees(fit.predict(DATA.head(3))["predicted"], case["fitted"][:3])


def test_leverage_and_intervals(both):
    fit, case = both
    rows = fit.rows()
    assert_agrees(rows["leverage"][[0, 1, 2, -1]], case["leverage"])
    assert_agrees(rows["cooks_d"][:3], case["cooks_d"])
    assert_agrees(fit.predict(DATA.head(3), "confidence")[:, 2], case["high"])


def test_petersen(shared):
    fit = gf.fit("y ~ x | firm", next(shared.rglob("PetersenCL.csv")))
    found = fit.coef["x"], fit.coefficients["std_error"][0], fit.r2, fit.r2_within
    assert found == pytest.approx((0.969875, 0.029701, 0.649654, 0.191596), abs=5e-7)
