"""A row's number names one row, even if the query behind it orders its rows anew on each run."""

from itertools import count

import numpy as np
import pandas as pd
import polars as pl
import pytest

import goodfit as gf
from goodfit.data import spilling
from goodfit.data.opening import open_source
from goodfit.data.passthrough import beside

dd = pytest.importorskip("dask.dataframe")

X = np.arange(40.0)
TABLE = {"x": X, "y": 2 * X + np.sin(X), "t": X[::-1], "g": ["a", "b"] * 20}
VARIES = pytest.raises(gf.GoodfitError, match="another order")
_seeds = count()


def shuffled(frame):
    order = np.random.default_rng(next(_seeds)).permutation(len(frame))
    return frame[order] if isinstance(frame, pl.DataFrame) else frame.iloc[order]


def lazy(change):
    return pl.LazyFrame(TABLE).map_batches(change, projection_pushdown=False)


def dask(change):
    return dd.from_pandas(pd.DataFrame(TABLE), 2).map_partitions(change)


@pytest.mark.parametrize("query", [lazy, dask])
@pytest.mark.parametrize("option", [{"exclude": [3]}, {"weights": 1 + X}])
def test_numbers_from_elsewhere_need_an_order(query, option):
    calls = (
        lambda data: gf.fit("y ~ x", data, **option).r2,
        lambda data: gf.fit("y = a*x", data, **option).r2,
        lambda data: gf.fit_groups("y ~ x", data, by="g", **option)["r2"][0],
        lambda data: gf.score("y", "x", data, **option).r2,
    )
    for call in calls:
        with VARIES:
            call(query(shuffled))
        assert call(query(lambda frame: frame)) == pytest.approx(call(TABLE))


@pytest.mark.parametrize("query", [lazy, dask])
def test_a_fit_alone_needs_none(query):
    assert gf.fit("y ~ x + g", query(shuffled)).coef == pytest.approx(
        gf.fit("y ~ x + g", TABLE).coef
    )
    assert gf.fit_groups("y ~ x", query(shuffled), by="g")["n"].to_list() == [20, 20]


@pytest.mark.parametrize("memory", [0, spilling.MEMORY_BYTES])
def test_later_scans_of_a_lazy_frame_agree(memory, monkeypatch):
    monkeypatch.setattr(spilling, "MEMORY_BYTES", memory)
    fit = gf.fit("y ~ x", lazy(shuffled))
    rows = fit.rows()
    fit.summary(), fit.check(), fit.cross_validate()
    assert fit.rows().equals(rows)
    with VARIES:
        fit.check(order="t")


def test_later_scans_of_a_dask_frame_agree_or_are_refused():
    fit = gf.fit("y ~ x", dask(shuffled))
    fit.rows()
    with VARIES:
        fit.rows()
    fit = gf.fit("y ~ x", dask(shuffled).persist(), exclude=[3])
    assert fit.rows().equals(fit.rows())


@pytest.mark.parametrize("query", [lazy, dask])
def test_kept_columns_need_an_order(query):
    with VARIES:
        list(beside(open_source(query(shuffled)), ["g"], [pl.DataFrame({"p": X})]))


def test_rounding_that_differs_between_runs_is_no_change_of_order():
    def jittered(frame):
        return frame.with_columns(pl.col("y") * (1 + next(_seeds) % 3 * 2.0**-52))

    assert gf.fit("y ~ x", lazy(jittered), exclude=[3]).n == 39


def test_a_real_group_by():
    query = pl.LazyFrame(TABLE).group_by("x").agg(pl.col("y").mean())
    with VARIES:
        gf.fit("y ~ x", query, exclude=[3])
    assert 2 * 2 + np.sin(2) not in gf.fit("y ~ x", query.sort("x"), exclude=[3]).rows()["observed"]
