"""A curve's text starts with its parameters and their limits."""

from numpy.testing import assert_allclose

import goodfit as gf

RISE = "demand = A*(1 - exp(-k*Time))"


def test_parameters_come_before_residuals(shared):
    fit = gf.fit(RISE, shared / "casebook" / "BOD.csv")
    text = str(fit.summary())
    assert text.index("Coefficients, with 95%") < text.index("Residuals:")
    assert "profile limits" in text
    # The roots, by R's uniroot, of the profile sum of squares at its F cutoff.
    assert_allclose(fit.summary().profile_limits[1], [0.13139775, 1.80816959], rtol=1e-5)
    # R's nls gives k = 0.53109 ± 0.20308, and t on 4 df is 2.7764.
    assert "Wald limits" in str(fit) and "-0.03275" in str(fit) and "1.095" in str(fit)


def test_limits_differ_from_their_estimate():
    table = {"x": [1, 2, 3, 4], "y": [1e6 + gap for gap in (0, 1, 1, 2)]}
    # The mean, 1000001, ± 3.1824·√(2/3)/2.
    assert "999999.7" in str(gf.fit("y = a", table)) and "1000002.3" in str(gf.fit("y = a", table))
