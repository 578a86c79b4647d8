"""IDs beyond 2⁵³ stay apart, and such a column still serves as a number."""

import pickle
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import goodfit as gf
from goodfit.data import spilling
from goodfit.data.opening import open_source
from goodfit.data.passthrough import beside
from goodfit.data.threads import tuned
from goodfit.reducers.block import Block
from goodfit.reducers.long_integers import exact_number, widen, with_digits
from goodfit.web.uploads import cells_of

A, B = 2**60 + 1, 2**60 + 2
IDS = [7, 7, 7, A, A, A, B, B, B]
X, Y = [1.0, 2, 3] * 3, [1.0, 2, 3, 12, 14, 16, 23, 26, 29]  # slopes 1, 2, 3; means 2, 14, 26

WITH_GAPS = {
    "list": list,
    "decimals": lambda ids: [each and Decimal(each) for each in ids],
    "masked": lambda ids: np.ma.masked_equal([each or 0 for each in ids], 0),
    "pandas": lambda ids: pd.Series(ids, dtype="Int64"),
    "pandas objects": lambda ids: pd.Series(ids, dtype=object),
    "pandas on arrow": lambda ids: pd.Series(ids, dtype="uint64[pyarrow]"),
    "polars": pl.Series,
    "polars uint64": lambda ids: pl.Series(ids, dtype=pl.UInt64),
    "polars decimal": lambda ids: pl.Series(ids).cast(pl.Decimal(38, 2)),
    "arrow": pa.array,
}


@pytest.fixture(params=["int64", "uint64", "parquet", "dask", *WITH_GAPS])
def table(request, tmp_path):
    if request.param in ("int64", "uint64"):
        return {"id": np.array(IDS, request.param), "x": X, "y": Y}
    columns = {"id": [*IDS, None], "x": [*X, 1.0], "y": [*Y, 0.0]}
    if request.param == "parquet":
        pl.DataFrame(columns).write_parquet(path := tmp_path / "ids.parquet")
        return path
    if request.param == "dask":
        frame = pd.DataFrame(columns | {"id": pd.array(columns["id"], "Int64")})
        return pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=4)
    return columns | {"id": WITH_GAPS[request.param](columns["id"])}


@pytest.fixture(autouse=True, params=[2, 1000])
def block_size(request):
    with tuned(block_rows=request.param):
        yield


def test_factor_and_predict(table):
    fit = gf.fit("y ~ 0 + factor(id)", table)
    means = {"factor(id)7": 2, f"factor(id){A}": 14, f"factor(id){B}": 26}
    assert fit.coef == pytest.approx(means)
    assert fit.predict({"id": [B, A]})["predicted"].to_list() == pytest.approx([26, 14])
    assert fit.cross_validate(k=9).n == 9
    with pytest.raises(gf.GoodfitError, match=str(B + 1)):
        fit.predict({"id": np.array([B + 1])})


@pytest.mark.parametrize(
    "where", [f"id == {B}", f"id > {A}", f"id %in% c(1, {B})", "id %% 2 == 0", f"id - {A} == 1"]
)
def test_where(table, where):
    fit = gf.fit("y ~ x", table, where=where)
    assert (fit.n, fit.coef["x"]) == (3, pytest.approx(3))


@pytest.mark.parametrize("how", [{}, {"errors": "HC0"}])
def test_groups(table, how):
    groups = gf.fit_groups("y ~ x", table, by="id", **how).head(3)
    assert groups["id"].to_list() == [7, A, B]
    assert groups["x"].to_list() == pytest.approx([1, 2, 3])
    assert [row.group["id"] for row in gf.score("y", "x", table, by="id")][:3] == [7, A, B]


def test_kept_columns_are_written_as_given(table):
    kept = pl.concat(beside(open_source(table), ["id"], [pl.DataFrame({"p": Y})]))
    assert kept["id"].to_list() == IDS


def test_saved_model(table, tmp_path):
    gf.fit(f"y ~ I(id == {B})", table).save(path := tmp_path / "model.json")
    assert gf.load(path).predict([A, B])["predicted"].to_list() == pytest.approx([8, 26])


@pytest.mark.parametrize("holder", WITH_GAPS.values(), ids=WITH_GAPS)
def test_nanoseconds_are_numbers(holder):
    start = 1_700_000_000_000_000_001
    table = {"t": holder([*(start + k * 10**15 for k in (1, 2, 3, 4)), None]), "y": [1, 3, 2, 5, 0]}
    for model in ("y ~ t", "y ~ scale(t)", "y ~ poly(t, 1)", "t ~ y", "y = a + b*t"):
        assert gf.fit(model, table).r2 == pytest.approx(0.691429, abs=1e-6)
    assert gf.fit("y ~ t", table).check(order="t").verdict
    close = {"t": holder([start + k for k in (1, 2, 3, 4)]), "y": [1, 3, 2, 5]}
    assert list(gf.fit(f"y ~ I(t - {start})", close).coef.values()) == pytest.approx([0, 1.1])


def test_the_top_of_uint64():
    ids = [1, 1, 2**64 - 2, 2**64 - 2, 2**64 - 1, 2**64 - 1]
    for column in (ids, np.array(ids, np.uint64), pl.Series(ids, dtype=pl.UInt64)):
        groups = gf.fit_groups("y ~ 1", {"id": column, "y": [1, 2, 3, 4, 5, 6]}, by="id")
        assert groups["id"].to_list() == ids[::2] and groups["id"].dtype == pl.UInt64


def test_what_cannot_be_told_apart_is_refused():
    table = {"id": [10**35 + 1, 10**35 + 2] * 2, "y": [1, 2, 3, 5]}
    for model, where in (("y ~ factor(id)", None), ("y ~ 1", f"id == {10**35 + 1}")):
        with pytest.raises(gf.GoodfitError, match="too long to tell apart"):
            gf.fit(model, table, where=where)


def test_a_figure_of_the_levels():
    axes = gf.fit("y ~ factor(id)", {"id": IDS, "y": Y}).plot().axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["7", str(A), str(B)]


def test_an_upload_to_the_page(tmp_path):
    pl.DataFrame({"id": [A, None, B], "y": Y[:3]}).write_parquet(path := tmp_path / "ids.parquet")
    rows = cells_of(path.read_bytes(), {})["rows"]
    assert [row[0] for row in rows] == [str(A), "", str(B)]


@pytest.mark.parametrize("holder", [list, pl.Series])
def test_digits_survive_exactly_and_sort_in_order(holder, monkeypatch):
    draw = random.Random(1)
    wholes = [s * 2**b + draw.randrange(-300, 300) for b in range(50, 105) for s in (1, -1) * 9]
    cells = [*map(str, wholes), "1.5", "1e30", None]
    values = with_digits(np.array([float(cell or "nan") for cell in cells]), holder(cells))
    assert values[-3:-1].tolist() == [1.5, 1e30] and np.isnan(values[-1])
    monkeypatch.setattr(spilling, "MEMORY_BYTES", 0)
    copy = spilling.ColumnCache(["id"], may_spill=True)
    copy.add(pickle.loads(pickle.dumps(Block({"id": values}, len(values)))))
    back = copy.read(0, ["id"], range(len(wholes))).columns["id"]
    assert list(map(exact_number, np.sort(back).tolist())) == sorted(wholes)
    short = [whole for whole in wholes if abs(whole) < 2**63]
    assert (widen(np.array(short)) == back[[wholes.index(whole) for whole in short]]).all()
