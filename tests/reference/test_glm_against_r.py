"""Families × links × weights, offsets and factors, against the answers of record_glm.R."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.model.links import LINKS

RECORDED = json.loads(Path(__file__).with_name("glm.json").read_text())
DATA = pl.DataFrame(RECORDED["data"], strict=False)
MEASURES = ("deviance", "null_deviance", "df_null", "dispersion", "aic", "theta", "theta_std_error")


@pytest.fixture(params=RECORDED["cases"], ids=lambda c: f"{c['family']} {c['link']} {c['model']}")
def case(request):
    return request.param


def fit_of(case, data=DATA):
    weights = "w" if case["weighted"] else None
    return gf.fit(case["model"], data, family=case["family"], link=case["link"], weights=weights)


def assert_same(ours, theirs, name="", rtol=1e-7, atol=0):
    assert_allclose(ours, np.array(theirs, dtype=float), rtol=rtol, atol=atol, err_msg=name)


def assert_estimates(fit, case, rtol=1e-7):
    assert fit.converged
    table = fit.coefficients.drop_nulls()
    for name in ("estimate", "std_error"):
        assert_same(table[name], case[name], name, rtol)
    assert_same(np.log(table["p"] + 1e-300), np.log(np.add(case["p"], 1e-300)), "p", rtol, 1e-8)
    for name in MEASURES:
        if name != "null_deviance" or case[name] is not None:
            assert_same(getattr(fit, name), case[name], name, rtol)


def test_estimates_and_measures(case):
    assert_estimates(fit_of(case), case)


def test_the_same_in_blocks(case):
    with tuned(block_rows=50, threads=1):
        assert_estimates(fit_of(case, DATA.lazy()), case)


def test_rows_limits_and_robust_errors(case):
    fit = fit_of(case)
    rows = fit.rows().head(3)
    for name in ("fitted", "leverage", "deviance_residual", "pearson_residual", "cooks_d"):
        assert_same(rows[name], case[name], name, atol=1e-8)
    limits = fit.predict(DATA.head(3), "confidence")
    low, high = (LINKS[case["link"]].link(limits[end].to_numpy()) for end in ("low", "high"))
    quantile = stats.t.ppf(0.975, fit.estimates.df_errors)
    assert_same(abs(high - low) / 2 / quantile, case["link_error"])
    assert_same(fit.with_errors("HC0").coefficients["std_error"].drop_nulls(), case["hc0"])


@pytest.mark.parametrize("type", [1, 2])
def test_analysis_of_deviance(case, type):
    if (expected := case[f"type{type}"]) is not None:
        table = fit_of(case).anova(type).table
        first = case["null_deviance"] is None or case["model"].split("~")[1].startswith(" 0")
        ours = table["deviance"].to_numpy()[:-1]
        assert_same(ours[first:], np.atleast_1d(expected)[first:], atol=1e-7)
