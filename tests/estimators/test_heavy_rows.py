"""One very heavy row pins the fit. The others keep their residuals, or the weights are refused."""

import numpy as np
import pytest

import goodfit as gf

RNG = np.random.default_rng(0)
X, G = RNG.normal(size=60), np.arange(60) % 6
DATA = {"x": X, "g": G, "y": X + G + RNG.normal(size=60), "count": 1 + RNG.poisson(np.exp(X / 2))}


def fit(model, weight, **options):
    return gf.fit(model, DATA, weights=np.where(np.arange(60) == 2, weight, 1), **options)


@pytest.mark.parametrize("family", ["poisson", "gamma"])
def test_a_glm(family):
    light, heavy = (fit("count ~ x", weight, family=family, link="log") for weight in (1e8, 1e12))
    assert heavy.deviance == pytest.approx(light.deviance, rel=1e-4)
    for weight in (1e14, 1e20, 1e30, 1e40):
        with pytest.raises(gf.GoodfitError, match=r"The weight is 1e\+\d\d in row 3"):
            fit("count ~ x", weight, family=family, link="log")


def test_absorbed_factors():
    assert fit("y ~ x | g", 1e22).f == pytest.approx(fit("y ~ x | g", 1e10).f)
    for weight in (1e30, 1e40):
        with pytest.raises(gf.GoodfitError, match="in row 3"):
            fit("y ~ x | g", weight)


def test_a_very_light_row_is_harmless_even_in_an_exact_fit():
    data = {"x": X, "y": np.exp(X)}
    exact = gf.fit("y ~ x", data, weights=[1e-30, *[1] * 59], family="gamma", link="log")
    assert exact.coef["x"] == pytest.approx(1)
