"""Absorbed factors: kinds of levels, precision, sparse tables, and refusals."""

from datetime import date, timedelta

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import goodfit as gf
from goodfit.data.threads import tuned
from goodfit.errors import kind_of

SIZE = 300


def table():
    rng = np.random.default_rng(1)
    g, h = rng.integers(0, 25, SIZE), rng.integers(0, 6, SIZE)
    # Multiples of 1/64, so that adding a large number to a column rounds nothing.
    x, z, noise = rng.integers(-128, 128, (3, SIZE)) / 64
    y = x - z / 2 + g % 7 + h + noise
    return pl.DataFrame({"g": g, "h": h, "x": x, "z": z, "y": y, "w": rng.uniform(0.2, 3, SIZE)})


DATA = table()
G = DATA["g"].to_list()


def numbers(fit, terms=("x", "z")):
    rows = fit.coefficients.filter(pl.col("term").is_in(terms))
    return [*rows["estimate"], *rows["std_error"], fit.n, fit.df_resid, fit.ss_res]


def assert_same(fit, other, rtol=1e-10):
    assert_allclose(numbers(fit), numbers(other), rtol=rtol)


LEVELS = {
    "text": [f"firm {g}" for g in G],
    "dates": [date(2020, 1, 1) + timedelta(g) for g in G],
    "fractions": [g / 10 - 1 for g in G],
    "far apart": [g * 10**12 for g in G],
    "long": [2**62 + g for g in G],
}


@pytest.mark.parametrize("kind", LEVELS)
def test_kinds_of_levels(kind, tmp_path):
    data = DATA.with_columns(g=pl.Series(LEVELS[kind]))
    data.write_csv(tmp_path / "data.csv")
    expected = gf.fit("y ~ x + z + factor(g)", DATA)
    for source in (data, tmp_path / "data.csv"):
        fit = gf.fit("y ~ x + z | g", source)
        assert_same(fit, expected)
        fit.save(tmp_path / "model.json")
        predicted = gf.load(tmp_path / "model.json").predict(source)["predicted"]
        assert_allclose(predicted, expected.rows()["fitted"], rtol=1e-10)


@pytest.mark.parametrize("kind", LEVELS)
def test_an_unseen_level_is_named(kind):
    data = DATA.with_columns(g=pl.Series(LEVELS[kind]))
    fit = gf.fit("y ~ x | g", data, exclude=[at + 1 for at, g in enumerate(G) if g == 13])
    with pytest.raises(gf.GoodfitError, match=f"'g' is '.*' in row {G.index(13) + 1}"):
        fit.predict(data)


@pytest.mark.parametrize("level", [-1, 2.5, 25, 1e300])
def test_a_number_that_is_no_level_is_not_taken_for_a_near_one(level):
    with pytest.raises(gf.GoodfitError, match="No row of the fit has that level"):
        gf.fit("y ~ x | g", DATA).predict({"x": [0], "g": [level]})


def test_rows_left_out_take_their_levels_with_them():
    kind = pl.when(pl.col("g") == 3).then(pl.lit("a")).otherwise(pl.col("h").cast(str) + "k")
    data = DATA.with_columns(
        kind=kind.str.replace("a", "0"),
        g=pl.col("g").replace(3, None),
        w=pl.when(pl.col("g") == 4).then(0).otherwise("w"),
    )
    options = {"weights": "w", "where": "g != 5 | x > 100", "exclude": [1, 2]}
    for chosen in ({}, options):
        fit = gf.fit("y ~ x + z + kind | g", data, **chosen)
        expected = gf.fit("y ~ x + z + kind + factor(g)", data, **chosen)
        assert_same(fit, expected)
        assert fit.coef == pytest.approx({term: expected.coef[term] for term in fit.coef})
        assert fit.n_dropped == expected.n_dropped > 0


@pytest.mark.parametrize("absorb", ["g", ["g", "h"]], ids=str)
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("far", [pl.lit(1e12), pl.col("g") * 1e9], ids=["all", "by level"])
def test_columns_far_from_zero_keep_their_digits(absorb, weights, far):
    moved = DATA.with_columns(pl.col("x", "y") + far)
    fits = (gf.fit("y ~ x + z", data, absorb=absorb, weights=weights) for data in (moved, DATA))
    assert_same(*fits, rtol=1e-9)


def test_a_square_far_from_zero_keeps_its_digits():
    far, near = (gf.fit("y ~ x + x^2 | g", DATA.with_columns(pl.col("x") + by)) for by in (1e8, 0))
    assert far.coef["I(x^2)"] == pytest.approx(near.coef["I(x^2)"], rel=1e-9)
    assert far.coef["x"] == pytest.approx(near.coef["x"] - 2e8 * near.coef["I(x^2)"], rel=1e-9)


@pytest.mark.parametrize("term", ["sin(g)", "I(sin(g) + 1e9)", "I(sqrt(g) + cos(h))", "I(x + g/3)"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_term_that_the_factors_give_has_no_estimate(term, weights):
    fit = gf.fit(f"y ~ x + {term} + z | g + h", DATA, weights=weights)
    name = list(fit.coef)[1]
    assert np.isnan(fit.coef[name])
    assert [name in note for note in fit.notes if kind_of(note) == "no_estimate"] == [True]
    assert_same(fit, gf.fit("y ~ x + z | g + h", DATA, weights=weights))
    assert_allclose(fit.predict(DATA)["predicted"], fit.rows()["fitted"])


def test_an_absorbed_term_interacts_as_it_was_written():
    data = DATA.with_columns(size=pl.col("g").sqrt() + 50, x=pl.col("x") + 20)
    fit = gf.fit("y ~ x * size | g", data)
    expected = gf.fit("y ~ factor(g) + x + x:size", data).coef
    assert np.isnan(fit.coef["size"])
    assert [fit.coef[t] for t in ("x", "x:size")] == pytest.approx(
        [expected["x"], expected["x:size"]], rel=1e-9
    )


def test_no_prediction_where_the_data_does_not_determine_one():
    data = DATA.with_columns(h=pl.col("h") + 10 * (pl.col("g") > 12), size=pl.col("g") * 2)
    new = {"x": [0, 0, 0], "g": [1, 1, 1], "h": [1, 11, 1], "size": [2, 2, 3]}
    predicted = gf.fit("y ~ x + size | g + h", data).predict(new)["predicted"].to_numpy()
    assert np.isnan(predicted).tolist() == [False, True, True]


def test_a_chain_of_levels_converges():
    """Each worker links one firm to the next, which is the slowest table to solve."""
    rng = np.random.default_rng(2)
    worker = np.repeat(np.arange(400), 4)
    firm, x = worker + np.tile([0, 0, 1, 1], 400), rng.normal(size=1600)
    y = 2 * x + np.sin(worker) + firm / 10 + rng.normal(size=1600)
    fit = gf.fit("y ~ x | worker + firm", {"worker": worker, "firm": firm, "x": x, "y": y})
    # The table is a tree, so each cell has a mean of its own.
    dx, dy = x[::2] - x[1::2], y[::2] - y[1::2]
    slope = dx @ dy / (dx @ dx)
    assert (fit.coef["x"], fit.df_resid) == (pytest.approx(slope, rel=1e-10), 799)
    assert_allclose(fit.rows()["residual"][::2], (dy - slope * dx) / 2, atol=1e-9)


@pytest.mark.parametrize("rows", [3, 40])
def test_blocks_and_partitions(rows):
    data = DATA.with_columns(pl.col("g").cast(str) + "a", region=pl.col("g") // 5)
    model, options = "y ~ x + z | g + h", {"weights": "w", "cluster": "region"}
    expected = gf.fit(model, data, **options)
    with tuned(block_rows=rows):
        assert_same(gf.fit(model, data.lazy(), **options), expected)
    assert_same(gf.fit(model, dd.from_pandas(data.to_pandas(), npartitions=4), **options), expected)


def test_the_bar_and_the_keyword_are_one_model():
    data = DATA.drop("w")
    expected = gf.fit("y ~ x + z | g + h", data)
    for model, absorb in [
        ("y ~ x + z", ["g", "h"]),
        ("y ~ 0 + x + z | g", "h"),
        ("y ~ . | factor(g) + h", None),
    ]:
        assert_same(gf.fit(model, data, absorb=absorb), expected)
    assert gf.fit("y ~ x + z", data, absorb=["g", "h"]).estimates.model == "y ~ x + z | g + h"
    assert list(expected.refit("y ~ x").coef) == ["(Intercept)", "x"]


def test_the_factors_alone():
    fit = gf.fit("y ~ 1 | g", {"y": [1, 3, 5, 9], "g": list("aabb")})
    assert (fit.coef, fit.df_resid, fit.r2_within) == ({}, 2, 0)
    assert fit.r2 == pytest.approx(1 - 10 / 35)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y ~ x | g", {"family": "poisson"}, "absorb does not apply"),
        ("y ~ x", {"absorb": "g", "curve": "exponential"}, "curve does not apply"),
        ("y ~ x | g", {"method": "robust"}, "absorb does not apply"),
        ("y = a*x", {"absorb": "g"}, "is for a formula"),
        ("y ~ x | g^h", {}, "Only columns can be absorbed"),
        ("y ~ x | y", {}, "is the response"),
        ("y ~ x | firm", {}, "no column 'firm'"),
        ("y ~ x", {"absorb": []}, "Name the columns"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, DATA, **options)
