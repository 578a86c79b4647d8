"""Robust fits against robustbase's lmrob, as record_robust.R recorded it."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtri

import goodfit as gf

RECORD = json.loads(Path(__file__).with_name("robust.json").read_text())


def long_table():
    i = np.arange(1, 30_001)
    x, z, w, noise, shifted = (i * np.sqrt(prime) % 1 for prime in (2, 3, 7, 5, 11))
    g = np.where(i % 3000 == 0, "rare", np.array(["a", "b"])[i % 2])
    y = 1 + 10 * x - ndtri(z) + 2 * (g == "rare") + ndtri(noise) + 4 * (shifted < 0.2)
    return {"x": 10 * x, "z": ndtri(z), "w": 0.5 + w, "g": g, "y": y}


@pytest.mark.parametrize(
    "case", RECORD["fits"], ids=lambda case: f"{case['table']}:{case['model']}:{case['weights']}"
)
def test_lmrob(case):
    table = RECORD["tables"].get(case["table"]) or long_table()
    fit = gf.fit(case["model"], table, weights=case["weights"], method="robust")
    found = fit.coefficients.filter(fit.coefficients["estimate"].is_finite())
    gaps = (found["estimate"].to_numpy() - case["estimates"]) / case["errors"]
    assert np.abs(gaps).max() < 0.01
    assert_allclose(found["std_error"], case["errors"], rtol=2e-3)
    assert fit.rse == pytest.approx(case["scale"], rel=1e-4)
    assert fit.r2_robust == pytest.approx(case["r2"], abs=1e-4)
    assert_allclose(fit.rows()["weight"][:5], case["first_weights"], atol=1e-3)
