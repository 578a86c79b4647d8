"""The laboratory's features, used together."""

import numpy as np
import pytest

import goodfit as gf


def test_holding_hill_cannot_swap_top_and_bottom():
    x = np.geomspace(0.01, 100, 12)
    data = {"x": x, "y": 5 + 95 / (1 + x) + np.tile([0.1, -0.1], 6)}
    with pytest.raises(gf.GoodfitError, match="Reverse the sign of hill"):
        gf.fit("y ~ x", data, curve="4pl", fixed={"hill": 1})
    falling = gf.fit("y ~ x", data, curve="4pl", fixed={"hill": -1})
    assert (falling.coef["top"], falling.coef["bottom"]) == pytest.approx((100, 5), abs=0.2)


def test_a_varying_curve_takes_fitted_weights_as_its_equation_does(shared):
    path, weights = shared / "casebook/Puromycin.csv", "1/fitted^2"
    named = gf.fit(
        "rate ~ conc", path, curve="michaelis_menten", vary={"Vmax": "state"}, weights=weights
    )
    assert named.coef == pytest.approx(
        gf.fit("rate = Vmax[state]*conc/(Km + conc)", path, weights=weights).coef
    )


def test_fitted_weights_that_swing_settle_on_the_gamma_fit(shared):
    path, where = shared / "casebook/Indometh.csv", "Subject == 1"
    fit = gf.fit("conc = a*exp(-b*time)", path, where=where, weights="1/fitted^2")
    rows = fit.rows()
    # The quasi-likelihood equations, for a variance in proportion to the mean squared.
    relative = (rows["residual"] / rows["fitted"]).to_numpy()
    time = -np.log(rows["fitted"].to_numpy() / fit.coef["a"]) / fit.coef["b"]
    assert [relative.sum(), relative @ time] == pytest.approx([0, 0], abs=1e-3)


def test_a_wrong_curve_is_blamed_on_its_shape(shared):
    peaks = gf.fit("y ~ x", shared / "reported/two_peaks.csv", curve="gaussian")
    assert peaks.check().cause == "linearity"
    assert peaks.improve().verdict == peaks.with_errors("HAC").check().verdict == "inadequate"
    decay = gf.fit("conc = a*exp(-b*time)", shared / "casebook/Indometh.csv", where="Subject == 1")
    checked = decay.check()
    assert (checked.verdict, checked.cause) == ("doubtful", "linearity")
    assert checked.remedies[0].changes == {"model": "conc = a*exp(-b*time) + baseline"}
