"""The base of a power is tested against 1, which is no growth."""

import numpy as np
import polars as pl
import pytest

import goodfit as gf

WAYS = [("y ~ x", {"curve": "exponential"}), ("y = a*b^x", {})]


@pytest.fixture
def flat(shared):
    return pl.read_csv(shared / "reported/flat.csv")


@pytest.mark.parametrize(
    ("model", "keywords"), [*WAYS, ("y ~ x", {"curve": "exponential", "log_fit": True})]
)
def test_no_growth_has_no_stars(flat, model, keywords, tmp_path):
    fit = gf.fit(model, flat, **keywords)
    rate = gf.fit("y = a*exp(k*x)", flat).coefficients["p"][1]
    assert fit.coefficients["p"][1] == pytest.approx(rate, abs=0.01)
    assert fit.coefficients["p"][0] < 1e-6
    assert any("against 1" in note for note in fit.notes)
    fit.save(tmp_path / "model.json")
    assert gf.load(tmp_path / "model.json").coefficients.equals(fit.coefficients)


@pytest.mark.parametrize("model", ["y = a*x^b", "y = a + b^2*x", "y = b*b^x"])
def test_other_parameters_are_tested_against_zero(flat, model):
    table = gf.fit(model, flat).coefficients
    np.testing.assert_allclose(table["t"], table["estimate"] / table["std_error"])


@pytest.mark.parametrize(("model", "keywords"), WAYS)
def test_groups_are_tested_as_on_their_own(model, keywords):
    x, g = np.tile(np.arange(8.0), 60), np.arange(60).repeat(8)
    data = {"x": x, "g": g, "y": 10 * 1.01**x + np.random.default_rng(0).normal(0, 0.2, 480)}
    table = gf.fit_groups(model, data, by="g", **keywords)
    own = [
        gf.fit(model, data, where=f"g == {k}", **keywords).coefficients["p"][1] for k in range(60)
    ]
    np.testing.assert_allclose(table["b_p"], own, rtol=1e-5)
