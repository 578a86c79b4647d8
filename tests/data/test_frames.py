"""What other libraries' frames bring with them: indexes, declared orders and rarer types."""

from decimal import Decimal

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import goodfit as gf
from goodfit.web.uploads import cells_of

dd = pytest.importorskip("dask.dataframe")

D = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [1.0, 3, 2, 5], "w": [1, 1, 1, 5], "g": list("aabb")})
SHUFFLED = D.iloc[[2, 0, 3, 1]]
R2 = pytest.approx(0.691429, abs=1e-6)

MIXING = {
    "fit_xy": lambda other: gf.fit_xy(other[["x"]], D.y),
    "fit_xy weights": lambda other: gf.fit_xy(D.x, D.y, weights=other.w),
    "dict": lambda other: gf.fit("y ~ x", {"x": other.x, "y": D.y}),
    "weights": lambda other: gf.fit("y ~ x", D, weights=other.w),
    "dask weights": lambda other: gf.fit("y ~ x", dd.from_pandas(other, 2), weights=other.w),
    "curve": lambda other: gf.fit("y ~ x", D, curve="power", weights=other.w),
    "equation": lambda other: gf.fit("y = a*x", D, weights=other.w),
    "groups": lambda other: gf.fit_groups("y ~ x", D, by="g", weights=other.w),
    "compare": lambda other: gf.compare("y ~ 1", "y ~ x", data=D, weights=other.w),
    "score": lambda other: gf.score(D.y, other.x),
    "score frames": lambda other: gf.score(D[["x", "y"]], other[["x", "y"]]),
    "score weights": lambda other: gf.score(D.y, D.x.to_numpy(), weights=other.w),
    "score table": lambda other: gf.score("y", "x", D, weights=other.w),
    "baseline": lambda other: gf.score(D.y, D.x, baseline=other.w),
    "by": lambda other: gf.score(D.y, D.x, by=other.g),
    "r2": lambda other: gf.r2(D.y, other.x),
    "r2 weights": lambda other: gf.r2(D.y, D.x.to_numpy(), sample_weight=other.w),
    "predict": lambda other: gf.fit("y ~ x + w", D).predict({"x": D.x, "w": other.w}),
}


@pytest.mark.parametrize("call", MIXING.values(), ids=MIXING)
def test_indexes_that_differ_are_refused(call):
    with pytest.raises(gf.GoodfitError, match=r"indexes of .* differ.*to_numpy"):
        call(SHUFFLED)
    call(D.set_axis(pd.Index([0, 1, 2, 3], dtype="Int64")))


def test_a_shared_index_may_be_in_any_order():
    assert gf.fit_xy(SHUFFLED[["x"]], SHUFFLED.y).r2 == R2
    assert gf.fit_xy(SHUFFLED.x.to_numpy(), SHUFFLED.y).r2 == R2
    assert gf.fit("y ~ x", SHUFFLED, weights=SHUFFLED.w).r2 == pytest.approx(0.836877, abs=1e-6)


@pytest.mark.parametrize("interval", [None, "prediction"])
def test_the_table_from_predict_is_scored(interval):
    predicted = gf.fit("y ~ x", D).predict(SHUFFLED, interval)
    assert gf.score(SHUFFLED.y, predicted).r2 == R2
    assert gf.r2(SHUFFLED.y, predicted) == R2


XY = D[["x", "y"]].set_axis([7, 3, 9, 4])
INDEXED = {
    "__index_level_0__": pl.from_arrow(pa.table(XY)),
    "Unnamed: 0": XY.reset_index(names="Unnamed: 0"),
    "id": pa.table(XY.rename_axis("id")),
}


@pytest.mark.parametrize("name", INDEXED)
def test_an_index_is_no_part_of_the_dot(name):
    table = INDEXED[name]
    for model in ("y ~ .", None):
        fit = gf.fit(model, table)
        assert (list(fit.predictors), fit.r2) == (["x"], R2)
        assert fit.cross_validate().r2 == pytest.approx(gf.fit("y ~ x", D).predicted_r2())
    assert gf.compare("linear", "quadratic", data=table).rows[0].r2 == R2
    assert list(gf.fit(f"y ~ . + `{name}`", table).predictors) == ["x", name]


@pytest.mark.parametrize("model", [None, "y ~ .", "scale(y) ~ ."])
def test_nor_of_the_dot_in_groups(model):
    table = pa.table(XY.assign(g="a").rename_axis("id"))
    assert gf.fit_groups(model, table, by="g")["r2"][0] == R2


def test_nor_of_the_pages_first_choice(tmp_path):
    XY.to_parquet(path := tmp_path / "table.parquet")
    assert cells_of(path.read_bytes(), {})["picked"] == {"response": 1, "predictors": [0]}


ORDER = ["low", "mid", "high"]
DOSES = pd.DataFrame(
    {"g": pd.Categorical(["high", "low", "mid"] * 2, ORDER, ordered=True), "y": [5, 1, 3, 7, 1, 3]}
)


def ordered(values, levels):
    return pa.array(pd.Categorical(values, levels, ordered=True))


def dask_parquet(folder):
    dd.from_pandas(DOSES, 3).to_parquet(folder)
    return dd.read_parquet(folder)


def arrow_chunks(_):
    chunks = [ordered(["high", "low"], ["low", "high"]), ordered(DOSES.g[2:], ORDER)]
    return pa.table({"g": pa.chunked_array(chunks), "y": DOSES.y})


@pytest.mark.parametrize(
    "make",
    [
        lambda _: pa.table(DOSES),
        lambda _: pa.table(DOSES).to_pandas(types_mapper=pd.ArrowDtype),
        lambda _: nw.from_native(DOSES),
        lambda _: dd.from_pandas(DOSES, 3),
        lambda _: dd.from_pandas(DOSES, 3).assign(g=lambda frame: frame.g.cat.as_unknown()),
        dask_parquet,
        arrow_chunks,
    ],
)
def test_an_ordered_category_keeps_its_order(make, tmp_path):
    table = make(tmp_path)
    assert gf.fit("y ~ g", table).coef == pytest.approx({"(Intercept)": 1, "gmid": 2, "ghigh": 5})
    assert gf.fit_groups("y ~ 1", table, by="g")["g"].to_list() == ORDER


def test_ordered_numbers_are_a_factor_as_in_pandas():
    table = pa.table({"g": ordered([1, 1, 5, 5, None], [5, 1]), "y": [1, 3, 2, 5, 9]})
    assert gf.fit("y ~ g", table).coef == pytest.approx({"(Intercept)": 3.5, "g1": -1.5})


def test_orders_that_disagree_are_refused():
    chunks = [ordered(["low", "mid"], order) for order in (ORDER, ORDER[::-1])]
    with pytest.raises(gf.GoodfitError, match="different orders"):
        gf.fit("y ~ g", pa.table({"g": pa.chunked_array(chunks), "y": D.y}))


DECIMALS = pa.array([*map(Decimal, "1234"), None], pa.decimal256(60, 20))


@pytest.mark.parametrize(
    "x",
    [
        DECIMALS,
        DECIMALS.dictionary_encode(),
        pc.run_end_encode(DECIMALS),
        pc.run_end_encode(pa.chunked_array([[1, 2], [3, 4, None]])),
    ],
)
def test_rarer_arrow_types(x):
    table = pa.table({"x": x, "y": [*D.y, 0]})
    assert gf.fit("y ~ x", table).coef["x"] == pytest.approx(1.1)
    assert gf.fit("y ~ x", {"x": x, "y": table["y"]}).r2 == R2
    assert gf.fit("y ~ x", table.to_pandas(types_mapper=pd.ArrowDtype)).r2 == R2


@pytest.mark.parametrize(
    "x",
    [
        pa.array([[Decimal(1)]] * 4, pa.list_(pa.decimal256(60, 0))),
        pa.array([(1, 2, 3)] * 4, pa.month_day_nano_interval()),
        pa.array([[1]] * 4, pa.list_view(pa.int8())),
        pa.UnionArray.from_sparse(pa.array(np.zeros(4, np.int8)), [pa.array(D.x)]),
    ],
)
def test_arrow_types_that_no_model_can_use(x):
    with pytest.raises(gf.GoodfitError, match="neither numbers, text nor dates"):
        gf.fit("y ~ x", pa.table({"x": x, "y": D.y}))


@pytest.mark.parametrize("native", [D, pl.from_pandas(D), pa.table(D)])
def test_narwhals_frames(native):
    assert gf.fit("y ~ x", nw.from_native(native).lazy()).r2 == R2
