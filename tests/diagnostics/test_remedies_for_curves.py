"""Remedies for a fit that was chosen from the menu of curves."""

import numpy as np
import pytest

import goodfit as gf


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_the_line_is_offered_a_family_as_its_formula_is(family):
    rng, x = np.random.default_rng(1), np.linspace(1, 10, 200)
    y = rng.poisson(np.exp(0.3 * x - 1)) if family == "poisson" else rng.normal(x, 2) > 5
    data = {"x": x, "y": y.astype(int)}
    remedies = gf.fit("y ~ x", data, curve="linear").check().remedies
    (remedy,) = (each for each in remedies if each.kind == "family")
    assert remedy.fit.equation == gf.fit("y ~ x", data, family=family).equation


def test_a_curve_that_ran_away_is_still_checked():
    data = {"x": [0.03, 0.1, 0.3, 1, 3, 10, 30, 100], "y": [2, 9, 14, 38, 63, 91, 93, 101]}
    assert gf.fit("y ~ x", data, curve="gaussian").check().verdict != "adequate"
