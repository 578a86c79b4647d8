"""What must not change a linear fit, and what must hold of every one."""

import pickle
import threading
import tracemalloc
from functools import reduce
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

import goodfit as gf
from goodfit.data.memory import MemorySource
from goodfit.data.threads import tuned

MODELS = [
    "y ~ x",
    "y ~ x + z + I(x^2)",
    "y ~ x * g + z",
    "y ~ x * wide + g",
    "y ~ g * poly(x, 2) + poly(z, 2, raw=TRUE):wide",
    "y ~ poly(x, 2) * g",
    "y ~ poly(x, 3) + scale(z) + flag",
    "y ~ 0 + g + x",
    "y ~ 0 + x + z",
    "y ~ x + offset(z)",
]
seeds = st.integers(0, 10**6)
models = st.sampled_from(MODELS)
weightings = st.sampled_from([None, "w"])
few = settings(max_examples=25)


def table(seed, n=120):
    rng = np.random.default_rng(seed)
    # Multiples of 1/64, so that a shift is exact.
    x, z, noise = np.round(rng.normal(size=(3, n)) * 64) / 64
    g = rng.permutation(n) % 3
    z[rng.integers(n)] = np.nan
    return {
        "x": x,
        "z": z,
        "g": np.array(["low", "Mid", "top"])[g],
        "wide": np.array([f"level{k}" for k in range(11)])[rng.permutation(n) % 11],
        "flag": rng.random(n) < 0.5,
        "w": rng.uniform(0.2, 3, n),
        "y": 1 + 2 * x + g + noise,
    }


def unitless(fit):
    return [fit.r2, fit.adj_r2, fit.f, *(row.f for row in fit.anova().rows[:-1])]


def everything(fit):
    robust = fit.with_errors("HC3").coefficients["std_error"]
    columns = (fit.coefficients[name] for name in ("estimate", "std_error"))
    quantiles = fit.summary().residual_quantiles
    return np.hstack([unitless(fit), fit.aic, fit.ss_reg, quantiles, robust, *columns])


def same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11)


@few
@given(seeds, models, weightings)
def test_row_order_changes_nothing(seed, model, weights):
    data = table(seed)
    order = np.random.default_rng(seed).permutation(120)
    shuffled = {name: column[order] for name, column in data.items()}
    same(*(everything(gf.fit(model, each, weights=weights)) for each in (data, shuffled)))


@few
@given(seeds, models, weightings, st.sampled_from([97, 256, 1000]), st.integers(1, 4))
def test_blocks_and_threads_change_nothing(seed, model, weights, block_rows, threads):
    data = table(seed, 2500)
    expected = everything(gf.fit(model, data, weights=weights))
    with tuned(block_rows=block_rows, threads=threads):
        same(everything(gf.fit(model, data, weights=weights)), expected)


@few
@given(seeds, st.sampled_from(MODELS[:-1]), st.integers(-30, 30), st.integers(-30, 30))
def test_units_change_nothing(seed, model, x_power, y_power):
    data = table(seed)
    scaled = data | {"x": data["x"] * 10.0**x_power, "y": data["y"] * 10.0**y_power}
    same(unitless(gf.fit(model, scaled)), unitless(gf.fit(model, data)))


@few
@given(seeds, st.sampled_from(MODELS[:-2]), weightings, st.integers(0, 11), st.booleans())
def test_shifts_change_nothing(seed, model, weights, power, large):
    data = table(seed, 2500 if large else 120)
    moved = data | {"x": data["x"] + 10.0**power, "y": data["y"] - 10.0 ** (11 - power)}
    fits = [gf.fit(model, each, weights=weights) for each in (data, moved)]
    same(*([fit.r2, fit.rse, fit.f] for fit in fits))
    if "0 +" not in model:
        same(*(fit.rows()["residual"] for fit in fits))
        same(*(fit.rows()["leverage"] for fit in fits))


@few
@given(seeds, st.sampled_from(MODELS[:-2]), weightings)
def test_the_sums_of_squares_are_those_of_the_rows(seed, model, weights):
    data = table(seed)
    fit = gf.fit(model, data, weights=weights)
    rows = fit.rows()
    w = data["w"][rows["row"].to_numpy() - 1] if weights else np.ones(fit.n)
    y, fitted = rows["observed"].to_numpy(), rows["fitted"].to_numpy()
    mean = w @ y / w.sum()
    by_hand = [w @ (fitted - mean) ** 2, w @ (y - fitted) ** 2, w @ (y - mean) ** 2]
    same([fit.ss_reg, fit.ss_res, fit.ss_tot], by_hand)
    same(fit.ss_reg + fit.ss_res, by_hand[2])


@few
@given(seeds, st.permutations(["x", "g", "flag", "w", "I(x^2)", "x:w", "I(2*x)", "wide"]))
def test_adding_a_term_never_lowers_r2(seed, terms):
    data = table(seed)
    r2 = [gf.fit("y ~ " + " + ".join(terms[:k]), data).r2 for k in range(1, len(terms) + 1)]
    assert np.diff(r2).min() > -1e-14


class Ragged(MemorySource):
    """Gives empty and one-row blocks, and pickles every pass, block and state on the way."""

    def keep(self, columns):
        return self

    def map(self, work, columns):
        cuts = [0, 0, 1, 2, 2, 700, 701, self.size, self.size]
        for start, stop in pairwise(cuts):
            yield copied(copied(work)(copied(self.block(columns, start, stop))))

    def fold(self, pass_, columns):
        states = [pass_.empty(), *self.map(pass_.step, columns), pass_.empty()]
        return reduce(lambda right, left: pass_.merge(left, right), reversed(states))


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("model", [*MODELS, "y ~ x + I(3*x) + wide"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_passes_survive_empty_single_and_pickled_blocks(model, weights):
    data = table(1, 1500)
    data["x"][1] = np.nan
    with tuned(block_rows=1000):  # or the table would be fitted at once, with no pass
        ragged = gf.fit(model, Ragged.of(data), weights=weights)
    plain = gf.fit(model, data, weights=weights)
    same(everything(ragged), everything(plain))
    same(ragged.rows().to_numpy(), plain.rows().to_numpy())
    same(ragged.predict(Ragged.of(data), "confidence"), plain.predict(data, "confidence"))


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame,
        pd.DataFrame,
        pa.table,
        lambda data: {name: column.tolist() for name, column in data.items()},
        lambda data: pd.DataFrame(data).convert_dtypes(),
        lambda data: pd.DataFrame(data).astype(object),
        lambda data: pd.DataFrame(data).astype({"wide": "category"}),
        lambda data: pl.DataFrame(data).cast({"g": pl.Categorical, "x": pl.Float32}),
        lambda data: pl.concat(pl.DataFrame(data).iter_slices(7), rechunk=False),
        lambda data: pd.DataFrame(data).to_records(),
    ],
)
def test_every_kind_of_frame_gives_the_same(convert):
    data, model = table(2), "y ~ x * g + z + flag + wide"
    expected, fit = gf.fit(model, data), gf.fit(model, convert(data))
    assert list(fit.coef) == list(expected.coef)
    same(everything(fit), everything(expected))


def test_a_small_fit_outlives_edits_and_a_large_one_notices_them():
    small, large = table(3), table(3, 200_000)
    fits = [gf.fit("y ~ x", data) for data in (small, large)]
    before = fits[0].rows()
    small["y"][5] += 10
    large["y"][5] += 10
    assert fits[0].rows().equals(before)
    with pytest.raises(gf.GoodfitError, match="changed"):
        fits[1].rows()


def test_threads_leave_the_data_and_the_blas_settings_as_they_were():
    data = table(4, 300_000)
    data["x"] += 50
    original = {name: column.copy() for name, column in data.items()}
    expected = gf.fit("y ~ x + z", data, weights="w").r2
    limits = [library["num_threads"] for library in threadpool_info()]
    found = []

    def work():
        for _ in range(3):
            found.append(gf.fit("y ~ x + z", data, weights="w").with_errors("HC0").r2)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == [expected] * 12
    assert [library["num_threads"] for library in threadpool_info()] == limits
    for name in data:
        np.testing.assert_array_equal(data[name], original[name])


def test_a_wide_model_of_few_columns_is_made_a_piece_at_a_time():
    rng = np.random.default_rng(5)
    data = {name: rng.normal(size=150_000) for name in "abcy"}
    model = "y ~ poly(a, 5) * poly(b, 5) * poly(c, 2)"
    tracemalloc.start()
    try:
        with tuned(threads=1):
            fit = gf.fit(model, data)
            predicted, fitted = fit.predict(data)["predicted"], fit.rows()["fitted"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    same(predicted, fitted)
    assert peak < 150_000 * len(fit.coef) * 8 / 2
