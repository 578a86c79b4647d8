"""Marginal means, their pairs and joint tests, against what record_means.R recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import goodfit as gf

RECORDED = json.loads(Path(__file__).with_name("means.json").read_text())


def over(key):
    cases = RECORDED[key]
    return pytest.mark.parametrize(
        "case", cases, ids=[f"{c['model']} {c['options']}" for c in cases]
    )


def fit_of(case):
    return gf.fit(case["model"], RECORDED["data"], **dict(case["options"]))


def means_of(fit, case):
    return fit.means(case["factor"], case["by"], at=case["at"], scale=case["scale"])


def assert_columns(table, expected, names, **tolerances):
    for name in names:
        wanted = np.array(expected[name], float)
        assert_allclose(table[name].to_numpy(), wanted, err_msg=name, **tolerances)


@over("means")
def test_means(case):
    table = means_of(fit_of(case), case).table
    assert table.select(list(case["levels"])).to_dict(as_series=False) == case["levels"]
    assert_columns(table, case["means"], case["means"], rtol=1e-6)


@over("means")
def test_pairs(case):
    means = means_of(fit_of(case), case)
    assert_columns(means.pairs("holm"), case["holm"], case["holm"], rtol=1e-5, atol=1e-9)
    assert_columns(means.pairs(), case["tukey"], ["p"], rtol=1e-5, atol=1e-8)
    # R's qtukey is accurate to four decimals.
    assert_columns(means.pairs(), case["tukey"], ["ci_low", "ci_high"], rtol=1e-5, atol=1e-4)


@over("means")
def test_pairs_against_a_control(case):
    pairs, expected = means_of(fit_of(case), case).pairs("dunnett"), case["dunnett"]
    assert_columns(pairs, expected, ["estimate", "std_error", "t"], rtol=1e-5)
    # R integrates by simulation, to about 0.001.
    assert_columns(pairs, expected, ["p"], atol=0.002)
    for limit in ("ci_low", "ci_high"):
        reach = np.array(expected[limit], float) - pairs["estimate"].to_numpy()
        assert_allclose((pairs[limit] - pairs["estimate"]).to_numpy(), reach, rtol=0.015)


@over("means")
def test_a_loaded_model_gives_the_same_means(case, tmp_path):
    fit = fit_of(case)
    fit.save(tmp_path / "m.json")
    means, loaded = means_of(fit, case), means_of(gf.load(tmp_path / "m.json"), case)
    assert_columns(loaded.table, means.table, case["means"], rtol=1e-12)
    assert_columns(loaded.pairs(), means.pairs(), case["tukey"], rtol=1e-10)


@over("tests")
def test_joint_tests(case, tmp_path):
    fit = fit_of(case)
    fit.save(tmp_path / "m.json")
    for each in (fit, gf.load(tmp_path / "m.json")):
        test = each.test(*case["equations"])
        assert (test.f, test.df, test.p) == pytest.approx((case["f"], case["df"], case["p"]), 1e-5)


def test_the_textbook_examples(shared):
    folder = shared / "casebook"
    moore = gf.fit("conformity ~ fcategory * partner.status", folder / "Moore.csv")
    assert moore.means("partner.status").table["mean"].round(2).to_list() == [14.51, 9.59]
    pairs = gf.fit("weight ~ group", folder / "PlantGrowth.csv").means("group").pairs()
    assert pairs["contrast"].to_list() == ["ctrl - trt1", "ctrl - trt2", "trt1 - trt2"]
    assert pairs["p"].to_list() == pytest.approx([0.390871, 0.197996, 0.012006], abs=5e-7)
    test = gf.fit("prestige ~ income + education", folder / "Duncan.csv").test("income = education")
    assert (test.f, test.p) == pytest.approx((0.068233, 0.795204), abs=5e-7)
