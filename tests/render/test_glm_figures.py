import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import goodfit as gf

RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(2, 600))
DATA = {
    "x": X,
    "z": Z,
    "binomial": RNG.random(600) < 1 / (1 + np.exp(-X)),
    "poisson": RNG.poisson(np.exp(X / 2)),
    "negative_binomial": RNG.negative_binomial(2, 2 / (2 + np.exp(X))),
}


def drawn(ax, gid):
    return next(artist for artist in ax.get_children() if artist.get_gid() == gid)


def test_calibration_shows_each_groups_share():
    table = {"g": list("abc"), "x": [0, 1, 2], "yes": [2, 5, 8], "no": [8, 5, 2]}
    (ax,) = gf.fit("cbind(yes, no) ~ x", table, family="binomial").plot("calibration").axes
    assert_allclose(drawn(ax, "points").get_offsets(), [[0.2, 0.2], [0.5, 0.5], [0.8, 0.8]])
    wilson = stats.binomtest(2, 10).proportion_ci(method="wilson")
    assert_allclose(drawn(ax, "limits").get_segments()[0][:, 1], wilson)
    with pytest.raises(gf.GoodfitError, match="yes/no"):
        gf.fit("yes ~ x", table).plot("calibration")


def test_several_predictors_give_the_s_curve_along_the_link():
    (ax,) = gf.fit("binomial ~ x + z", DATA, family="binomial").plot().axes
    x, y = drawn(ax, "curve").get_data()
    assert_allclose(y, 1 / (1 + np.exp(-x)))


@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial"])
def test_a_sound_models_residuals_look_normal(family):
    panels = gf.fit(f"{family} ~ x", DATA, family=family).plot("diagnostics").axes
    residuals = np.asarray(drawn(panels[0], "points").get_offsets())[:, 1]
    assert stats.kstest(residuals, "norm").pvalue > 0.01
