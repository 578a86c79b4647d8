"""What follows from a fit with absorbed factors equals what follows from one with indicators."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.errors import kind_of


def table(rows, firms, years):
    rng = np.random.default_rng(4)
    g, h = rng.integers(0, firms, rows), rng.integers(0, years, rows)
    x, z, noise = rng.normal(size=(3, rows))
    y = x + z / 4 + np.sin(g) + np.cos(h) + noise
    return pl.DataFrame({"g": g, "h": h, "x": x, "z": z, "y": y, "w": rng.uniform(0.2, 3, rows)})


DATA = table(200, 15, 5)


@pytest.fixture(params=[["g"], ["g", "h"]], ids=str)
def fits(request):
    def both(terms="x + z", **options):
        indicators = " + ".join(f"factor({name})" for name in request.param)
        return (
            gf.fit(f"y ~ {terms}", DATA, absorb=request.param, weights="w", **options),
            gf.fit(f"y ~ {indicators} + {terms}", DATA, weights="w", **options),
        )

    return both


def test_rows_and_intervals(fits):
    assert_allclose(*(fit.rows().to_numpy() for fit in fits()), rtol=1e-8)
    for interval in ("confidence", "prediction"):
        ends = (fit.predict(DATA, interval).drop("extrapolated").to_numpy() for fit in fits())
        assert_allclose(*ends, rtol=1e-8)


def test_measures_of_prediction(fits):
    measures = ([f.adj_r2, f.aicc, f.predicted_r2(), f.cross_validate().r2] for f in fits())
    assert_allclose(*measures, rtol=1e-9)
    assert len({fit.explain().n_coefficients for fit in fits()}) == 1


@pytest.mark.parametrize("errors", ["classical", "HC1", "HC2", "HC3"])
def test_errors_reach_every_test(fits, errors):
    large, small = fits(errors=errors), fits("x", errors=errors)
    assert_allclose(*(fit.coefficients["std_error"][-2:] for fit in large), rtol=1e-9)
    assert_allclose(*([r.f for r in fit.anova(type=2).rows[-3:-1]] for fit in large), rtol=1e-9)
    assert_allclose(*(gf.compare(*pair).f for pair in zip(small, large, strict=True)), rtol=1e-9)
    assert large[0].f == pytest.approx(gf.compare(fits("1", errors=errors)[1], large[1]).f)


def test_cross_validation_skips_a_level_that_no_other_fold_has():
    data = DATA.with_columns(g=pl.Series([99, *DATA["g"][1:]]))
    assert gf.fit("y ~ x | g", data).cross_validate().n == 199


def test_a_saved_model_keeps_its_degrees_of_freedom(fits, tmp_path):
    fit = fits()[0]
    fit.save(tmp_path / "model.json")
    assert gf.load(tmp_path / "model.json").to_dict() == fit.to_dict()


def test_robust_errors_give_no_interval():
    with pytest.raises(gf.GoodfitError, match="variance of the absorbed effects"):
        gf.fit("y ~ x | g", DATA, cluster="g").predict(DATA, "confidence")


def test_the_factors_alone_can_be_clustered_and_drawn():
    fit = gf.fit("y ~ 1 | g", DATA, cluster="h")
    assert fit.coef == {} and fit.plot().axes[0].get_xlabel().startswith("predicted")


def test_two_large_factors_have_no_leverage():
    data = table(6_000, 1_200, 1_200)
    fit = gf.fit("y ~ x | g + h", data)
    assert np.isnan(fit.rows()["leverage"].to_numpy()).all() and np.isnan(fit.predicted_r2())
    for refused in (
        fit.check,
        lambda: fit.with_errors("HC3"),
        lambda: fit.predict(data, "confidence"),
    ):
        with pytest.raises(gf.GoodfitError) as caught:
            refused()
        assert kind_of(caught.value.note) == "unsupported"
