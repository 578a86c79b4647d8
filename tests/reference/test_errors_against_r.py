"""Clustered and HAC errors and their Wald tests, against what record_errors.R recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import goodfit as gf

RECORDED = json.loads(Path(__file__).with_name("errors.json").read_text())
DATA, CASES = RECORDED["data"], RECORDED["cases"]
RTOL = 1e-7


def over(key):
    cases = [case for case in CASES if key in case]
    names = [f"{case['model']} {list(case['options'].values())}" for case in cases]
    return pytest.mark.parametrize("case", cases, ids=names)


def options_of(case):
    """R was given only the rows that have an x, even for a model without it."""
    return case["options"] | ({} if "x" in case["model"] else {"where": "!is.na(x)"})


def fit_of(case):
    return gf.fit(case["model"], DATA, **options_of(case))


def assert_same_p(found, expected):
    """A small p magnifies its statistic's error, so its logarithm is what agrees."""
    found, expected = np.array(found, float), np.array(expected, float)
    assert_allclose(np.log(found), np.log(expected), rtol=2 * RTOL, atol=RTOL)


@over("vcov")
def test_the_covariance_and_the_coefficients_tests(case):
    fit, expected = fit_of(case), np.array(case["vcov"])
    sizes = np.sqrt(abs(np.outer(expected.diagonal(), expected.diagonal())))
    assert_allclose(fit.vcov / sizes, expected / sizes, rtol=RTOL, atol=RTOL)
    assert_same_p(fit.coefficients["p"].to_numpy(), case["p"])


@over("nested")
def test_nested_models(case):
    comparison = gf.compare(case["small"], case["model"], data=DATA, **options_of(case))
    assert comparison.f == pytest.approx(case["nested"]["f"], rel=RTOL)
    assert_same_p(comparison.p, case["nested"]["p"])


@over("type_2")
def test_type_2(case):
    rows = fit_of(case).anova(type=2).rows[:-1]
    assert_allclose([row.f for row in rows], case["type_2"]["f"], rtol=RTOL)
    assert_same_p([row.p for row in rows], case["type_2"]["p"])


@over("type_1")
def test_type_1_and_the_overall_f(case):
    fit = fit_of(case)
    assert_allclose([row.f for row in fit.anova().rows[:-1]], case["type_1"], rtol=RTOL)
    assert fit.f == pytest.approx(case["f"], rel=RTOL)
