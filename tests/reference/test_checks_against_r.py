"""Each standard statistic of `check` against what record_checks.R recorded, to 8 digits."""

import json
from pathlib import Path

import pytest

import goodfit as gf
from goodfit.data.threads import tuned

RECORDED = json.loads(Path(__file__).with_name("checks.json").read_text(encoding="utf-8"))


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=0)


def numbers(check):
    return [check.statistic, check.p]


@pytest.mark.parametrize("block_rows", [None, 7])
@pytest.mark.parametrize("r", RECORDED["models"], ids=lambda r: f"{r['formula']} {r['rows']}")
def test_statistics_agree_with_r(r, block_rows):
    data = {name: values[: r["rows"]] for name, values in RECORDED["data"].items()}
    with tuned(block_rows=block_rows):
        fit = gf.fit(r["formula"], data, weights=r["weights"])
        found, by_time, predicted = fit.check(), fit.check(order="time"), fit.predicted_r2()

    assert numbers(found["linearity"]) == close(r["reset"])
    assert numbers(found["constant_variance"]) == close(r["breusch_pagan"])
    assert numbers(found["independence"]) == close(r["durbin_watson"])
    assert numbers(by_time["independence"]) == close(r["durbin_watson_by_time"])
    assert numbers(found["normality"]) == close(r["shapiro_wilk"])
    assert numbers(found["influence"]) == close(r["outlier"])
    influence = found["influence"].details
    assert influence["furthest_row"] == r["outlier_row"]
    assert [influence["max_cooks_d"], influence["max_cooks_d_row"]] == close(r["cooks_d"])
    assert influence["max_leverage"] == close(r["leverage"])
    assert found["scaled_residuals"].details["within"] == r["within_two"]
    assert found["independence"].details["runs"] == r["runs"]
    assert found["overfitting"].details["press"] == close(r["press"])
    assert [found["overfitting"].statistic, predicted] == close([r["predicted_r2"]] * 2)

    curvature = {
        row["term"]: [row["f"], row["p"]] for row in found["linearity"].details["curvature"]
    }
    for term, expected in dict(r["curvature"]).items():
        assert curvature[term] == close(expected)
    if "lack_of_fit" in r:
        assert numbers(found["lack_of_fit"]) == close(r["lack_of_fit"])
    if "gvif" in r:
        terms = found["collinearity"].details["terms"]
        assert {row["term"]: row["gvif"] for row in terms} == close(r["gvif"])
