"""A new reading's limits use its own known error, and never a sigma of 1 in whatever units."""

import numpy as np
import pytest

import goodfit as gf

X, SD = np.array([1.0, 2, 3, 4, 5]), np.array([0.1, 0.1, 0.2, 0.2, 0.3])
FIT = gf.fit("y ~ x", {"x": X, "y": [2.1, 3.9, 6.2, 7.8, 10.1], "sd": SD}, sigma="sd")


def test_without_the_error_there_are_no_limits():
    with pytest.warns(gf.GoodfitWarning, match="own error, as the fit had in 'sd'"):
        found = (
            FIT.invert(5).row(0, named=True),
            FIT.predict([2.5], "prediction").row(0, named=True),
        )
    assert [(row["low"], row["high"]) for row in found] == [(None, None)] * 2
    assert found[0]["x"] == pytest.approx(2.5, abs=0.05)


def test_unknowns_take_the_error_of_their_mean():
    plate = {"sample": ["a", "a", "b"], "OD": [4.9, 5.1, 7], "sd": [0.3, 0.4, None]}
    a, b = FIT.unknowns(plate, "OD", replicates="sample").rows(named=True)
    design = np.column_stack([np.ones(5), X]) / SD[:, None]
    covariance = np.linalg.inv(design.T @ design)
    for x in (a["low"], a["high"]):
        variance = (0.3**2 + 0.4**2) / 4 + np.array([1, x]) @ covariance @ [1, x]
        gap = abs(5 - FIT.coef["(Intercept)"] - FIT.coef["x"] * x)
        assert gap == pytest.approx(1.959964 * np.sqrt(variance), rel=1e-6)
    assert b["x"] is not None and b["low"] is None
