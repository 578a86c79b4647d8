"""Text with very many distinct values gives what the same keys do as integers."""

import pickle

import numpy as np
import polars as pl
import pytest

import goodfit as gf
from goodfit.data import spilling
from goodfit.data.series import values_of
from goodfit.data.texts import Texts
from goodfit.data.threads import tuned
from goodfit.design.factors import sorted_levels
from goodfit.reducers.block import Labels, concatenate
from goodfit.reducers.hashing import HashIndex, splitmix64

ROWS, GROUPS = 84_000, 21_000


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x, k = rng.normal(size=ROWS), rng.permutation(ROWS) % GROUPS
    table = pl.DataFrame({"x": x, "y": x + rng.normal(size=ROWS), "k": k, "half": k % 2})
    return table.with_columns(t="s" + pl.col("k").cast(pl.String).str.zfill(6))


@pytest.fixture(params=["polars", "pandas", "category", "Categorical", "parquet", "csv"])
def data(request, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(spilling, "MEMORY_BYTES", 100_000)
    path = tmp_path / f"table.{request.param}"
    if request.param in ("parquet", "csv"):
        getattr(frame, f"write_{request.param}")(path)
    with tuned(block_rows=26_000):  # the last block is too short to stay uncoded
        yield {
            "polars": lambda: frame,
            "pandas": frame.to_pandas,
            "category": lambda: frame.to_pandas().astype({"t": "category"}),
            "Categorical": lambda: frame.cast({"t": pl.Categorical}),
        }.get(request.param, lambda: path)()


def test_groups(data, frame):
    found, expected = (
        gf.fit_groups("y ~ 1", d, by=["half", k]) for d, k in ((data, "t"), (frame, "k"))
    )
    assert found["t"].str.slice(1).cast(pl.Int64).equals(expected["k"])
    means = frame.group_by("half", "k").agg(pl.col("y").mean()).sort("half", "k")
    np.testing.assert_allclose(found["(Intercept)"], means["y"], rtol=1e-9)


def test_where_clusters_and_absorbed_levels(data, frame):
    def fit(table, key, where):
        return gf.fit("y ~ x", table, where=where, absorb=key, cluster=key)

    found = fit(data, "t", "t != 's000007' & !(t %in% c('s000001', 'none'))")
    expected = fit(frame, "k", "k != 7 & k != 1")
    assert found.n == ROWS - 8
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(found.coefficients[column], expected.coefficients[column])


def test_folds_of_clusters(data, frame):
    found = gf.fit("y ~ x", data).cross_validate(cluster="t")
    assert found.r2 == pytest.approx(gf.fit("y ~ x", frame).cross_validate(cluster="k").r2)


def test_missing_text_is_a_group_and_fails_where(frame):
    gaps = frame.with_columns(t=pl.when(pl.col("k") > 2).then("t"))
    assert gf.fit_groups("y ~ 1", gaps, by="t").select("t", "n").row(-1) == (None, 12)
    assert gf.fit("y ~ x", gaps, where="t != 's000003'").n == ROWS - 16
    assert gf.fit("y ~ x", gaps, where="is.na(t)").n == 12


def test_an_unseen_level_is_refused(frame):
    new = frame.with_columns(pl.col("t").replace("s000009", "other"))
    with pytest.raises(gf.GoodfitError, match="'t' is 'other'"):
        gf.fit("y ~ x", frame, absorb="t").predict(new)


@pytest.mark.parametrize("dtype", [np.int64, np.uint64, np.float32, np.float64])
def test_many_scattered_numbers_name_groups(dtype):
    keys = (np.arange(1_000) ** 2 * 16).astype(dtype)
    column = np.tile(keys[::-1], 2)
    if column.dtype.kind == "f":
        column[[999, 0, 1_000]] = -0.0, np.nan, -np.nan
    y = np.tile(np.arange(1_000.0)[::-1], 2) + np.repeat([0, 1], 1_000)
    found = gf.fit_groups("y ~ 1", {"g": column, "y": y}, by="g")
    assert found["g"].to_list()[:-1] == keys[:-1].tolist()
    np.testing.assert_allclose(found["(Intercept)"], np.arange(1_000) + 0.5)


def test_only_many_values_stay_uncoded(frame):
    skewed = frame.select(t=pl.when(pl.col("half") == 0).then(pl.col("x").cast(pl.String)))["t"]
    assert isinstance(values_of(skewed.fill_null("common")), Texts)
    assert not isinstance(values_of(frame["t"].str.slice(-3)), Texts)


def test_texts_are_labels():
    texts = pickle.loads(pickle.dumps(Texts(pl.Series(["b", None, "a", "b", ""]))))
    assert [[*texts.levels, None][code] for code in texts.codes] == ["b", None, "a", "b", ""]
    assert texts[::2].present() == ["b", "a", ""]
    assert texts.only(np.arange(5) > 2).present() == ["b", ""]
    joined = concatenate([Labels(np.array([1, -1]), ("x", "y")), texts[np.arange(5) == 2]])
    assert joined.series.to_list() == ["y", None, "a"]


def test_many_levels_sort_as_few_do():
    few = ["a", "A", "á", "ab", "Ab", "b", "É", "ez", "ß", "st", "z"]
    assert sorted_levels(few[::-1], "text") == few
    many = [f"{at:05}" for at in range(GROUPS)] + few
    for levels in (many, [level for level in many if level.isascii()]):
        assert sorted_levels(levels[::-1], "text") == levels


@pytest.mark.parametrize("size", [1, 2, 255, 256, 70_000])
def test_hash_index(size):
    hashes = splitmix64(np.arange(2 * size))
    index = HashIndex(hashes[:size])
    assert (index.find(hashes[:size]) == np.arange(size)).all()
    assert index.find(hashes[size:]).max() < size
    assert not index.has_collision and HashIndex(hashes[[0, 0]]).has_collision


def test_a_file_cleans_many_texts_as_it_does_few(frame, tmp_path):
    untidy = pl.Series([" s000001 ", "NA", "", "e\u0301", "é", "gap"])
    table = frame.with_columns(frame["t"].clone().scatter(range(50_000, 50_006), untidy))
    table.write_csv(path := tmp_path / "ids.csv", quote_style="never")
    found = gf.fit_groups("y ~ 1", gf.read(path, missing=["gap"]), by="t")
    sizes = dict(found.select("t", "n").iter_rows())
    assert (len(sizes), sizes["s000001"], sizes["é"], sizes[None]) == (GROUPS + 2, 5, 2, 3)
    assert gf.fit("y ~ x", path).rows(keep="t")["t"][50_000] == " s000001 "
