"""Comparisons, shares, groups, cross-validation and intervals, against record_measures.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import goodfit as gf
from goodfit.model_selection.kfold import folds_for
from goodfit.numerics.r2_distribution import population_r2

R = json.loads(Path(__file__).with_name("measures.json").read_text(encoding="utf-8"))
DATA = R["data"]
DECAY = "decay = A*exp(-k*c) + z"


def weights(case):
    return "w" if case["weighted"] else None


def cases(name, label="model"):
    return pytest.mark.parametrize("case", R[name], ids=lambda case: str(case[label]))


@cases("nested", "small")
def test_f_test(case):
    fits = [gf.fit(case[size], DATA, weights=weights(case)) for size in ("small", "large")]
    for ordered in (fits, fits[::-1]):
        row = gf.compare(*ordered).rows[1]
        assert (row.df, row.f, row.p) == approx((case["df"], case["f"], case["p"]), rel=1e-9, abs=0)


def test_f_test_of_curves():
    comparison = gf.compare("decay = A*exp(-k*c)", DECAY, data=DATA)
    assert {"f": comparison.f, "p": comparison.p} == approx(R["nested_curves"], rel=1e-8, abs=0)


@cases("shares")
def test_shares(case):
    fit = gf.fit(case["model"], DATA, weights=weights(case))
    assert fit.r2_shares() == approx(case["shares"], rel=1e-9)


@cases("groups")
def test_groups(case):
    table = gf.fit_groups(case["model"], DATA, by="site", weights=weights(case))
    assert table["site"].to_list() == list(case["rows"])
    for row, expected in zip(table.to_dicts(), case["rows"].values(), strict=True):
        for name in ("r2", "adj_r2", "rse"):
            assert row[name] == approx(expected[name], rel=1e-9)
        for name, suffix in (("estimate", ""), ("std_error", "_std_error"), ("p", "_p")):
            found = [row[term + suffix] for term in expected["terms"]]
            assert found == approx(expected[name], rel=1e-9, abs=0)


def test_the_folds_are_those_that_r_was_given():
    folds = folds_for(gf.fit("y ~ a", DATA)._fitted, 5, 0)
    assert folds.of(np.arange(1, 61)).tolist() == DATA["fold"]


@cases("cross_validated")
def test_cross_validation(case):
    score = gf.fit(case["model"], DATA, weights=weights(case)).cross_validate(5).to_dict()
    assert {name: score[name] for name in case["score"]} == approx(case["score"], rel=1e-9)


def test_cross_validation_of_a_curve():
    score, expected = gf.fit(DECAY, DATA).cross_validate(5).to_dict(), R["cross_validated_curve"]
    assert {name: score[name] for name in expected} == approx(expected, abs=1e-8)


@cases("intervals", "n")
def test_interval(case):
    tail = (1 - case["level"]) / 2
    found = [
        population_r2(1 - case["r2"], at, case["n"], case["p"], "normal") for at in (tail, 1 - tail)
    ]
    assert found == approx([case["low"], case["high"]], abs=1e-8)
