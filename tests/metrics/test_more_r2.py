"""The interval, the shares and cross-validation."""

import itertools
import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.metrics import shares
from goodfit.model_selection import kfold as folding
from goodfit.numerics.r2_distribution import population_r2, r2_exceeded


def table(rows=90):
    generator = np.random.default_rng(2)
    x, z, w = generator.uniform(1, 5, (3, rows))
    level = np.arange(rows) % 10
    y = x * x + z + level / 3 + generator.normal(size=rows)
    names = {"g": [f"g{at}" for at in level], "h": [f"h{at % 7}" for at in range(rows)]}
    return pl.DataFrame({"x": x, "z": z + x / 2, "w": w, "t": 1.7e9 + 60 * x, "y": y} | names)


def test_the_distribution_of_r2_is_that_of_simulated_samples():
    generator = np.random.default_rng(0)
    x, noise = generator.normal(size=(2, 40_000, 8))
    x, y = (each - each.mean(axis=1, keepdims=True) for each in (x, 2 * x + noise))
    r2 = (x * y).sum(axis=1) ** 2 / (x * x).sum(axis=1) / (y * y).sum(axis=1)
    for value in (0.4, 0.8, 0.95):
        assert r2_exceeded(1 - value, 4.0, 8, 1) == approx((r2 > value).mean(), abs=0.007)


@pytest.mark.parametrize("r2", [0.01, 0.5, 1 - 1e-6])
def test_a_huge_sample_has_the_normal_limit(r2):
    reach = 1.959964 * 2 * math.sqrt(r2) * (1 - r2) / 1e4
    low, high = (population_r2(1 - r2, chance, 10**8, 3, "normal") for chance in (0.025, 0.975))
    assert [r2 - low, high - r2] == approx([reach, reach], rel=0.003)


def test_the_interval_excludes_zero_just_when_f_is_significant():
    fit = gf.fit_xy([1, 2, 3, 4], [1, 3, 2, 5])  # p is 0.168478
    assert fit.r2_interval(1 - 2 * 0.168)[0] == 0 < fit.r2_interval(1 - 2 * 0.169)[0]


def test_intervals_at_the_edges():
    assert gf.fit_xy([1, 2, 3], [2, 4, 6]).r2_interval() == (1, 1)
    assert gf.fit("y ~ 1", table()).r2_interval() == (0, 0)
    assert gf.fit_xy([1, 2, 3, 4], [2, 4, 6, 8 + 1e-12]).r2_interval() == approx((1, 1), abs=1e-15)
    with pytest.warns(gf.GoodfitWarning, match="no residual degrees"):
        assert math.isnan(gf.fit_xy([1, 3], [4, 10]).r2_interval()[0])


@pytest.mark.parametrize("method", ["r2_interval", "r2_shares"])
@pytest.mark.parametrize("model", ["y ~ 0 + x", "y ~ x + offset(z)", "y = a*exp(b*x)"])
def test_they_need_a_squared_correlation(method, model):
    with pytest.raises(gf.GoodfitError, match="needs a"):
        getattr(gf.fit(model, table()), method)()


@pytest.mark.parametrize(
    "terms", [["x", "g", "z", "h"], ["g", "x", "I(2*x)", "I(0*z + 7)"], ["t", "I(t^2)", "z"]]
)
def test_shares_are_the_mean_gains_over_all_orders(terms, monkeypatch):
    monkeypatch.setattr(shares, "_CELLS_AT_ONCE", 30)

    def r2(chosen):
        return gf.fit(" + ".join(["y ~ 1", *chosen]), table()).r2

    orders = list(itertools.permutations(terms))
    expected = {
        term: np.mean([r2(o[: o.index(term) + 1]) - r2(o[: o.index(term)]) for o in orders])
        for term in terms
    }
    fit = gf.fit("y ~ " + " + ".join(terms), table())
    assert list(fit.r2_shares().values()) == approx(list(expected.values()), abs=1e-8)
    assert sum(fit.r2_shares().values()) == approx(fit.r2, rel=1e-13)


def test_shares_without_a_written_intercept():
    expected = gf.fit("y ~ g + x", table()).r2_shares()
    assert gf.fit("y ~ 0 + g + x", table()).r2_shares() == approx(expected)


def test_twenty_orthogonal_terms_each_get_their_own_r2():
    from scipy.linalg import hadamard

    X, y = hadamard(32)[:, 1:22], np.random.default_rng(0).normal(size=32)
    expected = [np.corrcoef(column, y)[0, 1] ** 2 for column in X.T[:20]]
    assert list(gf.fit_xy(X[:, :20], y).r2_shares().values()) == approx(expected)
    with pytest.raises(gf.GoodfitError, match="stop at 20"):
        gf.fit_xy(X, y).r2_shares()


def refitted_ss_res(model, frame, k, **options):
    folds = folding.folds_for(gf.fit(model, frame, **options)._fitted, k, 0)
    fold = folds.of(np.arange(1, frame.height + 1))
    fits = (gf.fit(model, frame.filter(fold != at), **options) for at in range(k))
    parts = (frame.filter(fold == at) for at in range(k))
    return sum(
        ((fit.predict(part)["predicted"] - part["y"]) ** 2).sum()
        for fit, part in zip(fits, parts, strict=True)
    )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("y ~ x + g + z:g", {}),
        ("y ~ t + t^2 + t^3", {}),
        ("y ~ x + I(2*x) + z", {}),
        ("y ~ x", {"curve": "power"}),
        ("y ~ x", {"curve": "exponential", "log_fit": True}),
        ("y ~ x", {"curve": "median_median"}),
    ],
)
def test_cross_validation_is_refitting(model, options):
    score = gf.fit(model, table(), **options).cross_validate(6)
    assert (score.n, score.folds) == (90, 6)
    assert score.ss_res == approx(refitted_ss_res(model, table(), 6, **options), rel=1e-9)


def test_drawn_folds_are_fair_and_are_refitted_alike(monkeypatch):
    monkeypatch.setattr(folding, "DEALT_ROWS", 100)
    score = gf.fit("y ~ x + g", table(3000)).cross_validate(3)
    assert score.ss_res == approx(refitted_ss_res("y ~ x + g", table(3000), 3), rel=1e-11)
    drawn = folding.Folds(10, 1).of(np.arange(1, 100_001))
    assert np.bincount(10 * drawn[1:] + drawn[:-1]) == approx([1000] * 100, abs=130)


def test_a_fold_for_each_row_is_predicted_r2():
    frame = table().with_columns(x=pl.when(pl.col("w") > 2).then("x"))
    fit = gf.fit("y ~ x + z", frame, weights="w")
    assert fit.cross_validate(fit.n).r2 == approx(fit.predicted_r2(), rel=1e-12)


def test_folds_depend_on_the_seed_and_not_on_how_the_rows_are_read():
    import dask.dataframe as dd

    for model in ("y ~ x + z", "y = a*x^b"):
        expected = gf.fit(model, table()).cross_validate(3, seed=1).r2
        assert gf.fit(model, table()).cross_validate(3, seed=2).r2 != approx(expected)
        for data in (table().lazy(), dd.from_pandas(table().to_pandas(), 2)):
            with tuned(block_rows=17):
                assert gf.fit(model, data).cross_validate(3, seed=1).r2 == approx(expected)


def test_a_level_in_one_fold_is_left_unscored():
    frame = table().with_columns(g=pl.when(pl.int_range(90) == 4).then(pl.lit("a")).otherwise("g"))
    score = gf.fit("y ~ x + g", frame).cross_validate(90)
    assert (score.n, score.n_dropped) == (89, 1) and "could not be scored" in score.notes[0]
    assert score.r2 == approx(gf.fit("y ~ x + g", frame, exclude=[5]).predicted_r2())


def test_a_curve_is_refitted_on_the_rows_that_were_chosen():
    options = {"weights": table()["w"].to_numpy(), "where": "z > 2.5"}
    line = gf.fit("y ~ x", table(), exclude=[1, 2], **options).cross_validate(4)
    typed = gf.fit("y = a + b*x", table(), exclude=iter([1, 2]), **options).cross_validate(4)
    assert (typed.n, typed.r2) == approx((line.n, line.r2))


@pytest.mark.parametrize(
    ("k", "message"), [(1, "from 2"), (5, "from 2"), (2.5, "whole"), (2, "too few")]
)
def test_unusable_folds(k, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit("y ~ x + x^2", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}).cross_validate(k)
