"""What follows from a fit must respect the rows that it cannot, or will not, explain."""

import json
import math

import numpy as np
import pytest

import goodfit as gf

# Level c has only yeses. Without it, the other rows give x the same estimate and HC0 error.
PARTLY = {
    "x": [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, 2, 4, 5],
    "g": [*"aaaaaabbbbbbccc"],
    "y": [0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1],
}


def test_a_separating_term_has_no_wald_test_and_the_others_keep_theirs():
    fit = gf.fit("y ~ x + g", PARTLY, family="binomial", errors="HC0")
    rest = fit.refit(where='g != "c"')
    x, g, _ = fit.anova(type=2).table["p"]
    assert g is None and x == pytest.approx(rest.coefficients["p"][1], rel=1e-4)
    assert math.isnan(gf.compare(fit.refit("y ~ x"), fit).p)
    assert gf.compare(fit.refit("y ~ g"), fit).p == pytest.approx(x, rel=1e-4)


def test_complete_separation_has_no_wald_test():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]}
    assert gf.fit("y ~ x", data, family="binomial", errors="HC0").anova().table["p"][0] is None


def test_a_robust_fit_smears_without_the_rows_that_it_rejects():
    x = np.arange(20.0)
    y = np.exp(x / 10 + np.tile([0.1, -0.1, -0.05, 0.05], 5) + 9 * (x == 7))
    fit = gf.fit("log(y) ~ x", {"x": x, "y": y}, method="robust")
    kept = np.delete(fit.rows()["residual"].to_numpy(), 7)
    expected = np.exp(fit.predict(10)["predicted"][0] + kept).mean()
    assert fit.predict(10, scale="response")["predicted"][0] == pytest.approx(expected, rel=1e-7)


def test_a_saved_glm_gives_the_same_json(tmp_path):
    fit = gf.fit("y ~ x", PARTLY, family="binomial")
    fit.save(tmp_path / "model.json")
    assert json.dumps(gf.load(tmp_path / "model.json").to_dict()) == json.dumps(fit.to_dict())
