"""Predicting and comparing on the response's own scale."""

import math
import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import goodfit as gf
from goodfit.data.threads import tuned


def table(n=300):
    rng = np.random.default_rng(2)
    x = rng.uniform(1, 3, n)
    y = np.exp(0.4 * x + rng.normal(0, 0.12, n))
    return pl.DataFrame({"x": x, "y": y, "minus": -y, "w": rng.uniform(0.5, 2, n)})


DATA, NEW = table(), [1.5, 2.5]
INVERSES = {
    "log(y)": np.exp,
    "log10(y + 2)": lambda z: 10**z - 2,
    "log2(3*y)": lambda z: 2**z / 3,
    "log(y, 5)": lambda z: 5**z,
    "log1p(y)": np.expm1,
    "sqrt(y)": np.square,
    "1/y": np.reciprocal,
    "I(100/(y + 1))": lambda z: 100 / z - 1,
    "-1/sqrt(y)": lambda z: 1 / z**2,
    "(y^0.3 - 1)/0.3": lambda z: (0.3 * z + 1) ** (1 / 0.3),
    "log(20 - y)": lambda z: 20 - np.exp(z),
    "1/minus": np.reciprocal,
    "(minus - 5)^2": lambda z: 5 - np.sqrt(z),
}


@pytest.mark.parametrize("left", INVERSES)
@pytest.mark.parametrize("weights", [None, "w"])
def test_the_mean_is_duans_and_the_limits_go_through_the_inverse(left, weights, tmp_path):
    fit, inverse = gf.fit(f"{left} ~ x", DATA, weights=weights), INVERSES[left]
    new = {"x": NEW, "w": [1, 2]}
    own, back = (fit.predict(new, "prediction", scale=scale) for scale in ("model", "response"))
    smeared = inverse(own["predicted"].to_numpy()[:, None] + fit.rows()["residual"].to_numpy())
    assert_allclose(back["predicted"], np.average(smeared, 1, weights and DATA["w"]), rtol=1e-9)
    assert_allclose(back["low", "high"], np.sort(inverse(own["low", "high"].to_numpy())))
    mean = fit.predict(new, "confidence", scale="response")
    assert (mean["low"] < mean["predicted"]).all() and (mean["predicted"] < mean["high"]).all()
    fit.save(tmp_path / "model.json")
    gf.load(tmp_path / "model.json").save(tmp_path / "again.json")
    for copy in (gf.load(tmp_path / "again.json"), pickle.loads(pickle.dumps(fit))):
        assert copy.predict(new, "prediction", scale="response").equals(back)


def test_the_known_answer(shared):
    fit = gf.fit("log(brain) ~ log(body)", shared / "casebook" / "mammals.csv")
    assert fit.predict(10, scale="response")["predicted"][0] == pytest.approx(61.6442, abs=5e-5)


def test_many_long_tailed_residuals_in_blocks():
    rng = np.random.default_rng(0)
    y = np.exp(rng.laplace(0, 1.5, 20_000))
    with tuned(block_rows=999):
        fit = gf.fit("log(y) ~ 1", pl.LazyFrame({"y": y}))
        found = fit.predict({"x": [0]}, scale="response")["predicted"][0]
    assert found == pytest.approx(y.mean(), rel=1e-8)


def test_beyond_the_transforms_range():
    root = gf.fit("sqrt(y) ~ x", DATA).predict(-9, "prediction", scale="response")
    assert root["low"][0] == 0
    reciprocal = gf.fit("1/y ~ x", DATA)
    with pytest.warns(gf.GoodfitWarning, match="no finite mean"):
        far = reciprocal.predict([2, 4.4], "prediction", scale="response")
    assert far["predicted"].is_null().to_list() == [False, True] and far["high"][1] == math.inf


def test_a_plain_response_is_on_its_scale_already():
    fit = gf.fit("y ~ x", DATA)
    assert fit.predict(NEW, "confidence", scale="response").equals(fit.predict(NEW, "confidence"))
    with pytest.raises(gf.GoodfitError, match="'model' and 'response'"):
        fit.predict(NEW, scale="y")


@pytest.mark.parametrize("left", ["y/w", "sin(y)", "(y - 2)^2", "y*log(y)"])
def test_what_has_no_inverse_is_refused(left):
    with pytest.raises(gf.GoodfitError, match="cannot be taken back"):
        gf.fit(f"{left} ~ x", DATA).predict(NEW, scale="response")


def test_a_model_is_saved_although_its_rows_are_gone(tmp_path):
    columns = {name: values.to_numpy().copy() for name, values in table(150_000).to_dict().items()}
    fit = gf.fit("log(y) ~ x", columns)
    columns["y"][:100] *= 2
    fit.save(tmp_path / "model.json")
    with pytest.raises(gf.GoodfitError, match="Fit and save it again"):
        gf.load(tmp_path / "model.json").predict(NEW, scale="response")


def test_transforms_are_ranked_by_the_density_of_y():
    powers = {"y": 1, "log10(y)": 0, "sqrt(y)": 0.5, "1/y": -1}
    comparison = gf.compare(*(f"{left} ~ x" for left in powers), data=DATA)
    y, x = DATA["y"].to_numpy(), DATA["x"].to_numpy()
    for row, power in zip(comparison.rows, powers.values(), strict=True):
        z = stats.boxcox(y, power)
        residuals = z - np.polyval(np.polyfit(x, z, 1), x)
        density = stats.norm.logpdf(residuals, scale=residuals.std()) + (power - 1) * np.log(y)
        assert row.aic == pytest.approx(6 - 2 * density.sum())
    assert comparison.comparable and math.isnan(comparison.f)
    assert comparison.rows[1].delta_aicc == 0 and "prefers model 2" in comparison.conclusions[0]


def test_only_models_on_one_scale_are_tested():
    rows = gf.compare("log(y) ~ 1", "y ~ x", "log(y) ~ x", data=DATA).rows
    assert [row.against for row in rows] == [None, None, 1]


def test_a_root_of_zero_has_no_density():
    data = DATA.with_columns(DATA["y"].scatter(0, 0))
    rows = gf.compare("y ~ x", "sqrt(y) ~ x", "log1p(y) ~ x", data=data).rows
    assert [math.isnan(row.delta_aicc) for row in rows] == [False, True, False]


def test_a_probability_is_not_ranked_against_a_density():
    data = DATA.with_columns(y=(pl.col("y") ** 2).round())
    poisson, gamma = (gf.fit("y ~ x", data, family=name) for name in ("poisson", "gamma"))
    normal = gf.fit("log(y) ~ x", data)
    assert all(math.isnan(row.delta_aicc) for row in gf.compare(poisson, normal).rows)
    assert min(row.delta_aicc for row in gf.compare(gamma, normal).rows) == 0
